// Which statements a deploy of the second version runs, where the first is in place.

import { migrationOf } from "../migrations.js";
import type { NamedScript } from "../options.js";
import type { Pair } from "./trial.js";
import type { RanStatement } from "./types.js";

const CONTEXT = /^(use|set|unset|alter\s+session)\b/i;
const CONTAINER =
  /^(?:create|define)\s+(?:or\s+\w+\s+)?(?:transient\s+)?(database|schema)\s+(?:if\s+not\s+exists\s+)?((?:"[^"]*"|[^\s"])+)/i;
const PLAIN_CREATE = /^create\s+(?!or\s)(?!(?:\w+\s+){1,4}if\s+not\s+exists\b)/i;

/** Stand-ins are for what the account holds already, so they belong to neither version. */
export function isStandIn(file = ""): boolean {
  return /^<.*stubs>$/.test(file);
}

export interface DeployPlan {
  /** A file that does not run still sets the context for those after it. */
  scripts: NamedScript[];
  files: string[];
  skipped: string[];
}

/** As a migration tool does, it runs the files that are new or have changed, each of them whole. */
export function planDeploy([first, second]: Pair<readonly RanStatement[]>): DeployPlan {
  const before = byFile(first);
  const known = new Set([...before.values()].flat());
  const unchanged = new Set([...before.values()].map((statements) => JSON.stringify(statements)));
  const applied = new Set([...before.keys()].map((file) => migrationOf(file)?.name));
  const plan: DeployPlan = { scripts: [], files: [], skipped: [] };
  for (const [file, statements] of byFile(second)) {
    const migration = migrationOf(file);
    const isSame = unchanged.has(JSON.stringify(statements));
    const isApplied = migration !== undefined && applied.has(migration.name);
    const runs = {
      versioned: !isApplied,
      repeatable: !isApplied || !isSame,
      always: true,
      plain: !isSame && !isStandIn(file),
    }[migration?.kind ?? "plain"];
    if (runs) plan.files.push(file);
    else if (migration && !isSame) plan.skipped.push(file);
    const asRun = (sql: string): string[] => (migration ? [sql] : overExisting(sql, known.has(sql)));
    plan.scripts.push({ name: file, text: statements.flatMap(runs ? asRun : contextOf).join("\n;\n") });
  }
  return plan;
}

/** With variables filled in, and in the order of writing. The statements that were passed over are left out. */
function byFile(statements: readonly RanStatement[]): Map<string, string[]> {
  const files = new Map<string, RanStatement[]>();
  for (const statement of statements.filter(({ error }) => !error)) {
    const [file, list] = [statement.file ?? "", files.get(statement.file ?? "") ?? []];
    // A statement that another needs may run before its file's turn, so a file stands where it ends.
    files.delete(file);
    files.set(file, list);
    list.push(statement);
  }
  return new Map([...files].map(([file, list]) => [file, inWrittenOrder(list)]));
}

/** A template's loop gives several statements one place, and only their running order tells them apart. */
function inWrittenOrder(statements: RanStatement[]): string[] {
  const startOf = ({ span }: RanStatement): number => span?.start ?? 0;
  const starts = statements.map(startOf).filter((start) => start > 0);
  const hasLoop = new Set(starts).size < starts.length;
  return (hasLoop ? statements : statements.toSorted((a, b) => startOf(a) - startOf(b))).map(({ sql }) => sql);
}

function contextOf(sql: string): string[] {
  const [, kind, name] = CONTAINER.exec(sql) ?? [];
  return kind ? [`use ${kind} ${name}`] : CONTEXT.test(sql) ? [sql] : [];
}

/** A script of plain CREATEs cannot run twice, so its author would replace what has changed and leave the rest. */
function overExisting(sql: string, isUnchanged: boolean): string[] {
  if (!PLAIN_CREATE.test(sql)) return [sql];
  if (isUnchanged) return contextOf(sql);
  if (CONTAINER.test(sql)) return [sql.replace(/\b(database|schema)\s/i, "$&if not exists "), ...contextOf(sql)];
  return [sql.replace(PLAIN_CREATE, "create or replace ")];
}
