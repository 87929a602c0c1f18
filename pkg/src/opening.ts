// Reads the options of a new simulator as the history that it starts with.

import { checkChoice, checkText, checkTime, classOf } from "./checks.js";
import type { SimulatorOptions } from "./options.js";
import type { History } from "./session/log.js";
import { checkSeed, readSave, type Save } from "./session/save.js";

const DEFAULT_SEED = 1;
const DEFAULT_START = "2026-01-05T17:00:00Z";

export const SIMULATOR_OPTIONS = ["seed", "start", "assumptions", "restore", "record", "wasm", "sandbox"] as const;

export interface Opening {
  history: History | Save;
  isRecording: boolean;
  /** The address of the JavaScript sandbox. */
  sandbox: string;
}

export function readOpening(options: SimulatorOptions): Opening {
  const { seed = DEFAULT_SEED, start = DEFAULT_START, restore, record = true } = options;
  const isRecording = checkChoice("record", record, [true, false]);
  const sandbox = sandboxAddress(options.sandbox);
  if (restore === undefined) {
    const now = checkTime("start", start);
    return { isRecording, sandbox, history: { options: { seed: checkSeed(seed), start: now }, entries: [], now } };
  }
  const history = readSave(classOf(restore) === "Object" ? JSON.stringify(restore) : checkText("restore", restore));
  const saved = history.options;
  if (
    checkSeed(options.seed ?? saved.seed) !== saved.seed ||
    checkTime("start", options.start ?? saved.start) !== saved.start
  ) {
    throw new TypeError("A save brings its own seed and start. Leave them out when you pass restore.");
  }
  return { isRecording, sandbox, history };
}

/** It is made absolute here, since a worker has an address of its own. */
function sandboxAddress(given: string | URL | undefined): string {
  if (given === undefined) return new URL("./lagline.sandbox.wasm", import.meta.url).href;
  const address = classOf(given) === "URL" ? String(given) : checkText("sandbox", given);
  const base = globalThis.document?.baseURI ?? globalThis.location?.href;
  return base === undefined ? address : new URL(address, base).href;
}
