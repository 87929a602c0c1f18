// Callers' arguments as commands for the engine.
//
// To add an action: give `Action` a variant in crate/account, build it here, call it from a method of `Simulator`, and
// name that method in worker/protocol.ts. Logging, saving and replay then cover it.

import {
  asBytes,
  checkChoice,
  checkFinite,
  checkObject,
  checkOptions,
  checkText,
  checkWhole,
  wrongType,
} from "./checks.js";
import { SqlError } from "./errors.js";
import type { ExecuteOptions, FaultOptions, FeedOptions, FileContent, InsertRows, SizeOptions } from "./options.js";
import type { Command } from "./session/log.js";
import type { Session } from "./session/session.js";
import { encodeRows } from "./values/input.js";
import type { DecodedFile, FeedSettings } from "./wire.js";

export const MAX_FILE_BYTES = 256 * 2 ** 20;
const FEED_NUMBERS = ["initialRows", "updates", "deletes", "burst"] as const;
const FEED_DURATIONS = ["delay", "batch", "burstEvery", "burstLength"] as const;
const FEED_OPTIONS = ["rate", ...FEED_NUMBERS, ...FEED_DURATIONS, "quietHours", "set", "stage"] as const;

type Put = Extract<Command, { put: unknown }>;

export function execute(sql: string, options: ExecuteOptions): Command {
  return { execute: script(sql, options) };
}

export function script(sql: string, { onError = "throw" }: ExecuteOptions): { sql: string; continueOnError: boolean } {
  const continueOnError = checkChoice("onError", onError, ["throw", "continue"]) === "continue";
  return { sql: checkText("sql", sql), continueOnError };
}

export function insert(table: string, rows: InsertRows): Command {
  return { insert: { table: checkText("table", table), ...encodeRows(rows) } };
}

export function put(location: string, content: FileContent, decoded?: DecodedFile): Put {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : asBytes(content);
  if (!bytes) throw wrongType("content", "a string, a Uint8Array or an ArrayBuffer", content);
  if (bytes.length > MAX_FILE_BYTES) {
    const message = `A staged file can be at most ${MAX_FILE_BYTES / 2 ** 20} MiB.`;
    throw new SqlError({ kind: "limit", message, hint: "Split it into several. One COPY INTO loads them all." });
  }
  // A copy, since the log keeps it and the caller may reuse the buffer.
  return { put: { location: checkText("location", location), content: new Uint8Array(bytes), decoded } };
}

export function openChannel(table: string, channel: string): Command {
  return { openChannel: { table: checkText("table", table), channel: checkText("channel", channel) } };
}

export function appendRows(table: string, name: string, rows: InsertRows, offsetToken?: string): Command {
  if (offsetToken !== undefined) checkText("offsetToken", offsetToken);
  const channel = { name: checkText("channel", name), offsetToken };
  return { insert: { table: checkText("table", table), channel, ...encodeRows(rows) } };
}

export function assume(assumptions: Record<string, number>): Command {
  for (const [name, value] of Object.entries(checkObject("assumptions", assumptions))) {
    checkFinite(`assumptions.${name}`, value);
  }
  return { assume: { ...assumptions } };
}

export function inject(session: Session, name: string, fault: FaultOptions | null): Command {
  checkText("name", name);
  if (fault === null) return { inject: { name, fault } };
  const { fail, delay, times } = checkOptions("fault", fault, ["fail", "delay", "times"]);
  if (fail === undefined && delay === undefined) {
    throw new TypeError("A fault needs fail or delay. To clear one, pass null.");
  }
  const checked = {
    fail: fail === undefined ? fail : checkText("fail", fail),
    delay: delay === undefined ? delay : session.duration("delay", delay),
    times: times === undefined ? times : checkWhole("times", times, 1),
  };
  return { inject: { name, fault: checked } };
}

export function feed(session: Session, table: string, options: FeedOptions | null): Command {
  checkText("table", table);
  if (options === null) return { feed: { table, settings: null } };
  const { rate, quietHours, stage, set = {} } = checkOptions("the options", options, FEED_OPTIONS);
  if (rate !== 0 && typeof rate !== "string") throw wrongType("rate", 'such as "10/second", or 0', rate);
  const settings: FeedSettings = { rate: String(rate), set: { ...checkObject("set", set) } };
  for (const [column, expression] of Object.entries(set)) checkText(`set.${column}`, expression);
  if (quietHours !== undefined) settings.quietHours = checkText("quietHours", quietHours);
  if (stage !== undefined) settings.stage = checkText("stage", stage);
  for (const name of FEED_NUMBERS) {
    if (options[name] !== undefined) settings[name] = checkFinite(name, options[name]);
  }
  for (const name of FEED_DURATIONS) {
    if (options[name] !== undefined) settings[name] = session.duration(name, options[name]);
  }
  return { feed: { table, settings } };
}

export function size(table: string, options: SizeOptions): Command {
  const { rows, bytes, distinct = {} } = checkOptions("the size", options, ["rows", "bytes", "distinct"]);
  for (const [column, count] of Object.entries(checkObject("distinct", distinct)))
    checkFinite(`distinct.${column}`, count);
  if (bytes !== undefined) checkFinite("bytes", bytes);
  const settings = { rows: checkFinite("rows", rows), bytes, distinct: { ...distinct } };
  return { size: { table: checkText("table", table), settings } };
}
