// The "What if" dialog: a comparison, a sweep or a calibration of the script, apart from the simulation that is running.

import { css, html, type TemplateResult } from "lit";
import { Panel } from "../panels/panel.ts";
import "../panels/whatif/calibrate.ts";
import "../panels/whatif/compare.ts";
import type { Matching } from "../panels/whatif/matching.ts";
import "../panels/whatif/sweep.ts";
import { define } from "../widgets/component.ts";
import { tabs } from "../widgets/parts.ts";
import { findLesson } from "./lessons.ts";
import type { Draft } from "./storage/draft.ts";

const TABS = ["Compare", "Sweep", "Calibrate"] as const;

/** Fires `done` when the reader should see the simulation again. */
export class WhatIf extends Panel {
  static override properties = { draft: { attribute: false } };
  static override styles = [
    Panel.styles,
    css`
      .bar {
        margin: calc(-1 * var(--space-4)) calc(-1 * var(--space-4)) var(--space-4);
        padding-inline: var(--space-4);
      }
    `,
  ];

  declare draft: Draft;
  #tab: (typeof TABS)[number] = "Compare";

  #edit(text: string | null): void {
    this.draft.set("secondVersion", text, true);
    this.requestUpdate();
  }

  protected override render(): TemplateResult {
    const { session } = this;
    const choose = (tab: (typeof TABS)[number]): void => {
      this.#tab = tab;
      this.requestUpdate();
    };
    return html`
      <div class="bar">${tabs(TABS, this.#tab, choose)}</div>
      <div id="panel" role="tabpanel" aria-label=${this.#tab}>
        <lagline-compare
          ?hidden=${this.#tab !== "Compare"}
          .session=${session}
          .edited=${this.draft.parts.secondVersion}
          .matching=${this.draft.parts.matching ?? { pair: findLesson(this.draft.head.lesson)?.settings.pair ?? "", ignore: "" }}
          @match=${({ detail }: CustomEvent<Matching>) => this.draft.set("matching", detail, true)}
          @edit=${({ detail }: CustomEvent<string | null>) => this.#edit(detail)}
        ></lagline-compare>
        <lagline-sweep
          ?hidden=${this.#tab !== "Sweep"}
          .session=${session}
          @applied=${() => this.emit("done")}
        ></lagline-sweep>
        <lagline-calibrate
          ?hidden=${this.#tab !== "Calibrate"}
          .session=${session}
          @applied=${() => this.emit("done")}
        ></lagline-calibrate>
      </div>
    `;
  }
}

define("lagline-what-if", WhatIf);
