// Turns the engine's requests into messages for an interpreter, and its messages into replies.

import type { HandlerRequest } from "../session/engine.js";
import { CalendarDate, type Cell, Decimal, Tag, Timestamp } from "../values/cell.js";
import { readColumn } from "../values/read.js";
import { textOf } from "../values/text.js";
import type { HandlerReply } from "../wire.js";
import type { Passed, PassedColumn, Resume, Start } from "./messages.js";

export function messageFor({ about, result }: HandlerRequest): string {
  const { kind, routine, rows, partitions, seed, queryId } = about;
  const { columns: declared, error } = result.summary;
  const columns = result.columns.map(({ values, texts }, index): PassedColumn => ({
    ...(declared[index] as PassedColumn),
    values: readColumn(values, (cell, tag) => (tag === Tag.jsonNull ? { kind: "jsonNull" } : passed(cell))),
    texts: texts ? readColumn(texts, (text) => text as string | null) : undefined,
  }));
  const message: Start | Resume =
    kind === "resume" ? { kind, columns, rows, queryId, error } : { ...routine, kind, columns, rows, partitions, seed };
  return JSON.stringify(message);
}

/** A body can change the code that writes its outcome, so nothing is taken on trust. */
export function replyFrom(message: string): HandlerReply {
  const isText = (value: unknown): value is string => typeof value === "string";
  try {
    const outcome = JSON.parse(message) as Record<string, unknown>;
    const { sql, binds } = (outcome.execute ?? outcome.query ?? {}) as Record<string, unknown>;
    if (isText(sql) && isText(binds)) return outcome.execute ? { execute: { sql, binds } } : { query: { sql, binds } };
    if (isText(outcome.value)) return { value: outcome.value };
    if (isText(outcome.throw)) return { throw: outcome.throw };
    if (isText(outcome.unsupported)) return { unsupported: outcome.unsupported };
  } catch {
    // It is refused below.
  }
  return { throw: "The body broke the means by which it returns a value." };
}

function passed(cell: Cell): Passed {
  if (typeof cell === "number" && !Number.isFinite(cell)) return { kind: "number", text: String(cell) };
  if (typeof cell !== "object" || cell === null) return cell;
  if (Array.isArray(cell)) return cell.map(passed);
  if (cell instanceof Map) return { kind: "object", members: [...cell].map(([key, member]) => [key, passed(member)]) };
  if (cell instanceof Timestamp) return { kind: "timestamp", ...cell };
  if (cell instanceof Decimal) return { kind: "number", text: textOf(cell) };
  if (cell instanceof Uint8Array) return { kind: "binary", text: textOf(cell) };
  return { kind: cell instanceof CalendarDate ? "date" : "time", text: textOf(cell) };
}
