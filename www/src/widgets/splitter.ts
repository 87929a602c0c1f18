// The line between two panes, which resizes one of them.

import { css } from "lit";
import { clamp } from "../format.ts";
import { Component, define } from "./component.ts";
import { drag } from "./drag.ts";

const KEY_STEPS: Record<string, number> = { ArrowLeft: -24, ArrowUp: -24, ArrowRight: 24, ArrowDown: 24 };
const [LEAST_SHARE, MOST_SHARE] = [0.15, 0.75];

/**
 * Sizes the pane before it, or with `after` the pane after it. It sets the custom property `--PANE-size` on the `main`
 * around it, where that outlives the pane.
 */
export class Splitter extends Component {
  static override styles = css`
    :host {
      position: relative;
      z-index: 2;
      flex: 0 0 1px;
      background: var(--line);
      cursor: col-resize;
      touch-action: none;
    }
    :host([aria-orientation="horizontal"]) {
      cursor: row-resize;
    }
    :host::after {
      content: "";
      position: absolute;
      inset: 0 -3px;
    }
    :host([aria-orientation="horizontal"])::after {
      inset: -3px 0;
    }
    :host(:hover),
    :host(:focus-visible) {
      outline: 1px solid var(--accent);
      background: var(--accent);
    }
  `;

  protected override firstUpdated(): void {
    this.role = "separator";
    this.tabIndex = 0;
    this.ariaValueNow = "50";
    this.addEventListener("focus", () => this.#move(0));
    this.addEventListener("keydown", (event) => this.#move(KEY_STEPS[event.key] ?? 0));
    this.addEventListener("pointerdown", (event) => {
      event.preventDefault();
      drag(event, (x, y) => this.#move(this.#extent === "height" ? y : x));
    });
  }

  get #extent(): "width" | "height" {
    return this.ariaOrientation === "horizontal" ? "height" : "width";
  }

  #move(pixels: number): void {
    const after = this.hasAttribute("after");
    const pane = after ? this.nextElementSibling : this.previousElementSibling;
    if (!(pane instanceof HTMLElement) || !this.parentElement) return;
    const size = pane.getBoundingClientRect()[this.#extent] + (after ? -pixels : pixels);
    const percent =
      100 * clamp(size / this.parentElement.getBoundingClientRect()[this.#extent], LEAST_SHARE, MOST_SHARE);
    this.closest("main")?.style.setProperty(`--${this.getAttribute("pane")}-size`, `${percent}%`);
    this.ariaValueNow = percent.toFixed();
  }
}

define("lagline-splitter", Splitter);
