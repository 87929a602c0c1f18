// Text for a terminal: tables, and messages that point into a script.

import type { SqlError } from "../errors.js";
import type { TextSpan } from "../wire.js";
import type { Source } from "./sources.js";

const MAX_EXCERPT = 120;
const NUMERIC = /^(-?[\d.,]+(e[+-]?\d+)?|NULL|-)$/;

/** Control characters in a user's text would steer the terminal. */
export function printable(text: string): string {
  return text.replaceAll(/(?!\t)\p{Cc}/gu, (character) =>
    character === "\n" ? "\\n" : `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );
}

export function table(header: string[], rows: string[][]): string {
  const columns = header.map((title, index) => {
    const cells = [title, ...rows.map((row) => row[index] ?? "")].map(printable);
    const width = cells.reduce((widest, cell) => Math.max(widest, cell.length), 0);
    const isNumeric = cells.slice(1).every((cell) => NUMERIC.test(cell));
    const padded = cells.map((cell) => (isNumeric ? cell.padStart(width) : cell.padEnd(width)));
    return padded.toSpliced(1, 0, "-".repeat(width));
  });
  const line = (row: number): string => columns.map((cells) => cells[row]).join("  ");
  return Array.from({ length: rows.length + 2 }, (_, row) => line(row).trimEnd()).join("\n");
}

/** `file:line:column`, for a span of the part of `source` that starts after `linesBefore` lines. */
export function place(source: Source, span: TextSpan, linesBefore = 0): string {
  return span.line === 0 ? source.name : `${source.name}:${linesBefore + span.line}:${span.column}`;
}

/** The place and the message, then the line of the script with the fault underlined. */
export function describeError(source: Source, error: SqlError, linesBefore = 0): string {
  const label = [error.kind === "snowflake" ? "" : error.kind, "error", error.code].filter(Boolean).join(" ");
  const message = error.message.split("\n").map(printable).join("\n  ");
  const lines = [`${place(source, error.span, linesBefore)}: ${label}: ${message}`];
  if (error.span.line > 0) lines.push(...excerpt(source, linesBefore + error.span.line, error.span));
  if (error.hint) lines.push(`  hint: ${printable(error.hint)}`);
  return lines.join("\n");
}

export function excerpt(source: Source, number: number, { start, end, column }: TextSpan): string[] {
  const line = (source.text.split("\n")[number - 1] ?? "").replaceAll("\t", " ");
  const from = column > MAX_EXCERPT ? column - MAX_EXCERPT / 2 : 0;
  const shown = line.slice(from, from + MAX_EXCERPT);
  const before = printable(shown.slice(0, column - 1 - from));
  const width = Math.max(1, Math.min(end - start, shown.length - (column - 1 - from)));
  const gutter = " ".repeat(String(number).length);
  return [`  ${number} | ${printable(shown)}`, `  ${gutter} | ${" ".repeat(before.length)}${"^".repeat(width)}`];
}
