// A Parquet file in the form that the core reads on a stage. It is loaded on demand, with the Parquet reader.

import type { Cell } from "../values/cell.js";
import { jsonOf, textOf } from "../values/text.js";
import { checkInflated } from "./limit.js";
import { readParquet } from "./parquet.js";

/** A line for each row: a JSON array of its values. */
export function parquetLines(bytes: Uint8Array): { columns: [string, string][]; rows: string } {
  const { rows, columns } = readParquet(bytes);
  // As text, so that the core reads a float back as one, and not as an exact number.
  const spell = (cell: Cell, type: string): string =>
    jsonOf(typeof cell === "number" && type === "FLOAT" ? textOf(cell) : cell);
  let length = 0;
  const lines = Array.from({ length: rows }, (_, row) => {
    const line = `[${columns.map(({ values, type }) => spell(values[row] ?? null, type)).join()}]\n`;
    // A dictionary lets a small file repeat a long value any number of times.
    checkInflated((length += line.length));
    return line;
  });
  return { columns: columns.map(({ name, type }) => [name, type]), rows: lines.join("") };
}
