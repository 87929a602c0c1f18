// What stands under each reason of a comparison: the rows that differ, and the ways to pair or ignore it.

import { html, nothing, type TemplateResult } from "lit";
import type { Comparison, TableAgreement, VerdictReason } from "lagline/worker";
import { count, plural, shortNames } from "../../format.ts";
import type { Matching } from "./matching.ts";

type Add = (field: keyof Matching, item: string) => void;
type Qualify = (name: string, side: number) => string;

/** With more candidates than this, the field is the quicker way. */
const MOST_OFFERED = 4;

export function difference({ tables, unpaired }: Comparison, { kind, name }: VerdictReason, add: Add): unknown {
  if (name === null) return nothing;
  const button = (label: string, field: keyof Matching, item: string): TemplateResult =>
    html`<button class="button" @click=${() => add(field, shortNames(item))}>${shortNames(label)}</button>`;
  const ignore = (label: string, item = label): TemplateResult => button(`Ignore ${label}`, "ignore", item);
  const pairs = ([first, second]: string[][], qualify: Qualify = (each) => each): unknown[] =>
    (first ?? [])
      .flatMap((one) => (second ?? []).map((other) => [one, other] as const))
      .slice(0, MOST_OFFERED)
      .map(([one, other]) => button(`Pair ${one} with ${other}`, "pair", `${qualify(one, 0)} = ${qualify(other, 1)}`));
  const row = (buttons: unknown[]): TemplateResult => html`<span class="row wrap">${buttons}</span>`;

  if (kind === "unpaired-table")
    return row([pairs([unpaired[0].filter((it) => it === name), unpaired[1]]), ignore(name)]);
  const table = tables.find(({ names }) => names.includes(name));
  if (!table) return nothing;
  const column = (each: string, side: number): string => `${table.names[side]}.${spelled(each)}`;
  if (kind === "unpaired-column") {
    // Where both versions have such a reason under one name, the two get the same buttons.
    const sides = [0, 1].filter((side) => table.names[side] === name);
    const ignores = sides.flatMap((side) => table.unpairedColumns[side]?.map((it) => ignore(it, column(it, side))));
    return row([pairs(table.unpairedColumns, column), ignores]);
  }
  if (kind === "no-rows") return row([ignore(name)]);
  if (kind !== "different-rows") return nothing;
  return [examples(table), row([table.differingColumns.map((it) => ignore(it, column(it, 0))), ignore(name)])];
}

function spelled(column: string): string {
  return /^[A-Z_][A-Z\d_$]*$/.test(column) ? column : `"${column.replaceAll('"', '""')}"`;
}

function examples({ rows, unmatched, examples }: TableAgreement): unknown {
  const spell = (value: unknown): string =>
    value instanceof Date ? value.toISOString() : value instanceof Object ? stringify(value) : String(value ?? "NULL");
  return ([0, 1] as const).map((side) =>
    unmatched[side] === 0
      ? nothing
      : html`<p>Only in version ${side + 1}: ${count(unmatched[side])} of ${plural(rows[side], "row")}.</p>
          ${examples[side].map((example) => html`<code>${Object.values(example).map(spell).join(" | ")}</code>`)}`,
  );
}

function stringify(value: object): string {
  return JSON.stringify(value, (_, each: unknown) => (typeof each === "bigint" ? String(each) : each));
}
