// The playground's panels, attached to the account of `lagline serve`. The server owns the clock.

import { css, html, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { Coins } from "lucide";
import { credits, DAY, duration, HOUR, messageOf, MINUTE } from "../format.ts";
import "../panels/costs.ts";
import "../panels/editor/editor.ts";
import { pipelinePanes, splitter } from "../panels/layout.ts";
import "../panels/results.ts";
import "../panels/status.ts";
import { layout } from "../playground/layout.ts";
import { Session } from "../session/session.ts";
import { controls } from "../theme/controls.ts";
import { tokens } from "../theme/tokens.ts";
import { Component, define } from "../widgets/component.ts";
import "../widgets/dialog.ts";
import { icon } from "../widgets/parts.ts";
import { connect } from "./remote.ts";

const POLL_MILLIS = 500;
const SCRIPT = "-- What you run here changes the served account.\nshow objects in account;\n";

export class Served extends Component {
  static override styles = [
    tokens,
    controls,
    layout,
    css`
      header.bar {
        flex-wrap: wrap;
      }
    `,
  ];

  readonly session = new Session();
  #speed = 0;
  #isAttached = false;
  #showsCosts = false;

  protected override firstUpdated(): void {
    this.session.edit(SCRIPT);
    this.session.on("change", () => this.requestUpdate());
    void this.#poll();
  }

  async #poll(): Promise<void> {
    const { session } = this;
    try {
      if (!this.#isAttached) {
        const { simulator, speed } = await connect();
        this.#speed = speed;
        await session.attach(simulator);
        this.#isAttached = true;
      } else if (!document.hidden) await session.catchUp();
      if (!session.selected && session.graph.nodes.length > 0 && session.acts === 0) session.selectLast();
    } catch (error) {
      if (this.#isAttached || !session.ready) session.complain(messageOf(error));
      this.#isAttached = false;
    }
    setTimeout(() => this.#poll(), POLL_MILLIS);
  }

  #showCosts(shows: boolean): void {
    this.#showsCosts = shows;
    this.requestUpdate();
  }

  protected override render(): TemplateResult {
    const { session } = this;
    const { graph, calendar, ready } = session;
    const jump = (millis: number): TemplateResult =>
      html`<button class="button" ?disabled=${!ready} @click=${() => session.advance(millis)}>
        +${duration(millis)}
      </button>`;
    return html`
      <header class="bar">
        <div class="row start">
          <h1>Lagline</h1>
          <span class="muted">served at ${location.host}</span>
        </div>
        <div class="row end">
          <time
            class="figure"
            datetime=${new Date(graph.now).toISOString()}
            title="Virtual time in ${calendar.timeZone}"
          >
            <strong>${ready ? calendar.time(graph.now) : "--:--:--"}</strong>
            <span class="muted">${ready ? calendar.day(graph.now) : "Connecting"}, at ${this.#speed}×</span>
          </time>
          <div class="row" role="group" aria-label="Jump ahead">${[MINUTE, HOUR, DAY].map(jump)}</div>
        </div>
        <button class="button credits figure" @click=${() => this.#showCosts(true)}>
          ${icon(Coins)} <strong>≈ ${credits(graph.credits)}</strong> credits <span class="muted">estimated</span>
        </button>
      </header>
      <main>
        <lagline-status .session=${session}></lagline-status>${ready ? keyed(session.start, this.#panels()) : nothing}
      </main>
      ${this.#showsCosts && ready ? this.#costs() : nothing}
    `;
  }

  #panels(): TemplateResult {
    const { session } = this;
    return html`
      <div class="left">
        <lagline-editor .session=${session}></lagline-editor>
        ${splitter("results", "horizontal", true)}
        <lagline-results .session=${session}></lagline-results>
      </div>
      ${splitter("editor", "vertical")} ${pipelinePanes(session)}
    `;
  }

  #costs(): TemplateResult {
    return html`<lagline-dialog class="wide" heading="Estimated cost" @close=${() => this.#showCosts(false)}>
      <lagline-costs .session=${this.session}></lagline-costs>
    </lagline-dialog>`;
  }
}

define("lagline-served", Served);
