// Deploys the second version over the running first, and sees what that does.

import { costOf } from "../cost/money.js";
import { SqlError } from "../errors.js";
import { spellName } from "../names.js";
import { Flow } from "../verdict/flow.js";
import { MINUTE } from "../verdict/pace.js";
import type { Finding } from "../verdict/types.js";
import type { GraphNode, Report } from "../wire.js";
import { type Definitions, definitionsIn, findingsBeyond } from "./changes.js";
import { planDeploy } from "./deploy-plan.js";
import type { AnySimulator, Pair, Trial } from "./trial.js";
import type { Deployment, Rebuild } from "./types.js";

/** Long enough for changes to be waiting, and off the beat of round schedules. */
const TRAFFIC_BEFORE = 7 * MINUTE + 20_000;

/** `definitions` and `findings` are those of new builds. The first trial is used up. */
export async function deploy(
  trials: Pair<Trial>,
  definitions: Pair<Definitions>,
  findings: Finding[],
): Promise<Deployment> {
  const [trial, { simulator }] = [trials[0], trials[0]];
  const { scripts, files, skipped } = planDeploy([trials[0].statements, trials[1].statements]);
  await simulator.resumeFeeds();
  await trial.passUntil(simulator.now.getTime() + TRAFFIC_BEFORE);
  await simulator.pauseFeeds();
  await trial.drainFeeds();
  const held = await contentsIn(simulator);
  const [since, before, report] = [simulator.now.getTime(), await nodesIn(simulator), await simulator.report()];

  let failure: Deployment["failure"] = null;
  await simulator.execute(`rollback; ${trial.firstContext}`, { onError: "continue" });
  try {
    await simulator.load(scripts);
  } catch (error) {
    if (!(error instanceof SqlError)) throw error;
    const text = scripts.find(({ name }) => name === error.file)?.text ?? "";
    const span = (await simulator.statements(text)).findLast(({ start }) => start <= error.span.start);
    failure = { sql: text.slice(span?.start, span?.end), file: error.file || null, message: error.message };
  }
  const after = await nodesIn(simulator);
  const changedTables = await changedSince(simulator, held, before, report);
  const [newStreams, newTables] = [
    await createdSince(simulator, "streams", since),
    await createdSince(simulator, "tables", since),
  ];
  // What reads a replaced table is rebuilt at its next refresh.
  await trial.refresh();

  const remaining = await definitionsIn(simulator);
  const earlier = [...before.values()];
  return {
    files,
    skipped,
    failure,
    rebuilds: await rebuildsSince(simulator, since, report),
    replacedTables: earlier.flatMap(({ kind, name, rows, realRows }) =>
      kind === "table" && rows && newTables.has(name) ? [{ name, rows: realRows ?? rows }] : [],
    ),
    changedTables: changedTables.filter(({ name }) => !newTables.has(name)),
    lostOffsets: earlier.flatMap((stream) => lostOffset(stream, after.get(stream.id), newStreams)),
    suspendedTasks: [...after.values()]
      .filter((task) => isHalted(task) && !isHalted(before.get(task.id)))
      .map(({ name }) => name),
    errors: findingsBeyond(await simulator.check(), findings).filter(({ severity }) => severity === "error"),
    outOfDate: failure
      ? []
      : [...definitions[1]].flatMap(([name, hash]) => (remaining.get(name) === hash ? [] : [name])),
    leftBehind: [...definitions[0].keys()].filter((name) => !definitions[1].has(name) && remaining.has(name)),
  };
}

async function nodesIn(simulator: AnySimulator): Promise<Map<string, GraphNode>> {
  return new Map((await simulator.graph()).nodes.map((node) => [node.id, node]));
}

async function contentsIn(simulator: AnySimulator): Promise<Map<string, string>> {
  return new Map((await simulator.digest()).objects.map(({ name, contents }) => [name, contents]));
}

/** A task may run while a deploy waits for a rebuild. What it writes is not the deploy's doing, unless rows are gone. */
async function changedSince(
  simulator: AnySimulator,
  held: Map<string, string>,
  before: Map<string, GraphNode>,
  report: Report,
): Promise<Deployment["changedTables"]> {
  const [flow, contents] = [new Flow(await simulator.graph()), await contentsIn(simulator)];
  const runs = new Map(report.tasks.map(({ name, succeeded }) => [name, succeeded]));
  const ran = (await simulator.report()).tasks.filter(({ name, succeeded }) => succeeded > (runs.get(name) ?? 0));
  return [...before.values()].flatMap(({ kind, id, name, rows }) => {
    const [key, left] = [`table ${name}`, flow.nodes.get(id)?.rows];
    if (kind !== "table" || !rows || typeof left !== "number" || contents.get(key) === held.get(key)) return [];
    const isByTask = left >= rows && flow.inputs(id).some((input) => ran.some((task) => task.name === input.name));
    return isByTask ? [] : [{ name, rows: [rows, left] as Pair<number> }];
  });
}

async function createdSince(simulator: AnySimulator, kind: string, since: number): Promise<Set<string>> {
  type Shown = Record<"database_name" | "schema_name" | "name", string> & { created_on: Date };
  const shown = (await simulator.query(`show ${kind} in account`)) as Shown[];
  const created = shown.filter(({ created_on }) => created_on.getTime() >= since);
  return new Set(created.map((row) => [row.database_name, row.schema_name, row.name].map(spellName).join(".")));
}

function isHalted(node: GraphNode | undefined): boolean {
  return (
    (node?.kind === "task" || node?.kind === "alert") &&
    node.schedule !== "on demand" &&
    (node.state === "suspended" || node.state === "unscheduled")
  );
}

function lostOffset(before: GraphNode, after: GraphNode | undefined, created: Set<string>): Deployment["lostOffsets"] {
  if (before.kind !== "stream" || before.state === "stale") return [];
  const [name, changes] = [before.name, before.rows ?? 0];
  if (!after) return [{ name, changes, cause: "dropped" }];
  if (after.state === "stale") return [{ name, changes, cause: "stale" }];
  // A clone of itself keeps the offset, and so the changes.
  const isKept = changes > 0 && after.rows === changes;
  return created.has(name) && !isKept ? [{ name, changes, cause: "replaced" }] : [];
}

async function rebuildsSince(simulator: AnySimulator, since: number, before: Report): Promise<Rebuild[]> {
  const spent = new Map(before.tables.map((table) => [table.name, table]));
  const rebuilds: Rebuild[] = [];
  const { tables, creditPrice } = await simulator.report();
  for (const table of tables) {
    const { name, credits } = table;
    const { refreshes } = await simulator.inspect(name);
    const isCreated = refreshes.every(({ start }) => start >= since);
    const done = refreshes.filter(({ start, state }) => start >= since && state === "SUCCEEDED");
    const refresh = done.findLast(({ action }) => (isCreated ? action !== "NO_DATA" : action === "REINITIALIZE"));
    if (!refresh) continue;
    const { reasons } = await simulator.inspectRefresh(name, refresh.dataTimestamp);
    const cause = reasons.find(({ topic }) => topic === "action")?.text ?? "";
    const earlier = isCreated ? undefined : spent.get(name);
    rebuilds.push({
      name,
      isNew: !spent.has(name),
      duration: (refresh.end ?? refresh.start) - refresh.start,
      credits: credits - (earlier?.credits ?? 0),
      cost: costOf(table, earlier, creditPrice),
      reason: !isCreated ? cause : spent.has(name) ? "It is replaced." : "It is new.",
    });
  }
  return rebuilds;
}
