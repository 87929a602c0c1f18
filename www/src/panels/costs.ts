// Where the credits went, and the assumptions behind the estimate.

import { css, html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { live } from "lit/directives/live.js";
import { RotateCcw } from "lucide";
import { costOf, describeCost, describeTime, type Assumption, type Report } from "lagline/worker";
import { DAY, HOUR, count, credits, duration, shortName } from "../format.ts";
import { MODES } from "../theme/vocabulary.ts";
import { define } from "../widgets/component.ts";
import { Latest } from "../widgets/latest.ts";
import { callout, figureTable, iconButton } from "../widgets/parts.ts";
import { feedLosses } from "./feed-losses.ts";
import { Panel } from "./panel.ts";

export class Costs extends Panel {
  static override styles = [
    Panel.styles,
    css`
      :host {
        gap: var(--space-5);
      }
      .scroll {
        flex: none;
      }
      :is(th, td):first-child {
        padding-left: 0;
      }
      :is(th, td):last-child {
        padding-right: 0;
      }
      .assumption {
        display: grid;
        grid-template-columns: 1fr 96px var(--control);
        align-items: center;
        gap: 0 var(--space-2);
      }
      .assumption :is(p, [role="alert"]) {
        grid-column: 1 / -1;
      }
      @media (min-width: 600px) {
        .assumption > p:first-of-type {
          grid-column: 1;
        }
        .assumption :is(.field, .button) {
          grid-row: span 2;
        }
      }
      .assumption .field {
        text-align: right;
      }
      .assumption label {
        font-weight: 600;
        overflow-wrap: anywhere;
      }
    `,
  ];

  readonly #report = new Latest<Report>(this);
  readonly #assumptions = new Latest<Assumption[]>(this);
  #refusal: { name: string; reason: string } | null = null;
  #shownRefusal: unknown = null;

  protected override updated(): void {
    if (this.#refusal !== this.#shownRefusal) this.find("[role=alert]")?.scrollIntoView({ block: "nearest" });
    this.#shownRefusal = this.#refusal;
  }

  protected override willUpdate(): void {
    if (!this.session.ready) return;
    const { simulator, revision } = this.session;
    this.#report.ask(simulator, revision, () => simulator.report());
    this.#assumptions.ask(simulator, revision, () => simulator.assumptions());
  }

  protected override render(): TemplateResult {
    const [report, assumptions] = [this.#report.value, this.#assumptions.value ?? []];
    return html`
      ${feedLosses(this.session, report?.feeds ?? [])} ${report ? spending(report) : nothing}
      <section class="stack">
        <h3>Assumptions</h3>
        <p class="small muted">A change applies from now on. Restart the script to apply it from the beginning.</p>
        ${guard([JSON.stringify(assumptions), this.#refusal], () => assumptions.map((assumption) => this.#assumption(assumption)))}
      </section>
    `;
  }

  #assumption({ name, value, default: usual, description, source }: Assumption): TemplateResult {
    const change = async (event: Event): Promise<void> => {
      const field = event.target as HTMLInputElement;
      if (!field.reportValidity()) return;
      const isTaken = await this.session.assume({ [name]: field.valueAsNumber });
      this.#refusal = isTaken ? null : { name, reason: this.session.takeProblem() };
      this.requestUpdate();
      // The engine may have refused the figure.
      const figures = await this.session.simulator.assumptions();
      field.valueAsNumber = figures.find((figure) => figure.name === name)?.value ?? value;
    };
    return html`<div class="assumption small">
      <label class="mono" for=${name}>${name}</label>
      <input
        class="field"
        id=${name}
        type="number"
        min="0"
        step="any"
        required
        .value=${live(String(value))}
        @change=${change}
      />
      ${value === usual ? nothing : iconButton(RotateCcw, `Reset ${name} to ${usual}`, () => this.session.assume({ [name]: usual }))}
      <p>${description} <span class="muted">${source}</span></p>
      ${this.#refusal?.name === name ? html`<div role="alert">${callout("bad", this.#refusal.reason)}</div>` : nothing}
    </div>`;
  }
}

function spending(report: Report): TemplateResult {
  const { from, to, credits: total, creditPrice, warehouses, tables, tasks, pipes, alerts } = report;
  const cost = (spent: Parameters<typeof costOf>[0], times = 1): string =>
    describeCost(costOf(spent, null, creditPrice * times));
  const monthly = to - from >= HOUR ? `, or ${cost(report, (30 * DAY) / (to - from))} in 30 days` : "";
  const rate = to - from >= HOUR ? `, or about ${credits((total * DAY) / (to - from))} a day` : "";
  const lag = (millis: number | null): string => (millis === null ? "none" : duration(millis));
  return html`
    <p>
      <strong>About ${credits(total)} credits in ${duration(to - from)}${rate}.</strong> At $${creditPrice} a credit,
      that is ${cost(report)}${monthly}. Durations and credits are estimates from a model, and the range is what its
      measured error allows. Set a table's size in the inspector, and fit the model to your account under What if.
    </p>
    ${figureTable(
      ["Warehouse", "Credits", "Cost", "Of which idle", "Resumes", "Size"],
      warehouses.map((each) => [
        each.name,
        credits(each.credits),
        cost(each),
        credits(each.idleCredits),
        count(each.resumes),
        each.size,
      ]),
    )}
    ${figureTable(
      ["Dynamic table", "Credits", "Target", "Longest lag", "Over target", "Mode", "Cost", "Real rows", "Time went to"],
      tables.map((each) => [
        shortName(each),
        credits(each.credits),
        lag(each.targetLag),
        lag(each.maxLag),
        duration(each.timeAboveTarget),
        MODES[each.mode],
        cost(each),
        each.realRows === null ? "not a sample" : count(each.realRows),
        describeTime(each.timeSpent),
      ]),
    )}
    ${figureTable(
      ["Task", "Credits", "Succeeded", "Failed", "Skipped", "Cost"],
      tasks.map((each) => [
        shortName(each),
        credits(each.credits),
        count(each.succeeded),
        count(each.failed),
        count(each.skipped),
        cost(each),
      ]),
    )}
    ${figureTable(
      ["Pipe", "Credits", "Files loaded", "Failed", "Waiting"],
      pipes.map((each) => [
        shortName(each),
        credits(each.credits),
        count(each.loaded),
        count(each.failed),
        count(each.waiting),
      ]),
    )}
    ${figureTable(
      ["Alert", "Credits", "Triggered", "Condition false", "Failed"],
      alerts.map((each) => [
        shortName(each),
        credits(each.credits),
        count(each.triggered),
        count(each.conditionFalse),
        count(each.failed),
      ]),
    )}
  `;
}

define("lagline-costs", Costs);
