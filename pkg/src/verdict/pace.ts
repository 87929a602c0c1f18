// How slowly a pipeline moves, and so how long it must be watched.

import type { Report } from "../wire.js";
import type { Flow } from "./flow.js";

export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;
export const MONTH = 30 * DAY;
/** Enough for a monthly task. A slower one would make every run too long to wait for. */
const LONGEST_CHOSEN = 63 * DAY;

export interface Pace {
  name: string;
  /** The longest that schedules can hold a change on its way here. */
  wait: number;
  /** The longest of those schedules. */
  slowest: number;
  /** That of the dynamic table that the change has just left, whose ticks the next one shares. */
  shared: number;
}

/** For each node, by its id. */
export function pacesOf(flow: Flow, { tables, tasks, pipes }: Report): Map<string, Pace> {
  const intervals = new Map([
    ...tables.map(({ name, interval }) => [name, interval] as const),
    ...tasks.map(({ name, interval }) => [`task:${name}`, interval] as const),
    ...pipes.map(({ name, latency }) => [`pipe:${name}`, latency] as const),
  ]);
  const paces = new Map<string, Pace>();
  const visit = (id: string): Pace => {
    const node = flow.nodes.get(id);
    const pace = paces.get(id) ?? { name: node?.name ?? id, wait: 0, slowest: 0, shared: 0 };
    if (paces.has(id)) return pace;
    // It is entered first, so that a cycle ends here.
    paces.set(id, pace);
    const [own, inputs] = [intervals.get(id) ?? 0, flow.inputs(id).map((input) => visit(input.id))];
    const isDynamic = node?.kind === "dynamicTable";
    pace.wait = Math.max(own, ...inputs.map(({ wait, shared }) => wait + Math.max(0, own - (isDynamic ? shared : 0))));
    pace.slowest = Math.max(own, ...inputs.map(({ slowest }) => slowest));
    pace.shared =
      node?.kind === "view" ? Math.min(...inputs.map(({ shared }) => shared), pace.slowest) : isDynamic ? own : 0;
    return pace;
  };
  for (const id of flow.nodes.keys()) visit(id);
  return paces;
}

/** In this time a change comes at the worst moment of the slowest schedule, and goes all the way. */
export function timeToShow({ wait, slowest }: Pace): number {
  return wait + slowest;
}

/** Whole days: enough for each of these times that is not out of reach. */
export function chooseDuration(times: number[]): number {
  const longest = times.filter((time) => time <= LONGEST_CHOSEN).reduce((most, time) => Math.max(most, time), DAY);
  return Math.ceil(longest / DAY) * DAY;
}
