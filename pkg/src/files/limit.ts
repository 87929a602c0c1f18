// How large a compressed file may turn out to be.

/** As large as a staged file can be. */
export const MAX_INFLATED_BYTES = 256 * 2 ** 20;
/** A few bytes of Parquet or of a workbook can stand for any number of cells. */
export const MAX_CELLS = 20_000_000;

export function checkInflated(bytes: number): void {
  if (bytes > MAX_INFLATED_BYTES)
    throw new RangeError(`it inflates to more than ${MAX_INFLATED_BYTES / 2 ** 20} MiB. Take a sample of it`);
}

export function checkCells(cells: number): void {
  if (cells > MAX_CELLS)
    throw new RangeError(`it has more than ${MAX_CELLS.toLocaleString("en")} cells. Take a sample of it`);
}
