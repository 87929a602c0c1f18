// How large a data file may turn out to be. Past these, reading it would use up the memory and end the process.

/** As large as a staged file can be. */
const MAX_INFLATED_BYTES = 256 * 2 ** 20;
const MAX_CELLS = 20_000_000;
const MAX_ROWS = 5_000_000;

export function checkInflated(bytes: number): void {
  if (bytes > MAX_INFLATED_BYTES)
    throw new RangeError(`it inflates to more than ${MAX_INFLATED_BYTES / 2 ** 20} MiB. Take a sample of it`);
}

export function checkExtent(rows: number, cells: number): void {
  const [limit, unit] = rows > MAX_ROWS ? [MAX_ROWS, "rows"] : cells > MAX_CELLS ? [MAX_CELLS, "cells"] : [];
  if (limit) throw new RangeError(`it has more than ${limit.toLocaleString("en")} ${unit}. Take a sample of it`);
}

/** Before it is parsed: each line is taken for a row, and whatever may start a field or a value for a cell. */
export function checkTextExtent(text: string): void {
  if (text.length <= MAX_ROWS) return;
  const count = (mark: string, most: number): number => {
    let found = 0;
    for (let at = text.indexOf(mark); at >= 0 && found <= most; at = text.indexOf(mark, at + 1)) found += 1;
    return found;
  };
  const most = (marks: string, limit: number): number => Math.max(...[...marks].map((mark) => count(mark, limit)));
  checkExtent(most("\n\r{", MAX_ROWS), most(",;\t|[", MAX_CELLS));
}
