// Version 2 of the storage: an IndexedDB database, which all tabs share.
//
// A draft is stored in parts, so that a keystroke does not rewrite a data file. Its head holds a stamp for each part,
// which the reader's work renews. A tab may write a part only if it has seen that stamp.

import { openDB, type DBSchema, type IDBPDatabase } from "idb";
import type { DataFile } from "lagline/worker";
import type { Matching } from "../../panels/whatif/matching.ts";
import type { Snapshot } from "../../session/snapshot.ts";
import type { View } from "../work.ts";

export interface Parts {
  script: string;
  /** What Compare sets against the script, if the reader has written one. */
  secondVersion: string | null;
  /** What Compare pairs and ignores, if the reader has said. */
  matching: Matching | null;
  view: View;
  tables: Record<string, DataFile>;
  simulation: Snapshot | null;
}

export type Part = keyof Parts;

export interface Head {
  id: string;
  title: string;
  /** The id of the lesson that it came from. */
  lesson?: string;
  /** How far the clock moves after the script has run, in milliseconds. */
  headStart?: number;
  /** A fingerprint of the lesson, link or file that it was opened from. */
  origin: string;
  /** A part with no stamp of its own is as it came, and has `origin` for one. */
  stamps: Partial<Record<Part, string>>;
  /** The latest moment of the stored simulation. */
  end?: number;
}

interface Schema extends DBSchema {
  heads: { key: string; value: Head };
  parts: { key: [id: string, part: Part]; value: Parts[Part] };
}

/** The smallest and dearest first, which is the order in which a full disk gets them. */
export const PARTS: Part[] = ["script", "secondVersion", "matching", "view", "tables", "simulation"];

const STORES = ["heads", "parts"] as const;
const channel = new BroadcastChannel("lagline");
let connection: Promise<IDBPDatabase<Schema>> | undefined;

function connect(): Promise<IDBPDatabase<Schema>> {
  const forget = (): void => (connection = undefined);
  return (connection ??= openDB<Schema>("lagline", 2, {
    upgrade(database) {
      database.createObjectStore("heads", { keyPath: "id" });
      database.createObjectStore("parts");
    },
    // A newer page wants to upgrade it.
    blocking(_from, _to, { target }) {
      (target as IDBDatabase).close();
      forget();
    },
    terminated: forget,
  }));
}

export function stampOf({ stamps, origin }: Head, part: Part): string {
  return stamps[part] ?? origin;
}

/** Whether the reader has done nothing to it. */
export function isUntouched({ stamps }: Head): boolean {
  return Object.keys(stamps).length === 0;
}

/** Calls back when another tab has stored or deleted anything. */
export function onChangeElsewhere(listener: () => void): void {
  channel.addEventListener("message", listener);
}

export async function readHeads(): Promise<Head[]> {
  return (await connect()).getAll("heads");
}

/** The head and the wanted parts, as of one moment. */
export async function read(
  id: string,
  isWanted: (part: Part, head: Head) => boolean,
): Promise<{ head: Head; parts: Partial<Parts> } | undefined> {
  const transaction = (await connect()).transaction(STORES);
  const head = await transaction.objectStore("heads").get(id);
  if (!head) return undefined;
  const wanted = PARTS.filter((part) => isWanted(part, head));
  const values = await Promise.all(wanted.map((part) => transaction.objectStore("parts").get([id, part])));
  const found = wanted.map((part, index) => [part, values[index]]).filter(([, value]) => value !== undefined);
  return { head, parts: Object.fromEntries(found) };
}

/** Stores the head that `decide` makes of the stored one, with some parts, or nothing if it gives none. Says which. */
export async function write(
  id: string,
  parts: Partial<Parts>,
  decide: (stored: Head | undefined) => Head | undefined,
): Promise<boolean> {
  const transaction = (await connect()).transaction(STORES, "readwrite");
  const store = async (): Promise<boolean> => {
    const head = decide(await transaction.objectStore("heads").get(id));
    if (!head) return false;
    for (const [part, value] of Object.entries(parts))
      await transaction.objectStore("parts").put(value, [id, part as Part]);
    await transaction.objectStore("heads").put(head);
    return true;
  };
  const [isWritten] = await Promise.all([store(), transaction.done]);
  if (isWritten) channel.postMessage(null);
  return isWritten;
}

export async function remove(id: string): Promise<void> {
  const transaction = (await connect()).transaction(STORES, "readwrite");
  const parts = PARTS.map((part) => transaction.objectStore("parts").delete([id, part]));
  await Promise.all([transaction.objectStore("heads").delete(id), ...parts, transaction.done]);
  channel.postMessage(null);
}
