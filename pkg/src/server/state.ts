// Keeps the account in a file: a save, and beside it a journal of the actions since, with one on each line.
//
// The save is only ever replaced whole. The journal reaches the disk before a client hears of an action.

import { createHash } from "node:crypto";
import {
  closeSync,
  existsSync,
  fdatasyncSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { resolve } from "node:path";
import { messageOf } from "../errors.js";
import type { Entry } from "../session/log.js";
import { finish } from "../session/machine.js";
import { readEntryText, readSave, type Save, writeEntryText, writeSave } from "../session/save.js";
import type { Session } from "../session/session.js";

const FORMAT = "lagline-journal";
const VERSION = 1;

interface Header {
  format: string;
  version: number;
  /** The hash of the save that it continues. */
  save: string;
  /** Of the server that is writing it. */
  pid: number;
}

/** The files that servers of this process have open. */
const inUse = new Set<string>();

export class StateFile {
  /** Undefined if there is no file yet. */
  readonly save: Save | undefined;
  /** Every action since the account began. The session's own log has a bound. */
  readonly entries: Entry[] = [];
  readonly #path: string;
  readonly #journalPath: string;
  #journal: { descriptor: number; length: number } | undefined;
  #unwritten = "";

  constructor(path: string) {
    this.#path = resolve(path);
    this.#journalPath = `${this.#path}.journal`;
    if (inUse.has(this.#path)) throw new Error(`${path} is in use by another server of this process.`);
    if (!existsSync(this.#path)) return;
    try {
      const text = readFileSync(this.#path, "utf8");
      this.save = readSave(text);
      this.entries = [...this.save.entries, ...this.#readJournal(hash(text))];
    } catch (cause) {
      throw new Error(`Cannot open ${path}, which is left as it is. ${messageOf(cause)}`, { cause });
    }
  }

  /** Replays what was kept, and from then on notes all that the session does. It returns a notice of drift, if any. */
  attach(session: Session): string | undefined {
    const notice = this.save && finish(session.restore(this.save));
    const since = this.entries.slice(this.save?.entries.length);
    finish(session.restore({ options: session.options, entries: since, now: session.now }));
    session.onEntry = (entry) => {
      this.entries.push(entry);
      if (this.#journal) this.#unwritten += `${writeEntryText(entry)}\n`;
    };
    return notice;
  }

  /** Writes the save, and starts an empty journal. A kill between the two leaves one that continues no save. */
  begin(session: Session): void {
    const header: Header = { format: FORMAT, version: VERSION, save: this.#writeSave(session), pid: process.pid };
    const line = `${JSON.stringify(header)}\n`;
    replaceFile(this.#journalPath, line);
    this.#journal = { descriptor: openSync(this.#journalPath, "r+"), length: line.length };
    inUse.add(this.#path);
  }

  /** After a failure, the next call writes the same lines over whatever part of them had got through. */
  flush(): void {
    if (!this.#journal || !this.#unwritten) return;
    const { descriptor, length } = this.#journal;
    const bytes = Buffer.from(this.#unwritten);
    try {
      for (let done = 0; done < bytes.length;)
        done += writeSync(descriptor, bytes, done, bytes.length - done, length + done);
      fdatasyncSync(descriptor);
    } catch (cause) {
      throw new Error(`The work was done, but cannot be kept in ${this.#journalPath}. ${messageOf(cause)}`, { cause });
    }
    this.#journal.length += bytes.length;
    this.#unwritten = "";
  }

  /** Folds the journal into the save. */
  close(session: Session): void {
    if (!this.#journal) return;
    inUse.delete(this.#path);
    this.flush();
    closeSync(this.#journal.descriptor);
    this.#journal = undefined;
    this.#writeSave(session);
    rmSync(this.#journalPath, { force: true });
  }

  #writeSave(session: Session): string {
    const digest = session.look((engine) => engine.digest());
    const text = writeSave({ options: session.options, entries: this.entries, now: session.now }, digest);
    replaceFile(this.#path, text);
    return hash(text);
  }

  #readJournal(save: string): Entry[] {
    if (!existsSync(this.#journalPath)) return [];
    // What follows the last line break was cut short, and so was never acknowledged.
    const [first = "", ...lines] = readFileSync(this.#journalPath, "utf8").split("\n").slice(0, -1);
    const header = JSON.parse(first) as Header;
    if (header.format !== FORMAT || header.version !== VERSION) {
      throw new Error(`${this.#journalPath} is not a journal that this version of Lagline reads.`);
    }
    if (header.pid !== process.pid && isRunning(header.pid)) {
      const cure = `If that is no server, set "pid" to 0 in the first line of ${this.#journalPath}.`;
      throw new Error(`It is in use by process ${header.pid}. ${cure}`);
    }
    return header.save === save ? lines.map(readEntryText) : [];
  }
}

function hash(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

function replaceFile(path: string, text: string): void {
  const draft = `${path}.new`;
  try {
    writeFileSync(draft, text, { flush: true, mode: 0o600 });
    renameSync(draft, path);
  } catch (cause) {
    throw new Error(`Cannot write ${path}. ${messageOf(cause)}`, { cause });
  }
}

function isRunning(pid: number): boolean {
  try {
    // Signal 0 only asks.
    return pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}
