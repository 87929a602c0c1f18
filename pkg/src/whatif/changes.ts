// What the second version of a pipeline adds, drops and changes.

import type { Flow } from "../verdict/flow.js";
import type { Finding } from "../verdict/types.js";
import { type AnySimulator, both, type Pair } from "./trial.js";
import type { Changes, ModeChange, RanStatement } from "./types.js";

/** A hash of each object's definition, by its kind and name. */
export type Definitions = Map<string, string>;

export async function definitionsIn(simulator: AnySimulator): Promise<Definitions> {
  const objects = (await simulator.digest()).objects.filter(({ name }) => name !== "account");
  return new Map(objects.map(({ name, definition }) => [name, definition]));
}

export async function changesBetween(
  simulators: Pair<AnySimulator>,
  [before, after]: Pair<Definitions>,
  findings: Pair<Finding[]>,
): Promise<Changes> {
  return {
    added: [...after.keys()].filter((name) => !before.has(name)),
    dropped: [...before.keys()].filter((name) => !after.has(name)),
    changed: [...after].flatMap(([name, hash]) => (before.has(name) && before.get(name) !== hash ? [name] : [])),
    modes: await modeChanges(simulators),
    newFindings: findingsBeyond(findings[1], findings[0]),
    mendedFindings: findingsBeyond(findings[0], findings[1]),
  };
}

/** Figures in a message differ from run to run, so a finding is known by its rule, object and severity. */
export function findingsBeyond(findings: Finding[], others: Finding[]): Finding[] {
  const keyOf = ({ rule, severity, name }: Finding): string => `${rule} ${severity} ${name}`;
  const known = new Set(others.map(keyOf));
  return findings.filter((finding) => !known.has(keyOf(finding)));
}

async function modeChanges([first, second]: Pair<AnySimulator>): Promise<ModeChange[]> {
  const before = new Map((await first.report()).tables.map(({ name, mode }) => [name, mode]));
  const changes: ModeChange[] = [];
  for (const { name, mode } of (await second.report()).tables.filter(({ name, mode }) => before.get(name) !== mode)) {
    const reason = (await second.inspect(name)).reasons.find(({ topic }) => topic === "mode")?.text ?? "";
    changes.push({ name, from: before.get(name) ?? null, to: mode, reason });
  }
  return changes;
}

/** Whether a query or a task's body differs anywhere on the way to a table. A lag or a schedule is no part of that. */
export async function hasChangedSql(
  simulators: Pair<AnySimulator>,
  flows: Pair<Flow>,
  names: Pair<string>,
): Promise<boolean> {
  const bodies = await both(simulators, async (simulator: AnySimulator, side) => {
    const found: string[] = [];
    for (const id of flows[side].upstream([names[side]])) {
      found.push(/\sas\s(.*)/is.exec((await simulator.inspect(id)).definition)?.[1] ?? "");
    }
    return found.filter(Boolean).sort().join("\n");
  });
  return bodies[0] !== bodies[1];
}

/** The plain tables that nothing reads or writes, and that no changed statement names. */
export function unusedTables(flows: Pair<Flow>, statements: Pair<readonly RanStatement[]>): Set<string> {
  const texts = statements.map((each) => new Set(each.map(({ sql }) => sql)));
  const changed = texts
    .flatMap((own, side) => [...own].filter((sql) => !texts[1 - side]?.has(sql)))
    .join("\n")
    .toUpperCase();
  const isAlone = (id: string): boolean =>
    flows.every((flow) => flow.inputs(id).length + flow.outputs(id).length === 0);
  const unused = [...flows[0].nodes.values()].filter(
    ({ id, kind, label }) => kind === "table" && isAlone(id) && !changed.includes(label.toUpperCase()),
  );
  return new Set(unused.map(({ name }) => name));
}
