// A simulation with all that the page shows of it, as plain data for storage, links and files.

import type { WorkerSimulator } from "lagline/worker";
import type { Alert, LogEntry, SavedLog } from "./log.ts";

/** The stretch of time in which the script ran. */
export interface Setup {
  /** The earliest moment that is worth going back to. */
  earliest: number;
  end: number;
}

/** Only `save` is in a snapshot from the library, or from version 1 of the storage. */
export interface Snapshot {
  /** The simulator's own save, made at the latest moment that it reached. */
  save: string;
  /** That moment. */
  end?: number;
  /** The earlier moment that is shown, after a rewind. */
  moment?: number;
  setup?: Setup;
  log?: SavedLog;
  /** False if the script and the clock made all of it by themselves. */
  isWorkedOn?: boolean;
  /** The run that this one took the place of. */
  abandoned?: Snapshot;
}

/** A script that does not wait has nothing to show before its end but a pipeline half built. */
export function setupOf(sql: string, start: number, end: number): Setup {
  return { earliest: /system\$wait/i.test(sql) ? start : end, end };
}

/** A bare save does not say where its script ended, so that is taken to be where time first passed with no action. */
export function guessSetup(save: string, { start, actions }: WorkerSimulator): Setup {
  const last = actions.find(({ end }, index) => actions[index + 1]?.start !== end);
  return setupOf(save, start.getTime(), last?.end ?? start.getTime());
}

/** Each result keeps its first rows, and says how many it had. */
export function withFewRows(log: SavedLog, most: number): SavedLog {
  const cut = (entry: LogEntry): LogEntry => ({
    ...entry,
    result: { ...entry.result, rows: entry.result.rows.slice(0, most) },
  });
  return { ...log, entries: log.entries.map(cut) };
}

/** For one from a link or a file, which anybody may have written. */
export function isSnapshot({ save, end = 0, moment = 0, setup, log }: Snapshot): boolean {
  const isEntry = ({ result, time, written }: LogEntry): boolean =>
    areTimes(time) &&
    (written === null || areTexts(written.text, written.next)) &&
    areTexts(result.sql, ...result.columns.flatMap(({ name, type }) => [name, type])) &&
    [result, ...result.notices, result.error ?? result].every(({ span }) => areTimes(span.start, span.end)) &&
    result.rows.every((row) => row.every((cell) => cell === null || areTexts(cell)));
  const isAlert = ({ time }: Alert): boolean => areTimes(time);
  try {
    const hasLog = !log || (log.entries.every(isEntry) && log.alerts.every(isAlert));
    return areTexts(save) && areTimes(end, moment, ...(setup ? [setup.earliest, setup.end] : [])) && hasLog;
  } catch {
    // Something that should be a list or an object is not.
    return false;
  }
}

function areTexts(...values: unknown[]): boolean {
  return values.every((value) => typeof value === "string");
}

function areTimes(...values: unknown[]): boolean {
  return values.every((value) => typeof value === "number" && !Number.isNaN(new Date(value).getTime()));
}
