// Runs a scenario, and holds each answer against its expectation.

import type { SqlError } from "../errors.js";
import type { Result } from "../result.js";
import type { ScenarioStep } from "../session/engine.js";
import { describeError, printable } from "./print.js";
import type { Simulation } from "./simulation.js";
import type { Source } from "./sources.js";

const CONTEXT_LINES = 2;
const MAX_DIFFERING_LINES = 20;

export interface Checked {
  expectations: number;
  /** What went wrong, ready to print. */
  faults: string[];
}

/** It goes on past a wrong answer, but not past a statement that fails unexpectedly, on which the rest may build. */
export function checkScenario(simulation: Simulation, source: Source): Checked {
  const checked: Checked = { expectations: 0, faults: [] };
  for (const step of simulation.scenarioSteps(source.text)) {
    const results = simulation.execute(source.name, step.sql, { onError: "continue" });
    const answering = step.expected.length > 0 ? results.pop() : undefined;
    const unexpected = results.find((result) => result.error)?.error;
    if (unexpected)
      return { ...checked, faults: [...checked.faults, describeError(source, unexpected, step.linesBefore)] };
    if (step.expected.length === 0) continue;
    checked.expectations += 1;
    const fault = compare(source, step, answering);
    if (fault) checked.faults.push(fault);
  }
  return checked;
}

function compare(source: Source, step: ScenarioStep, result: Result | undefined): string | undefined {
  const where = `${source.name}:${step.expectedLine}`;
  if (!result) return `${where}: no statement stands before this expectation`;
  const { error } = result;
  const actual = error ? [spelled(error)] : linesOf(result);
  if (error ? matches(error, step) : actual.join("\n") === step.expected.join("\n")) return undefined;
  const lines = [`${where}: the answer differs (- expected, + actual)`, ...difference(step.expected, actual)];
  if (error) lines.push(describeError(source, error, step.linesBefore));
  return lines.join("\n");
}

function matches({ kind, code, message }: SqlError, { error: wanted }: ScenarioStep): boolean {
  return (
    kind === wanted?.kind && code === (wanted.code ?? code) && message.toLowerCase().includes(wanted.text.toLowerCase())
  );
}

function spelled({ kind, code }: SqlError): string {
  return kind === "snowflake" ? `error ${code ?? ""}`.trim() : `${kind} error`;
}

function linesOf(result: Result): string[] {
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
