// What the commands share: their shape, their exit codes and the reading of flags.

import { parseArgs, type ParseArgsConfig } from "node:util";
import { checkChoice } from "../checks.js";
import { messageOf } from "../errors.js";
import { readConfig, withFlag } from "./config.js";

export const ExitCode = { success: 0, failure: 1, couldNotRun: 2 } as const;
export type ExitCode = (typeof ExitCode)[keyof typeof ExitCode];

export interface Command {
  help: string;
  /** What it throws is printed, and ends the program with `couldNotRun`. */
  run(args: string[]): Promise<ExitCode>;
}

/** A statement of a pipeline failed. The message is ready to print, and the program ends with `failure`. */
export class ScriptFailure extends Error {}

type Flags = NonNullable<ParseArgsConfig["options"]>;
type Parsed<T extends Flags> = ReturnType<typeof parseArgs<{ options: T; allowPositionals: true }>>;

/** Where a flag is left out, the repository's config file may give it. */
export function readFlags<T extends Flags>(args: string[], options: T): Parsed<T> {
  const parsed = parse(args, options);
  const values = parsed.values as Record<string, unknown>;
  for (const [name, setting] of readConfig())
    if (Object.hasOwn(options, name)) values[name] = withFlag(setting, values[name]);
  return parsed;
}

function parse<T extends Flags>(args: string[], options: T): Parsed<T> {
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (cause) {
    const known = Object.keys(options).map((flag) => `--${flag}`);
    const [problem] = messageOf(cause).split(/\.\s/);
    throw new Error(`${problem}. The options are ${known.join(", ")}; --help explains them.`, { cause });
  }
}

export function readNumber(flag: string, text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text))) throw new Error(`${flag} needs a number, not "${text}".`);
  return Number(text);
}

/** `--json` is short for `--format json`. */
export function readFormat<T extends string>(
  flags: { format?: string; json?: boolean },
  formats: readonly [T, ...T[]],
): T {
  if (flags.json && (flags.format ?? "json") !== "json")
    throw new Error(`--json and --format ${flags.format} ask for two formats.`);
  return checkChoice("--format", (flags.json ? "json" : (flags.format ?? formats[0])) as T, formats);
}
