// What statements answered, and what the pipeline raised by itself.

import type { ActivityEvent, TextResult, TextSpan } from "lagline/worker";
import { resembles, startOf, writtenAt, type Range, type Written } from "./places.ts";

/** Where in the editor's script the text that ran began. */
export interface Source {
  script: string;
  offset: number;
}

export interface LogEntry {
  result: TextResult;
  /** The clock when its run ended. */
  time: number;
  /** Null for SQL from anywhere but the editor. */
  written: Written | null;
  /** Set once it has been run again, as it was or as edited. What it said is then no problem. */
  isOutdated?: boolean;
}

export type Alert = Extract<ActivityEvent, { type: "notification" | "suspension" }>;

export interface SavedLog {
  entries: LogEntry[];
  alerts: Alert[];
  /** How many of the entries are those of the last run. */
  latest: number;
  isWhole: boolean;
}

const MOST_KEPT = 300;

/** Where a stretch of a result, by default its error or else all of it, stands in the script. */
export function rangeIn(script: string, { result, written }: LogEntry, span?: TextSpan): Range | null {
  const start = written ? startOf(script, written) : undefined;
  if (start === undefined) return null;
  const move = (offset: number): number => Math.max(0, Math.min(script.length, start + offset - result.span.start));
  const stretch = span ?? result.error?.span ?? result.span;
  return { from: move(stretch.start), to: move(stretch.end) };
}

/** Each list is replaced when it changes, so a panel can tell by its identity. */
export class Log {
  entries: LogEntry[] = [];
  /** The entries of the last run. */
  latest: LogEntry[] = [];
  alerts: Alert[] = [];

  /** Not whole if the simulation was replayed from a save that came without its results. */
  constructor(readonly isWhole = true) {}

  static from({ entries, alerts, latest, isWhole }: SavedLog): Log {
    return Object.assign(new Log(isWhole), { entries, alerts, latest: latest > 0 ? entries.slice(-latest) : [] });
  }

  get saved(): SavedLog {
    return { entries: this.entries, alerts: this.alerts, latest: this.latest.length, isWhole: this.isWhole };
  }

  add(results: TextResult[], time: number, source: Source | null): void {
    const entryOf = (result: TextResult): LogEntry => {
      if (!source || result.file !== undefined) return { result, time, written: null };
      const [start, end] = [source.offset + result.span.start, source.offset + result.span.end];
      return { result, time, written: writtenAt(source.script, { start, end }) };
    };
    const added = worthKeeping(results, (result) => result).map(entryOf);
    const again = new Set(added.map(identityOf));
    const isMended = (entry: LogEntry): boolean =>
      source !== null &&
      added.some(({ written }) => written && entry.written && resembles(written.text, entry.written.text)) &&
      !rangeIn(source.script, entry);
    const isOutdated = (entry: LogEntry): boolean => again.has(identityOf(entry)) || isMended(entry);
    const earlier = this.entries.map((entry) => (isOutdated(entry) ? { ...entry, isOutdated: true } : entry));
    this.entries = worthKeeping([...earlier, ...added], ({ result }) => result);
    this.latest = added.filter((entry) => this.entries.includes(entry));
  }

  notice(events: ActivityEvent[]): void {
    const alerts = events.filter((event) => event.type === "notification" || event.type === "suspension");
    if (alerts.length > 0) this.alerts = [...this.alerts, ...alerts].slice(-MOST_KEPT);
  }

  /** The log as it was at that moment. */
  until(moment: number): Log {
    const log = new Log(this.isWhole);
    log.entries = this.entries.filter(({ time }) => time <= moment);
    log.alerts = this.alerts.filter(({ time }) => time <= moment);
    // What outdated a failure may be yet to come.
    if (log.entries.length < this.entries.length) {
      const ran = log.entries.map(identityOf);
      log.entries = log.entries.map((entry, index) => ({
        ...entry,
        isOutdated: entry.isOutdated && ran.lastIndexOf(identityOf(entry)) > index,
      }));
    }
    return log;
  }
}

function identityOf({ result, written }: LogEntry): string {
  return `${written?.nth ?? 0} ${written?.text ?? result.sql}`;
}

/** The newest, and also the first failures, which explain the later ones, and what became of each data file. */
function worthKeeping<Item>(items: Item[], resultOf: (item: Item) => TextResult): Item[] {
  const first = (test: (result: TextResult) => unknown): Item[] =>
    items.filter((item) => test(resultOf(item))).slice(0, MOST_KEPT);
  const lasting = new Set([...first(({ error }) => error), ...first(({ file }) => file)]);
  return items.filter((item, index) => index >= items.length - MOST_KEPT || lasting.has(item));
}
