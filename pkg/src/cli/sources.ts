// Reads the scripts that the command line names.

import { readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { buffer } from "node:stream/consumers";
import { messageOf } from "../errors.js";
import { readText } from "../files/text.js";
import type { NamedScript } from "../options.js";
import { configuredScripts } from "./config.js";
import { projectOf } from "./project.js";

export type Source = NamedScript;

const STANDARD_INPUT = "-";
const REASONS: Record<string, string> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder; name the files in it",
  EACCES: "permission is denied",
};

/** With no paths, `otherwise`, or else standard input if something is piped to it. */
export async function readSources(given: string[], otherwise = configuredScripts()): Promise<Source[]> {
  const paths = given.length > 0 ? given : otherwise;
  if (paths.length > 0) return (await Promise.all(paths.map(readPath))).flat();
  const piped = process.stdin.isTTY ? undefined : await readSource(STANDARD_INPUT);
  // In CI, a forgotten file would otherwise pass as an empty script.
  if (!piped?.text) throw new Error("Name a file, or pipe a script to standard input.");
  return [piped];
}

export async function readSource(path: string): Promise<Source> {
  const name = path === STANDARD_INPUT ? "<stdin>" : path;
  return { name, text: readText(await readBytes(path), name) };
}

export async function readBytes(path: string): Promise<Uint8Array> {
  try {
    return path === STANDARD_INPUT ? await buffer(process.stdin) : readFileSync(path);
  } catch (cause) {
    const reason = REASONS[(cause as NodeJS.ErrnoException).code ?? ""] ?? messageOf(cause);
    throw new Error(`Cannot read ${path}: ${reason}.`, { cause });
  }
}

/** A folder stands for the scripts anywhere in it. */
async function readPath(path: string): Promise<Source[]> {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const { project, scriptsIn } = await projectOf(isFolder ? path : dirname(path));
  const paths = isFolder ? scriptsIn(path) : [path];
  if (paths.length === 0) throw new Error(`There is no .sql file in ${path} to run.`);
  return Promise.all(paths.map(async (each) => ({ ...(await readSource(each)), project })));
}
