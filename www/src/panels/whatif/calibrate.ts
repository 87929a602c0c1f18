// Fits the cost model to the refreshes that the script has had on Snowflake.

import { css, html, nothing, type TemplateResult } from "lit";
import { Check } from "lucide";
import { calibrate, HISTORY_QUERY, readTable, type Calibration, type WhatIfOptions } from "lagline/worker";
import { count, elapsed, shortName } from "../../format.ts";
import { define } from "../../widgets/component.ts";
import { callout, figureTable, icon } from "../../widgets/parts.ts";
import { Experiment, type PipelineOf } from "./experiment.ts";

/** Fires `applied` when the simulation takes the fitted figures. */
export class CalibratePanel extends Experiment<Calibration> {
  static override styles = [
    Experiment.styles,
    css`
      code {
        white-space: pre-wrap;
        overflow-wrap: anywhere;
      }
      input {
        max-width: 100%;
      }
    `,
  ];

  protected readonly verb = "Fit the model";
  #file: File | undefined;

  protected get question(): unknown[] {
    return [this.session.script, this.#file];
  }

  protected override async ask(options: WhatIfOptions, pipeline: PipelineOf): Promise<Calibration> {
    if (!this.#file) throw new Error("Choose the file with your refresh history first.");
    const history = await readTable(await this.#file.arrayBuffer(), { name: this.#file.name });
    return calibrate(pipeline(this.session.script, "The script"), history, options);
  }

  #choose(event: Event): void {
    this.#file = (event.target as HTMLInputElement).files?.[0];
    this.requestUpdate();
  }

  async #apply({ assumptions }: Calibration): Promise<void> {
    this.emit("applied");
    if (await this.session.assume(assumptions)) {
      this.session.notify({ text: "The fitted figures apply from now on. They are listed with the costs." });
    }
  }

  protected override render(): TemplateResult {
    const field = html`<input
      type="file"
      aria-label="Refresh history"
      @change=${(event: Event) => this.#choose(event)}
    />`;
    return html`
      <p class="small muted">
        Fits the model's speeds to your account. Give the script its real sizes, rates and warehouses. Then run this on
        Snowflake, and choose the result as a CSV file. It stays in your browser.
      </p>
      <code class="small">${HISTORY_QUERY}</code>
      ${this.controls(field)} ${this.answer ? this.#outcome(this.answer) : nothing}
    `;
  }

  #outcome(answer: Calibration): TemplateResult {
    const { tables, heldOut, before, after, notes } = answer;
    const rows = tables.map((each) => [
      shortName(each),
      each.action,
      ...[each.measured, each.before, each.after].map(elapsed),
    ]);
    const judgement = `On ${count(heldOut)} refreshes left out of the fit, the model was off by ${before.median.toFixed(2)}x at the median, and is now off by ${after.median.toFixed(2)}x.`;
    return html`
      <div role="status">${callout("plain", judgement)}</div>
      ${notes.map((note) => callout("warn", note))}
      ${figureTable(["Dynamic table", "Action", "Measured", "Model before", "Model after"], rows)}
      <div class="row">
        <button class="button" @click=${() => this.#apply(answer)}>${icon(Check, 12)} Use these figures</button>
      </div>
    `;
  }
}

define("lagline-calibrate", CalibratePanel);
