// A piece of work, as a link carries it and as the browser stores it.

import type { DataFile } from "lagline/worker";
import type { Session } from "../session/session.ts";

export interface Work {
  script: string;
  /** The simulator's own save. Without it the script is run. */
  simulation?: string;
  /** Data files, by table. */
  tables?: Record<string, DataFile>;
  /** The id of the lesson that it came from. */
  lesson?: string;
  selected?: string;
  /** As text, since JSON has no Infinity. */
  speed?: string;
  span?: number;
}

const FIELD_TYPES = { simulation: "string", lesson: "string", selected: "string", speed: "string", span: "number" };

export function isWork(value: unknown): value is Work {
  if (typeof value !== "object" || value === null) return false;
  const fields = value as Record<string, unknown>;
  const fits = ([name, type]: [string, string]): boolean => [type, "undefined"].includes(typeof fields[name]);
  const isDataFile = (file: Partial<DataFile> | null): boolean =>
    typeof file?.name === "string" && Array.isArray(file.records?.places);
  if (!Object.values(fields.tables ?? {}).every(isDataFile)) return false;
  return typeof fields.script === "string" && Object.entries(FIELD_TYPES).every(fits);
}

/** FNV-1a, since the browser's own hashes need HTTPS. */
export function fingerprintOf(work: Work): number {
  const text = JSON.stringify(work);
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash;
}

/** Everything but the simulation, which has to be asked of the worker. */
export function viewOf({ script, tables, selection, player, span }: Session): Work {
  const files = Object.keys(tables).length > 0 ? tables : undefined;
  return { script, tables: files, selected: selection?.node, speed: String(player.speed), span };
}

export async function workOf(session: Session): Promise<Work> {
  return { ...viewOf(session), simulation: session.ready ? await session.simulator.save() : undefined };
}
