// Turns a file's bytes into text.

import { asBytes, wrongType } from "../checks.js";
import type { FileContent } from "../options.js";

export interface Decoded {
  text: string;
  /** Windows-1252 is what remains when a file is not Unicode, and nothing in the file confirms it. */
  isWindows1252: boolean;
}

/** Reads UTF-8, UTF-16 with a byte order mark, or else Windows-1252. Every line then ends in `\n`. */
export function readText(content: FileContent, name = "the file"): string {
  return decode(content, name).text.replace(/\r\n?/g, "\n");
}

/** @internal */
export function decode(content: FileContent, name: string): Decoded {
  if (typeof content === "string") return { text: content.replace(/^\uFEFF/, ""), isWindows1252: false };
  const bytes = asBytes(content);
  if (!bytes) throw wrongType("content", "a string, a Uint8Array or an ArrayBuffer", content);
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()] ?? "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  const isValid = !text.includes("\uFFFD") || isValidIn(encoding, bytes);
  if ((isValid ? text.slice(0, 4) : text).includes("\0"))
    throw new Error(`Cannot read ${name}: it is not UTF-8 text. Save it as UTF-8.`);
  if (isValid) return { text, isWindows1252: false };

  // Windows-1252 is valid UTF-8 only by rare accident. Read as that, a damaged UTF-8 file would be garbled throughout.
  const count = (pattern: RegExp): number => text.match(pattern)?.length ?? 0;
  if (encoding !== "utf-8" || count(/[\x80-\uFFFC]/g) >= count(/\uFFFD/g)) {
    const line = text.slice(0, text.indexOf("\uFFFD")).split("\n").length;
    throw new Error(`${name}, line ${line}: this is not ${encoding.toUpperCase()} like the rest. Save it as UTF-8.`);
  }
  // Without `stream`, Node 20 reads it as Latin-1, which has no €.
  return { text: new TextDecoder("windows-1252").decode(bytes, { stream: true }), isWindows1252: true };
}

function isValidIn(encoding: string, bytes: Uint8Array): boolean {
  try {
    new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}
