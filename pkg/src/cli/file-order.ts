// The order in which a folder's scripts run.

import { migrationOf } from "../migrations.js";

const GROUPS = [undefined, "versioned", "repeatable", "always"];
const byNumbers = new Intl.Collator("en", { numeric: true }).compare;

/** Plain scripts by their paths, then migrations by version in whatever subfolder, then repeatable and always scripts. */
export function inRunningOrder(paths: string[]): string[] {
  const keyed = paths.map((path) => {
    const { kind, version = [], name = "" } = migrationOf(path) ?? {};
    const parts = kind === "versioned" ? version : kind ? [name] : path.split(/[\\/]/);
    return { path, group: GROUPS.indexOf(kind), parts };
  });
  return keyed
    .sort((a, b) => a.group - b.group || byParts(a.parts, b.parts) || (a.path < b.path ? -1 : 1))
    .map(({ path }) => path);
}

function byParts(one: string[], other: string[]): number {
  for (const [index, part] of one.entries()) {
    const order = byNumbers(part, other[index] ?? "");
    if (order !== 0) return order;
  }
  return one.length - other.length;
}
