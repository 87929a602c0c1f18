// Parquet's types as Snowflake's, and its stored values as exact ones.

import type { ParquetParsers, SchemaElement } from "hyparquet";
import { DEFAULT_PARSERS } from "hyparquet/src/convert.js";
import { CalendarDate, Decimal, TimeOfDay, Timestamp } from "../values/cell.js";
import { parseVariant } from "./json.js";

const NANOS_PER = { MILLIS: 1_000_000n, MICROS: 1000n, NANOS: 1n };
const MAX_DIGITS = 38;

export const PARSERS: ParquetParsers = {
  ...DEFAULT_PARSERS,
  // Only INT96 comes this way, as Spark and Hive write timestamps.
  timestampFromNanoseconds: (nanos) => timestamp(nanos, false),
  jsonFromBytes: (bytes) => bytes && parseVariant(new TextDecoder().decode(bytes)),
};

export interface LeafType {
  type: string;
  /** What hyparquet is to take the column for. Without its annotation, it leaves the values as they are stored. */
  element: SchemaElement;
  read(raw: unknown): unknown;
}

export function leafType(element: SchemaElement): LeafType {
  const { logical_type: logical, converted_type: converted = "" } = element;
  const exact = (type: string, read: (raw: bigint) => unknown): LeafType => ({
    type,
    element: { ...element, logical_type: undefined, converted_type: undefined },
    read: (raw) => read(raw instanceof Uint8Array ? bigEndian(raw) : BigInt(raw as number)),
  });
  const plain = (type: string): LeafType => ({
    type,
    element,
    read: (raw) => (typeof raw === "bigint" ? decimal(raw, 0) : raw),
  });
  const kind = logical?.type ?? converted.replace(/_(MILLIS|MICROS)$/, "");
  const unit =
    NANOS_PER[logical && "unit" in logical ? logical.unit : converted.endsWith("MILLIS") ? "MILLIS" : "MICROS"];

  if (kind === "DECIMAL") {
    const { precision = MAX_DIGITS, scale = 0 } = logical?.type === "DECIMAL" ? logical : element;
    const type = precision > MAX_DIGITS || scale >= MAX_DIGITS ? "FLOAT" : `NUMBER(${precision},${scale})`;
    return exact(type, (raw) => (type === "FLOAT" ? Number(String(decimal(raw, scale))) : decimal(raw, scale)));
  }
  if (kind === "DATE") return exact("DATE", (days) => new CalendarDate(Number(days)));
  if (kind === "TIME") return exact("TIME", (count) => new TimeOfDay(Number(count * unit)));
  if (kind === "TIMESTAMP") {
    const isInstant = logical?.type !== "TIMESTAMP" || logical.isAdjustedToUTC;
    return exact(isInstant ? "TIMESTAMP_LTZ" : "TIMESTAMP_NTZ", (count) => timestamp(count * unit, isInstant));
  }
  if (kind === "ENUM") return { ...plain("VARCHAR"), element: { ...element, converted_type: "UTF8" } };
  if (kind === "JSON") return { ...plain("VARIANT"), element: { ...element, converted_type: "JSON" } };
  if (kind === "GEOMETRY" || kind === "GEOGRAPHY") return plain("VARIANT");
  if (["STRING", "UTF8", "UUID", "NULL"].includes(kind)) return plain("VARCHAR");
  if (kind === "FLOAT16" || element.type === "FLOAT" || element.type === "DOUBLE") return plain("FLOAT");
  if (element.type === "BOOLEAN") return plain("BOOLEAN");
  if (element.type === "INT96") return plain("TIMESTAMP_NTZ");
  return plain(element.type === "INT32" || element.type === "INT64" ? `NUMBER(${MAX_DIGITS},0)` : "BINARY");
}

function decimal(unscaled: bigint, scale: number): number | Decimal {
  return scale === 0 && Number.isSafeInteger(Number(unscaled)) ? Number(unscaled) : new Decimal(unscaled, scale);
}

function timestamp(nanos: bigint, isInstant: boolean): Timestamp {
  const past = ((nanos % NANOS_PER.MILLIS) + NANOS_PER.MILLIS) % NANOS_PER.MILLIS;
  return new Timestamp(Number((nanos - past) / NANOS_PER.MILLIS), Number(past), isInstant);
}

function bigEndian(bytes: Uint8Array): bigint {
  return BigInt.asIntN(
    8 * bytes.length,
    bytes.reduce((value, byte) => (value << 8n) | BigInt(byte), 0n),
  );
}
