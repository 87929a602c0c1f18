// Reads a data file as far as can be done without knowing its table. Each format's library is fetched on first need.

import { asBytes, checkChoice, checkOptions, checkText } from "../checks.js";
import { messageOf } from "../errors.js";
import type { DataFile, FileContent, ReadTableOptions, Records } from "../options.js";
import { readDocuments } from "./json.js";
import { checkTextExtent } from "./limit.js";
import { isGzip, isOldExcel, isParquet, isZip } from "./signatures.js";
import { DATE_ORDERS, DECIMAL_MARKS } from "./spellings.js";
import { decode } from "./text.js";

/** Reads CSV, TSV, JSON, JSON Lines, Parquet or .xlsx, gzipped or not, for the option `tables` of `load`. */
export async function readTable(content: FileContent, options: ReadTableOptions = {}): Promise<DataFile> {
  const known = ["name", "dateOrder", "decimalMark", "sheet"] as const;
  const { name = "the file", dateOrder, decimalMark, sheet } = checkOptions("the options", options, known);
  checkText("name", name);
  if (dateOrder !== undefined) checkChoice("dateOrder", dateOrder, DATE_ORDERS);
  if (decimalMark !== undefined) checkChoice("decimalMark", decimalMark, DECIMAL_MARKS);
  if (sheet !== undefined) checkText("sheet", sheet);
  return { name, dateOrder, decimalMark, records: await readRecords(content, name, sheet) };
}

async function readRecords(content: FileContent, name: string, sheet: string | undefined): Promise<Records> {
  const packed = asBytes(content);
  if (!packed) return readTextRecords(content, name);
  const bytes = isGzip(packed) ? await naming(name, async () => (await import("./gzip.js")).gunzip(packed)) : packed;
  if (isParquet(bytes)) {
    return naming(name, async () => (await import("./parquet-records.js")).parquetRecords(bytes));
  }
  if (isZip(bytes)) {
    const { readSheets, sheetRecords } = await import("./workbook.js");
    return sheetRecords(await naming(name, () => readSheets(bytes)), name, sheet);
  }
  if (isOldExcel(bytes))
    throw new Error(`Cannot read ${name}: it is an .xls workbook, or has a password. Save it as plain .xlsx.`);
  return readTextRecords(bytes, name);
}

async function readTextRecords(content: FileContent, name: string): Promise<Records> {
  const decoded = decode(content, name);
  await naming(name, () => checkTextExtent(decoded.text));
  // A Markdown fence around it becomes an empty line, so that lines keep their numbers.
  const text = decoded.text.replace(/^```\w*(\r?\n[^]*\n)```\s*$/, "$1");
  if (text.trim() === "") throw new Error(`Cannot read ${name}: it is empty.`);
  const isJson = /\.(nd)?jsonl?(\.gz)?$/i.test(name) || /^\s*(\{|\[\s*[{\]])/.test(text);
  const records = isJson
    ? await readDocuments(text.replace(/\r\n?/g, "\n"), name)
    : (await import("./csv.js")).readCsv(text, name);
  if (decoded.isWindows1252)
    records.notes.push(
      `${name} is not UTF-8, so it was read as Windows-1252. If letters look wrong, save it as UTF-8.`,
    );
  return records;
}

/** The decoders speak of the file as "it". */
async function naming<T>(name: string, read: () => T | Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (cause) {
    throw new Error(`Cannot read ${name}: ${messageOf(cause)}.`, { cause });
  }
}
