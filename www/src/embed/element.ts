// <lagline-sim>, the only part of the embed that a page loads at once. It shows its SQL until the figure is live.

import type { Duration, TextResult } from "lagline/worker";
import type { LaglineSimElement } from "../../element.d.ts";
import { messageOf } from "../format.ts";
import type { Figure } from "./figure.ts";
import { scriptOf } from "./script.ts";

const NEAR = "600px";

const STYLES = `
  :host { display: block; margin-block: 1em; }
  :host([hidden]) { display: none; }
  p { margin: 0 0 8px; padding: 8px 12px; border-left: 3px solid #d5484f; font: 13px/1.5 system-ui, sans-serif; }`;

/** A server that renders a page imports this too, and has no HTMLElement. */
const Base = globalThis.HTMLElement ?? Object;

class LaglineSim extends Base implements LaglineSimElement {
  static defaultPlayground: string | null = null;
  static observedAttributes = [
    ...["src", "setup", "panels", "autoplay", "speed", "seed", "start", "elapsed", "window", "select", "assume"],
    ...["height", "theme", "playground", "wasm", "worker", "sandbox", "jinja"],
  ];

  readonly #root = this.attachShadow({ mode: "open" });
  /** Ends when the element is taken out of the page, or has to start again. */
  #life: AbortController | null = null;
  #figure: Figure | null = null;

  constructor() {
    super();
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLES);
    this.#root.adoptedStyleSheets = [sheet];
    this.#showSql();
  }

  connectedCallback(): void {
    if (this.#life) return;
    const { signal } = (this.#life = new AbortController());
    let started = false;
    this.#watch(NEAR, signal, (near) => {
      if (near && !started) void this.#start(signal);
      started ||= near;
    });
  }

  disconnectedCallback(): void {
    // An element that is being moved is back in the page by then, and keeps its simulation.
    queueMicrotask(() => this.isConnected || this.#stop());
  }

  attributeChangedCallback(name: string, before: string | null, value: string | null): void {
    if (!this.#life || before === value) return;
    if (name === "theme" && this.#figure) return this.#figure.setAttribute("theme", value ?? "auto");
    this.#stop();
    if (this.isConnected) this.connectedCallback();
  }

  play(): void {
    this.#live.session.player.play();
  }

  pause(): void {
    this.#live.pause();
  }

  async advance(duration: Duration): Promise<void> {
    const { session } = this.#live;
    if (!(await session.advance(duration))) throw new Error(session.problem ?? "It was cancelled.");
  }

  async execute(sql: string): Promise<TextResult[]> {
    const { session } = this.#live;
    const results = await session.run(sql);
    if (!results) throw new Error(session.problem ?? "It was cancelled.");
    return results;
  }

  get #live(): Figure {
    if (!this.#figure) throw new Error("This <lagline-sim> is not running. Wait for its lagline-ready event.");
    return this.#figure;
  }

  async #start(signal: AbortSignal): Promise<void> {
    let figure: Figure | undefined;
    try {
      const [{ createFigure }, script] = await Promise.all([import("./figure.ts"), scriptOf(this)]);
      signal.throwIfAborted();
      figure = createFigure(this, this.#playground);
      signal.addEventListener("abort", () => figure?.session.close());
      await figure.start(script);
      signal.throwIfAborted();
      this.#show(figure, signal);
    } catch (error) {
      figure?.session.close();
      if (!signal.aborted) this.#fail(messageOf(error));
    }
  }

  #show(figure: Figure, signal: AbortSignal): void {
    this.#figure = figure;
    this.#root.replaceChildren(figure);
    this.#watch("0px", signal, (visible) => figure.setVisible(visible));
    figure.session.on("activity", (activity) => activity.events.length > 0 && this.#emit("activity", activity), signal);
    this.#emit("ready", null);
  }

  #fail(message: string): void {
    const textContent = `This figure could not run: ${message}`;
    this.#showSql(Object.assign(document.createElement("p"), { role: "alert", textContent }));
    this.#emit("error", { message });
  }

  #stop(): void {
    this.#life?.abort();
    this.#life = this.#figure = null;
    this.#showSql();
  }

  #showSql(...notes: Element[]): void {
    this.#root.replaceChildren(...notes, document.createElement("slot"));
  }

  get #playground(): string | null {
    const given = this.getAttribute("playground");
    if (given !== null) return given === "" ? null : webAddress(given);
    return LaglineSim.defaultPlayground;
  }

  #watch(rootMargin: string, signal: AbortSignal, report: (inView: boolean) => void): void {
    const observer = new IntersectionObserver((entries) => report(entries.at(-1)?.isIntersecting ?? false), {
      rootMargin,
    });
    observer.observe(this);
    signal.addEventListener("abort", () => observer.disconnect());
  }

  #emit(name: string, detail: unknown): void {
    this.dispatchEvent(new CustomEvent(`lagline-${name}`, { detail, bubbles: true, composed: true }));
  }
}

function webAddress(text: string): string {
  const { protocol, href } = new URL(text, document.baseURI);
  if (!protocol.startsWith("http"))
    throw new Error(`playground="${text}" is not understood. Use an http or https address.`);
  return href;
}

export function register(playground: string | null): void {
  if (!globalThis.customElements || customElements.get("lagline-sim")) return;
  LaglineSim.defaultPlayground = playground;
  customElements.define("lagline-sim", LaglineSim);
}
