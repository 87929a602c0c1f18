// A slider over all the time that has been simulated, to go back to any moment of it.

import { css, html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { History } from "lucide";
import { SECOND, clamp, duration } from "../../format.ts";
import { define, valueOf } from "../../widgets/component.ts";
import { icon } from "../../widgets/parts.ts";
import { Panel } from "../panel.ts";
import { readMoment, spellMoment } from "./moment.ts";

/** How far a finger must move along the slider to count as sliding it. */
const SLIDE_PIXELS = 8;

export class Scrubber extends Panel {
  static override styles = [
    Panel.styles,
    css`
      .rewind {
        min-height: 32px;
        padding: 0 var(--space-3);
        border-top: 1px solid var(--line);
        font-size: var(--text-1);
      }
      [type="range"] {
        flex: 1;
        touch-action: pan-y;
        min-width: 0;
        height: 24px;
        margin: 0;
        background: none;
        appearance: none;
        cursor: pointer;
      }
      input::-webkit-slider-runnable-track {
        height: 4px;
        border-radius: 2px;
        background: var(--line);
      }
      input::-moz-range-track {
        height: 4px;
        border-radius: 2px;
        background: var(--line);
      }
      input::-webkit-slider-thumb {
        width: 12px;
        height: 12px;
        margin-top: -4px;
        border-radius: 50%;
        background: var(--accent);
        appearance: none;
      }
      input::-moz-range-thumb {
        width: 12px;
        height: 12px;
        border: 0;
        border-radius: 50%;
        background: var(--accent);
      }
      .place {
        min-width: 88px;
        text-align: right;
      }
      .field {
        width: 20ch;
        height: 24px;
        box-sizing: content-box;
        font-size: inherit;
      }
      .abandoned {
        padding: 0 var(--space-3) var(--space-2);
        font-size: var(--text-1);
      }
    `,
  ];

  /** The moment under the thumb, until the simulation has got there. */
  #wanted: number | null = null;
  /** A finger that is down, and has yet to show whether it slides the thumb or scrolls the page. */
  #touch: { press: PointerEvent; time?: number } | null = null;
  #isTyping = false;

  /** The simulation follows the thumb as fast as it can, and skips the moments that it is too slow for. */
  async #follow(time: number): Promise<void> {
    const { session } = this;
    const isFollowing = this.#wanted !== null;
    this.#wanted = clamp(time, session.earliest, session.horizon);
    this.requestUpdate();
    if (isFollowing) return;
    let reached;
    while (reached !== this.#wanted) {
      reached = this.#wanted;
      await session.seek(reached);
    }
    this.#wanted = null;
    this.requestUpdate();
  }

  #slide(event: Event): void {
    const time = this.session.start + Number(valueOf(event)) * SECOND;
    if (this.#touch) this.#touch.time = time;
    else void this.#follow(time);
    this.requestUpdate();
  }

  #press(press: PointerEvent): void {
    this.#touch = press.pointerType === "touch" ? { press } : null;
    if (!this.#touch) this.session.player.pause();
  }

  /** A tap, or a move along the slider. */
  #takeTouch(event: PointerEvent): void {
    if (!this.#touch) return;
    const { press, time } = this.#touch;
    const [across, down] = [Math.abs(event.clientX - press.clientX), Math.abs(event.clientY - press.clientY)];
    const isMeant = event.type === "pointerup" ? down < SLIDE_PIXELS : across > Math.max(SLIDE_PIXELS, down);
    if (isMeant || event.type === "pointerup") this.#touch = null;
    if (isMeant && time !== undefined) void this.#follow(time);
  }

  async #askTime(isTyping: boolean): Promise<void> {
    if (isTyping) this.session.player.pause();
    this.#isTyping = isTyping;
    this.requestUpdate();
    await this.updateComplete;
    this.find<HTMLInputElement>(".field")?.focus();
    this.find<HTMLInputElement>(".field")?.select();
  }

  #type(event: KeyboardEvent): void {
    const field = event.target as HTMLInputElement;
    const { calendar, graph, start, horizon } = this.session;
    field.setCustomValidity("");
    if (event.key !== "Enter" && event.key !== "Escape") return;
    const time = event.key === "Enter" ? readMoment(field.value, calendar, graph.now, horizon) : null;
    if (time !== null && !(time > start - SECOND && time <= horizon)) {
      const [first, last] = [start, horizon].map((instant) => spellMoment(instant, calendar));
      field.setCustomValidity(`Type a time from ${first} to ${last}. The date may be left out.`);
      return void field.reportValidity();
    }
    event.preventDefault();
    if (time !== null) void this.#follow(time);
    void this.#askTime(false).then(() => this.find(".place")?.focus());
  }

  protected override render(): TemplateResult {
    const { session } = this;
    const { start, earliest, horizon, graph, calendar, ready, abandoned } = session;
    const time = this.#wanted ?? graph.now;
    const seconds = (instant: number): string => String(Math.ceil((instant - start) / SECOND));
    const place = this.#isTyping
      ? html`<input
          class="field figure"
          aria-label="Time to rewind to"
          value=${spellMoment(time, calendar)}
          @keydown=${(event: KeyboardEvent) => this.#type(event)}
          @blur=${() => this.#askTime(false)}
        />`
      : html`<button
          class="link place figure"
          title="Type a time to rewind to"
          ?disabled=${!ready}
          @click=${() => this.#askTime(true)}
        >
          ${time < horizon ? `back at ${calendar.moment(time, horizon)}` : `${duration(time - start)} in all`}
        </button>`;
    return html`<div class="rewind row muted">
        ${icon(History, 12)} Rewind
        <input
          type="range"
          aria-label="Rewind"
          title="Go back to any earlier moment, and go another way from there"
          aria-valuetext=${calendar.moment(time, horizon)}
          ?disabled=${!ready}
          min=${Math.floor((earliest - start) / SECOND)}
          max=${seconds(horizon)}
          .value=${live(seconds(time))}
          @pointerdown=${(event: PointerEvent) => this.#press(event)}
          @pointermove=${(event: PointerEvent) => this.#takeTouch(event)}
          @pointerup=${(event: PointerEvent) => this.#takeTouch(event)}
          @touchend=${() => (this.#touch = null)}
          @touchcancel=${() => (this.#touch = null)}
          @input=${(event: Event) => this.#slide(event)}
        />
        ${place}
      </div>
      ${
        abandoned?.end === undefined
          ? nothing
          : html`<p class="abandoned muted">
              An earlier run, which reached ${calendar.moment(abandoned.end, graph.now)}, is kept.
              <button class="link" @click=${() => session.bringBack()}>Switch to it</button>
            </p>`
      }`;
  }
}

define("lagline-scrubber", Scrubber);
