// Values into and out of a body, by Snowflake's mapping between SQL and JavaScript.

import type { Passed } from "../../messages.js";

/** The body may replace the global one. */
export const { parse, stringify } = JSON;

/** A timestamp from a result set. */
export class SfDate extends Date {
  #nanos = 0;
  #scale = 9;

  static of(millis: number, nanos: number, scale: number): SfDate {
    const date = new SfDate(millis);
    [date.#nanos, date.#scale] = [nanos, scale];
    return date;
  }

  getEpochSeconds(): number {
    return Math.floor(this.getTime() / 1000);
  }

  getNanoSeconds(): number {
    return this.getMilliseconds() * 1e6 + this.#nanos;
  }

  getScale(): number {
    return this.#scale;
  }

  getTimezone(): number {
    return 0 - this.getTimezoneOffset();
  }
}

export function fromSql(value: Passed, type = ""): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => fromSql(item));
  switch (value.kind) {
    case "jsonNull":
      return null;
    case "object":
      return Object.fromEntries(value.members.map(([key, member]) => [key, fromSql(member)]));
    case "number":
      return Number(value.text);
    case "binary":
      return Uint8Array.from(value.text.match(/../g) ?? [], (pair) => parseInt(pair, 16));
    case "date":
      return new Date(fromWallClock(Date.parse(value.text)));
    case "time":
      return value.text;
    case "timestamp": {
      // A wall-clock reading is that reading in the session's time zone.
      const millis = value.isInstant ? value.millis : fromWallClock(value.millis);
      return SfDate.of(millis, value.nanos, Number(/\d/.exec(type)?.[0] ?? 9));
    }
  }
}

/** JSON for the engine: null for SQL NULL, or else the value in brackets. JavaScript converts it to the type first. */
export function toSql(value: unknown, type: string): string {
  if (value === undefined || (value === null && type !== "VARIANT")) return "null";
  if (/^(VARIANT|OBJECT|ARRAY)/.test(type)) return `[${toJson(value)}]`;
  if (type === "BOOLEAN") return `[${Boolean(value)}]`;
  if (type.startsWith("VARCHAR")) return `[${stringify(String(value))}]`;
  if (/^(FLOAT|NUMBER)/.test(type)) return `["${typeof value === "bigint" ? value : floatText(Number(value))}"]`;
  return `[${toJson(value)}]`;
}

export function toJson(value: unknown): string {
  const replace = function (this: Record<string, unknown>, key: string, member: unknown): unknown {
    const original = this[key];
    if (original instanceof Date) return localText(original);
    if (original instanceof Uint8Array) return Array.from(original, (byte) => pad(byte.toString(16), 2)).join("");
    if (Array.isArray(member)) return member.includes(undefined) ? member.filter((it) => it !== undefined) : member;
    return typeof member === "number" && !Number.isFinite(member) ? floatText(member) : member;
  };
  return stringify(value, replace) ?? "null";
}

/** QuickJS's own reading of a local time is an hour out just after the clocks change. */
function fromWallClock(millis: number): number {
  const shifted = (guess: number): number => millis + new Date(guess).getTimezoneOffset() * 60_000;
  return shifted(shifted(millis));
}

function floatText(number: number): string {
  return String(number).replace("Infinity", "inf");
}

/** With the offset, so that a cast to any kind of date or timestamp gives what one from TIMESTAMP_LTZ would. */
function localText(date: Date): string {
  const offset = -date.getTimezoneOffset();
  const clock = new Date(date.getTime() + offset * 60_000).toISOString().slice(0, -1).replace("T", " ");
  const nanos = date instanceof SfDate ? date.getNanoSeconds() % 1e6 : 0;
  const zone = pad(Math.floor(Math.abs(offset) / 60) * 100 + (Math.abs(offset) % 60), 4);
  return `${clock}${nanos ? pad(nanos, 6) : ""} ${offset < 0 ? "-" : "+"}${zone}`;
}

function pad(digits: number | string, length: number): string {
  return String(digits).padStart(length, "0");
}
