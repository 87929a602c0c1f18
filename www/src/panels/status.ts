// What the session is busy with, or what went wrong, floating over the panels.

import { css, html, nothing, type TemplateResult } from "lit";
import { Download, X } from "lucide";
import { bugReport, type Bug } from "../session/bug-report.ts";
import type { Job } from "../session/jobs.ts";
import type { Notice } from "../session/session.ts";
import { define } from "../widgets/component.ts";
import { download } from "../widgets/files.ts";
import { callout, icon, iconButton } from "../widgets/parts.ts";
import { Panel } from "./panel.ts";

export class StatusPanel extends Panel {
  static override styles = [
    Panel.styles,
    css`
      :host {
        position: absolute;
        z-index: 5;
        top: var(--space-3);
        left: 50%;
        gap: var(--space-2);
        width: max-content;
        max-width: min(560px, 100% - var(--space-5));
        background: none;
        translate: -50%;
      }
      .toast {
        padding: var(--space-2);
        border: 1px solid var(--line);
        border-radius: calc(2 * var(--radius));
        background: var(--surface);
        box-shadow: var(--shadow);
      }
      .job,
      .notice {
        padding-left: var(--space-4);
      }
      .toast > :first-child {
        flex: 1;
      }
      progress {
        width: 96px;
        accent-color: var(--accent);
      }
    `,
  ];

  protected override render(): TemplateResult {
    const { session } = this;
    const { problem, bug, notice, jobs } = session;
    return html`
      ${
        problem
          ? html`<div class="toast row" role="alert">
              ${callout("bad", bug ? [html`<p>${problem}</p>`, this.#reportButton(bug)] : problem)}
              ${iconButton(X, "Dismiss", () => session.complain(null))}
            </div>`
          : nothing
      }
      ${notice ? this.#notice(notice) : nothing} ${jobs.current?.slow ? progress(jobs.current) : nothing}
    `;
  }

  #notice({ text, offer }: Notice): TemplateResult {
    return html`<div class="toast notice row small" role="status">
      <p>${text}</p>
      ${offer ? html`<button class="button" @click=${offer.accept}>${offer.label}</button>` : nothing}
      ${iconButton(X, "Dismiss this notice", () => this.session.notify(null))}
    </div>`;
  }

  #reportButton(bug: Bug): TemplateResult {
    const save = async (): Promise<void> =>
      download("bug-report.sql", "text/plain", await bugReport(this.session, bug));
    return html`<button class="button" @click=${save}>${icon(Download)} Save the script for a bug report</button>`;
  }
}

function progress({ label, fraction, cancel }: Job): TemplateResult {
  return html`<div class="toast job row small">
    <span role="status">${label}</span>
    <progress aria-label=${label} value=${fraction || nothing}></progress>
    <button class="button" @click=${cancel}>Cancel</button>
  </div>`;
}

define("lagline-status", StatusPanel);
