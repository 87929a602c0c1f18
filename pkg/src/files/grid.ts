// Finds the header and the rows among the lines of a CSV file or a sheet.

/** What no column is called, a year aside. */
const DATA = /^(?!(19|20)\d\d$)[-+]?\d[\d\s.,:/-]*(T[\d:.+Z-]+)?$/;
const TOTAL = /^(grand |sub)?(total|sum)s?:?$/i;
export const SAMPLED_LINES = 200;

export interface Line {
  /** Such as `line 3`. */
  place: string;
  cells: (string | null)[];
}

export interface Grid<L extends Line> {
  header: L;
  rows: L[];
  /** The positions of the columns that have a name or a value. */
  used: number[];
  notes: string[];
}

export function refusal(file: string, { place }: Line, problem: string): Error {
  return new Error(`${file}, ${place}: ${problem}`);
}

export function readGrid<L extends Line>(all: L[], file: string): Grid<L> {
  const lines = all.filter(({ cells }) => cells.some((cell) => cell !== ""));
  const start = findHeader(lines.slice(0, SAMPLED_LINES));
  const [header, rows] = [lines[start], lines.slice(start + 1)];
  if (!header) throw new Error(`Cannot read ${file}: it has no header.`);
  const datum = header.cells.find(isDatum);
  if (datum)
    throw refusal(file, header, `"${datum}" is no name for a column. Add a first line that names the columns.`);
  const last = rows.at(-1);
  if (last && isTotal(last, rows))
    throw refusal(file, last, "this looks like a total, and not like a row of data. Remove it.");

  const notes = start > 0 ? [`The header of ${file} is on ${header.place}. What stands above it was left out.`] : [];
  const repeat = rows.find(({ cells }) => header.cells.every((cell, index) => cell === cells[index]));
  if (repeat) notes.push(`${file}, ${repeat.place}: this repeats the header, and was kept as a row.`);
  const used = [...header.cells.keys()].filter((at) => header.cells[at] || rows.some(({ cells }) => cells[at]));
  return { header, rows, used, notes };
}

export function isDatum(cell: string | null | undefined): boolean {
  return DATA.test(cell ?? "");
}

export function usualWidth(lines: Line[]): number {
  const counts = new Map<number, number>();
  for (const { cells } of lines) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  return [...counts].sort(([one, few], [other, many]) => many - few || other - one)[0]?.[0] ?? 0;
}

/** A title, or a note such as the date of the export, fills few of the columns. */
function findHeader(lines: Line[]): number {
  const columns = Array.from({ length: usualWidth(lines) }, (_, index) => index);
  const used = columns.filter((index) => lines.some(({ cells }) => cells[index]));
  const found = lines.findIndex(({ cells }, index) => {
    if (cells.length < used.length || isComment(cells, lines.slice(index + 1))) return false;
    // A data frame's index has no name.
    const filled = used.filter((at, nth) => cells[at] || (nth === 0 && cells[used.at(-1) ?? 0])).length;
    return filled === used.length || (filled > used.length / 2 && !cells.some(isDatum));
  });
  return Math.max(0, found);
}

/** `# Orders` is also a column's name, so a line is a comment only if a header plainly follows it. */
function isComment(cells: Line["cells"], following: Line[]): boolean {
  if (!cells[0]?.startsWith("#")) return false;
  const [next, ...rest] = following.filter((line) => !line.cells[0]?.startsWith("#"));
  if (!next || rest.length === 0 || next.cells.some((cell) => !cell || isDatum(cell))) return false;
  return next.cells.some((_, at) => rest.every((line) => isDatum(line.cells[at])));
}

/** It is labelled so, where other rows have a number, or it leaves a field empty. */
function isTotal({ cells }: Line, [first]: Line[]): boolean {
  const label = cells.findIndex(Boolean);
  const leavesEmpty = cells.some((cell, at) => !cell && first?.cells[at]);
  return TOTAL.test(cells[label] ?? "") && (isDatum(first?.cells[label]) || leavesEmpty);
}
