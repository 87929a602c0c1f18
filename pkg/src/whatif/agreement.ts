// Whether two tables, each in its own simulator, hold the same rows.

import { quoteName } from "../names.js";
import type { Row } from "../options.js";
import type { AnySimulator } from "./trial.js";
import type { TableAgreement } from "./types.js";

type Pair<T> = [T, T];

const MAX_EXAMPLES = 5;
/** Sums of FLOAT in another order differ in their last digits. */
const FLOAT_DIGITS = 12;

export async function both<T, U>(pair: readonly [T, T], ask: (each: T, side: 0 | 1) => U): Promise<Pair<Awaited<U>>> {
  return [await ask(pair[0], 0), await ask(pair[1], 1)];
}

/** `unshared` are the columns that only one of the tables has, and that were not to be ignored. */
export async function agreement(
  simulators: Pair<AnySimulator>,
  given: readonly [string, string],
  ignore: readonly string[],
): Promise<TableAgreement & { unshared: string[] }> {
  const details = await both(simulators, (simulator, side) => simulator.inspect(given[side]));
  const names = await both(details, ({ node }) => node.name);
  const types = await both(details, ({ columns }) => new Map(columns.map(({ name, type }) => [name, type])));
  const isIgnored = (column: string): boolean => ignore.some((name) => name.toUpperCase() === column.toUpperCase());
  const isShared = (column: string): boolean => types.every((each) => each.has(column));
  const wanted = [...new Set(types.flatMap((each) => [...each.keys()]))].filter((column) => !isIgnored(column));
  const columns = wanted.filter(isShared);
  if (columns.length === 0) throw new Error(`${names.join(" and ")} have no column in common to compare.`);

  const list = columns.map(quoteName).join(", ");
  const select = (items: string): Promise<Pair<Row[]>> =>
    both(simulators, (simulator: AnySimulator, side) => simulator.query(`select ${items} from ${names[side]}`));
  const summaries = await select(`count(*) as n, sum(hash(${list}))::string as hash`);
  const [counts, hashes] = [await both(summaries, ([row]) => Number(row?.N)), summaries.map(([row]) => row?.HASH)];

  // A number or a Date cannot hold every digit, so such a column is compared by its hash.
  const hashed = columns.filter((column) => haveExactDigits(types[0].get(column), types[1].get(column)));
  const keyOf = (column: string): string => (hashed.includes(column) ? `hash of ${column}` : column);
  const items = [list, ...hashed.map((column) => `hash(${quoteName(column)}) as ${quoteName(keyOf(column))}`)];
  // Only tables that differ need be copied out.
  const [a, b] = hashes[0] === hashes[1] ? [[], []] : await select(items.join(", "));
  const lackingBy = (keys: string[]): Pair<Row[]> => [unmatched(a, b, keys), unmatched(b, a, keys)];
  const lacking = lackingBy(columns.map(keyOf));
  const asExample = (row: Row): Row => Object.fromEntries(columns.map((column) => [column, row[column]]));
  return {
    names,
    agree: lacking.every((rows) => rows.length === 0),
    rows: counts,
    unmatched: await both(lacking, (rows) => rows.length),
    examples: await both(lacking, (rows) => rows.slice(0, MAX_EXAMPLES).map(asExample)),
    columns,
    differingColumns: columns.filter((column) => lackingBy([keyOf(column)]).some((rows) => rows.length > 0)),
    unshared: wanted.filter((column) => !isShared(column)),
  };
}

/** Both are NUMBERs, or both are timestamps of one kind, at whatever precision. */
function haveExactDigits(first = "", second = ""): boolean {
  const [family, other] = [first, second].map((type) => /^(NUMBER|TIMESTAMP_[NL]TZ)/.exec(type)?.[0]);
  return family !== undefined && family === other;
}

/** The rows that `others` has fewer of, going by these columns. */
function unmatched(rows: Row[], others: Row[], columns: string[]): Row[] {
  const keyOf = (row: Row): string =>
    JSON.stringify(
      columns.map((column) => row[column]),
      comparable,
    );
  const counts = new Map<string, number>();
  for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return rows.filter((row) => {
    const key = keyOf(row);
    const left = counts.get(key) ?? 0;
    counts.set(key, left - 1);
    return left <= 0;
  });
}

function comparable(_: string, value: unknown): unknown {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "number" || Number.isInteger(value)) return value;
  return Number.isFinite(value) ? Number(value.toPrecision(FLOAT_DIGITS)) : String(value);
}
