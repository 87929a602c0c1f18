// The playground page: the panels around one session, and the header that opens and shares work.

import { html, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { Coins, Contrast, FlaskConical, Share2 } from "lucide";
import { credits, messageOf } from "../format.ts";
import "../panels/clock-bar.ts";
import "../panels/costs.ts";
import "../panels/editor/editor.ts";
import { pipelinePanes, splitter } from "../panels/layout.ts";
import "../panels/results.ts";
import "../panels/status.ts";
import type { Session } from "../session/session.ts";
import { controls } from "../theme/controls.ts";
import { tokens } from "../theme/tokens.ts";
import { Component, define } from "../widgets/component.ts";
import "../widgets/dialog.ts";
import { icon, iconButton } from "../widgets/parts.ts";
import "./data-dialog.ts";
import "./file-bar.ts";
import { layout } from "./layout.ts";
import "./lesson-panel.ts";
import "./needs-panel.ts";
import "./share.ts";
import { loadSetting, saveSetting } from "./storage/settings.ts";
import { unsavedWarning } from "./unsaved.ts";
import "./what-if.ts";
import { Workspace } from "./workspace.ts";

type DialogName = "share" | "costs" | "whatIf";

export class Playground extends Component {
  static override styles = [tokens, controls, layout];

  readonly #workspace = new Workspace(() => this.requestUpdate());
  #dialog: DialogName | null = null;
  /** Each is asked about in turn. */
  #dataFiles: File[] = [];

  get session(): Session {
    return this.#workspace.session;
  }

  protected override firstUpdated(): void {
    this.#setTheme(loadSetting("theme"));
    addEventListener("keydown", (event) => this.#shortcut(event));
    // Before the editor, which would paste a file's text.
    for (const type of ["dragover", "drop"] as const) addEventListener(type, (event) => this.#drag(event), true);
    void this.#workspace.start();
  }

  #shortcut(event: KeyboardEvent): void {
    const [target] = event.composedPath();
    const taken =
      target instanceof Element &&
      target.matches(event.key === " " ? "button, input, select, textarea" : "input, textarea");
    if (taken || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || !this.session.ready)
      return;
    if (event.key === " ") this.session.player.toggle();
    else if (event.key === ".") void this.session.step();
    else return;
    event.preventDefault();
  }

  #setTheme(theme: string | null): void {
    if (theme !== "light" && theme !== "dark") return;
    this.setAttribute("theme", theme);
    document.documentElement.style.colorScheme = theme;
    saveSetting("theme", theme);
  }

  #toggleTheme(): void {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    this.#setTheme((this.getAttribute("theme") ?? system) === "dark" ? "light" : "dark");
  }

  #show(dialog: DialogName | null): void {
    if (dialog === "share" || dialog === "whatIf") this.session.player.pause();
    this.#dialog = dialog;
    this.requestUpdate();
  }

  #drag(event: DragEvent): void {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "drop") void this.#openFiles([...event.dataTransfer.files]);
  }

  async #openFiles(files: File[]): Promise<void> {
    try {
      this.#askAbout(await this.#workspace.openFiles(files));
    } catch (error) {
      this.session.complain(messageOf(error));
    }
  }

  #askAbout(files: File[]): void {
    this.#dataFiles = files;
    this.requestUpdate();
  }

  protected override render(): TemplateResult {
    const { session } = this;
    const workspace = this.#workspace;
    return html`
      <header class="bar">
        <div class="row start">
          <h1 class="row">
            <svg width="24" height="20" aria-hidden="true">
              <path class="target" d="M1 2h22" />
              <path d="M1 18L11 7v11L22 7v11" />
            </svg>
            Lagline
          </h1>
          <lagline-file-bar
            .workspace=${workspace}
            @files=${({ detail }: CustomEvent<File[]>) => this.#openFiles(detail)}
          ></lagline-file-bar>
        </div>
        <lagline-clock-bar .session=${session}></lagline-clock-bar>
        <div class="row end">
          <button
            class="button credits figure"
            title="Estimated credits, and the assumptions behind them"
            @click=${() => this.#show("costs")}
          >
            ${icon(Coins)} <strong>≈ ${credits(session.graph.credits)}</strong> credits
            <span class="muted">estimated</span>
          </button>
          <button class="button" @click=${() => this.#show("whatIf")}>${icon(FlaskConical)} What if</button>
          <button class="button" @click=${() => this.#show("share")}>${icon(Share2)} Share</button>
          ${iconButton(Contrast, "Switch between light and dark", () => this.#toggleTheme())}
        </div>
      </header>
      ${unsavedWarning(workspace)}
      <main aria-busy=${workspace.isBusy}>${workspace.current ? keyed(session, this.#panels()) : nothing}</main>
      ${keyed(session, this.#openDialog())} ${this.#dataDialog()}
    `;
  }

  #panels(): TemplateResult {
    const { session } = this;
    const lesson = this.#workspace.current?.lesson;
    return html`
      <lagline-status .session=${session}></lagline-status>
      <div class="left">
        ${
          lesson
            ? html`<lagline-lesson .session=${session} .lesson=${lesson}></lagline-lesson>
                ${splitter("lesson", "horizontal")}`
            : nothing
        }
        <lagline-needs .session=${session} .isLesson=${lesson !== undefined}></lagline-needs>
        <lagline-editor .session=${session}></lagline-editor>
        ${splitter("results", "horizontal", true)}
        <lagline-results .session=${session}></lagline-results>
      </div>
      ${splitter("editor", "vertical")} ${pipelinePanes(session)}
    `;
  }

  #dataDialog(): unknown {
    const [file, ...rest] = this.#dataFiles;
    if (!file) return nothing;
    const next = (): void => this.#askAbout(rest);
    return keyed(
      file,
      html`<lagline-data-dialog .session=${this.session} .file=${file} @close=${next}></lagline-data-dialog>`,
    );
  }

  #openDialog(): TemplateResult | typeof nothing {
    const close = (): void => this.#show(null);
    if (this.#dialog === "share") {
      return html`<lagline-dialog heading="Share" @close=${close}>
        <lagline-share .session=${this.session} .workspace=${this.#workspace}></lagline-share>
      </lagline-dialog>`;
    }
    if (this.#dialog === "whatIf" && this.#workspace.current) {
      return html`<lagline-dialog class="wide" heading="What if" @close=${close}>
        <lagline-what-if
          .session=${this.session}
          .draft=${this.#workspace.current.draft}
          @done=${close}
        ></lagline-what-if>
      </lagline-dialog>`;
    }
    if (this.#dialog === "costs") {
      return html`<lagline-dialog class="wide" heading="Estimated cost" @close=${close}>
        <lagline-costs .session=${this.session}></lagline-costs>
      </lagline-dialog>`;
    }
    return nothing;
  }
}

define("lagline-playground", Playground);
