// Runs a pipeline under each combination of target lag, warehouse size and auto-suspend, and refines the best.

import { SqlError } from "../errors.js";
import { checkChoice, checkList, checkText } from "../checks.js";
import type { Duration } from "../options.js";
import { failuresAmong } from "../verdict/check.js";
import { type Observation, stalenessOf, tooShort } from "../verdict/observation.js";
import { chooseDuration, MINUTE } from "../verdict/pace.js";
import type { Finding, VerdictReason } from "../verdict/types.js";
import { verdictOf } from "../verdict/verdict.js";
import type { Freshness } from "../wire.js";
import { duration as inWords, plural } from "../words.js";
import { alterations, type Choice, type Knobs, knobsOf } from "./alterations.js";
import { type AnySimulator, type Open, outcomeOf, Trial, WHAT_IF_OPTIONS } from "./trial.js";
import type { FreshnessMeasure, Pipeline, Setting, Sweep, SweepOptions } from "./types.js";

export const SWEEP_OPTIONS = [
  ...WHAT_IF_OPTIONS,
  "freshness",
  "measure",
  "table",
  "lags",
  "sizes",
  "autoSuspends",
  "generations",
  "modes",
] as const;

/** Each leads to another of the scheduler's periods. */
const USUAL_LAGS = [1, 2, 5, 10, 15, 30, 60].map((minutes) => minutes * MINUTE);
const USUAL_AUTO_SUSPENDS = [MINUTE, 5 * MINUTE];
const SIZES = ["X-Small", "Small", "Medium", "Large", "X-Large", ...[2, 3, 4, 5, 6].map((times) => `${times}X-Large`)];
const AS_WRITTEN: Choice = { lag: null, size: null, autoSuspend: null, generation: null, modes: {} };
/** Figures closer than this are the same, as far as the model can tell. */
const TOLERANCE = 0.005;
/** The share of the progress bar that the combinations take. Nobody knows in advance how many runs follow them. */
const GRID_SHARE = 0.8;

interface Plan {
  from: number;
  duration: number;
  goal: number | undefined;
  table: string | undefined;
  knobs: Knobs;
  choices: Choice[];
  /** Those that some warehouse does not have as written. */
  generations: (1 | 2)[];
  /** Of the dynamic tables whose mode may change, by name. */
  definitions: Map<string, string>;
  /** The lags that should be tried, and that the duration is too short for. */
  gaps: VerdictReason[];
}

interface Run {
  setting: Setting;
  observation: Observation;
  findings: Finding[];
}

type Figures = Pick<Setting, "stalest" | "freshness" | "monthlyCredits" | "monthlyCost" | "failures">;

export async function sweepIn<S extends AnySimulator>(
  open: Open<S>,
  pipeline: Pipeline<S>,
  options: SweepOptions,
): Promise<Sweep> {
  const measure = checkChoice("measure", options.measure ?? "worst", ["worst", "p95", "median"] as const);
  const inTrial = async <T>(work: (trial: Trial) => Promise<T>): Promise<T> => {
    const trial = await Trial.of(open, pipeline, options);
    return work(trial).finally(() => trial.simulator.close());
  };
  const plan = await inTrial((trial) => planFor(trial, options, measure));
  const { from, duration, goal, table, knobs, choices } = plan;
  let started = 0;
  const run = (choice: Choice, isSlow = false): Promise<Run> =>
    inTrial(async (trial) => {
      const sql = alterations(knobs, choice, plan.definitions);
      await trial.simulator.execute(sql);
      const isRedefined = Object.keys(choice.modes).length > 0;
      if (isRedefined) await trial.refresh();
      if (isSlow) await trial.simulator.assume({ rangePosition: 1 });
      const index = started++;
      const report = (fraction: number): void =>
        options.onProgress?.({ fraction: progressAfter(index + fraction, choices.length + 1) });
      const observation = await trial.run(isRedefined ? trial.readyAt : from, duration, report);
      const findings = choice === AS_WRITTEN ? await trial.simulator.check() : [];
      const figures = figuresOf(observation, plan, measure);
      return {
        observation,
        findings,
        setting: { ...choiceOf(choice), sql, ...figures, slowFreshness: null, isEfficient: false },
      };
    });

  const written = await run(AS_WRITTEN);
  const reasons = [...errorsIn(written, table), ...written.observation.gaps({ lag: goal, table }), ...plan.gaps];
  const runs = [written];
  // No setting brings traffic that is not there.
  const isIdle = written.observation.freshness.every(({ worst }) => worst === null);
  for (const choice of isIdle ? [] : choices) runs.push(await run(choice));
  if (!isIdle) await refine(plan, runs, run);
  options.onProgress?.({ fraction: 1 });

  const settings = runs.map(({ setting }) => setting);
  for (const setting of settings) setting.isEfficient = isEfficient(setting, settings);
  const pick = goal === undefined ? null : cheapestSetting(settings, goal);
  if (goal !== undefined && !pick && (reasons.length === 0 || settings.every(({ freshness }) => freshness !== null))) {
    reasons.push(unmetGoal(settings, goal));
  }
  const { evidence } = (runs.find(({ setting }) => setting === pick) ?? written).observation;
  const verdict = verdictOf(reasons, evidence, [`${plural(settings.length, "setting")} met that traffic.`]);
  return { verdict, duration, measure, settings, pick: verdict.status === "pass" ? pick : null };
}

