// Finds the files that a script's PUT names. A script may be a stranger's, so only the user's folders are read.

import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { MAX_FILE_BYTES } from "../actions.js";
import { loadStagedDecoder, type StagedDecoder } from "../files/staged.js";
import type { Command } from "../session/log.js";

const LOCAL_PATH = /'file:\/\/([^'\n]*)'|file:\/\/([^\s;']+)/gi;

export class LocalFiles {
  readonly #folders: string[];
  readonly #decode: StagedDecoder;
  readonly #offered = new Set<string>();

  static async under(folders: string[]): Promise<LocalFiles> {
    const wrong = folders.find((folder) => !statSync(folder, { throwIfNoEntry: false })?.isDirectory());
    if (wrong !== undefined) throw new Error(`--files needs a folder, and ${wrong} is none.`);
    return new LocalFiles(folders, await loadStagedDecoder());
  }

  private constructor(folders: string[], decode: StagedDecoder) {
    this.#folders = folders.map((folder) => realpathSync(folder));
    this.#decode = decode;
  }

  /** Gives the account each file once, before the script runs. */
  *offersFor(sql: string): Generator<Command> {
    for (const [, quoted, bare] of sql.matchAll(LOCAL_PATH)) {
      const pattern = quoted ?? bare ?? "";
      if (this.#offered.has(pattern)) continue;
      this.#offered.add(pattern);
      for (const path of this.#matching(resolve(pattern))) {
        if (statSync(path).size > MAX_FILE_BYTES) {
          throw new Error(`Cannot PUT ${path}: a staged file can be at most ${MAX_FILE_BYTES / 2 ** 20} MiB.`);
        }
        const content = new Uint8Array(readFileSync(path));
        yield { offerFile: { pattern, name: basename(path), content, decoded: this.#decode(content) } };
      }
    }
  }

  /** `*` and `?` count only in the file's own name. */
  #matching(pattern: string): string[] {
    const folder = dirname(pattern);
    if (!this.#holds(folder) || !statSync(folder).isDirectory()) return [];
    const wanted = [...basename(pattern)];
    const paths = readdirSync(folder)
      .filter((name) => matches(wanted, [...name]))
      .map((name) => join(folder, name));
    return paths.filter((path) => this.#holds(path) && statSync(path).isFile());
  }

  /** Links are followed first, so none leads out of a folder. */
  #holds(path: string): boolean {
    let real: string;
    try {
      real = realpathSync(path);
    } catch {
      return false;
    }
    const ways = this.#folders.map((folder) => relative(folder, real));
    return ways.some((way) => way.split(sep)[0] !== ".." && !isAbsolute(way));
  }
}

/** Not a regular expression, which many stars would make slow. */
function matches(pattern: string[], name: string[]): boolean {
  // Whether the pattern so far matches the name's first 0, 1, 2 ... characters.
  let fits = [true, ...name.map(() => false)];
  for (const wanted of pattern) {
    const before = fits;
    const first = before.indexOf(true);
    if (first < 0) return false;
    fits = before.map((_, length) =>
      wanted === "*" ? length >= first : before[length - 1] === true && (wanted === "?" || wanted === name[length - 1]),
    );
  }
  return fits.at(-1) === true;
}
