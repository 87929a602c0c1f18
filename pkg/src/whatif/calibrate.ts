// Runs a pipeline, pairs its refreshes with real ones, and fits the cost model to those.

import { errorsOf, type Figures, fit, predict, quantile, rangeFor, type Sample } from "../cost/fit.js";
import { type MeasuredRefresh, readHistory } from "../cost/history.js";
import type { DataFile } from "../options.js";
import { chooseDuration } from "../verdict/pace.js";
import type { GraphNode } from "../wire.js";
import { listed, plural } from "../words.js";
import { type AnySimulator, type Open, Trial } from "./trial.js";
import type { CalibratedTable, Calibration, ModelError, Pipeline, WhatIfOptions } from "./types.js";

const LEAST_REFRESHES = 6;
/** Every so many-th refresh of each kind is left out of the fit, to judge it. */
const HOLD_OUT_EVERY = 3;
const COMPILED_BY: Record<string, string> = {
  INCREMENTAL: "incrementalCompilationMs",
  FULL: "fullCompilationMs",
  REINITIALIZE: "initialCompilationMs",
};

/** The refreshes of one table that took one action. */
interface Kind {
  name: string;
  action: string;
  samples: Sample[];
}

export async function calibrateIn<S extends AnySimulator>(
  open: Open<S>,
  pipeline: Pipeline<S>,
  history: DataFile,
  options: WhatIfOptions,
): Promise<Calibration> {
  const measured = readHistory(history);
  const trial = await Trial.of(open, pipeline, options);
  const { simulator } = trial;
  try {
    const duration =
      options.duration === undefined
        ? chooseDuration(await trial.timesToShow())
        : await trial.millis("duration", options.duration);
    const { flow } = await trial.run(trial.readyAt, duration, (fraction) => options.onProgress?.({ fraction }));
    const nodes = [...flow.nodes.values()];
    const { kinds, notes } = await pair(simulator, nodes, measured);
    if (
      kinds.flatMap(({ samples }) => samples).length < LEAST_REFRESHES ||
      kinds.every(({ samples }) => samples.length < HOLD_OUT_EVERY)
    ) {
      const need = `${history.name} needs at least ${LEAST_REFRESHES} refreshes that had data, of tables that refresh here too.`;
      throw new Error([need, ...notes].join(" "));
    }
    const old = Object.fromEntries((await simulator.assumptions()).map(({ name, value }) => [name, value]));
    if (old.scale === 1 && nodes.every(({ realRows }) => realRows === null)) {
      notes.push(
        "No table declares its real size, so the fit cannot tell fixed time from work. Add -- @size comments.",
      );
    }
    return judged(kinds, old, notes);
  } finally {
    simulator.close();
  }
}

async function pair(
  simulator: AnySimulator,
  nodes: GraphNode[],
  measured: MeasuredRefresh[],
): Promise<{ kinds: Kind[]; notes: string[] }> {
  const tables = nodes.filter(({ kind }) => kind === "dynamicTable");
  const [kinds, unknown, unmatched] = [[] as Kind[], new Set<string>(), [] as string[]];
  const groups = new Map<string, MeasuredRefresh[]>();
  for (const refresh of measured) {
    const key = `${refresh.action} ${refresh.name}`;
    (groups.get(key) ?? groups.set(key, []).get(key))?.push(refresh);
  }
  for (const refreshes of groups.values()) {
    const { name, action } = refreshes[0] as MeasuredRefresh;
    const table = tableNamed(tables, name);
    const [growing, compiledBy] = [table && (await modelled(simulator, table.name, action)), COMPILED_BY[action]];
    if (!table) unknown.add(name);
    else if (growing === undefined || compiledBy === undefined) unmatched.push(`${action} refreshes of ${table.name}`);
    else kinds.push({ name: table.name, action, samples: refreshes.map((each) => ({ ...each, compiledBy, growing })) });
  }
  const notes = [
    unknown.size > 0 && `The pipeline lacks ${plural(unknown.size, "table")} of the history: ${listed([...unknown])}.`,
    unmatched.length > 0 && `These did not happen here, for want of traffic or in another mode: ${listed(unmatched)}.`,
  ];
  return { kinds, notes: notes.filter((note) => note !== false) };
}

/** A script often runs in another database or schema than production, so as much of the name counts as is needed. */
function tableNamed(tables: GraphNode[], name: string): GraphNode | undefined {
  const tail = (text: string, parts: number): string => text.replaceAll('"', "").split(".").slice(-parts).join(".");
  const matches = [3, 2, 1].map((parts) => tables.filter((table) => tail(table.name, parts) === tail(name, parts)));
  return matches.find((found) => found.length === 1)?.[0];
}

/** The part of a typical such refresh that grows with its rows. A first build stands for a reinitialization. */
async function modelled(simulator: AnySimulator, name: string, wanted: string): Promise<number | undefined> {
  const times = [];
  for (const { action, state, trigger, dataTimestamp } of (await simulator.inspect(name)).refreshes) {
    if (
      state !== "SUCCEEDED" ||
      (trigger === "SCHEDULED" ? action : trigger === "CREATION" && "REINITIALIZE") !== wanted
    )
      continue;
    const { execution, timeSpent } = await simulator.inspectRefresh(name, dataTimestamp);
    times.push(Math.max(0, execution - timeSpent.fixed));
  }
  return times.length > 0 ? quantile(times) : undefined;
}

function judged(kinds: Kind[], old: Figures, notes: string[]): Calibration {
  const those = (isHeld: boolean): Sample[] =>
    kinds.flatMap(({ samples }) => samples.filter((_, index) => ((index + 1) % HOLD_OUT_EVERY === 0) === isHeld));
  const [fitted, heldOut] = [those(false), those(true)];
  const figures = fit(fitted, old);
  const [before, after] = [errorsOf(heldOut, old, {}), errorsOf(heldOut, old, figures)];
  const summary = (errors: number[]): ModelError => ({
    median: quantile(errors),
    withinTwice: errors.filter((error) => error <= 2).length / errors.length,
  });
  const table = ({ name, action, samples }: Kind): CalibratedTable => ({
    name,
    action,
    refreshes: samples.length,
    measured: quantile(samples.map(({ duration }) => duration)),
    before: predict(samples[0] as Sample, old, {}),
    after: predict(samples[0] as Sample, old, figures),
  });
  if (quantile(after) > quantile(before))
    notes.push("The fit is no better on the refreshes that were left out, so keep the figures that you have.");
  return {
    assumptions: { ...figures, ...rangeFor(after, old) },
    fitted: fitted.length,
    heldOut: heldOut.length,
    before: summary(before),
    after: summary(after),
    tables: kinds.map(table),
    notes,
  };
}
