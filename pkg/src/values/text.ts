// Exact values as text that a cast reads back, and as JSON.

import { CalendarDate, type Cell, Decimal, MILLIS_PER_DAY, Timestamp } from "./cell.js";
import { toJavaScript } from "./javascript.js";

export function textOf(cell: NonNullable<Cell>): string {
  if (typeof cell === "number") return String(cell).replace("Infinity", "inf");
  if (typeof cell !== "object" || cell instanceof Decimal) return String(cell);
  if (cell instanceof Uint8Array) return Array.from(cell, (byte) => byte.toString(16).padStart(2, "0")).join("");
  if (cell instanceof CalendarDate) return new Date(cell.days * MILLIS_PER_DAY).toISOString().slice(0, -14);
  if (cell instanceof Timestamp) {
    const clock = new Date(cell.millis).toISOString().slice(0, -1).replace("T", " ");
    return `${clock}${cell.nanos ? String(cell.nanos).padStart(6, "0") : ""}${cell.isInstant ? " +00:00" : ""}`;
  }
  return Array.isArray(cell) || cell instanceof Map ? jsonOf(cell) : String(toJavaScript(cell));
}

export function jsonOf(cell: Cell): string {
  if (Array.isArray(cell)) return `[${cell.map(jsonOf).join()}]`;
  if (cell instanceof Map) return `{${[...cell].map(([key, member]) => `${jsonOf(key)}:${jsonOf(member)}`).join()}}`;
  const isBare = cell === null || typeof cell === "boolean" || cell instanceof Decimal || Number.isFinite(cell);
  return isBare ? String(cell) : JSON.stringify(textOf(cell));
}
