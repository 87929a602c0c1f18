// The order in which a folder's scripts run.

import { basename } from "node:path";

/** As Flyway and schemachange name a migration: V1.10__add_orders.sql, V2_1__grants.sql. */
const VERSION = /^V(\d[^]*?)__/i;
const REPEATABLE = /^R__/i;
const ALWAYS = /^A__/i;

const byNumbers = new Intl.Collator("en", { numeric: true }).compare;

/** Plain scripts by their paths, then migrations by version in whatever subfolder, then repeatable and always scripts. */
export function inRunningOrder(paths: string[]): string[] {
  const keyed = paths.map((path) => {
    const name = basename(path);
    const version = VERSION.exec(name)?.[1]?.split(/[._]/);
    const group = version ? 1 : REPEATABLE.test(name) ? 2 : ALWAYS.test(name) ? 3 : 0;
    return { path, group, parts: version ?? (group === 0 ? path.split(/[\\/]/) : [name]) };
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
