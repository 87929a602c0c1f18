// Ways to take the work elsewhere: a link to this very moment, and files.

import { css, html, nothing, type TemplateResult } from "lit";
import { Check, Copy, Download } from "lucide";
import { messageOf } from "../format.ts";
import { Panel } from "../panels/panel.ts";
import { define } from "../widgets/component.ts";
import { download } from "../widgets/files.ts";
import { Latest } from "../widgets/latest.ts";
import { callout, icon } from "../widgets/parts.ts";
import { snippetsOf, type Snippets } from "./snippets.ts";
import type { Workspace } from "./workspace.ts";

const WITHOUT_FILES = "A figure leaves out the data files. Put their tables and rows in the script.";

export class Share extends Panel {
  static override properties = { workspace: { attribute: false } };
  static override styles = [
    Panel.styles,
    css`
      :host {
        gap: var(--space-5);
      }
      .caption {
        width: 52px;
      }
      textarea.field {
        flex: 1;
        height: var(--control);
        padding-block: 0;
        overflow: hidden;
        font-family: var(--mono);
        line-height: calc(var(--control) - 2px);
        white-space: pre;
        resize: none;
      }
      section.stack {
        gap: var(--space-2);
      }
    `,
  ];

  declare workspace: Workspace;

  readonly #link = new Latest<string>(this);
  readonly #snippets = new Latest<Snippets>(this);
  #copied = "";

  protected override willUpdate(): void {
    this.#link.ask(this.workspace, this.session.revision, () => this.workspace.link());
    this.#snippets.ask(this.workspace, this.session.slowRevision, () => snippetsOf(this.session));
  }

  async #copy(event: Event, text: string): Promise<void> {
    // Where the clipboard is refused, the selection leaves one key to press.
    ((event.currentTarget as Element).previousElementSibling as HTMLTextAreaElement).select();
    await navigator.clipboard.writeText(text);
    this.#copied = text;
    this.requestUpdate();
  }

  #copyable(label: string, text: string): TemplateResult {
    const copied = text === this.#copied;
    return html`<div class="row">
      <span class="small caption">${label}</span
      ><textarea class="field" readonly rows="1" aria-label=${label} .value=${text}></textarea>
      <button class="button" @click=${(event: Event) => this.#copy(event, text).catch(() => undefined)}>
        ${icon(copied ? Check : Copy)} ${copied ? "Copied" : "Copy"}
      </button>
    </div>`;
  }

  protected override render(): TemplateResult {
    const { session } = this;
    const { value: link, error } = this.#link;
    const exportSimulation = async (): Promise<void> =>
      download("simulation.json", "application/json", await session.simulator.save());
    return html`
      <section class="stack">
        <h3>This moment</h3>
        <p class="small muted">
          The link holds the script and all that you did, and opens just as it is now. Nothing is uploaded.
        </p>
        ${link ? this.#copyable("Link", link) : nothing} ${error ? callout("bad", messageOf(error)) : nothing}
      </section>
      <section class="stack">
        <h3>Embed</h3>
        <p class="small muted">
          A live figure of this script for any page. Use the frame where scripts are not allowed.
        </p>
        ${this.#snippets.value ? [this.#copyable("Element", this.#snippets.value.element), this.#copyable("Frame", this.#snippets.value.frame)] : nothing}
        ${Object.keys(session.tables).length > 0 ? callout("warn", WITHOUT_FILES) : nothing}
      </section>
      <section class="stack">
        <h3>Export</h3>
        <p class="small muted">
          The SQL runs on Snowflake as it is. The pipeline and each grid have their own download buttons.
        </p>
        <div class="row">
          <button class="button" @click=${() => download("pipeline.sql", "text/plain", session.script)}>
            ${icon(Download)} SQL
          </button>
          <button
            class="button"
            ?disabled=${!session.ready}
            @click=${() => session.jobs.run("Exporting", exportSimulation)}
          >
            ${icon(Download)} Simulation
          </button>
        </div>
      </section>
    `;
  }
}

define("lagline-share", Share);
