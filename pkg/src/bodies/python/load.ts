// The option `python`.

import { checkChoice } from "../../checks.js";
import type { Interpreter } from "../../session/handlers.js";

export async function loadPython(isWanted = false): Promise<Interpreter | undefined> {
  return checkChoice("python", isWanted, [true, false]) ? new (await import("./python.js")).Python() : undefined;
}
