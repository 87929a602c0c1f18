// Tables' sizes, from an export of SHOW TABLES or INFORMATION_SCHEMA.TABLES.

import type { DataFile } from "../options.js";
import type { ExportedSize } from "../wire.js";
import { readAmount, readExport } from "./export.js";
import { SIZES_QUERY } from "./queries.js";

const COLUMNS = {
  database: ["TABLE_CATALOG", "DATABASE_NAME"],
  schema: ["TABLE_SCHEMA", "SCHEMA_NAME"],
  name: ["TABLE_NAME", "NAME"],
  rows: ["ROW_COUNT", "ROWS"],
  bytes: ["BYTES"],
};

/** A view has no count of rows, and is passed over. */
export function readSizes(file: DataFile): ExportedSize[] {
  return readExport(file, COLUMNS, ["name", "rows"], SIZES_QUERY).flatMap(({ place, rows, bytes, name, ...path }) => {
    if (name === undefined || rows === undefined) return [];
    const size = { ...path, name, rows: readAmount(place, "the count of rows", rows) };
    return [bytes === undefined ? size : { ...size, bytes: readAmount(place, "the count of bytes", bytes) }];
  });
}
