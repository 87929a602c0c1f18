// A Parquet file's values as text, which a link or a browser can store.

import type { FileColumn, Records } from "../options.js";
import type { Cell } from "../values/cell.js";
import { jsonOf, textOf } from "../values/text.js";
import { type ParquetColumn, readParquet } from "./parquet.js";

export function parquetRecords(bytes: Uint8Array): Records {
  const { rows, columns } = readParquet(bytes);
  const places = Array.from({ length: rows }, (_, index) => `row ${index + 1}`);
  return { columns: columns.map(spelled), places, notes: [] };
}

function spelled({ name, type, values }: ParquetColumn): FileColumn {
  const cells = (spell: (cell: NonNullable<Cell>) => string): FileColumn["cells"] =>
    values.map((value) => (value === null ? null : spell(value)));
  if (/^(VARIANT|OBJECT|ARRAY)/.test(type)) return { name, type, holds: "json", cells: cells(jsonOf) };
  const holds = /^(NUMBER|FLOAT)/.test(type) ? "numbers" : type === "BOOLEAN" ? undefined : "strings";
  return { name, type, holds, cells: cells(textOf) };
}
