// The scenario format: SQL in which `-->` lines give what the statement before them must answer.

import type { Result } from "../result.js";
import { describeError, printable } from "./print.js";
import type { Simulation } from "./simulation.js";
import type { Source } from "./sources.js";

const CONTEXT_LINES = 2;
const MAX_DIFFERING_LINES = 20;

interface Step {
  sql: string;
  /** How many lines of the file come before the SQL. */
  linesBefore: number;
  expected: string[];
  expectedLine: number;
}

export interface Verdict {
  expectations: number;
  /** What went wrong, ready to print. */
  faults: string[];
}

/** It goes on past a wrong answer, but not past a statement that fails unexpectedly, on which the rest may build. */
export function checkScenario(simulation: Simulation, source: Source): Verdict {
  const verdict: Verdict = { expectations: 0, faults: [] };
  for (const step of readSteps(source.text)) {
    const results = simulation.execute(source.name, step.sql, { onError: "continue" });
    const answering = step.expected.length > 0 ? results.pop() : undefined;
    const unexpected = results.find((result) => result.error)?.error;
    if (unexpected)
      return { ...verdict, faults: [...verdict.faults, describeError(source, unexpected, step.linesBefore)] };
    if (step.expected.length === 0) continue;
    verdict.expectations += 1;
    const fault = compare(source, step, answering);
    if (fault) verdict.faults.push(fault);
  }
  return verdict;
}

function readSteps(text: string): Step[] {
  const steps: Step[] = [];
  let step: Step | undefined;
  // A lesson opens with a block comment, whose expectations are not about the script.
  let isInComment = false;
  for (const [index, line] of text.split("\n").entries()) {
    const isExpectation = !isInComment && line.trimStart().startsWith("-->");
    isInComment = (isInComment || line.trimStart().startsWith("/*")) && !line.includes("*/");
    if (!step || (!isExpectation && step.expected.length > 0)) {
      steps.push((step = { sql: "", linesBefore: index, expected: [], expectedLine: 0 }));
    }
    if (isExpectation) step.expected.push(line.trimStart().slice("-->".length).trim());
    else step.sql += `${line}\n`;
    if (isExpectation) step.expectedLine ||= index + 1;
  }
  return steps;
}

function compare(source: Source, step: Step, result: Result | undefined): string | undefined {
  const where = `${source.name}:${step.expectedLine}`;
  if (!result) return `${where}: no statement stands before this expectation`;
  const actual = answer(result, step.expected[0] !== "error");
  if (actual.join("\n") === step.expected.join("\n")) return undefined;
  const lines = [`${where}: the answer differs (- expected, + actual)`, ...difference(step.expected, actual)];
  if (result.error) lines.push(describeError(source, result.error, step.linesBefore));
  return lines.join("\n");
}

function answer(result: Result, wantsCode: boolean): string[] {
  const { error } = result;
  if (error?.kind === "snowflake") return [wantsCode && error.code ? `error ${error.code}` : "error"];
  if (error) return [`${error.kind} error`];
  const rows = result.text().map((row) => row.map((cell) => cell ?? "NULL").join(" | "));
  return rows.length > 0 ? rows.flatMap((row) => row.split("\n")).map((line) => line.trim()) : ["(no rows)"];
}

/** The stretch in which the two differ, with a little of what they share on each side. */
function difference(expected: string[], actual: string[]): string[] {
  const shortest = Math.min(expected.length, actual.length);
  let head = 0;
  while (head < shortest && expected[head] === actual[head]) head++;
  let tail = 0;
  while (head + tail < shortest && expected.at(-1 - tail) === actual.at(-1 - tail)) tail++;
  const middle = (lines: string[]): string[] => lines.slice(head, lines.length - tail);
  return [
    ...marked(" ", expected.slice(Math.max(0, head - CONTEXT_LINES), head)),
    ...marked("-", middle(expected)),
    ...marked("+", middle(actual)),
    ...marked(" ", expected.slice(expected.length - tail).slice(0, CONTEXT_LINES)),
  ];
}

function marked(mark: string, lines: string[]): string[] {
  const shown = lines.slice(0, MAX_DIFFERING_LINES).map((line) => `  ${mark} ${printable(line)}`);
  return lines.length > shown.length ? [...shown, `  ${mark} ... and ${lines.length - shown.length} more`] : shown;
}
