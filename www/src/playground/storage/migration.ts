// Moves drafts from version 1 of the storage, which kept each as JSON in localStorage.

import { fingerprintOf, headOf, isWork, partsOf } from "../work.ts";
import { readHeads } from "./database.ts";
import { Draft, freeTitle } from "./draft.ts";
import { withLocalStorage } from "./settings.ts";

const DRAFT_PREFIX = "lagline:v1:draft:";
const SECOND_VERSION_PREFIX = "lagline:v1:setting:second-version:";

/** An entry goes only once all of it is stored anew, and one that cannot be read stays. Gives those not stored. */
export async function migrate(): Promise<Draft[]> {
  const keys = withLocalStorage((storage) => Object.keys(storage)) ?? [];
  const unsaved = [];
  for (const key of keys.filter((each) => each.startsWith(DRAFT_PREFIX))) {
    const id = key.slice(DRAFT_PREFIX.length);
    const draft = await convert(id);
    await draft?.settled();
    if (draft?.failures.size === 0) [key, SECOND_VERSION_PREFIX + id].forEach((each) => localStorage.removeItem(each));
    else if (draft) unsaved.push(draft);
  }
  return unsaved;
}

async function convert(id: string): Promise<Draft | undefined> {
  const { title, work } = withLocalStorage((storage) => JSON.parse(storage.getItem(DRAFT_PREFIX + id) ?? "")) ?? {};
  if (typeof title !== "string" || !isWork(work)) return undefined;
  const secondVersion = localStorage.getItem(SECOND_VERSION_PREFIX + id);
  const origin = `v1-${fingerprintOf(work)}`;
  // A tab of the old playground may have stored it again since it was moved. Then both are kept.
  const heads = await readHeads().catch(() => []);
  const isTaken = heads.some((head) => head.id === id && head.origin !== origin);
  const names = isTaken ? { id: `script-${origin}`, title: freeTitle(title, heads) } : { id, title };
  // Version 1 did not record whether a simulation was the reader's work, so each counts as that.
  const head = { ...headOf(work), ...names, origin, stamps: { simulation: origin } };
  return Draft.create(head, { ...partsOf(work), secondVersion });
}
