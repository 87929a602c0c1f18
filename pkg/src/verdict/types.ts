// The answer of a check, a comparison or a sweep.

import type * as wire from "../wire.js";

export interface Verdict {
  /** `not shown`: nothing went wrong, but the run did not try what was asked. */
  status: "pass" | "fail" | "not shown";
  /** Why it did not pass. Failures come first. */
  reasons: VerdictReason[];
  evidence: Evidence;
  /** What it rests on, in a sentence or two. */
  basis: string;
}

export interface VerdictReason {
  kind: FailureKind | GapKind;
  /** The object that it is about. */
  name: string | null;
  message: string;
  /** What to change, or how to supply what was missing. */
  fix: string;
}

/** What makes a verdict fail. */
export type FailureKind =
  "finding" | "different-rows" | "unpaired-table" | "unpaired-column" | "dearer" | "harmful-deploy" | "unmet-goal";

/** What leaves it not shown. */
export type GapKind = "no-pipeline" | "no-traffic" | "lost-traffic" | "too-short" | "too-slow" | "no-rows" | "stubbed";

/** What happened while the pipeline was watched. */
export interface Evidence {
  duration: number;
  /** Changed source rows. */
  changes: number;
  /** Those that succeeded and had work to do. */
  refreshes: number;
  /** Those that succeeded. */
  taskRuns: number;
  /** For a comparison, the rows that were compared. Otherwise, those of the tables that the pipeline maintains. */
  rows: number;
}

export type FindingRule = wire.FindingRule | "lag-budget" | "credit-budget" | "not-shown";

export interface Finding extends Omit<wire.Finding, "rule"> {
  rule: FindingRule;
}

export interface Check {
  verdict: Verdict;
  /** Errors come first. */
  findings: Finding[];
}
