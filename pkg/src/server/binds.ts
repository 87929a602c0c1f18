// Bound values, from the drivers' spelling to the core's.

import { checkObject, checkText } from "../checks.js";
import { MILLIS_PER_DAY } from "../values/cell.js";
import type { Bind, BindType } from "../wire.js";

const NANOS_PER_SECOND = 1_000_000_000n;
/** The drivers add this to an offset in minutes, so that it is never negative. */
export const OFFSET_BIAS = 1440;

const same = (text: string): string => text;

/** Dates come as milliseconds since the epoch, and times and timestamps as nanoseconds. */
const TYPES: Record<string, [BindType, (text: string) => string]> = {
  ANY: ["text", same],
  TEXT: ["text", same],
  BOOLEAN: ["boolean", same],
  FIXED: ["number", same],
  REAL: ["float", same],
  BINARY: ["binary", same],
  VARIANT: ["variant", same],
  OBJECT: ["variant", same],
  ARRAY: ["variant", same],
  DATE: [
    "date",
    (text) => new Date(Math.floor(Number(text) / MILLIS_PER_DAY) * MILLIS_PER_DAY).toISOString().slice(0, 10),
  ],
  TIME: ["time", (text) => isoTimestamp(text).slice(11)],
  TIMESTAMP: ["timestampNtz", isoTimestamp],
  TIMESTAMP_NTZ: ["timestampNtz", isoTimestamp],
  TIMESTAMP_LTZ: ["timestampLtz", (text) => `${isoTimestamp(text)}Z`],
  TIMESTAMP_TZ: ["timestampTz", zonedTimestamp],
};

/** One row of values, or several if each binding is an array. */
export function readBindings(bindings: unknown): Bind[][] {
  if (bindings === undefined || bindings === null) return [];
  const byPosition = checkObject("bindings", bindings) as Record<string, unknown>;
  const columns = Object.keys(byPosition).map((_, index) => readBinding(index + 1, byPosition[index + 1]));
  const [first = []] = columns;
  if (columns.some((column) => column.length !== first.length || column.length === 0)) {
    throw new TypeError("Bound arrays must all have the same length, and not be empty.");
  }
  return first.map((_, row) => columns.map((column) => column[row] as Bind));
}

function readBinding(position: number, binding: unknown): Bind[] {
  const name = `Bound value ${position}`;
  const { type: given, value } = checkObject(name, binding) as Record<string, unknown>;
  const spelled = checkText(`The type of bound value ${position}`, given).toUpperCase();
  const [type, convert] = (Object.hasOwn(TYPES, spelled) && TYPES[spelled]) || [];
  if (!type || !convert) throw new TypeError(`${name} has the type ${spelled}, which is not simulated.`);
  return (Array.isArray(value) ? (value as unknown[]) : [value]).map((each): Bind => {
    // Drivers call a bare null text, but it must fit a column of any type.
    if (each === null || each === undefined) return { type: type === "text" ? "null" : type, value: null };
    const text = typeof each === "number" || typeof each === "boolean" ? String(each) : checkText(name, each);
    try {
      return { type, value: convert(text) };
    } catch (cause) {
      throw new TypeError(`${name} is not a ${spelled} as the drivers send one.`, { cause });
    }
  });
}

function isoTimestamp(epochNanos: string, offsetMinutes = 0): string {
  const nanos = BigInt(epochNanos) + BigInt(offsetMinutes * 60) * NANOS_PER_SECOND;
  const fraction = ((nanos % NANOS_PER_SECOND) + NANOS_PER_SECOND) % NANOS_PER_SECOND;
  const second = new Date(Number((nanos - fraction) / 1_000_000n)).toISOString().slice(0, -".000Z".length);
  return `${second}.${String(fraction).padStart(9, "0")}`;
}

function zonedTimestamp(text: string): string {
  const [nanos = "", biased = OFFSET_BIAS] = text.split(" ");
  const offset = Number(biased) - OFFSET_BIAS;
  const hoursAndMinutes = new Date(Math.abs(offset) * 60_000).toISOString().slice(11, 16);
  return `${isoTimestamp(nanos, offset)}${offset < 0 ? "-" : "+"}${hoursAndMinutes}`;
}