/** Tries generations and refresh modes where they could change the answer, and holds each pick to the slow end. */
async function refine(
  { goal, duration, generations, definitions, knobs }: Plan,
  runs: Run[],
  run: (choice: Choice, isSlow?: boolean) => Promise<Run>,
): Promise<void> {
  const settings = (): Setting[] => runs.map(({ setting }) => setting);
  const best = async (): Promise<Setting | null> => {
    for (;;) {
      const pick = cheapestSetting(settings(), goal ?? Number(runs[0]?.setting.freshness) * (1 + TOLERANCE));
      if (!pick || goal === undefined || pick.slowFreshness !== null) return pick;
      pick.slowFreshness = (await run(choiceOf(pick), true)).setting.freshness ?? duration;
    }
  };
  const attempt = async (choice: Choice): Promise<void> => {
    try {
      runs.push(await run(choice));
    } catch (error) {
      // Not every query can be incremental, and not every warehouse has both generations.
      if (!(error instanceof SqlError) || error.kind === "internal") throw error;
    }
  };

  for (const { name, mode } of knobs.dynamicTables.filter(({ name }) => definitions.has(name))) {
    const base = choiceOf((await best()) ?? freshest(settings()) ?? AS_WRITTEN);
    await attempt({ ...base, modes: { ...base.modes, [name]: mode === "FULL" ? "INCREMENTAL" : "FULL" } });
  }
  const pick = await best();
  for (const setting of settings().filter((each) => each === pick || isEfficient(each, settings()))) {
    for (const generation of generations) await attempt({ ...choiceOf(setting), generation });
  }
  await best();
}

function choiceOf({ lag, size, autoSuspend, generation, modes }: Choice): Choice {
  return { lag, size, autoSuspend, generation, modes };
}

function isEfficient(setting: Setting, settings: Setting[]): boolean {
  return cheapestBy(settings, (setting.freshness ?? 0) * (1 + TOLERANCE), ({ freshness }) => freshness) === setting;
}

function freshest(settings: Setting[]): Setting | undefined {
  const worst = (setting: Setting): number => setting.slowFreshness ?? setting.freshness ?? Number.MAX_VALUE;
  return settings.toSorted((a, b) => worst(a) - worst(b))[0];
}

function progressAfter(runs: number, planned: number): number {
  return runs <= planned ? (GRID_SHARE * runs) / planned : 1 - ((1 - GRID_SHARE) * planned) / runs;
}

function figuresOf(observation: Observation, { table, goal }: Plan, measure: FreshnessMeasure): Figures {
  const figureOf = (each: Freshness): number | null => {
    if (each.changes === 0 && each.waiting !== null) return Infinity;
    return measure === "worst" ? stalenessOf(each) : each[measure];
  };
  const counted = observation.freshness.filter((each) => (table ?? each.name) === each.name && figureOf(each) !== null);
  const figures = counted.map((each) => Number(figureOf(each)));
  const most = Math.max(...figures);
  const isShown = observation.gaps({ lag: goal, table }).every(({ kind }) => kind !== "no-traffic");
  const { monthlyCredits, monthlyCost, failures } = outcomeOf(observation);
  const stalest = counted[figures.indexOf(most)]?.name ?? null;
  return { stalest, freshness: Number.isFinite(most) && isShown ? most : null, monthlyCredits, monthlyCost, failures };
}

/** What fails is cheap, so a pipeline that fails as written has no cheapest setting. */
function errorsIn({ observation: { flow }, findings }: Run, table: string | undefined): VerdictReason[] {
  const counted = new Set(
    [...flow.upstream(table === undefined ? flow.nodes.keys() : [table])].map((id) => flow.nodes.get(id)?.name),
  );
  return failuresAmong(findings.filter(({ severity, name }) => severity === "error" && counted.has(name ?? "")));
}

function unmetGoal(settings: Setting[], goal: number): VerdictReason {
  const best = freshest(settings);
  const [name, freshness, slow] = [best?.stalest ?? null, best?.freshness ?? null, best?.slowFreshness ?? null];
  const atWorst = slow === null ? "" : `, but ${inWords(slow)} at the slow end of the range`;
  const reached = freshness === null ? "" : ` The freshest reaches ${inWords(freshness)}${atWorst}.`;
  return {
    kind: "unmet-goal",
    name,
    message: `No setting makes ${name ?? "every table"} as fresh as ${inWords(goal)}.${reached}`,
    fix: "A trace shows where its changes wait. A sweep leaves the schedules of tasks as they are written.",
  };
}

