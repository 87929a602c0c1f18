// Runs two versions of a pipeline on the same traffic.

import { checkList, checkText } from "../checks.js";
import type { Observation } from "../verdict/observation.js";
import { chooseDuration } from "../verdict/pace.js";
import type { VerdictReason } from "../verdict/types.js";
import { verdictOf } from "../verdict/verdict.js";
import { duration as inWords, listed, plural } from "../words.js";
import { agreement } from "./agreement.js";
import { catchUp } from "./catching-up.js";
import { pairUp, type TablePair } from "./pairing.js";
import { type AnySimulator, both, type Open, outcomeOf, type Pair, Trial, WHAT_IF_OPTIONS } from "./trial.js";
import type { CompareOptions, Comparison, Pipeline, TableAgreement } from "./types.js";

export const COMPARE_OPTIONS = [...WHAT_IF_OPTIONS, "tables", "ignore"] as const;

const ORDINALS = ["first", "second"] as const;
const SIDES = [0, 1] as const;
const AGREE = { pass: true, fail: false, "not shown": null } as const;

export async function compareIn<S extends AnySimulator>(
  open: Open<S>,
  pipelines: Pair<Pipeline<S>>,
  options: CompareOptions,
): Promise<Comparison> {
  const ignore = checkList("ignore", options.ignore ?? [], checkText);
  const renamed = checkList("tables", options.tables ?? [], checkPair);
  const opened: Trial[] = [];
  try {
    const trials = await both(
      pipelines,
      async (pipeline, side) => (opened[side] = await Trial.of(open, pipeline, options)),
    );
    const simulators = await both(trials, ({ simulator }) => simulator);
    const times = (await both(trials, (trial) => trial.timesToShow())).flat();
    const duration =
      options.duration === undefined ? chooseDuration(times) : await trials[0].millis("duration", options.duration);
    const from = Math.max(...trials.map(({ readyAt }) => readyAt));
    const notes = await notesOnTraffic(simulators);
    if (times.some((time) => time > duration)) {
      notes.push(`${inWords(duration)} is too short for the slowest schedule, so freshness and credits are rough.`);
    }
    const observations = await both(trials, async (trial, side) => {
      const observation = await trial.run(from, duration, (fraction) =>
        options.onProgress?.({ fraction: (side + fraction) / 2 }),
      );
      await trial.simulator.pauseFeeds();
      return observation;
    });

    // Only now, since a task may have made a table.
    const { pairs, unpaired, unknown } = await pairUp(simulators, renamed, ignore);
    notes.push(...unknown.map((name) => `Nothing is called ${name}, so there was nothing to ignore.`));
    const compared = new Map<TablePair, { table: TableAgreement; isBehind: Pair<boolean> }>();
    for await (const { pair, isBehind } of catchUp(trials, pairs)) {
      compared.set(pair, { table: await agreement(simulators, pair), isBehind });
    }
    const isFed = ({ names }: TablePair): boolean => isOnlyFed(observations, names);
    const inOrder = pairs
      .toSorted((a, b) => Number(isFed(a)) - Number(isFed(b)))
      .flatMap((pair) => compared.get(pair) ?? []);
    const tables = inOrder.map(({ table }) => table);
    const reasons = [
      ...SIDES.flatMap((side) => unpaired[side].map((name) => unpairedTable(name, side))),
      ...inOrder.flatMap(({ table, isBehind }) => reasonsAgainst(table, isBehind)),
      ...gapsIn(observations, tables),
    ];
    const [first, second] = [observations[0].evidence, observations[1].evidence];
    const evidence = {
      duration,
      changes: Math.min(first.changes, second.changes),
      refreshes: first.refreshes + second.refreshes,
      taskRuns: first.taskRuns + second.taskRuns,
      rows: tables.reduce((sum, { rows }) => sum + Math.max(...rows), 0),
    };
    const ignored = ignore.filter((name) => !unknown.includes(name));
    const remark = `${plural(tables.length, "table or view was", "tables or views were")} compared${ignored.length > 0 ? `, ignoring ${listed(ignored)}` : ""}.`;
    const verdict = verdictOf(reasons, evidence, [remark]);
    const versions = await both(observations, (each, side) => ({
      ...outcomeOf(each),
      lines: linesOf(trials[side].statements),
    }));
    return { verdict, duration, versions, tables, unpaired, agree: AGREE[verdict.status], notes };
  } finally {
    for (const { simulator } of opened) simulator.close();
  }
}

