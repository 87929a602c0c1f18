// Ways to take the work elsewhere: a link to this very moment, snippets for other pages, and files.

import { css, html, nothing, type TemplateResult } from "lit";
import { Check, Copy, Download } from "lucide";
import { fillVariables } from "lagline/worker";
import { messageOf } from "../format.ts";
import { Panel } from "../panels/panel.ts";
import { define } from "../widgets/component.ts";
import { download, fileNameOf } from "../widgets/files.ts";
import { Latest } from "../widgets/latest.ts";
import { callout, icon } from "../widgets/parts.ts";
import { encodeLink } from "./link.ts";
import { writeSimulationFile } from "./simulation-file.ts";
import { snippetsOf, type Snippets } from "./snippets.ts";
import type { Workspace } from "./workspace.ts";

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
  readonly #closed = new AbortController();
  #copied = "";
  #problem: string | null = null;

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#closed.abort();
  }

  protected override willUpdate(): void {
    const { session, workspace } = this;
    const link = async (): Promise<string> =>
      new URL(location.pathname + (await encodeLink(await workspace.work())), location.href).href;
    // Another tab may edit the script meanwhile.
    this.#link.ask(session.script, session.revision, link);
    this.#snippets.ask(session.script, session.ready, () => snippetsOf(session, this.#closed.signal));
  }

  get #name(): string {
    return fileNameOf(this.workspace.current?.draft.head.title.replace(/\.(sql|txt|md|json)$/i, "") ?? "");
  }

  async #exportSimulation(): Promise<void> {
    try {
      download(`${this.#name}.json`, "application/json", writeSimulationFile(await this.workspace.work()));
    } catch (error) {
      this.#problem = messageOf(error);
      this.requestUpdate();
    }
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
    const { value: link, error } = this.#link;
    return html`
      <section class="stack">
        <h3>This moment</h3>
        <p class="small muted">
          The link holds the script and all that you did, and opens just as it is now. Nothing is uploaded.
        </p>
        ${link ? this.#copyable("Link", link) : error ? callout("bad", messageOf(error)) : waiting("Making the link")}
      </section>
      <section class="stack">
        <h3>Embed</h3>
        <p class="small muted">
          A live figure of this script for any page. Use the frame where scripts are not allowed.
        </p>
        ${this.#embed()}
      </section>
      <section class="stack">
        <h3>Export</h3>
        ${this.#exports()}
      </section>
    `;
  }

  #embed(): unknown {
    const { value, error } = this.#snippets;
    if (!value) return error ? callout("bad", messageOf(error)) : waiting("Trying the script as a figure would run it");
    const { element, frame, warnings } = value;
    return [
      this.#copyable("Element", element),
      this.#copyable("Frame", frame),
      warnings.map((it) => callout("warn", it)),
    ];
  }

  #exports(): TemplateResult {
    const { script } = this.session;
    const { sql, unfilled } = fillVariables(script);
    const button = (label: string, press: () => unknown): TemplateResult =>
      html`<button class="button" @click=${press}>${icon(Download)} ${label}</button>`;
    const lacking = `These variables have no value, so the SQL will not run as it is: ${unfilled.join(", ")}.`;
    return html`
      <p class="small muted">
        The SQL is the script${sql === script ? "" : " with its variables filled in"}, for Snowflake. The simulation has
        the script and its data files too, and opens here. The pipeline and each grid have their own download buttons.
      </p>
      <div class="row wrap">
        ${button("SQL", () => download(`${this.#name}.sql`, "text/plain", sql))}
        ${sql === script ? nothing : button("Script as written", () => download(`${this.#name}.template.sql`, "text/plain", script))}
        ${button("Simulation", () => this.#exportSimulation())}
      </div>
      ${unfilled.length > 0 ? callout("warn", lacking) : nothing}
      ${this.#problem ? html`<div role="alert">${callout("bad", this.#problem)}</div>` : nothing}
    `;
  }
}

function waiting(what: string): TemplateResult {
  return html`<p class="small" role="status">${what}…</p>`;
}

define("lagline-share", Share);
