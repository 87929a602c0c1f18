// Decodes a file that is put on a stage, since the core has no decoders. Each is fetched on first need.

import { messageOf } from "../errors.js";
import type { DecodedFile } from "../wire.js";
import { isGzip, isParquet } from "./signatures.js";

/** Undefined for a file that needs no decoding. A bad file is staged all the same, and fails what reads it. */
export type StagedDecoder = (content: Uint8Array) => DecodedFile | undefined;

export async function decodeStaged(content: Uint8Array): Promise<DecodedFile | undefined> {
  const outer = isGzip(content) ? (await inflater())(content) : undefined;
  const parquet = parquetIn(content, outer);
  return parquet ? (await parquetReader())(parquet) : outer;
}

/** For a caller that cannot wait for each file. It fetches every decoder. */
export async function loadStagedDecoder(): Promise<StagedDecoder> {
  const [inflate, readParquet] = await Promise.all([inflater(), parquetReader()]);
  return (content) => {
    const outer = isGzip(content) ? inflate(content) : undefined;
    const parquet = parquetIn(content, outer);
    return parquet ? readParquet(parquet) : outer;
  };
}

async function inflater(): Promise<StagedDecoder> {
  const { gunzip } = await import("./gzip.js");
  return (bytes) => orFault(() => ({ inflated: gunzip(bytes) }));
}

async function parquetReader(): Promise<StagedDecoder> {
  const { parquetLines } = await import("./parquet-lines.js");
  return (bytes) => orFault(() => ({ parquet: parquetLines(bytes) }));
}

function parquetIn(content: Uint8Array, outer: DecodedFile | undefined): Uint8Array | undefined {
  const bytes = outer && "inflated" in outer ? outer.inflated : content;
  return isParquet(bytes) ? bytes : undefined;
}

function orFault(decode: () => DecodedFile): DecodedFile {
  try {
    return decode();
  } catch (error) {
    return error instanceof RangeError ? { tooLarge: error.message } : { damaged: messageOf(error) };
  }
}
