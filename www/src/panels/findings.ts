// What a check of the pipeline found, as the Problems tab lists it.

import { html, nothing, type TemplateResult } from "lit";
import { Wrench } from "lucide";
import type { Finding } from "lagline/worker";
import { amend } from "../session/amend.ts";
import { rangeIn } from "../session/log.ts";
import { lineAt } from "../session/places.ts";
import type { Session } from "../session/session.ts";
import { callout, icon } from "../widgets/parts.ts";

export function findingList(session: Session, findings: Finding[]): TemplateResult | typeof nothing {
  if (findings.length === 0) return nothing;
  return html`<ol class="stack padded" aria-label="Findings">
    ${findings.map((finding) => html`<li>${describe(session, finding)}</li>`)}
  </ol>`;
}

function describe(session: Session, finding: Finding): TemplateResult {
  const { severity, message, consequence, fix, fixChangesRows, sql } = finding;
  const range = rangeOf(session, finding);
  const line = range && lineAt(session.script, range.from);
  return callout(
    severity === "error" ? "bad" : "warn",
    html`<strong>${message}</strong>
      <p>${consequence}</p>
      <p><strong>${fixChangesRows ? "Advice:" : "Fix:"}</strong> ${fix}</p>
      ${fixChangesRows ? html`<p class="muted">Following it can change what a table holds, so that is yours to judge.</p>` : nothing}
      ${sql ? html`<code>${sql}</code>` : nothing}
      <span class="row wrap"
        >${sql ? html`<button class="button" title="Add it to the script, and run it" @click=${() => amend(session, `A fix: ${message}`, sql)}>${icon(Wrench, 12)} Run the fix</button>` : nothing}${
          range
            ? html`<button class="button" @click=${() => session.reveal({ ...range, select: true })}>
                Show line ${line}
              </button>`
            : nothing
        }</span
      >`,
  );
}

/** The script may have been edited since, so the statement is looked for. One that had variables is marked whole. */
function rangeOf({ script, log }: Session, { place }: Finding): { from: number; to: number } | null {
  if (!place) return null;
  const start = script.lastIndexOf(place.statement);
  if (start >= 0) return { from: start + place.start, to: start + place.end };
  const ran = log.entries.findLast(({ result }) => result.sql === place.statement);
  return ran ? rangeIn(script, ran) : null;
}