function unpairedTable(name: string, side: 0 | 1): VerdictReason {
  const fix = "Pair it with its other name if it was renamed, or ignore it.";
  return { kind: "unpaired-table", name, message: `Only the ${ORDINALS[side]} version has ${name}.`, fix };
}

function reasonsAgainst(table: TableAgreement, isBehind: Pair<boolean>): VerdictReason[] {
  const { names, rows, unmatched, differingColumns, unpairedColumns, errors } = table;
  const [name, subject] = [names[0], listed([...new Set(names)])];
  const reasons = SIDES.filter((side) => unpairedColumns[side].length > 0).map((side): VerdictReason => ({
    kind: "unpaired-column",
    name: names[side],
    message: `Only the ${ORDINALS[side]} version has ${listed(unpairedColumns[side])} in ${names[side]}.`,
    fix: "Pair a column with its other name if it was renamed, or ignore it.",
  }));
  const inVersions = (is: Pair<unknown>): string =>
    is[0] && is[1] ? "either version" : `the ${ORDINALS[is[0] ? 0 : 1]} version`;
  const behind = isBehind.includes(true) ? `${subject} never caught up in ${inVersions(isBehind)}.` : "";
  if (errors.some(Boolean)) {
    const message = `${subject} cannot be read in ${inVersions(errors)}: ${errors.find(Boolean)}`;
    reasons.push({
      kind: errors.every(Boolean) ? "no-rows" : "different-rows",
      name,
      message,
      fix: "Mend it, or ignore it.",
    });
  } else if (unmatched.some(Boolean) || rows[0] !== rows[1]) {
    const columns = differingColumns.length > 0 ? `, in ${listed(differingColumns)}` : "";
    const message = `The rows of ${subject} differ${columns}. ${behind}`.trim();
    reasons.push({ kind: "different-rows", name, message, fix: "If that is meant, ignore the column or the table." });
  } else if (behind) {
    reasons.push({ kind: "no-rows", name, message: behind, fix: "A check says why it fails or does not run." });
  } else if (rows[0] === 0) {
    const fix = "Give its sources rows that get this far, or ignore it.";
    reasons.push({ kind: "no-rows", name, message: `${subject} has no rows in either version.`, fix });
  }
  return reasons;
}

/** What a feed wrote is the same in both, whatever they do with it. */
function isOnlyFed(observations: Pair<Observation>, names: Pair<string>): boolean {
  return SIDES.every((side) => {
    const inputs = observations[side].flow.inputs(names[side]);
    return inputs.length === 1 && inputs[0]?.kind === "feed";
  });
}

function gapsIn(observations: Pair<Observation>, tables: TableAgreement[]): VerdictReason[] {
  const losses = new Map(observations.flatMap((each) => each.feedLosses()).map((loss) => [loss.name, loss]));
  if (!tables.every(({ names }) => isOnlyFed(observations, names))) return [...losses.values()];
  const message = "Nothing was compared but what the feeds wrote.";
  const fix = "Name the scripts that create the pipeline, pair its tables, or ignore less.";
  return [{ kind: "no-pipeline", name: null, message, fix }, ...losses.values()];
}

function checkPair(name: string, pair: unknown): [string, string] {
  const [first, second, ...rest] = checkList(name, pair, checkText);
  if (first === undefined || second === undefined || rest.length > 0) throw new TypeError(`${name} must be two names.`);
  return [first, second];
}

/** A feed's rows follow from its settings and from its table's columns. */
async function notesOnTraffic(simulators: [AnySimulator, AnySimulator]): Promise<string[]> {
  const [first, second] = await both(simulators, async (simulator) => {
    const feeds = new Map<string, string>();
    for (const { id, label } of (await simulator.graph()).nodes.filter(({ kind }) => kind === "feed")) {
      const { definition, columns, node } = await simulator.inspect(id);
      feeds.set(label, JSON.stringify([definition.replace(node.name, ""), columns]));
    }
    return feeds;
  });
  const tables = [...new Set([...first.keys(), ...second.keys()])];
  if (tables.length === 0)
    return ["Neither version has a feed, so there was no traffic. Add a -- @feed comment to both."];
  const differing = tables.filter((table) => first.get(table) !== second.get(table));
  return differing.map(
    (table) => `The feed or the columns of ${table} differ, so the versions may have met other traffic.`,
  );
}

function linesOf(statements: string[]): number {
  return statements.flatMap((sql) => sql.split("\n")).filter((line) => !/^\s*(--|\/\/|$)/.test(line)).length;
}
