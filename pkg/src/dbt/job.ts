// A scheduled dbt job as a task graph: each model is a task that runs what dbt sent for it.

import type { StatementClass } from "../wire.js";
import { ancestors, type Manifest, type Node, quote } from "./manifest.js";
import { marked } from "./origin.js";
import type { Invocation } from "./program.js";

const DAY_MILLIS = 86_400_000;
/** Around a model that it leaves alone, as it does a dynamic table, dbt still sets the warehouse and the query tag. */
const SETTING_UP: StatementClass[] = ["use", "alterSession", "set", "transaction"];
const TIMESTAMP = /'(\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:\.\d+)?)(Z|\+00:00)?'/g;

/** What one run of dbt changed the account with, in order. */
export interface Recording extends Invocation {
  statements: { node: string | undefined; sql: string; kind: StatementClass }[];
}

export interface JobSettings {
  /** As a task's SCHEDULE has it. */
  schedule: string;
  warehouse: string;
  /** The database and schema of the tasks. */
  namespace: string;
  threads: number;
  fileOf(node: Node): string;
}

export interface Step {
  node: Node;
  statements: string[];
}

/** What each run does again. A view is left out, since making it anew costs nothing and changes no row. */
export function stepsOf(manifest: Manifest, recording: Recording): Step[] {
  const steps = new Map<string, Step>();
  const working = new Set(
    recording.statements.filter(({ kind }) => !SETTING_UP.includes(kind)).map(({ node }) => node),
  );
  for (const { node: id = "", sql } of recording.statements) {
    const node = working.has(id) ? manifest.nodes[id] : undefined;
    if (!node || (node.config.materialized === "view" && node.resource_type === "model")) continue;
    if (!steps.has(id)) steps.set(id, { node, statements: [] });
    steps.get(id)?.statements.push(timeless(sql, recording));
  }
  return [...steps.values()];
}

/** Puts expressions in place of the two values that dbt itself makes anew for each run: its id and its start. */
export function timeless(sql: string, { id, start, end }: Invocation): string {
  return sql.replaceAll(id, "lagline").replaceAll(TIMESTAMP, (text, time: string, zone?: string) => {
    const millis = Date.parse(`${time.replace(" ", "T")}Z`);
    const isOfRun = millis >= start - 1000 && millis <= end;
    return isOfRun ? `(to_varchar(sysdate(), 'YYYY-MM-DD HH24:MI:SS.FF6')${zone ? " || '+00:00'" : ""})` : text;
  });
}

/**
 * A task repeats one text. That would mislead if dbt writes other SQL each time, as it does when a macro pastes in a
 * query's result or today's date.
 */
export function checkRepeatable(steps: Step[], nextSteps: Step[], fileOf: JobSettings["fileOf"]): void {
  const lines = (step?: Step): string[] => step?.statements.flatMap((sql) => sql.split("\n")) ?? [];
  const next = new Map(nextSteps.map((step) => [step.node.unique_id, step]));
  const recentDays = [-1, 0, 1].map((days) => `'${new Date(Date.now() + days * DAY_MILLIS).toJSON().slice(0, 10)}`);
  const problems = steps.flatMap((step) => {
    const [one, other] = [lines(step), lines(next.get(step.node.unique_id))];
    const isDated = (line: string): boolean =>
      recentDays.some((day) => line.includes(day) && !step.node.raw_code?.includes(day));
    const varying = one.find((line, index) => line !== other[index] || isDated(line)) ?? other[one.length];
    return varying === undefined ? [] : [`${fileOf(step.node)}: ${varying.trim().slice(0, 200)}`];
  });
  if (problems.length === 0) return;
  const cure =
    "Work the value out in SQL, with a subquery or current_date, or leave the model out with --exclude MODEL+. " +
    "To run such a model as it is, call dbt against lagline serve.";
  throw new Error(
    ["dbt writes other SQL for each run of these, so a task cannot stand for them:", ...problems, cure].join("\n  "),
  );
}

/** As dbt does, it runs as many models at once as it has threads, each after those that it reads. */
export function jobScript(manifest: Manifest, steps: Step[], settings: JobSettings): string {
  const { schedule, warehouse, namespace, threads, fileOf } = settings;
  const root = `${namespace}.dbt_job`;
  const taken = new Set(["DBT_JOB"]);
  const lanes = new Lanes(threads);
  const isStep = new Set(steps.map(({ node }) => node.unique_id));
  const names = new Map<string, string>();
  const tasks = steps.map(({ node, statements }) => {
    let label = `dbt_${node.name}`.toUpperCase();
    while (taken.has(label)) label += "_";
    taken.add(label);
    names.set(node.unique_id, `${namespace}.${/^\w+$/.test(label) ? label.toLowerCase() : quote(label)}`);
    const parents = ancestors(manifest, node.unique_id, (id) => isStep.has(id));
    const after = lanes
      .add(node.unique_id, node.resource_type === "operation" ? "all" : parents)
      .map((id) => names.get(id));
    // In a block, a bare BEGIN would open another block.
    const body = statements.map((sql) => `${/^begin$/i.test(sql) ? "begin transaction" : sql};\n`).join("");
    const head = `create task ${names.get(node.unique_id)} warehouse = ${warehouse} after ${after.join(", ") || root}`;
    return marked(fileOf(node), `${head} as\nbegin\n${body}end;`);
  });
  return [
    `create task ${root} warehouse = ${warehouse} schedule = '${schedule}'`,
    `  user_task_timeout_ms = ${DAY_MILLIS} suspend_task_after_num_failures = 0 as select 1;\n`,
    ...tasks,
    `select system$task_dependents_enable('${root.replaceAll("'", "''")}');`,
  ].join("\n");
}

/** Chains of steps, one for each thread. A step names one predecessor in a chain at most, however much it reads. */
class Lanes {
  readonly #lanes: { steps: string[]; depth: number; awaited: Set<string> }[];
  readonly #depths = new Map<string, number>();
  /** The last hook, which all later steps follow. */
  #barrier: string | undefined;

  constructor(count: number) {
    this.#lanes = Array.from({ length: count }, () => ({ steps: [], depth: 0, awaited: new Set() }));
  }

  /** Gives the steps that it must run after. */
  add(id: string, parents: Set<string> | "all"): string[] {
    const isParent = (step: string): boolean => parents === "all" || parents.has(step) || step === this.#barrier;
    const latest = this.#lanes.flatMap(({ steps }) => steps.findLast(isParent) ?? []);
    const ready = Math.max(0, ...latest.map((step) => this.#depths.get(step) ?? 0));
    // Of the lanes in which it could start soonest, the fullest, so that the others stay free.
    const cost = (depth: number): number => (depth > ready ? depth : ready - depth / (ready + 1));
    const lane = this.#lanes.reduce((best, each) => (cost(each.depth) < cost(best.depth) ? each : best));
    const after = [...lane.steps.slice(-1), ...latest.filter((step) => !lane.awaited.has(step))];
    for (const step of [...after, id]) lane.awaited.add(step);
    lane.steps.push(id);
    this.#depths.set(id, (lane.depth = Math.max(lane.depth, ready) + 1));
    if (parents === "all") this.#barrier = id;
    return after;
  }
}
