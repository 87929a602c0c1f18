// A verdict as text, and as an exit code.

import { feedLosses } from "../verdict/observation.js";
import type { Verdict, VerdictReason } from "../verdict/types.js";
import type { Report } from "../wire.js";
import { ExitCode } from "./command.js";
import { type Block, section } from "./document.js";
import { printable } from "./print.js";

const TITLES = { pass: "Pass.", fail: "Fail.", "not shown": "Not shown." } as const;

const FLAG_HINTS: Partial<Record<VerdictReason["kind"], string>> = {
  "no-traffic": "--stub guesses feeds for empty tables.",
  "too-short": "--for sets how long the traffic runs. Without it, that is chosen to suit the pipeline.",
  "unpaired-table": "--pair OLD=NEW pairs two tables, views or columns, and --ignore NAME leaves one out.",
  "unpaired-column": "--pair OLD=NEW pairs two tables, views or columns, and --ignore NAME leaves one out.",
  "no-rows": "--ignore NAME leaves a table out.",
};

export function exitCodeOf({ status }: Verdict): ExitCode {
  return status === "pass" ? ExitCode.success : ExitCode.failure;
}

/** `isShown` says which reasons stand above it already. */
export function describeVerdict(
  { status, reasons, basis }: Verdict,
  isShown?: (reason: VerdictReason) => boolean,
): string {
  const left = reasons.filter((reason) => !isShown?.(reason));
  const lines = left.flatMap(({ message, fix }, index) => [
    `  ${message}`,
    ...(fix === left[index + 1]?.fix ? [] : [`    fix: ${fix}`]),
  ]);
  const hints = [...new Set(left.flatMap(({ kind }) => FLAG_HINTS[kind] ?? []))].map((hint) => `  hint: ${hint}`);
  return [status === "not shown" ? TITLES[status] : `${TITLES[status]} ${basis}`, ...lines, ...hints]
    .map(printable)
    .join("\n");
}

/** As the opening of a document. */
export function verdictBlocks({ status, reasons, basis }: Verdict): Block[] {
  const list = reasons.map(({ message, fix }) => `${message} ${fix}`);
  return section(`Lagline: ${status}`, [{ list }, { paragraph: basis }]);
}

/** For the commands that give no verdict. */
export function warnOfLostTraffic(report: Report): void {
  for (const { message, fix } of feedLosses(report)) console.error(printable(`warning: ${message} ${fix}`));
}
