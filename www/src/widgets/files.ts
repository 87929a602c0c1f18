// Files that the reader takes away.

import type { RowPage } from "lagline/worker";

export function download(name: string, type: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** Letters and digits of any script, and nothing that a file system would refuse. */
export function fileNameOf(title: string): string {
  return (
    title
      .match(/[\p{L}\p{M}\p{N}_-]+/gu)
      ?.join("_")
      .toLowerCase() ?? "lagline"
  );
}

export function isNumeric(type: string): boolean {
  return /^(NUMBER|FLOAT)/.test(type);
}

/** NULL is an empty field, and empty text is `""`. */
export function toCsv({ columns, rows }: Pick<RowPage, "columns" | "rows">): string {
  const numeric = columns.map((column) => isNumeric(column.type));
  const header = columns.map((column) => textField(column.name));
  const lines = rows.map((row) => row.map((cell, index) => (cell === null || numeric[index] ? cell : textField(cell))));
  return [header, ...lines].map((fields) => `${fields.join(",")}\r\n`).join("");
}

function textField(text: string): string {
  // A spreadsheet would run text that starts like a formula.
  const inert = /^[=+\-@\t\r]/.test(text) ? `'${text}` : text;
  return /[",;\r\n]|^$/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
