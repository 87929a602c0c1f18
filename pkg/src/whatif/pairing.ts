// Decides what is compared with what. Every table, view and column is paired, ignored, or left over as a difference.

import { foldName, hasName, spellName } from "../names.js";
import type { ColumnInfo, NodeKind } from "../wire.js";
import { type AnySimulator, both, type Pair } from "./trial.js";

const RELATIONS: NodeKind[] = ["table", "dynamicTable", "view", "materializedView"];

export interface TablePair {
  names: Pair<string>;
  columns: Pair<ColumnInfo>[];
  unpairedColumns: Pair<string[]>;
}

export interface Pairing {
  pairs: TablePair[];
  unpaired: Pair<string[]>;
  /** Names to ignore that nothing has. */
  unknown: string[];
}

/** The columns of each table or view, by its full name. */
type Relations = Map<string, ColumnInfo[]>;

export async function pairUp(
  simulators: Pair<AnySimulator>,
  renamed: Pair<string>[],
  ignore: string[],
): Promise<Pairing> {
  const relations = await both(simulators, relationsOf);
  const [tables, columns]: [Pair<string>[], Pair<string>[]] = [[], []];
  for (const given of renamed) {
    const [first, second] = await both(simulators, (simulator, side) =>
      findTable(simulator, relations[side], given[side]),
    );
    if (first !== undefined && second !== undefined) tables.push([first, second]);
    else if (hasColumn(relations[0], given[0]) && hasColumn(relations[1], given[1])) columns.push(given);
    else {
      const side = first !== undefined || hasColumn(relations[0], given[0]) ? 1 : 0;
      const version = side === 0 ? "first" : "second";
      throw new Error(
        `Cannot pair ${given.join(" with ")}: the ${version} version has no such table, view or column as ${given[side]}.`,
      );
    }
  }
  const isPaired = (name: string, side: 0 | 1): boolean => tables.some((names) => names[side] === name);
  const shared = [...relations[0].keys()].filter(
    (name) => relations[1].has(name) && !(isPaired(name, 0) && isPaired(name, 1)),
  );

  // A name that a column has never ignores a whole table as well.
  const ignoredColumns = ignore.filter((name) => relations.some((each) => hasColumn(each, name)));
  const ignoredTables = ignore.filter((name) => !ignoredColumns.includes(name));
  const isIgnored = (table: string): boolean => ignoredTables.some((name) => hasName(table, foldName(name)));
  const pairs = [...tables, ...shared.map((name): Pair<string> => [name, name])]
    .filter((names) => !names.some(isIgnored))
    .map((names) => pairColumns(names, relations, columns, ignoredColumns))
    .filter(({ columns, unpairedColumns }) => columns.length + unpairedColumns.flat().length > 0);
  const leftOver = (side: 0 | 1): string[] =>
    [...relations[side].keys()].filter(
      (name) => !relations[1 - side]?.has(name) && !isPaired(name, side) && !isIgnored(name),
    );
  const all = relations.flatMap((each) => [...each.keys()]);
  const unknown = ignoredTables.filter((name) => !all.some((table) => hasName(table, foldName(name))));
  return { pairs, unpaired: [leftOver(0), leftOver(1)], unknown };
}

async function relationsOf(simulator: AnySimulator): Promise<Relations> {
  const relations: Relations = new Map();
  for (const { id, kind } of (await simulator.graph()).nodes) {
    if (RELATIONS.includes(kind)) relations.set(id, (await simulator.inspect(id)).columns);
  }
  return relations;
}

/** Where several schemas have the name, it means what it would in SQL. */
async function findTable(simulator: AnySimulator, relations: Relations, name: string): Promise<string | undefined> {
  const found = [...relations.keys()].filter((table) => hasName(table, foldName(name)));
  return found.length > 1 ? (await simulator.inspect(name)).node.id : found[0];
}

function hasColumn(relations: Relations, given: string): boolean {
  return [...relations].some(([table, columns]) => columns.some((column) => isColumn(given, table, column)));
}

function isColumn(given: string, table: string, { name }: ColumnInfo): boolean {
  return given.toUpperCase() === name.toUpperCase() || hasName(`${table}.${spellName(name)}`, foldName(given));
}

function pairColumns(
  names: Pair<string>,
  relations: Pair<Relations>,
  renamed: Pair<string>[],
  ignore: string[],
): TablePair {
  const isWanted = (column: ColumnInfo): boolean =>
    !ignore.some((given) => names.some((table) => isColumn(given, table, column)));
  const wanted = (side: 0 | 1): ColumnInfo[] => relations[side].get(names[side])?.filter(isWanted) ?? [];
  const [first, second] = [new Set(wanted(0)), new Set(wanted(1))];
  const columns: Pair<ColumnInfo>[] = [];
  const take = (one: ColumnInfo | undefined, other: ColumnInfo | undefined): void => {
    if (one && other && first.delete(one) && second.delete(other)) columns.push([one, other]);
  };
  for (const [one, other] of renamed) {
    take(
      [...first].find((it) => isColumn(one, names[0], it)),
      [...second].find((it) => isColumn(other, names[1], it)),
    );
  }
  const byName = new Map([...second].map((column) => [column.name, column]));
  for (const column of [...first]) take(column, byName.get(column.name));
  const nameOf = ({ name }: ColumnInfo): string => name;
  return { names, columns, unpairedColumns: [[...first].map(nameOf), [...second].map(nameOf)] };
}
