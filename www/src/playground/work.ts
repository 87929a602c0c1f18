// A piece of work, as a link or an exported simulation carries it.

import type { DataFile } from "lagline/worker";
import type { Session } from "../session/session.ts";
import { isSnapshot, withFewRows, type Snapshot } from "../session/snapshot.ts";
import type { Head, Parts } from "./storage/database.ts";

/** What the reader is looking at. */
export interface View {
  selected?: string;
  /** As text, since JSON has no Infinity. */
  speed?: string;
  span?: number;
  playing?: boolean;
}

export interface Work extends View {
  script: string;
  title?: string;
  /** The simulator's own save. Without it the script is run. */
  simulation?: string;
  /** What the page shows of that simulation, beyond what a replay gives. */
  shown?: Pick<Snapshot, "moment" | "setup" | "log">;
  /** Data files, by table. */
  tables?: Record<string, DataFile>;
  /** Compare's second version, and what it pairs and ignores. */
  secondVersion?: string;
  pair?: string;
  ignore?: string;
  /** The id of the lesson that it came from. */
  lesson?: string;
  /** How far the clock moves after the script has run, in milliseconds. */
  headStart?: number;
}

const TEXTS = ["title", "simulation", "secondVersion", "pair", "ignore", "lesson", "selected", "speed"] as const;
const NUMBERS = ["span", "headStart"] as const;
const SHARED_ROWS = 100;

export function isWork(value: unknown): value is Work {
  if (typeof value !== "object" || value === null) return false;
  const work = value as Work;
  const are = (type: string, names: readonly (keyof Work)[]): boolean =>
    names.every((name) => [type, "undefined"].includes(typeof work[name]));
  const isDataFile = (file: Partial<DataFile> | null): boolean =>
    typeof file?.name === "string" && Array.isArray(file.records?.places);
  if (!Object.values(work.tables ?? {}).every(isDataFile) || !isSnapshot({ ...work.shown, save: "" })) return false;
  return typeof work.script === "string" && are("string", TEXTS) && are("number", NUMBERS);
}

/** FNV-1a, since the browser's own hashes need HTTPS. */
export function fingerprintOf(value: unknown): string {
  const text = JSON.stringify(value);
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return `${(hash >>> 0).toString(36)}-${text.length.toString(36)}`;
}

export function viewOf({ selection, player, span }: Session): View {
  return { selected: selection?.node, speed: String(player.speed), span, playing: player.playing };
}

/** It opens paused. During a replay, it has the simulation that is being replayed. */
export async function workOf(session: Session): Promise<Work> {
  const { save, moment, setup, log } = (await session.snapshot()) ?? {};
  const { script, tables, headStart } = session;
  return {
    ...viewOf(session),
    playing: undefined,
    script,
    tables: Object.keys(tables).length > 0 ? tables : undefined,
    simulation: save,
    shown: setup && { moment, setup, log: log && withFewRows(log, SHARED_ROWS) },
    headStart: typeof headStart === "string" ? await session.simulator.toMillis(headStart) : headStart,
  };
}

export function headOf({ lesson, headStart }: Work): Pick<Head, "lesson" | "headStart"> {
  return { lesson, headStart };
}

export function partsOf(work: Work): Parts {
  const { script, tables = {}, secondVersion = null, pair, ignore, simulation, shown, selected, speed, span } = work;
  const { moment, setup, log } = shown ?? {};
  return {
    script,
    tables,
    secondVersion,
    matching: pair === undefined && ignore === undefined ? null : { pair: pair ?? "", ignore: ignore ?? "" },
    simulation: simulation ? { save: simulation, moment, setup, log } : null,
    view: { selected, speed, span },
  };
}
