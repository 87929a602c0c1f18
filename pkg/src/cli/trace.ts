// `lagline trace`: how fresh each table is, and the way of one change.

import { Flow } from "../verdict/flow.js";
import { chooseDuration, pacesOf, timeToShow } from "../verdict/pace.js";
import type { Freshness, Hop, Trace, Waits } from "../wire.js";
import { duration } from "../words.js";
import { type Command, ExitCode, readFlags, ScriptFailure } from "./command.js";
import { load, LOAD_FLAGS, LOAD_HELP } from "./load.js";
import { printable } from "./print.js";
import { type Columns, section } from "./report.js";
import { readSources } from "./sources.js";
import { warnOfLostTraffic } from "./verdict.js";
import { DURATION_FLAGS, DURATION_HELP } from "./workbench.js";

const FLAGS = {
  ...DURATION_FLAGS,
  source: { type: "string" },
  at: { type: "string" },
  json: { type: "boolean" },
  ...LOAD_FLAGS,
} as const;

const help = `Usage: lagline trace FILE... [options]

Runs the scripts, lets time pass, and reports how long changes took to reach each table. Then it follows the slowest
change, and shows where it waited.

${DURATION_HELP}
  --source TABLE       Follows the first change to this table instead
  --at TIME            With --source: the first change from this time on
  --json               Prints one JSON document: { freshness, trace }
${LOAD_HELP}`;

export const FRESHNESS_COLUMNS: Columns<Freshness> = {
  Median: ({ median }) => elapsed(median),
  "95th": ({ p95 }) => elapsed(p95),
  Worst: ({ worst }) => elapsed(worst),
};

const WAIT_COLUMNS: Columns<{ waits: Waits | null }> = {
  Delivery: ({ waits }) => elapsed(waits?.delivery),
  Schedule: ({ waits }) => elapsed(waits?.schedule),
  Queue: ({ waits }) => elapsed(waits?.queue),
  Resume: ({ waits }) => elapsed(waits?.resume),
  Run: ({ waits }) => elapsed(waits?.run),
};

export const trace: Command = {
  help,
  async run(args) {
    const { values: flags, positionals } = readFlags(args, FLAGS);
    if (flags.at !== undefined && flags.source === undefined)
      throw new Error("--at needs --source, to name the table.");
    const { simulation, failure } = await load(await readSources(positionals), flags);
    if (failure !== undefined) throw new ScriptFailure(failure);
    const { simulator } = simulation;
    const loadedAt = simulator.now;
    const paces = [...pacesOf(new Flow(simulator.graph()), simulator.report()).values()];
    simulation.advance(
      flags.for === undefined ? chooseDuration(paces.map(timeToShow)) : simulation.duration("--for", flags.for),
    );
    warnOfLostTraffic(simulator.report());
    const freshness = simulator.freshness();
    const slowest = freshness.toSorted((a, b) => Number(b.worst) - Number(a.worst))[0]?.slowest;
    const change = flags.source === undefined ? slowest : { name: flags.source, time: flags.at ?? loadedAt };
    const followed = change ? simulator.trace(change.name, change.time) : null;
    if (flags.json) console.log(JSON.stringify({ freshness, trace: followed }));
    else console.log(followed ? `${describeFreshness(freshness)}\n\n${describeTrace(followed)}` : NO_CHANGES);
    return ExitCode.success;
  },
};

const NO_CHANGES = "No change reached a dynamic table or a task's table. Give a source a -- @feed comment.";

function describeFreshness(freshness: Freshness[]): string {
  const columns: Columns<Freshness> = { Table: ({ name }) => name, Changes: ({ changes }) => changes };
  const figures = section({ ...columns, ...FRESHNESS_COLUMNS, ...WAIT_COLUMNS }, freshness);
  return `From a change to its arrival, and the mean of each wait:\n\n${figures}`;
}

function describeTrace({ name, time, hops }: Trace): string {
  const columns: Columns<Hop> = {
    Table: (hop) => hop.name,
    By: ({ task }) => task ?? "refresh",
    Arrived: ({ arrived, changed }) =>
      arrived === null ? "not yet" : `after ${elapsed(arrived - time)}${changed ? "" : ", changing nothing"}`,
  };
  const way = section({ ...columns, ...WAIT_COLUMNS }, hops) || "Nothing reads this table.";
  return `The change to ${printable(name)} at ${new Date(time).toISOString()}:\n\n${way}`;
}

/** To a tenth of a second when under a minute. */
export function elapsed(millis: number | null | undefined): string {
  if (millis === null || millis === undefined) return "-";
  return millis > 0 && millis < 60_000 ? `${(millis / 1000).toFixed(1)}s` : duration(millis);
}
