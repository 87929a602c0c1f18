// Whether two tables, each in its own simulator, hold the same rows.

import { SqlError } from "../errors.js";
import { quoteName } from "../names.js";
import type { Row } from "../options.js";
import type { ColumnInfo } from "../wire.js";
import { type Cell, jsonCell, unmatched } from "./matching.js";
import type { TablePair } from "./pairing.js";
import { type AnySimulator, both, type Pair } from "./trial.js";
import type { TableAgreement } from "./types.js";

const MAX_EXAMPLES = 5;

/** How the values of two columns are compared: the SQL that gives each, and how to read that. */
interface Reading {
  sql: (column: string, side: 0 | 1) => string;
  cell: (value: unknown) => Cell;
}

/** A JavaScript number or Date cannot hold every digit, and a hash does. */
const EXACT: Reading = {
  sql: (column) => `hash(${column})::string`,
  cell: (hash) => ({ exact: String(hash), floats: [] }),
};
/** Columns of two families, such as a date and a text, agree only where both are NULL. */
const UNLIKE: Reading = { ...EXACT, sql: (column, side) => `iff(${column} is null, null, ${side})` };
const FLOAT: Reading = {
  sql: (column) => `${column}::float`,
  cell: (value) =>
    Number.isFinite(value) ? { exact: "", floats: [value as number] } : { exact: String(value), floats: [] },
};
const JSON_TEXT: Reading = {
  sql: (column) => `to_json(${column}::variant)`,
  cell: (text) => jsonCell(text as string | null),
};

export async function agreement(simulators: Pair<AnySimulator>, pair: TablePair): Promise<TableAgreement> {
  const { names, columns, unpairedColumns } = pair;
  const quoted = (side: 0 | 1): string[] => columns.map((each) => quoteName(each[side].name));
  const errors: TableAgreement["errors"] = [null, null];
  const select = (items: (side: 0 | 1) => string): Promise<Pair<Row[]>> =>
    both(simulators, async (simulator: AnySimulator, side) => {
      try {
        return await simulator.query(`select ${items(side)} from ${names[side]}`);
      } catch (error) {
        if (!(error instanceof SqlError) || error.kind === "internal") throw error;
        errors[side] = error.message;
        return [];
      }
    });
  const summaries = await select(
    (side) =>
      `count(*) as n, sum(hash(${quoted(side).join(", ") || 0}))::string as hash${quoted(side)
        .map((column, index) => `, count(${column}) as c${index}`)
        .join("")}`,
  );
  const counts = await both(summaries, ([row]) => Number(row?.N ?? 0));

  // Only tables that differ need be copied out.
  const isSame = summaries[0][0]?.HASH === summaries[1][0]?.HASH && columns.every(haveOneFamily);
  const readings = columns.map(readingOf);
  const items = (side: 0 | 1): string =>
    quoted(side)
      .map((column, index) => `${column} as v${index}, ${readings[index]?.sql(column, side)} as k${index}`)
      .join(", ");
  const rows: Pair<Row[]> = isSame || errors.some(Boolean) || columns.length === 0 ? [[], []] : await select(items);
  const cells = await both(rows, (each) =>
    each.map((row) => readings.map((reading, index) => reading.cell(row[`K${index}`]))),
  );
  const lacking = unmatched(cells);
  const differs = (index: number): boolean =>
    unmatched([
      cells[0].map((row) => row.slice(index, index + 1)),
      cells[1].map((row) => row.slice(index, index + 1)),
    ]).flat().length > 0;
  const example = (row: Row, side: 0 | 1): Row =>
    Object.fromEntries(columns.map((each, index) => [each[side].name, row[`V${index}`]]));
  const isSound = lacking.flat().length === 0 && unpairedColumns.flat().length === 0 && !errors.some(Boolean);
  return {
    names,
    agree: isSound && counts[0] === counts[1] && counts[0] > 0,
    rows: counts,
    unmatched: await both(lacking, (places) => places.length),
    examples: await both(lacking, (places, side) =>
      places.slice(0, MAX_EXAMPLES).map((at) => example(rows[side][at] as Row, side)),
    ),
    columns: columns.map(([{ name }]) => name),
    differingColumns: columns.filter((_, index) => differs(index)).map(([{ name }]) => name),
    unpairedColumns,
    emptyColumns: columns
      .filter((_, index) => summaries.every(([row]) => row?.[`C${index}`] === 0))
      .map(([{ name }]) => name),
    errors,
  };
}

/** Lengths and precisions do not count, and a FLOAT can equal a NUMBER. */
function familyOf({ type }: ColumnInfo): string {
  return type
    .replace(/\(.*/s, "")
    .replace(/^FLOAT$/, "NUMBER")
    .replace(/^(OBJECT|ARRAY|MAP)$/, "VARIANT");
}

function haveOneFamily([first, second]: Pair<ColumnInfo>): boolean {
  return familyOf(first) === familyOf(second);
}

function readingOf(columns: Pair<ColumnInfo>): Reading {
  if (!haveOneFamily(columns)) return UNLIKE;
  if (columns.some(({ type }) => type === "FLOAT")) return FLOAT;
  return familyOf(columns[0]) === "VARIANT" ? JSON_TEXT : EXACT;
}
