// Small templates that several panels use.

import { html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { CircleAlert, Info, TriangleAlert, createElement, type IconNode } from "lucide";
import type { ErrorInfo, ErrorKind } from "lagline/worker";
import { shortCount } from "../format.ts";
import { OUTCOMES, type Outcome, type Status, type Tone } from "../theme/vocabulary.ts";

export function icon(shape: IconNode, size = 14): unknown {
  return guard([shape], () =>
    createElement(shape, { class: "icon", width: size, height: size, "aria-hidden": "true" }),
  );
}

export function iconButton(shape: IconNode, label: string, press: () => unknown): TemplateResult {
  return html`<button type="button" class="button quiet square" aria-label=${label} title=${label} @click=${press}>
    ${icon(shape)}
  </button>`;
}

export function badge({ label, tone, icon: shape }: Status): TemplateResult {
  return html`<span class="badge tone-${tone}">${icon(shape, 11)}${label}</span>`;
}

export function outcomeMark(outcome: Outcome): TemplateResult {
  const { tone, shape } = OUTCOMES[outcome];
  return html`<svg class="icon toned tone-${tone}" viewBox="-5 -5 10 10" width="10" height="10" aria-hidden="true">
    <path d="M0 0${shape}" fill="currentColor" />
  </svg>`;
}

/** Inserted and deleted rows, as `+3 −1`. */
export function changeCounts({ inserted, deleted }: { inserted: number; deleted: number }): TemplateResult {
  return html`<span class="figure">
    <span class="toned tone-${inserted > 0 ? "good" : "plain"}">+${shortCount(inserted)}</span>
    <span class="toned tone-${deleted > 0 ? "bad" : "plain"}">−${shortCount(deleted)}</span>
  </span>`;
}

const CALLOUT_ICONS: Partial<Record<Tone, IconNode>> = { bad: CircleAlert, warn: TriangleAlert };

export function callout(tone: Tone, content: unknown): TemplateResult {
  return html`<div class="callout tone-${tone}">
    ${icon(CALLOUT_ICONS[tone] ?? Info)}
    <div class="stack tight">${content}</div>
  </div>`;
}

const ERROR_HEADINGS: Record<ErrorKind, string> = {
  snowflake: "Error",
  unsupported: "Not simulated by Lagline",
  limit: "Past a limit of Lagline",
  usage: "A mistake in a directive",
  internal: "A fault in Lagline",
};

export function errorCallout({ kind, code, message, hint }: Omit<ErrorInfo, "span" | "sqlState">): TemplateResult {
  return callout(
    "bad",
    html`<strong>${ERROR_HEADINGS[kind]} ${code}</strong>
      <p>${message}</p>
      ${hint ? html`<p class="muted">${hint}</p>` : nothing}`,
  );
}

/** A name, then figures, in each row. */
export function figureTable(headings: string[], rows: string[][]): TemplateResult | typeof nothing {
  if (rows.length === 0) return nothing;
  return html`<div class="scroll" tabindex="0" role="group" aria-label=${headings[0]}>
    <table>
      <tr>
        ${headings.map((heading, index) => html`<th class=${index ? "number" : ""}>${heading}</th>`)}
      </tr>
      ${rows.map(
        (row) =>
          html`<tr>
            ${row.map((cell, index) => html`<td class=${index ? "number" : ""}>${cell}</td>`)}
          </tr>`,
      )}
    </table>
  </div>`;
}

/** A list of tabs, worked by arrow keys. Its panel must have the id `panel`. */
export function tabs<Tab extends string>(
  names: readonly Tab[],
  current: Tab,
  choose: (tab: Tab) => void,
  suffix: (tab: Tab) => unknown = () => nothing,
): TemplateResult {
  const move = (event: KeyboardEvent): void => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const index = (names.indexOf(current) + step + names.length) % names.length;
    const tab = (event.currentTarget as HTMLElement).children[index] as HTMLElement;
    tab.focus();
    tab.click();
  };
  return html`<div role="tablist" @keydown=${move}>
    ${names.map(
      (name) =>
        html`<button
          role="tab"
          aria-controls="panel"
          aria-selected=${name === current}
          tabindex=${name === current ? 0 : -1}
          @click=${() => choose(name)}
        >
          ${name}${suffix(name)}
        </button>`,
    )}
  </div>`;
}
