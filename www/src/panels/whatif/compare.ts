// The script against another version of it, on the same traffic.

import { css, html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { compare, type Comparison, type Verdict, type VersionOutcome, type WhatIfOptions } from "lagline/worker";
import { count, credits, duration, elapsed } from "../../format.ts";
import { versionsOf } from "../../session/versions.ts";
import { define, valueOf } from "../../widgets/component.ts";
import { callout, figureTable } from "../../widgets/parts.ts";
import { verdictCallout } from "../verdict.ts";
import { difference } from "./differences.ts";
import { Experiment, type PipelineOf, type Skipped } from "./experiment.ts";
import { adding, optionsOf, type Matching } from "./matching.ts";

const MEASURES = { median: "median", p95: "95th percentile", worst: "worst" } as const;

/** Fires `edit` with the text of the second version, or with null to go back to the script's own, and `match` with what to pair and ignore. */
export class ComparePanel extends Experiment<Comparison> {
  static override properties = { edited: { attribute: false }, matching: { attribute: false } };
  static override styles = [
    Experiment.styles,
    css`
      .versions {
        display: grid;
        grid-template-columns: repeat(auto-fit, minmax(260px, 1fr));
        gap: var(--space-3);
      }
      textarea.field {
        font: var(--text-1) / 1.5 var(--mono);
        white-space: pre;
      }
      .versions .field:not(textarea) {
        flex: 1;
      }
      .caption {
        width: 40px;
      }
      textarea[readonly] {
        background: var(--canvas);
      }
    `,
  ];

  /** The second version, if the reader has written one. */
  declare edited: string | null;
  declare matching: Matching;
  protected readonly verb = "Run both";

  get #versions(): [string, string] {
    const [first, second] = versionsOf(this.session.script);
    return [first, this.edited ?? second];
  }

  protected get question(): unknown[] {
    return [...this.#versions, this.matching.pair, this.matching.ignore];
  }

  protected override ask(options: WhatIfOptions, pipeline: PipelineOf): Promise<Comparison> {
    const [first, second] = this.#versions;
    return compare(pipeline(first, "Version 1"), pipeline(second, "Version 2"), {
      ...options,
      ...optionsOf(this.matching),
    });
  }

  /** Both start at the first line that differs. */
  protected override firstUpdated(): void {
    const [first, second] = this.#versions.map((text) => text.split("\n"));
    const line = Math.max(0, first?.findIndex((text, index) => text !== second?.[index]) ?? 0);
    // A dialog lays out its content only once it has opened.
    requestAnimationFrame(() => {
      for (const field of this.renderRoot.querySelectorAll("textarea")) {
        field.scrollTop = line * parseFloat(getComputedStyle(field).lineHeight);
      }
    });
  }

  protected override render(): TemplateResult {
    const [first, second] = this.#versions;
    return html`
      <div class="versions small">
        <div class="stack tight">
          <label for="first"><strong>Version 1</strong> <span class="muted">from the editor</span></label>
          <textarea id="first" class="field" readonly rows="10" .value=${first}></textarea>
        </div>
        <div class="stack tight">
          <div class="row">
            <label for="second"><strong>Version 2</strong> <span class="muted">yours to change</span></label>
            ${this.edited === null ? nothing : html`<button class="link push" @click=${() => this.emit("edit", null)}>Reset</button>`}
          </div>
          <textarea
            id="second"
            class="field"
            spellcheck="false"
            rows="10"
            .value=${live(second)}
            @input=${(event: Event) => this.emit("edit", valueOf(event))}
          ></textarea>
        </div>
      </div>
      <div class="versions small">
        ${this.#field("Pair", "pair", "old_name = new_name, …")}
        ${this.#field("Ignore", "ignore", "column, table, table.column, …")}
      </div>
      ${this.controls()} ${this.answer ? this.#outcome(this.answer) : nothing}
    `;
  }

  #field(label: string, field: keyof Matching, placeholder: string): TemplateResult {
    return html`<label class="row">
      <span class="caption">${label}</span>
      <input
        class="field mono"
        spellcheck="false"
        placeholder=${placeholder}
        .value=${live(this.matching[field])}
        @input=${(event: Event) => this.#match({ ...this.matching, [field]: valueOf(event) })}
      />
    </label>`;
  }

  #match(matching: Matching): void {
    this.matching = matching;
    this.emit("match", matching);
  }

  #outcome(comparison: Comparison): TemplateResult {
    const add = (field: keyof Matching, item: string): void => {
      this.#match(adding(this.matching, field, item));
      void this.run();
    };
    const verdict = withoutSkipped(comparison.verdict, this.skipped);
    return html`<div class="stack" role="status">
      ${verdictCallout(verdict, "The final rows agree.", (reason) => difference(comparison, reason, add))}
      ${comparison.notes.map((note) => callout("warn", note))} ${figures(comparison)}
    </div>`;
  }
}

/** What only one version has, and was left out, may be the very change that is being tried. */
function withoutSkipped(verdict: Verdict, skipped: Skipped[]): Verdict {
  const own = skipped.find(({ sql, version }) => !skipped.some((it) => it.sql === sql && it.version !== version));
  if (!own || verdict.status === "fail") return verdict;
  const message = `${own.version} has a statement of its own that was left out, on line ${own.error.span.line}.`;
  const reason = { kind: "no-pipeline", name: null, message, fix: "Rewrite it, or make it the same in both." } as const;
  return { ...verdict, status: "not shown", reasons: [reason, ...verdict.reasons] };
}

function figures({ duration: millis, versions }: Comparison): TemplateResult {
  const row = (label: string, cell: (version: VersionOutcome) => string): string[] => [label, ...versions.map(cell)];
  // The stalest table of each, so that versions whose tables have other names still line up.
  const stalest = ({ freshness }: VersionOutcome, measure: keyof typeof MEASURES): string => {
    const known = freshness.flatMap((each) => each[measure] ?? []);
    return known.length > 0 ? elapsed(Math.max(...known)) : "–";
  };
  const rows = [
    ...(["median", "p95", "worst"] as const).map((it) =>
      row(`Freshness, ${MEASURES[it]}`, (version) => stalest(version, it)),
    ),
    row(`Credits in ${duration(millis)}`, (version) => credits(version.credits)),
    row("Credits in 30 days", ({ monthlyCredits }) => credits(monthlyCredits)),
    row("Failures", ({ failures }) => count(failures)),
    row("Lines of SQL", ({ lines }) => count(lines)),
  ];
  return html`${figureTable(["Estimates", "Version 1", "Version 2"], rows)}
    <p class="small muted">Freshness is the time from a change to its arrival, in each version's stalest table.</p>`;
}

define("lagline-compare", ComparePanel);
