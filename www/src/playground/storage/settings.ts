// The few choices that belong to the browser and to no script. They are read before anything is drawn.

const PREFIX = "lagline:v1:setting:";

type Setting = "open" | "theme";

/** A browser may forbid storage altogether. Reading then finds nothing. */
export function withLocalStorage<Value>(use: (storage: Storage) => Value): Value | null {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export function loadSetting(name: Setting): string | null {
  return withLocalStorage((storage) => storage.getItem(PREFIX + name));
}

export function saveSetting(name: Setting, value: string): void {
  withLocalStorage((storage) => storage.setItem(PREFIX + name, value));
}
