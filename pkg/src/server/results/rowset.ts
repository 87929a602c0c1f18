// An answer's rows: the first few in the reply itself, and the rest as chunks that the driver fetches.

import type { Answer } from "../../session/engine.js";
import type { Reply } from "../http.js";
import { arrowRows } from "./arrow.js";
import { jsonRows } from "./json.js";

export type Format = "arrow" | "json";

const INLINE_BYTES = 2 ** 18;
/** A row takes several times the room as JSON, and far longer to write. */
const CHUNK_BYTES = { arrow: 2 ** 22, json: 2 ** 20 };

export function sizeOf({ buffers }: Answer): number {
  return buffers.reduce((sum, { values, second, third }) => sum + values.length + second.length + third.length, 0);
}

/** Where each chunk starts, and where the last one ends. The first is the one in the reply. */
function boundaries(answer: Answer, format: Format): number[] {
  const rowsIn = (bytes: number): number => 8 * Math.ceil((bytes * answer.rows) / (sizeOf(answer) || 1) / 8);
  const starts = [0];
  for (let row = rowsIn(INLINE_BYTES); row < answer.rows; row += rowsIn(CHUNK_BYTES[format])) starts.push(row);
  return [...starts, answer.rows];
}

/** Chunk `n` is at `address/n`. */
export function rowset(answer: Answer, format: Format, address: string): object {
  const [, inline = 0, ...ends] = boundaries(answer, format);
  const chunks = ends.map((end, index) => {
    const rowCount = end - (ends[index - 1] ?? inline);
    const size = Math.ceil((sizeOf(answer) * rowCount) / answer.rows);
    return { url: `${address}/${index + 1}`, rowCount, uncompressedSize: size, compressedSize: size };
  });
  const first =
    format === "json"
      ? { rowset: jsonRows(answer, 0, inline) }
      : { rowsetBase64: inline === 0 ? "" : Buffer.from(arrowRows(answer, 0, inline)).toString("base64") };
  const rest = chunks.length > 0 ? { chunks, chunkHeaders: {} } : {};
  return { queryResultFormat: format, total: answer.rows, returned: answer.rows, ...first, ...rest };
}

export function chunk(answer: Answer, format: Format, index: number): Reply | undefined {
  const [from, to] = boundaries(answer, format).slice(index);
  if (from === undefined || to === undefined) return undefined;
  if (format === "arrow") return { body: arrowRows(answer, from, to) };
  // The drivers put the outer brackets back, so this is not JSON yet.
  return { type: "text/plain; charset=utf-8", body: JSON.stringify(jsonRows(answer, from, to)).slice(1, -1) };
}
