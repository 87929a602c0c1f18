// The live figure inside <lagline-sim>: some of the playground's panels around a session of its own.

import { css, html, nothing, type TemplateResult } from "lit";
import { ExternalLink } from "lucide";
import { credits, messageOf } from "../format.ts";
import "../panels/clock-bar.ts";
import "../panels/dag/dag.ts";
import "../panels/editor/editor.ts";
import "../panels/inspector/inspector.ts";
import "../panels/results.ts";
import "../panels/status.ts";
import "../panels/timeline/timeline.ts";
import { encodeLink } from "../playground/link.ts";
import { workOf } from "../playground/work.ts";
import { Session } from "../session/session.ts";
import { controls } from "../theme/controls.ts";
import { tokens } from "../theme/tokens.ts";
import { Component, define, keepKeys } from "../widgets/component.ts";
import { icon } from "../widgets/parts.ts";
import { readSettings, type PanelName, type Settings } from "./settings.ts";

/** Panels of one row sit side by side where there is room. */
const ROWS: PanelName[][] = [["dag", "inspector"], ["timeline"], ["editor", "results"]];

export class Figure extends Component {
  static override styles = [
    css`
      :host {
        all: initial;
      }
    `,
    tokens,
    controls,
    css`
      :host {
        display: flex;
        flex-direction: column;
        box-sizing: border-box;
        overflow: auto;
        container-type: inline-size;
        isolation: isolate;
        border: 1px solid var(--line);
        border-radius: calc(2 * var(--radius));
        background: var(--surface);
      }
      :host(:not([theme="light"], [theme="dark"])) {
        color-scheme: inherit;
      }
      .bar {
        padding-block: var(--space-2);
      }
      .panels {
        position: relative;
        display: flex;
        flex: auto;
        flex-direction: column;
        gap: 1px;
        min-height: 0;
        background: var(--line);
      }
      .pair {
        display: flex;
        flex: 1 1 auto;
        gap: 1px;
        height: 340px;
        min-height: 160px;
      }
      .pair > * {
        flex: 1;
      }
      .pair:has(lagline-inspector) {
        height: 400px;
      }
      @container (min-width: 640px) {
        .pair > lagline-editor {
          flex: 1.5;
        }
      }
      @container (max-width: 639px) {
        lagline-clock-bar {
          flex: 1 0 100%;
        }
        .pair:has(> :nth-child(2)) {
          flex-direction: column;
          height: 720px;
          min-height: 480px;
        }
      }
    `,
  ];

  readonly session: Session;
  readonly #settings: Settings;
  readonly #playground: string | null;
  #resume = false;

  constructor(source: Element, playground: string | null) {
    super();
    this.#settings = readSettings(source);
    this.#playground = playground;
    this.session = new Session(this.#settings.engine);
    this.session.on("change", () => this.requestUpdate());
    keepKeys(this);
  }

  /** Throws if there is nothing to show. */
  async start(script: string): Promise<void> {
    const { session } = this;
    const { beginning, speed, span, select, height, theme, autoplay, panels } = this.#settings;
    if (height) this.style.height = height;
    if (theme) this.setAttribute("theme", theme);
    session.player.speed = speed;
    if (!(await session.open(script, beginning))) throw new Error(session.problem ?? "It was cancelled.");
    session.setSpan(await session.simulator.toMillis(span));
    const lacking = session.needs?.variables.find(({ value, isRequired }) => isRequired && value === null);
    if (lacking) throw new Error(`line ${lacking.span.line}: add a comment "-- @var ${lacking.name} = VALUE".`);
    const labels = session.graph.nodes.map(({ label }) => label);
    if (select) session.select(select);
    else if (panels.includes("inspector")) session.selectLast();
    const failure = session.log.latest.find(({ result }) => result.error)?.result.error;
    if (failure && !panels.includes("results")) throw new Error(`line ${failure.span.line}: ${failure.message}`);
    if (select && !session.selected)
      throw new Error(`select="${select}" names nothing. Use one of: ${labels.join(", ")}.`);
    if (autoplay) session.player.autoplay();
  }

  /** The clock stops while nobody can see it, and goes on when they can. */
  setVisible(visible: boolean): void {
    const { player } = this.session;
    if (visible && this.#resume) player.play();
    this.#resume = !visible && (this.#resume || player.playing);
    if (!visible) player.pause();
  }

  pause(): void {
    this.#resume = false;
    this.session.player.pause();
  }

  async #openInPlayground(playground: string): Promise<void> {
    try {
      const work = await workOf(this.session);
      const script = [this.#settings.beginning.setup, work.script].filter(Boolean).join(";\n\n");
      open(new URL(await encodeLink({ ...work, script }), playground), "_blank", "noopener");
    } catch (error) {
      this.session.complain(messageOf(error));
    }
  }

  protected override render(): TemplateResult {
    const { panels } = this.#settings;
    const rows = ROWS.map((row) => row.filter((name) => panels.includes(name))).filter((row) => row.length > 0);
    const playground = this.#playground;
    return html`
      <div class="bar wrap">
        ${panels.includes("clock") ? this.#panel("clock") : nothing}
        <span class="small muted figure push" title="Estimated by a model"
          >≈ ${credits(this.session.graph.credits)} credits</span
        >
        ${
          playground
            ? html`<button
                class="button"
                title="Open this moment in the playground"
                @click=${() => this.#openInPlayground(playground)}
              >
                ${icon(ExternalLink)} Playground
              </button>`
            : nothing
        }
      </div>
      <div class="panels">
        <lagline-status .session=${this.session}></lagline-status>
        ${rows.map((row) => html`<div class="pair">${row.map((name) => this.#panel(name))}</div>`)}
      </div>
    `;
  }

  #panel(name: PanelName): TemplateResult {
    const { session } = this;
    return {
      clock: html`<lagline-clock-bar .session=${session}></lagline-clock-bar>`,
      dag: html`<lagline-dag .session=${session}></lagline-dag>`,
      inspector: html`<lagline-inspector .session=${session}></lagline-inspector>`,
      timeline: html`<lagline-timeline .session=${session}></lagline-timeline>`,
      editor: html`<lagline-editor .session=${session}></lagline-editor>`,
      results: html`<lagline-results .session=${session}></lagline-results>`,
    }[name];
  }
}

define("lagline-figure", Figure);

export function createFigure(source: Element, playground: string | null): Figure {
  // If a page has loaded two copies of this script, only the class that was registered can be constructed.
  const Registered = customElements.get("lagline-figure") as typeof Figure;
  return new Registered(source, playground);
}
