// Holds what a pipeline did, and what a check found in it, against budgets.

import { duration, listed, plural } from "../words.js";
import { type Observation, stalenessOf } from "./observation.js";
import type { Check, Finding, VerdictReason } from "./types.js";
import { isGap, verdictOf } from "./verdict.js";

export interface Limits {
  maxLag: number | undefined;
  maxCredits: number | undefined;
  /** The time that `maxCredits` is for, if that is not the whole run. */
  per?: number;
  strict: boolean;
}

/** A finding about a budget has no `place` yet. */
export function judge(observation: Observation, found: Finding[], limits: Limits): Check {
  const { maxLag, maxCredits, strict } = limits;
  const all: Finding[] = [...found, ...lateTables(observation, maxLag), ...overspending(observation, limits)];
  const isError = ({ severity }: Finding): boolean => severity === "error";
  const findings = [...all.filter(isError), ...all.filter((finding) => !isError(finding))];
  const failures = failuresAmong(strict ? findings : findings.filter(isError));
  const hasBudget = maxLag !== undefined || maxCredits !== undefined;
  const gaps = hasBudget ? observation.gaps({ lag: maxLag }) : observation.basicGaps();
  const { untried, evidence } = observation;
  const remarks = untried.length > 0 ? [`No change reached ${listed(untried)}.`] : [];
  if (observation.stubbed.length > 0) remarks.push(`Stand-in values came from ${listed(observation.stubbed)}.`);
  return { verdict: verdictOf([...failures, ...gaps], evidence, remarks), findings };
}

/** A check looks at the latest run of each, so it misses what fails now and then. A table that fails takes its readers along. */
export function passingFailures({ failed, flow }: Observation, found: Finding[]): Finding[] {
  const errors = found.flatMap(({ severity, name }) => (severity === "error" && name !== null ? [name] : []));
  const followers = flow.downstream(failed.flatMap(({ name }) => flow.outputs(name)));
  return failed
    .filter(({ name }) => !errors.includes(name) && !followers.has(name))
    .map(({ name, times }) => ({
      ...error(
        "failing",
        name,
        `${name} failed ${plural(times, "time")}, though not the latest time.`,
        "Each failure holds its changes back until the next success.",
        "Its history gives the errors. Mend the statement or the data.",
      ),
      fixChangesRows: true,
    }));
}

/** Lost traffic is no fault of the pipeline, so it leaves a verdict not shown. */
export function failuresAmong(findings: Finding[]): VerdictReason[] {
  return findings
    .filter(({ rule }) => rule !== "feed-loss")
    .map(({ name, message, fix }) => ({ kind: "finding", name, message, fix }));
}

/** For a caller that reads only findings, and would take an empty list for a budget that was met. */
export function gapsAsFindings({ verdict }: Check): Finding[] {
  const gaps = verdict.reasons.filter((reason) => isGap(reason) && reason.kind !== "lost-traffic");
  return gaps.map(({ name, message, fix }) =>
    error("not-shown", name, message, "So the budget is not shown to be met.", fix),
  );
}

function lateTables({ freshness, flow }: Observation, most = Infinity): Finding[] {
  return freshness.flatMap((table) => {
    const lag = stalenessOf(table) ?? 0;
    const message = `${flow.nodes.get(table.name)?.label} was up to ${duration(lag)} behind its sources.`;
    const fix = "Shorten its lag or its task's schedule. A trace shows where changes wait.";
    return lag > most
      ? [error("lag-budget", table.name, message, `That is over the budget of ${duration(most)}.`, fix)]
      : [];
  });
}

function overspending(
  observation: Observation,
  { maxCredits = Infinity, per = observation.duration }: Limits,
): Finding[] {
  const isWhole = per === observation.duration;
  const credits = isWhole ? observation.credits : (observation.credits * per) / observation.duration;
  const average = isWhole ? "" : `, on average over ${duration(observation.duration)}`;
  const message = `The pipeline used ${credits.toFixed(4)} credits in ${duration(per)}${average}.`;
  const fix = "Use longer lags, smaller warehouses or a shorter AUTO_SUSPEND. A sweep compares them.";
  return credits > maxCredits
    ? [error("credit-budget", null, message, `That is over the budget of ${maxCredits}.`, fix)]
    : [];
}

function error(rule: Finding["rule"], name: string | null, message: string, consequence: string, fix: string): Finding {
  return { rule, severity: "error", name, message, consequence, fix, fixChangesRows: false, sql: null, place: null };
}
