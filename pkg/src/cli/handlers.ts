// `--handlers`: a module of the user's, whose functions stand in for routines that are not SQL.

import { pathToFileURL } from "node:url";
import { messageOf } from "../errors.js";
import type { Handler } from "../options.js";
import type { Simulator } from "../simulator.js";

/** Each exported function is a handler. So is each of a default export's, whose keys can be qualified names. */
export async function registerModule(simulator: Simulator, path: string): Promise<void> {
  let exported: Record<string, unknown>;
  try {
    exported = (await import(pathToFileURL(path).href)) as Record<string, unknown>;
  } catch (cause) {
    throw new Error(`Cannot load the handlers in ${path}: ${messageOf(cause)}`, { cause });
  }
  const { default: byName, ...named } = exported;
  const handlers = Object.entries({ ...named, ...(byName as object) }).filter(([, it]) => typeof it === "function");
  if (handlers.length === 0)
    throw new Error(`${path} exports no handler. Write: export function NAME(...values) {...}`);
  for (const [name, handler] of handlers) simulator.register(name, handler as Handler);
}
