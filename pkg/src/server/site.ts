// The playground's files, as built.

import { readFile } from "node:fs/promises";
import { extname } from "node:path";

export const SITE = new URL("../../www/dist/", import.meta.url);

const CONTENT_TYPES: Record<string, string> = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".woff2": "font/woff2",
};

/** The path must come from a parsed URL, in which every `..` has been resolved, so that it stays inside the site. */
export async function readSiteFile(path: string): Promise<{ body: Uint8Array; type: string }> {
  const body = await readFile(new URL(`.${path}`, SITE));
  return { body, type: CONTENT_TYPES[extname(path)] ?? "text/plain; charset=utf-8" };
}
