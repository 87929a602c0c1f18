// Text that was typed just before its tab closed. IndexedDB answers too late then, so it waits in localStorage.

import type { Draft, Unwritten } from "./draft.ts";
import { withLocalStorage } from "./settings.ts";

const PREFIX = "lagline:v2:unwritten:";

export function setAside({ unwritten }: Draft): void {
  if (unwritten) withLocalStorage((storage) => storage.setItem(PREFIX + unwritten.head.id, JSON.stringify(unwritten)));
}

/** Each stays there until `store` says that it has a better place. */
export async function recoverAll(store: (unwritten: Unwritten) => Promise<boolean>): Promise<void> {
  const keys = withLocalStorage((storage) => Object.keys(storage)) ?? [];
  for (const key of keys.filter((each) => each.startsWith(PREFIX))) {
    const unwritten = withLocalStorage((storage) => JSON.parse(storage.getItem(key) ?? "") as Unwritten);
    if (unwritten && (await store(unwritten))) localStorage.removeItem(key);
  }
}
