// Work kept in this browser. Each piece has its own key, so that opening one never overwrites another.

import { isWork, type Work } from "./work.ts";

export interface Draft {
  title: string;
  /** Whether the script has been changed since it was opened. */
  edited: boolean;
  /** The fingerprint of the work that it was opened from, until the reader does anything but play it. */
  copyOf?: number;
  work: Work;
}

/** The version is in the key, so that older and newer pages leave each other's work alone. */
const DRAFT_PREFIX = "lagline:v1:draft:";
const SETTING_PREFIX = "lagline:v1:setting:";

type Setting = "open" | "theme" | `second-version:${string}`;

/** A browser may forbid storage altogether. Reading then finds nothing, and `saveDraft` tells the reader. */
function attempt<Value>(use: (storage: Storage) => Value): Value | null {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export function draftIds(): string[] {
  const keys = attempt((storage) => Object.keys(storage)) ?? [];
  return keys
    .filter((key) => key.startsWith(DRAFT_PREFIX))
    .map((key) => key.slice(DRAFT_PREFIX.length))
    .sort();
}

export function loadDraft(id: string): Draft | null {
  const draft = attempt((storage) => JSON.parse(storage.getItem(DRAFT_PREFIX + id) ?? "") as Partial<Draft> | null);
  if (typeof draft?.title !== "string" || !isWork(draft.work)) return null;
  return { title: draft.title, edited: draft.edited !== false, copyOf: draft.copyOf, work: draft.work };
}

/** If all of it does not fit, the script matters most, then the data files. Gives what to tell the reader, if anything. */
export function saveDraft(id: string, draft: Draft): string | null {
  const write = (work: Work): boolean =>
    attempt((storage) => storage.setItem(DRAFT_PREFIX + id, JSON.stringify({ ...draft, work }))) !== null;
  const without = (lost: string): string =>
    `This browser's storage is full or turned off, so ${lost}. Export your work, or delete scripts that you no longer need.`;
  if (write(draft.work)) return null;
  const work = { ...draft.work, simulation: undefined };
  if (write(work))
    return without(`the simulation is not saved, only the script${work.tables ? " and the data files" : ""}`);
  if (write({ ...work, tables: undefined }))
    return without("the simulation is not saved, nor are the data files, only the script");
  return without("your changes are not saved");
}

export function deleteDraft(id: string): void {
  attempt((storage) => storage.removeItem(DRAFT_PREFIX + id));
  saveSetting(`second-version:${id}`, null);
}

export function loadSetting(name: Setting): string | null {
  return attempt((storage) => storage.getItem(SETTING_PREFIX + name));
}

export function saveSetting(name: Setting, value: string | null): void {
  const key = SETTING_PREFIX + name;
  attempt((storage) => (value === null ? storage.removeItem(key) : storage.setItem(key, value)));
}
