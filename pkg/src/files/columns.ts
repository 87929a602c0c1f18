// Gives a file's columns their types, and its cells their values.

import type { DataFile, DateOrder, DecimalMark, FileColumn } from "../options.js";
import { digitsOf, isJson, isObject, parseMarked, parseVariant, stringifyMarked } from "./json.js";
import { DATE_ORDERS, DECIMAL_MARKS, readMoment, readNumber } from "./spellings.js";

/** Stands for NULL in the rows that version 0.1 stored. */
const STORED_NULL = /^(|null|\\N)$/i;
/** Stands for NULL among numbers or dates. */
const ABSENT = /^\s*(|-+|–|—|#?n\/?a|nan|none|null|\\N)\s*$/i;
/** A code or a phone number, which would not survive as a number. */
const NUMERIC_TEXT = /^(0\d|\+\d{8,}$|\d{39}|\d+e\d+$)/i;
const MAX_DIGITS = 38;

export interface RawColumn extends FileColumn {
  distinct?: string[];
}

export interface TypedColumn {
  type: string;
  values: unknown[];
}

/** Something that files spell in several ways. */
interface Convention<Way> {
  what: string;
  ways: readonly Way[];
  read(text: string, way: Way): string | undefined;
  /** How to say which. */
  cure: string;
}

const NUMBERS: Convention<DecimalMark> = {
  what: "number",
  ways: DECIMAL_MARKS,
  read: (text, mark) => readNumber(text.trim(), mark),
  cure: 'Set the decimal mark to "." or "," (--decimal-mark on the command line).',
};

const DATES: Convention<DateOrder> = {
  what: "date",
  ways: DATE_ORDERS,
  read: (text, order) => readMoment(text.trim(), order),
  cure: "Set the date order to dmy, mdy or ymd (--date-order on the command line).",
};

const STATED_DATES: Convention<DateOrder> = { ...DATES, read: (text, order) => readMoment(text.trim(), order, true) };

export function columnsOf({ records }: DataFile): RawColumn[] {
  if ("columns" in records) return records.columns.map((column) => ({ ...column }));
  if ("header" in records) {
    const cell = (text = ""): string | null => (STORED_NULL.test(text) ? null : text);
    return records.header.map((name, index) => ({ name, cells: records.rows.map((row) => cell(row[index])) }));
  }
  const objects = records.documents.map(parseMarked);
  if (!objects.every(isObject)) return [documentsOf(records.documents)];
  const keys = new Set(objects.flatMap((object) => Object.keys(object)));
  return [...keys].map((name): RawColumn => {
    const values = objects.map((object) => (Object.hasOwn(object, name) ? object[name] : null));
    const present = values.filter((value) => value !== null);
    const cells = (spell: (value: unknown) => string | undefined): RawColumn["cells"] =>
      values.map((value) => (value === null ? null : (spell(value) ?? null)));
    if (present.length > 0 && present.every(digitsOf)) return { name, cells: cells(digitsOf), holds: "numbers" };
    if (present.every((value) => typeof value === "boolean")) return { name, cells: cells(String) };
    if (present.some((value) => typeof value === "object"))
      return { name, cells: cells(stringifyMarked), holds: "json" };
    const holds = present.some(digitsOf) ? undefined : "strings";
    return { name, cells: cells((value) => digitsOf(value) ?? String(value)), holds };
  });
}

export function documentsOf(documents: string[]): RawColumn {
  return { name: "VALUE", cells: documents, holds: "json" };
}

export class Typing {
  readonly notes: string[] = [];

  constructor(
    private readonly file: DataFile,
    private readonly columns: RawColumn[],
  ) {}

  /** For a table that has yet to be made. */
  infer(column: RawColumn): TypedColumn {
    if (column.type) return this.convert(column, column.type);
    const present = telling(column);
    if (column.holds === "json") return this.convert(column, "VARIANT");
    if (present.length === 0) return this.convert(column, "VARCHAR");
    if (!column.holds && present.every((text) => /^(true|false)$/i.test(text))) return this.convert(column, "BOOLEAN");
    const mayBeNumbers =
      column.holds === "numbers" || (!column.holds && !present.some((text) => NUMERIC_TEXT.test(text.trim())));
    if (mayBeNumbers && fitting(NUMBERS, present).length > 0) {
      const foreign = otherCurrency(present);
      if (foreign) {
        this.notes.push(`${this.#about(column, foreign)} is in another currency, so the column is text.`);
        return this.convert(column, "VARCHAR");
      }
      const values = this.#numbers(column);
      return { type: numberType(values), values };
    }
    if (fitting(this.#dates, present).length > 0) {
      const values = this.#read(this.#dates, column, this.file.dateOrder);
      return { type: momentType(values), values };
    }
    if (mayBeNumbers) this.#noteOdd(NUMBERS, column);
    this.#noteOdd(this.#dates, column);
    return this.convert(column, "VARCHAR");
  }

  convert(column: RawColumn, type: string): TypedColumn {
    const each = (read: (text: string) => unknown): TypedColumn => ({
      type,
      values: column.cells.map((cell) => (cell === null ? null : read(cell))),
    });
    // What a file declares needs no reading, and the engine casts it.
    const isDeclared = column.type !== undefined && column.type !== "VARCHAR";
    if (/^(NUMBER|FLOAT)/.test(type)) {
      const values = isDeclared ? column.cells : this.#numbers(column);
      this.#noteRounding(column, values, type);
      return { type, values };
    }
    if (/^(DATE|TIMESTAMP)/.test(type) && !(isDeclared && column.holds !== "numbers")) {
      const cells = column.cells.map((cell) => cell?.replace(/^((?:19|20)\d\d)(\d\d)(\d\d)$/, "$1-$2-$3") ?? null);
      const spelled = { name: column.name, cells };
      // The engine reads ten digits or more as a time since 1970, as Snowflake does.
      if (telling(spelled).every((text) => /^\d{10,}$/.test(text))) return { type, values: cells };
      return { type, values: this.#read(this.#dates, spelled, this.file.dateOrder) };
    }
    if (type === "BOOLEAN") return each((text) => (ABSENT.test(text) ? null : text));
    if (!/^(VARIANT|OBJECT|ARRAY)/.test(type)) return each((text) => text);
    return each((text) => (column.holds !== "strings" && isJson(text) ? parseVariant(text) : text));
  }

  get #dates(): Convention<DateOrder> {
    return this.file.dateOrder ? STATED_DATES : DATES;
  }

  #numbers(column: RawColumn): (string | null)[] {
    const { records, decimalMark } = this.file;
    const foreign = otherCurrency(telling(column));
    if (foreign) throw new Error(`${this.#about(column, foreign)} is in another currency than the values above it.`);
    // Between commas, or in JSON, a point is a decimal point.
    const isPointed = (("separator" in records && records.separator) || ",") === ",";
    const isPlain =
      isPointed &&
      !decimalMark &&
      this.columns.every((other) => !hasDecimalComma(other)) &&
      !telling(column).some((text) => text.includes(","));
    return this.#read(NUMBERS, column, column.holds === "numbers" || isPlain ? "." : decimalMark);
  }

  /** Where a column can be read in two ways, the file's other columns may show which is meant. */
  #read<Way>(convention: Convention<Way>, column: RawColumn, given: Way | undefined): (string | null)[] {
    const present = telling(column);
    let ways = given === undefined ? fitting(convention, present) : [given];
    const differs = (text: string): boolean => new Set(ways.map((way) => convention.read(text, way))).size > 1;
    if (ways.length > 1 && present.some(differs)) {
      const shown = this.columns.map((other) => fitting(convention, telling(other))).filter((fit) => fit.length > 0);
      const agreed = ways.filter((way) => shown.every((fit) => fit.includes(way)));
      if (agreed.length > 0) ways = agreed;
      const doubtful = present.find(differs);
      if (doubtful !== undefined) {
        const readings = [...new Set(ways.map((way) => convention.read(doubtful, way)))].join(" or ");
        throw new Error(`${this.#about(column, doubtful)} could be ${readings}. ${convention.cure}`);
      }
    }
    const way = ways[0] ?? likeliest(convention, present);
    const values = new Map(present.map((text) => [text, convention.read(text, way)]));
    return column.cells.map((cell) => {
      if (!isTelling(cell)) return null;
      const value = values.get(cell);
      if (value !== undefined) return value;
      throw new Error(
        `${this.#about(column, cell)} is not a ${convention.what}${given ? "" : " spelled like the others"}.`,
      );
    });
  }

  #noteRounding(column: RawColumn, values: (string | null)[], type: string): void {
    const scale = /,(\d+)\)/.exec(type)?.[1];
    const excess = new RegExp(`\\.\\d{${scale}}0*[1-9]\\d*$`);
    const cell = scale && column.cells[values.findIndex((value) => value !== null && excess.test(value))];
    if (cell) this.notes.push(`${this.#about(column, cell)} was rounded to fit ${type}, as others may have been.`);
  }

  #noteOdd<Way>(convention: Convention<Way>, column: RawColumn): void {
    const present = telling(column);
    if (!present.slice(0, 5).some((text) => fitting(convention, [text]).length > 0)) return;
    const way = likeliest(convention, present);
    const odd = present.filter((text) => convention.read(text, way) === undefined);
    if (odd[0] === undefined || odd.length > present.length / 2) return;
    this.notes.push(
      `${this.#about(column, odd[0])} is not a ${convention.what} like the others, so the column is text.`,
    );
  }

  #about({ name, cells }: RawColumn, cell: string): string {
    const place = this.file.records.places[cells.indexOf(cell)];
    return `${this.file.name}, ${place}: ${JSON.stringify(cell.slice(0, 60))} in the column ${name}`;
  }
}

