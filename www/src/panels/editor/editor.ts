// The script, and the two ways to run it: afresh from the start, or a part of it in the simulation as it stands.

import type { Diagnostic } from "@codemirror/lint";
import { css, html, nothing, type TemplateResult } from "lit";
import { CornerDownLeft, RotateCcw, Search } from "lucide";
import { rangeIn, type LogEntry } from "../../session/log.ts";
import type { Range } from "../../session/places.ts";
import { define, keepKeys } from "../../widgets/component.ts";
import { icon, iconButton } from "../../widgets/parts.ts";
import { Panel } from "../panel.ts";
import type { CodeEditor } from "./codemirror.ts";

export class Editor extends Panel {
  static override styles = [
    Panel.styles,
    css`
      .code {
        flex: 1;
        min-height: 0;
        overflow: hidden;
      }
      pre {
        flex: 0 1 auto;
        overflow: hidden;
        background: none;
        white-space: pre;
      }
      .bar {
        gap: var(--space-1);
      }
      .button .muted {
        font-weight: 400;
      }
    `,
  ];

  #code: CodeEditor | null = null;
  #marked: { entries: LogEntry[]; script: string } | null = null;
  #latest: LogEntry[] | null = null;

  protected override listen(signal: AbortSignal): void {
    super.listen(signal);
    this.session.on("reveal", (range) => this.#reveal(range), signal);
  }

  protected override async firstUpdated(): Promise<void> {
    const module = await import("./codemirror.ts").catch(() => null);
    const parent = this.find(".code");
    if (!module || !parent)
      return this.session.complain("The editor could not be loaded. Check the connection, and reload the page.");
    keepKeys(parent);
    this.#code = new module.CodeEditor(parent, this.session.script, {
      edit: (text) => this.session.edit(text),
      run: () => this.#run(),
      restart: () => this.session.restart(),
    });
    this.requestUpdate();
  }

  protected override updated(): void {
    const { script, log } = this.session;
    if (!this.#code) return;
    this.#code.show(script);
    if (log.entries !== this.#marked?.entries || script !== this.#marked.script) {
      this.#marked = { entries: log.entries, script };
      this.#code.mark(log.entries.flatMap((entry) => diagnosticsOf(script, entry, log.latest.includes(entry))));
    }
    if (log.latest === this.#latest) return;
    this.#latest = log.latest;
    void this.#learnCatalog();
    const failure = log.latest.find(({ result, written }) => result.error && written);
    const range = failure && rangeIn(script, failure);
    if (range) this.#code.reveal(range);
  }

  #reveal(range: Range & { select?: boolean }): void {
    this.#code?.show(this.session.script);
    this.#code?.reveal(range);
  }

  async #learnCatalog(): Promise<void> {
    // Without a catalog, completion keeps the names that it had.
    const catalog = this.session.ready ? await this.session.simulator.catalog().catch(() => null) : null;
    if (catalog) this.#code?.complete(catalog);
  }

  #run(): void {
    const { from, to } = this.#code?.selection ?? { from: 0, to: 0 };
    void this.session.runPart(from, to);
  }

  protected override render(): TemplateResult {
    const { session } = this;
    return html`
      <div class="bar">
        <h2>SQL</h2>
        <span class="row push">${iconButton(Search, "Find and replace (Ctrl+F)", () => this.#code?.search())}</span>
        <button
          class="button"
          ?disabled=${!session.ready}
          @click=${() => this.#run()}
          title="Run the selection, or the statement at the cursor, in the simulation as it stands (Ctrl+Enter)"
        >
          ${icon(CornerDownLeft)} Run statement now
        </button>
        <button
          class="button primary"
          ?hidden=${session.isServed}
          @click=${() => session.restart()}
          title="Discard this simulation, and run the whole script in a new one (Ctrl+Shift+Enter)"
        >
          ${icon(RotateCcw)} Restart and run all
        </button>
      </div>
      ${this.#code ? nothing : html`<pre>${session.script}</pre>`}
      <div class="code"></div>
    `;
  }
}

/** An error stays marked until its statement is edited or run again. A notice is marked only after its run. */
function diagnosticsOf(script: string, entry: LogEntry, isLatest: boolean): Diagnostic[] {
  const { error, notices } = entry.result;
  if (entry.isOutdated) return [];
  const marks = (isLatest ? notices : []).flatMap(({ span, message }): Diagnostic[] => {
    const range = rangeIn(script, entry, span);
    if (!range) return [];
    // A notice about a whole statement would underline all of it, and hide any error inside.
    const lineEnd = script.indexOf("\n", range.from);
    return [{ from: range.from, to: lineEnd < 0 ? range.to : Math.min(range.to, lineEnd), severity: "info", message }];
  });
  const range = error && rangeIn(script, entry);
  return range
    ? [...marks, { ...range, severity: "error", message: [error.message, error.hint].join("\n").trim() }]
    : marks;
}

define("lagline-editor", Editor);
