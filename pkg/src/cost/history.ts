// Real refreshes, from an export of DYNAMIC_TABLE_REFRESH_HISTORY.

import { describe } from "../checks.js";
import type { DataFile } from "../options.js";
import { readExport } from "./export.js";
import { HISTORY_QUERY } from "./queries.js";

const COLUMNS = {
  name: ["QUALIFIED_NAME", "NAME"],
  state: ["STATE"],
  action: ["REFRESH_ACTION"],
  start: ["REFRESH_START_TIME"],
  end: ["REFRESH_END_TIME"],
  statistics: ["STATISTICS"],
};

/** Times are in milliseconds. */
export interface MeasuredRefresh {
  name: string;
  action: string;
  /** Without any wait for its warehouse that the history states. */
  duration: number;
  compilation: number | undefined;
}

/** Those that succeeded and had work to do, oldest first. */
export function readHistory(file: DataFile): MeasuredRefresh[] {
  const rows = readExport(file, COLUMNS, ["name", "action", "start", "end"], HISTORY_QUERY);
  const refreshes = rows.flatMap(({ place, name, state = "SUCCEEDED", action, start, end, statistics }) => {
    if (!name || !action || !start || !end || state !== "SUCCEEDED" || action === "NO_DATA") return [];
    const [from, to] = [readTime(place, start), readTime(place, end)];
    if (to < from) throw new Error(`${place}: the refresh ends before it starts.`);
    const stated = (key: string): number | undefined => {
      const millis = new RegExp(`"${key}"\\s*:\\s*(\\d+)`).exec(statistics ?? "")?.[1];
      return millis === undefined ? millis : Number(millis);
    };
    const duration = Math.max(1, to - from - (stated("queuedTimeMs") ?? 0));
    return [{ from, name, action, duration, compilation: stated("compilationTimeMs") }];
  });
  return refreshes.toSorted((a, b) => a.from - b.from);
}

/** Only differences count, so a time without an offset may be taken as UTC. */
function readTime(place: string, text: string): number {
  const [, day, time, offset] = /^(\d{4}-\d\d-\d\d)[T ]([\d:.]+) ?(Z|[+-]\d\d:?\d\d)?$/.exec(text.trim()) ?? [];
  const millis = Date.parse(`${day}T${time}${offset?.replace(/(\d\d):?(\d\d)/, "$1:$2") ?? "Z"}`);
  if (!Number.isNaN(millis)) return millis;
  throw new Error(`${place}: ${describe(text)} is not a time such as 2026-01-05 09:00:01.200 -0800.`);
}