function isTelling(cell: string | null): cell is string {
  return cell !== null && !ABSENT.test(cell);
}

/** Each once. */
function telling(column: RawColumn): string[] {
  return (column.distinct ??= [...new Set(column.cells)].filter(isTelling));
}

/** The ways in which every one of the texts can be read. */
function fitting<Way>({ ways, read }: Convention<Way>, texts: string[]): Way[] {
  return ways.filter((way) => texts.every((text) => read(text, way) !== undefined));
}

function likeliest<Way>({ ways, read }: Convention<Way>, texts: string[]): Way {
  const scores = ways.map((way) => texts.filter((text) => read(text, way) !== undefined).length);
  return ways[scores.indexOf(Math.max(...scores))] as Way;
}

/** The first amount whose sign is not that of the amounts before it. As bare numbers, they would seem alike. */
function otherCurrency(texts: string[]): string | undefined {
  let first: string | undefined;
  return texts.find((text) => {
    const sign = /\p{Sc}/u.exec(text)?.[0];
    return sign !== undefined && sign !== (first ??= sign);
  });
}

function hasDecimalComma(column: RawColumn): boolean {
  const present = telling(column);
  return present.some((text) => text.includes(",")) && fitting(NUMBERS, present).join() === ",";
}

function numberType(values: (string | null)[]): string {
  let [digits, scale] = [1, 0];
  for (const value of values) {
    const [whole = "", fraction = ""] = value?.replace("-", "").split(".") ?? [];
    if (/e/i.test(value ?? "")) return "FLOAT";
    // Some tools write every whole number as 1.0.
    [digits, scale] = [Math.max(digits, whole.length), Math.max(scale, fraction === "0" ? 0 : fraction.length)];
  }
  return digits + scale > MAX_DIGITS ? "FLOAT" : `NUMBER(${MAX_DIGITS},${scale})`;
}

function momentType(values: (string | null)[]): string {
  const parts = values.reduce((most, value) => Math.max(most, value?.split(" ").length ?? 0), 1);
  return ["DATE", "TIMESTAMP_NTZ", "TIMESTAMP_TZ"][parts - 1] as string;
}
