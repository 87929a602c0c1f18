// A repository's settings for the commands, from lagline.json. Each stands in for the flag of its name.

import { existsSync, readFileSync } from "node:fs";
import { describe } from "../checks.js";
import { messageOf } from "../errors.js";
import { readText } from "../files/text.js";

const FILE = "lagline.json";

/**
 * `pairs` is an object for a flag that takes NAME=VALUE. A flag that runs code, opens a port or lets a script read files has
 * no place here, since the file may be a stranger's.
 */
const SETTINGS = {
  scripts: "list",
  setup: "list",
  var: "pairs",
  table: "pairs",
  assume: "pairs",
  price: "value",
  "table-sizes": "value",
  stub: "switch",
  "skip-unsupported": "switch",
  "date-order": "value",
  "decimal-mark": "value",
  seed: "value",
  start: "value",
  for: "value",
  "max-lag": "value",
  "max-credits": "value",
  quiet: "switch",
  strict: "switch",
  pair: "pairs",
  ignore: "list",
  "max-cost-increase": "value",
  freshness: "value",
  measure: "value",
  target: "value",
} as const;

const EXPECTED = {
  list: "a list of texts",
  pairs: 'an object such as { "NAME": "VALUE" }',
  switch: "true or false",
  value: "a text or a number",
};

export type Setting = string | boolean | string[];

let settings: Map<string, Setting> | undefined;

/** Those of the file in the current folder, as the flags would give them. */
export function readConfig(): Map<string, Setting> {
  return (settings ??= new Map(existsSync(FILE) ? Object.entries(parse()).map(readSetting) : []));
}

function parse(): object {
  let parsed: unknown;
  try {
    parsed = JSON.parse(readText(readFileSync(FILE), FILE));
  } catch (cause) {
    throw new Error(`Cannot read ${FILE}: ${messageOf(cause)}`, { cause });
  }
  if (!isObject(parsed)) throw new Error(`${FILE} must hold an object, but it holds ${describe(parsed)}.`);
  return parsed;
}

function readSetting([name, value]: [string, unknown]): [string, Setting] {
  if (!Object.hasOwn(SETTINGS, name)) {
    throw new Error(`${FILE} has no setting ${describe(name)}. Choose from: ${Object.keys(SETTINGS).join(", ")}.`);
  }
  const shape = SETTINGS[name as keyof typeof SETTINGS];
  const list = [value].flat();
  if (shape === "switch" && typeof value === "boolean") return [name, value];
  if (shape === "value" && isPlain(value)) return [name, String(value)];
  if (shape === "list" && list.every((item) => typeof item === "string")) return [name, list];
  if (
    shape === "pairs" &&
    isObject(value) &&
    Object.values(value).every((item) => isPlain(item) || typeof item === "boolean")
  ) {
    return [name, Object.entries(value).map((pair) => pair.join("="))];
  }
  throw new Error(`In ${FILE}, "${name}" must be ${EXPECTED[shape]}, but it is ${describe(value)}.`);
}

/** A flag replaces a setting. One that may be repeated adds to it, and replaces only an item of the same name. */
export function withFlag(setting: Setting, flag: unknown): unknown {
  if (!Array.isArray(setting) || !Array.isArray(flag)) return flag ?? setting;
  const nameOf = (item: string): string => item.replace(/=.*/s, "");
  const given = new Set(flag.map(nameOf));
  return [...setting.filter((item) => !given.has(nameOf(item))), ...flag];
}

/** The files and folders that a command takes when it is given none. */
export function configuredScripts(): string[] {
  return (readConfig().get("scripts") as string[] | undefined) ?? [];
}

function isPlain(value: unknown): boolean {
  return typeof value === "string" || typeof value === "number";
}

function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