/** The pick of a sweep's settings for another freshness, in milliseconds. Of those that cost the same, the freshest. */
export function cheapestSetting(settings: readonly Setting[], freshness: number): Setting | null {
  return cheapestBy(settings, freshness, (setting) => setting.slowFreshness ?? setting.freshness);
}

function cheapestBy(
  settings: readonly Setting[],
  goal: number,
  freshnessOf: (setting: Setting) => number | null,
): Setting | null {
  const sound = settings.filter(({ failures }) => failures <= Number(settings[0]?.failures));
  const meeting = sound.filter((setting) => (freshnessOf(setting) ?? Infinity) <= goal);
  const least = Math.min(...meeting.map(({ monthlyCredits }) => monthlyCredits));
  const cheapest = meeting.filter(({ monthlyCredits }) => monthlyCredits <= least * (1 + TOLERANCE));
  const asWritten = cheapest.find(({ sql }) => sql === "");
  return asWritten ?? cheapest.toSorted((a, b) => Number(a.freshness) - Number(b.freshness))[0] ?? null;
}

async function planFor(trial: Trial, options: SweepOptions, measure: FreshnessMeasure): Promise<Plan> {
  const { simulator } = trial;
  const allMillis = (name: string, list: readonly Duration[]): Promise<number[]> =>
    Promise.all(checkList(name, list, (item, each) => trial.millis(item, each as Duration)));
  const goal = options.freshness === undefined ? undefined : await trial.millis("freshness", options.freshness);
  const table =
    options.table === undefined ? undefined : (await simulator.inspect(checkText("table", options.table))).node.id;
  const graph = await simulator.graph();
  const knobs = knobsOf(graph, table);

  // A table cannot be slower than one that reads it and is left as it is.
  const others = knobsOf(graph).tables.filter((node) => !knobs.tables.includes(node));
  const readers = others.filter(({ id }) => knobsOf(graph, id).tables.some((node) => knobs.tables.includes(node)));
  const longest = Math.min(...readers.map(({ targetLag }) => Number(targetLag)));
  // Half of all changes wait for less than half a period.
  const reach = (goal ?? 0) * (measure === "median" ? 2 : 1);
  const offered = options.lags
    ? await allMillis("lags", options.lags)
    : usualLags(reach).filter((lag) => lag <= longest);
  const candidates = knobs.tables.length > 0 ? offered : [];
  const wanted = Math.max(0, ...candidates.filter((lag) => options.lags || lag <= reach));
  const duration =
    options.duration === undefined
      ? chooseDuration([...(await trial.timesToShow()), 2 * wanted, 4 * wanted])
      : await trial.millis("duration", options.duration);
  const lags = candidates.filter((lag) => lag <= duration / (lag <= wanted ? 2 : 4));
  const message = `${inWords(duration)} is too short to try a lag of ${inWords(wanted)}, which may be the cheapest.`;
  const gaps = 2 * wanted > duration ? [tooShort(null, message, 2 * wanted)] : [];

  const used = (await simulator.report()).warehouses.filter(({ name }) => knobs.warehouses.includes(name));
  const largest = Math.max(2, ...used.map(({ size }) => SIZES.indexOf(size)));
  const sizes = checkList("sizes", options.sizes ?? SIZES.slice(largest - 2, largest + 1), checkText);
  const autoSuspends = await allMillis("autoSuspends", options.autoSuspends ?? USUAL_AUTO_SUSPENDS);

  const hasWarehouse = knobs.warehouses.length > 0;
  const choices = orAsWritten(lags).flatMap((lag) =>
    orAsWritten(sizes).flatMap((size) =>
      orAsWritten(autoSuspends).map((autoSuspend) => ({ ...AS_WRITTEN, lag, size, autoSuspend })),
    ),
  );
  const generations = checkList("generations", options.generations ?? [1, 2], (name, each) =>
    checkChoice(name, each as 1 | 2, [1, 2] as const),
  ).filter((generation) => used.some((warehouse) => warehouse.generation !== generation));
  const definitions = new Map<string, string>();
  // On tables as small as their rows, a full refresh would always look best.
  const scale = (await simulator.assumptions()).find(({ name }) => name === "scale")?.value;
  const isSized = scale !== 1 || graph.nodes.some(({ realRows }) => realRows !== null);
  for (const { name } of checkChoice("modes", options.modes ?? isSized, [true, false]) ? knobs.dynamicTables : []) {
    definitions.set(name, (await simulator.inspect(name)).definition);
  }
  return {
    from: trial.readyAt,
    generations,
    definitions,
    duration,
    goal,
    table,
    knobs,
    choices: hasWarehouse ? choices : [],
    gaps,
  };
}

function usualLags(goal: number): number[] {
  const longer = [];
  for (let lag = 120 * MINUTE; lag < goal; lag *= 2) longer.push(lag);
  return [...USUAL_LAGS, ...longer, ...(goal > 60 * MINUTE ? [goal] : [])];
}

/** An empty list leaves that option alone. */
function orAsWritten<T>(values: T[]): (T | null)[] {
  return values.length > 0 ? values : [null];
}
