// The script under other lags, warehouse sizes and auto-suspends, and the cheapest that is fresh enough.

import { css, html, nothing, type TemplateResult } from "lit";
import { ref } from "lit/directives/ref.js";
import { Check } from "lucide";
import { describeCost, sweep, type GraphNode, type Sweep, type WhatIfOptions } from "lagline/worker";
import { MINUTE, credits, duration, elapsed } from "../../format.ts";
import { amend } from "../../session/amend.ts";
import { define, Size, valueOf } from "../../widgets/component.ts";
import { figureTable, icon } from "../../widgets/parts.ts";
import { verdictCallout } from "../verdict.ts";
import { Experiment, type PipelineOf } from "./experiment.ts";
import { plotStyles, scatter } from "./plot.ts";

const DEFAULT_MINUTES = 10;

/** Fires `applied` when the pick's statements go into the script. */
export class SweepPanel extends Experiment<Sweep> {
  static override styles = [
    Experiment.styles,
    plotStyles,
    css`
      select {
        max-width: 160px;
        text-overflow: ellipsis;
      }
      .pick {
        justify-items: start;
        margin-block: var(--space-2);
      }
      .pick code {
        white-space: pre-line;
      }
      input.field {
        width: 64px;
      }
    `,
  ];

  readonly #size = new Size(this);
  protected readonly verb = "Run the sweep";
  #goal = { minutes: DEFAULT_MINUTES, table: "" };

  protected get question(): unknown[] {
    return [this.session.script, this.#goal.minutes, this.#goal.table];
  }

  protected override ask(options: WhatIfOptions, pipeline: PipelineOf): Promise<Sweep> {
    const { minutes, table } = this.#goal;
    if (!(minutes > 0)) throw new Error("Say how stale a table may get, in minutes above zero.");
    const goal = { freshness: Math.round(minutes * MINUTE), table: table || undefined };
    return sweep(pipeline(this.session.script, "The script"), { ...options, ...goal });
  }

  #set(change: { minutes: number } | { table: string }): void {
    Object.assign(this.#goal, change);
    this.requestUpdate();
  }

  async #apply(sql: string): Promise<void> {
    this.emit("applied");
    await amend(
      this.session,
      `The sweep's pick, to be never staler than ${duration(this.#goal.minutes * MINUTE)}.`,
      sql,
    );
  }

  protected override render(): TemplateResult {
    const { nodes, edges } = this.session.graph;
    const isWritten = ({ id }: GraphNode): boolean =>
      edges.some(({ from, to }) => to === id && /^(task|pipe):/.test(from));
    const tables = nodes.filter((node) => node.kind === "dynamicTable" || (node.kind === "table" && isWritten(node)));
    const goal = html`<select aria-label="Table" @change=${(event: Event) => this.#set({ table: valueOf(event) })}>
        <option value="">Every table</option>
        ${tables.map(({ name, label }) => html`<option value=${name}>${label}</option>`)}
      </select>
      <label class="row"
        >never staler than
        <input
          class="field"
          type="number"
          min="0.1"
          step="any"
          value=${DEFAULT_MINUTES}
          @input=${(event: Event) => this.#set({ minutes: Number(valueOf(event)) })}
        />
        minutes</label
      >`;
    return html`
      <p class="small muted">
        Runs the script afresh under each target lag, warehouse size and auto-suspend, on the same traffic, and then
        tries the other generation. Warehouse sizes and refresh modes matter only once <code>-- @size</code> makes the
        tables as large as yours.
      </p>
      ${this.controls(goal)} ${this.answer ? this.#outcome(this.answer) : nothing}
    `;
  }

  #outcome(answer: Sweep): TemplateResult {
    const { settings, pick } = answer;
    const goal = this.#goal.minutes * MINUTE;
    const listed = settings.filter((setting, index) => index === 0 || setting.isEfficient);
    const rows = listed.map(({ lag, size, autoSuspend, generation, freshness, monthlyCredits, monthlyCost }) => [
      lag === null ? "as written" : duration(lag),
      `${size ?? "as written"}${generation === null ? "" : `, generation ${generation}`}`,
      autoSuspend === null ? "as written" : duration(autoSuspend),
      freshness === null ? "never" : elapsed(freshness),
      credits(monthlyCredits),
      describeCost(monthlyCost),
    ]);
    return html`
      <div role="status">${verdictCallout(answer.verdict, this.#pick(answer))}</div>
      <div ${ref(this.#size.observe)}>${scatter(settings, { goal, pick, width: this.#size.width })}</div>
      ${figureTable(["Target lag", "Size", "Auto-suspend", "Worst freshness", "Credits in 30 days", "Cost"], rows)}
    `;
  }

  #pick({ pick, settings: [written] }: Sweep): unknown {
    if (!pick?.sql) return "The script as written is the cheapest way to be that fresh.";
    const [cost, before] = [pick, written].map((setting) => credits(setting?.monthlyCredits ?? 0));
    return html`The cheapest takes about ${cost} credits in 30 days, against ${before} as written. That is
      ${describeCost(pick.monthlyCost)}.
      <span class="pick stack tight">
        <code>${pick.sql}</code>
        <button class="button" title="Add them to the script, and run them" @click=${() => this.#apply(pick.sql)}>
          ${icon(Check, 12)} Run these statements
        </button>
      </span>`;
  }
}

define("lagline-sweep", SweepPanel);
