// Sums up reasons as a verdict.

import { duration, listed, plural } from "../words.js";
import type { Evidence, GapKind, Verdict, VerdictReason } from "./types.js";

const GAPS: Record<GapKind, true> = {
  "no-pipeline": true,
  "no-traffic": true,
  "lost-traffic": true,
  "too-short": true,
  "too-slow": true,
  "no-rows": true,
  stubbed: true,
};

export function isGap({ kind }: VerdictReason): boolean {
  return kind in GAPS;
}

/** `remarks` are sentences that add to the basis. */
export function verdictOf(reasons: VerdictReason[], evidence: Evidence, remarks: string[] = []): Verdict {
  const [failures, gaps] = [reasons.filter((reason) => !isGap(reason)), reasons.filter(isGap)];
  const { changes, refreshes, taskRuns, rows } = evidence;
  const counts = [
    plural(changes, "change"),
    ...(refreshes > 0 || taskRuns === 0 ? [plural(refreshes, "refresh", "refreshes")] : []),
    ...(taskRuns > 0 ? [plural(taskRuns, "task run")] : []),
    plural(rows, "row"),
  ];
  return {
    status: failures.length > 0 ? "fail" : gaps.length > 0 ? "not shown" : "pass",
    reasons: [...failures, ...gaps],
    evidence,
    basis: [`It rests on ${listed(counts)}, over ${duration(evidence.duration)}.`, ...remarks].join(" "),
  };
}
