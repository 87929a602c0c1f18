// Matches the rows of two tables, in any order. Only floats have a tolerance.

import type { Pair } from "./trial.js";

/** Sums of floats in another order differ in their last digits. */
const TOLERANCE = 1e-11;
/** JSON text gives a double an exponent, and an exact number none. A string is passed over. */
const STRING_OR_DOUBLE = /"(?:[^"\\]|\\.)*"|(-?\d\.\d+e[+-]\d+)/gs;

/** A value: the part that must be the same, and the floats in it. */
export interface Cell {
  exact: string;
  floats: number[];
}

export function jsonCell(text: string | null): Cell {
  const floats: number[] = [];
  const exact = text?.replace(STRING_OR_DOUBLE, (whole, double?: string) =>
    double && floats.push(Number(double)) ? "#" : whole,
  );
  return { exact: exact ?? "", floats };
}

interface Entry {
  place: number;
  floats: number[];
}

/** For each table, the places of the rows that the other has fewer of. */
export function unmatched(tables: Pair<Cell[][]>): Pair<number[]> {
  const groups = new Map<string, Pair<Entry[]>>();
  for (const side of [0, 1] as const) {
    for (const [place, row] of tables[side].entries()) {
      const key = JSON.stringify(row.map(({ exact }) => exact));
      const group = groups.get(key) ?? [[], []];
      groups.set(key, group);
      group[side].push({ place, floats: row.flatMap(({ floats }) => floats) });
    }
  }
  const left: Pair<number[]> = [[], []];
  for (const [first, second] of groups.values()) {
    first.sort(byFloats);
    second.sort(byFloats);
    for (let [one, other] = [0, 0]; one < first.length || other < second.length;) {
      const [a, b] = [first[one], second[other]];
      const order = a && b ? byFloats(a, b) : a ? -1 : 1;
      if (a && order < 0) left[0].push(a.place);
      if (b && order > 0) left[1].push(b.place);
      one += Number(order <= 0);
      other += Number(order >= 0);
    }
  }
  return [left[0].sort((a, b) => a - b), left[1].sort((a, b) => a - b)];
}

/** Zero if all are close. */
function byFloats(one: Entry, other: Entry): number {
  for (const [index, a] of one.floats.entries()) {
    const b = other.floats[index] ?? 0;
    if (Math.abs(a - b) > TOLERANCE * Math.max(Math.abs(a), Math.abs(b))) return a < b ? -1 : 1;
  }
  return 0;
}
