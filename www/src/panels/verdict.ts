// A verdict as the page shows it. Only a pass is green.

import { html, nothing, type TemplateResult } from "lit";
import type { Verdict, VerdictReason } from "lagline/worker";
import { shortNames } from "../format.ts";
import { callout } from "../widgets/parts.ts";

const LOOKS = {
  pass: { tone: "good", heading: "Pass." },
  fail: { tone: "bad", heading: "Fail." },
  "not shown": { tone: "warn", heading: "Not shown." },
} as const;

/** `passed` says what a pass means here. `detail` adds to a reason, such as the buttons that answer it. */
export function verdictCallout(
  { status, reasons, basis }: Verdict,
  passed: unknown,
  detail: (reason: VerdictReason) => unknown = () => nothing,
): TemplateResult {
  const { tone, heading } = LOOKS[status];
  const meaning = { pass: passed, fail: nothing, "not shown": "Nothing went wrong, but the run did not try it all." };
  const item = (reason: VerdictReason): TemplateResult =>
    html`<li class="stack tight">
      <p>${shortNames(reason.message)} <span class="muted">${shortNames(reason.fix)}</span></p>
      ${detail(reason)}
    </li>`;
  return html`<div class="verdict" data-status=${status}>
    ${callout(tone, [
      html`<p><strong>${heading}</strong> ${meaning[status]}</p>`,
      reasons.length > 0
        ? html`<ul class="stack">
            ${reasons.map(item)}
          </ul>`
        : nothing,
      status === "pass" ? html`<p class="muted">${shortNames(basis)}</p>` : nothing,
    ])}
  </div>`;
}
