// Reads a Parquet file into typed columns of exact values. It is loaded on demand, with its libraries.
//
// hyparquet's own entry point is asynchronous, and rounds decimals and times, so this calls the layer beneath it.

import type { Compressors, RowGroup, SchemaTree } from "hyparquet";
import {
  decompressBrotli,
  decompressGzip,
  decompressLz4,
  decompressLz4Raw,
  decompressZstd,
} from "hyparquet-compressors";
import { assembleColumn } from "hyparquet/src/assemble.js";
import { readColumn } from "hyparquet/src/column.js";
import { parquetMetadata, parquetSchema } from "hyparquet/src/metadata.js";
import { getSchemaPath, isFlatColumn, isListLike, isMapLike } from "hyparquet/src/schema.js";
import { snappyUncompress } from "hyparquet/src/snappy.js";
import { messageOf } from "../errors.js";
import type { Cell } from "../values/cell.js";
import { isObject } from "./json.js";
import { checkExtent, checkInflated } from "./limit.js";
import { leafType, PARSERS } from "./parquet-types.js";

export interface ParquetColumn {
  name: string;
  /** As it can stand in SQL. */
  type: string;
  values: Cell[];
}

export interface ParquetTable {
  rows: number;
  columns: ParquetColumn[];
}

/** An error's message is a clause about "it", for the caller to put the file's name before. */
export function readParquet(bytes: Uint8Array): ParquetTable {
  try {
    return readColumns(new Uint8Array(bytes).buffer);
  } catch (cause) {
    if (cause instanceof RangeError && cause.message.startsWith("it ")) throw cause;
    throw new Error(`its Parquet is damaged, or of a kind that is not read here (${messageOf(cause)})`, { cause });
  }
}

function readColumns(file: ArrayBuffer): ParquetTable {
  const metadata = parquetMetadata(file, { parsers: PARSERS });
  const chunks = metadata.row_groups.flatMap(({ columns }) => columns.map(({ meta_data }) => meta_data));
  const rows = sum(metadata.row_groups.map((group) => group.num_rows));
  checkExtent(rows, sum(chunks.map((chunk) => chunk?.num_values)));
  checkInflated(sum(chunks.map((chunk) => chunk?.total_uncompressed_size)));
  const compressors = boundedCodecs();

  const readGroup = (column: SchemaTree, group: RowGroup): Cell[] => {
    const count = Number(group.num_rows);
    const leaves = new Map<string, ReturnType<typeof readColumn>>();
    for (const { meta_data: chunk } of group.columns) {
      if (chunk?.path_in_schema[0] !== column.element.name) continue;
      const schemaPath = getSchemaPath(metadata.schema, chunk.path_in_schema);
      const { element, read } = leafType((schemaPath.at(-1) ?? column).element);
      const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
      const view = new DataView(file.slice(start, start + Number(chunk.total_compressed_size)));
      const pathInSchema = chunk.path_in_schema;
      const decoder = { ...chunk, pathInSchema, schemaPath, element, compressors, parsers: PARSERS, utf8: false };
      const selection = { groupStart: 0, groupRows: count, selectStart: 0, selectEnd: count };
      const pages = readColumn({ view, offset: 0 }, selection, decoder);
      const data = pages.data.map((page) => Array.from(page, (raw) => (raw == null ? null : read(raw))));
      leaves.set(pathInSchema.join("."), { ...pages, data });
    }
    const values: unknown[] = isFlatColumn(getSchemaPath(metadata.schema, column.path))
      ? [...leaves.values()].flatMap(({ data }) => data.flat() as unknown[])
      : assembleColumn(column, leaves, PARSERS, 0, count);
    if (values.length !== count) throw new Error(`${column.element.name} has ${values.length} of ${count} values`);
    return values.map(toCell);
  };

  const columns = parquetSchema(metadata).children.map((column) => ({
    name: column.element.name,
    type: columnType(column),
    values: metadata.row_groups.flatMap((group) => readGroup(column, group)),
  }));
  return { rows, columns };
}

function sum(counts: (bigint | undefined)[]): number {
  return counts.reduce((total, count) => total + Number(count ?? 0), 0);
}

function columnType(column: SchemaTree): string {
  if (isListLike(column) || column.element.repetition_type === "REPEATED") return "ARRAY";
  if (isMapLike(column)) return "OBJECT";
  if (column.element.logical_type?.type === "VARIANT") return "VARIANT";
  return column.children.length > 0 ? "OBJECT" : leafType(column.element).type;
}

function toCell(value: unknown): Cell {
  if (Array.isArray(value)) return value.map(toCell);
  if (typeof value === "bigint") return leafType({ name: "", type: "INT64" }).read(value) as Cell;
  if (value instanceof Date) return value.toISOString();
  if (!isObject(value) || ![Object.prototype, null].includes(Object.getPrototypeOf(value) as object | null))
    return (value ?? null) as Cell;
  return new Map(Object.entries(value).map(([key, member]) => [key, toCell(member)]));
}

/** They count each page's size, since the footer's may be untrue. */
function boundedCodecs(): Compressors {
  let inflated = 0;
  const bounded =
    (decompress: (input: Uint8Array, length: number) => Uint8Array) => (input: Uint8Array, length: number) => {
      checkInflated((inflated += length));
      return decompress(input, length);
    };
  return {
    GZIP: bounded(decompressGzip),
    BROTLI: bounded(decompressBrotli),
    LZ4: bounded(decompressLz4),
    LZ4_RAW: bounded(decompressLz4Raw),
    ZSTD: bounded((input, length) => decompressZstd(input, new Uint8Array(length))),
    SNAPPY: bounded((input, length) => {
      const output = new Uint8Array(length);
      snappyUncompress(input, output);
      return output;
    }),
  };
}
