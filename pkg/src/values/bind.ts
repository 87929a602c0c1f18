// JavaScript values as the bound values of a statement.

import { asBytes, checkList, classOf, wrongType } from "../checks.js";
import type { Bind } from "../wire.js";

export function toBinds(values: unknown): Bind[] {
  return checkList("binds", values, toBind);
}

function toBind(name: string, value: unknown): Bind {
  const bytes = asBytes(value);
  if (value === null) return { type: "null", value };
  if (typeof value === "string") return { type: "text", value };
  if (typeof value === "boolean") return { type: "boolean", value: String(value) };
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return { type: "number", value: String(value) };
  if (typeof value === "number") return { type: "float", value: String(value).replace("Infinity", "inf") };
  if (bytes) return { type: "binary", value: Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("") };
  if (classOf(value) === "Date" && (value as Date).toJSON())
    return { type: "timestampLtz", value: (value as Date).toJSON() };
  if (Array.isArray(value) || classOf(value) === "Object") return { type: "variant", value: JSON.stringify(value) };
  throw wrongType(name, "null, text, a number, a boolean, a valid Date, bytes, an array or an object", value);
}
