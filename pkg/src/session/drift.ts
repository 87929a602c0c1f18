// Says how a replay differs from what was saved.

import type { Digest, ObjectDigest, StatementSummary } from "../wire.js";
import { listed } from "../words.js";
import type { Engine } from "./engine.js";
import type { Entry } from "./log.js";
import type { Save } from "./save.js";

const MOST_NAMED = 20;
const MAX_QUOTED = 80;
/** Of the state, version 1 vouches only for tables. These statements make or change the rest. */
const DEFINITION = /^(?:\s|--.*|\/\*[^]*?\*\/)*(?:create|alter|drop|undrop)\b/i;
const ASPECTS = { contents: "contents", definition: "definition", activity: "timing or credits" } as const;

export type Outcome = Pick<StatementSummary, "sql" | "span" | "error">;

/** An action of a save that failed when it was saved, or fails now. */
export interface Replayed {
  saved: Entry;
  outcomes: Outcome[];
}

export function failuresIn(outcomes: Outcome[]): number[] | undefined {
  const failed = outcomes.flatMap(({ error }, index) => (error ? [index] : []));
  return failed.length > 0 ? failed : undefined;
}

/** Undefined if they agree. */
export function describeDrift({ digest }: Save, engine: Engine, replayed: Replayed[]): string | undefined {
  const sentences =
    typeof digest === "string" ? sinceVersionOne(digest, engine, replayed) : since(digest, engine.digest(), replayed);
  return sentences.length > 0 ? sentences.join(" ") : undefined;
}

function since(saved: Digest, now: Digest, replayed: Replayed[]): string[] {
  const changed = (hasFailed: boolean): Outcome[] =>
    replayed.flatMap(({ saved: { failed = [] }, outcomes }) =>
      outcomes.filter(({ error }, index) => Boolean(error) === hasFailed && failed.includes(index) !== hasFailed),
    );
  const details = [
    ...sentence("These statements now fail", changed(true).map(quoted)),
    ...sentence("These failed then, and now succeed", changed(false).map(quoted)),
    ...differences(saved.objects, now.objects),
  ];
  const why =
    saved.model === now.model ? "It was edited, or made by another release." : "It was made with another cost model.";
  return details.length > 0 ? ["This save replays to a different state than was saved.", ...details, why] : [];
}

function sinceVersionOne(digest: string, engine: Engine, replayed: Replayed[]): string[] {
  const isSame = digest === engine.digestOfVersionOne();
  const failures = replayed.flatMap(({ saved: { action }, outcomes }) => {
    const skipped = (end: number): string[] => {
      if (!("execute" in action) || action.execute.continueOnError) return [];
      const { sql } = action.execute;
      return engine.statements(sql).flatMap((span) => (span.start >= end ? [sql.slice(span.start, span.end)] : []));
    };
    const mayMatter = ({ sql, span }: Outcome): boolean =>
      !isSame || !("execute" in action) || [sql, ...skipped(span.end)].some((text) => DEFINITION.test(text));
    return outcomes.filter((outcome) => outcome.error && mayMatter(outcome));
  });
  if (isSame && failures.length === 0) return [];
  return [
    isSame
      ? "This save may replay to a different state than was saved."
      : "This save replays to a different state than was saved, in its rows, lags or credits.",
    ...sentence("These statements fail", failures.map(quoted)),
    isSame
      ? "It was edited, or made by an earlier release, which did not record whether they failed then."
      : "It was made with another cost model, by a release that did not record enough to say where.",
  ];
}

function differences(saved: ObjectDigest[], now: ObjectDigest[]): string[] {
  const [before, after] = [new Map(saved.map((it) => [it.name, it])), new Map(now.map((it) => [it.name, it]))];
  const differing = (aspect: keyof typeof ASPECTS): string[] =>
    saved.filter((it) => after.has(it.name) && after.get(it.name)?.[aspect] !== it[aspect]).map(({ name }) => name);
  return [
    ...sentence(
      "Missing",
      [...before.keys()].filter((name) => !after.has(name)),
    ),
    ...sentence(
      "New",
      [...after.keys()].filter((name) => !before.has(name)),
    ),
    ...(Object.keys(ASPECTS) as (keyof typeof ASPECTS)[]).flatMap((aspect) =>
      sentence(`Different in ${ASPECTS[aspect]}`, differing(aspect)),
    ),
  ];
}

function sentence(opening: string, items: string[]): string[] {
  return items.length > 0 ? [`${opening}: ${listed(items, MOST_NAMED)}.`] : [];
}

function quoted({ sql, error }: Outcome): string {
  const text = sql.replaceAll(/\s+/g, " ");
  return `"${text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}...` : text}"${error ? ` (${error.message})` : ""}`;
}
