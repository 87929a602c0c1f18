// The warning that stays for as long as anything could not be stored.

import { html, nothing, type TemplateResult } from "lit";
import { messageOf } from "../format.ts";
import { callout } from "../widgets/parts.ts";
import type { Part } from "./storage/database.ts";
import type { Draft } from "./storage/draft.ts";
import type { Workspace } from "./workspace.ts";

const NOUNS: Partial<Record<Part, string>> = {
  script: "script",
  secondVersion: "second version",
  tables: "data files",
  simulation: "simulation",
};

export function unsavedWarning({ shelf, current }: Workspace): TemplateResult | typeof nothing {
  const losses = shelf.unsaved.flatMap(lossOf);
  if (losses.length === 0 && !current?.failure) return nothing;
  const isFull = shelf.unsaved.some(({ failures }) =>
    [...failures.values()].some((error) => (error as Error | null)?.name === "QuotaExceededError"),
  );
  const [cause, cure] = isFull ? ["is full", ", or delete scripts that you no longer need"] : ["cannot be used", ""];
  const text =
    losses.length > 0
      ? html`<strong>Not saved:</strong> ${losses.join("; ")}. This browser's storage ${cause}. Your work lasts until
          this tab closes: export it from Share${cure}.`
      : html`<strong>The simulation is not saved.</strong> ${messageOf(current?.failure)}`;
  return html`<div class="unsaved" role="alert">${callout("bad", html`<p>${text}</p>`)}</div>`;
}

function lossOf({ head, parts, failures }: Draft): string[] {
  const has = (part: Part): boolean =>
    part === "tables" ? Object.keys(parts.tables).length > 0 : parts[part] !== null;
  const nouns = [...failures.keys()].filter(has).flatMap((part) => NOUNS[part] ?? []);
  return nouns.length > 0 ? [`the ${new Intl.ListFormat("en").format(nouns)} of “${head.title}”`] : [];
}
