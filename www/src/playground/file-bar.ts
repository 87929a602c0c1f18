// The header's choice of lesson or script, with the buttons that make, open, rename and discard one.

import { css, html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { live } from "lit/directives/live.js";
import { FilePlus, FolderOpen, Pencil, Trash2, Undo2 } from "lucide";
import { controls } from "../theme/controls.ts";
import { Component, define, valueOf } from "../widgets/component.ts";
import type { Dialog } from "../widgets/dialog.ts";
import "../widgets/dialog.ts";
import { iconButton } from "../widgets/parts.ts";
import { LESSONS } from "./lessons.ts";
import { ACCEPTED } from "./opened-files.ts";
import type { Workspace } from "./workspace.ts";

/** Fires `files` with those that the reader chose. */
export class FileBar extends Component {
  // The workspace is the same object whatever it has open.
  static override properties = { workspace: { attribute: false, hasChanged: () => true } };
  static override styles = [
    controls,
    css`
      :host {
        display: flex;
        align-items: center;
        min-width: 0;
      }
      select {
        flex: 0 1 auto;
        width: 248px;
        min-width: 0;
        margin-right: var(--space-2);
        font-weight: 500;
        text-overflow: ellipsis;
      }
      @media (max-width: 719px) {
        select {
          flex: 1;
          width: 0;
        }
      }
    `,
  ];

  declare workspace: Workspace;
  #isRenaming = false;

  #chooseFiles(event: Event): void {
    const input = event.target as HTMLInputElement;
    this.emit("files", [...(input.files ?? [])]);
    input.value = "";
  }

  #discard(): void {
    const { workspace } = this;
    const { current, isOwn, session } = workspace;
    if (!current) return;
    const { head, parts } = current.draft;
    const files = Object.values(parts.tables).map(({ name }) => name);
    const losses = [
      isOwn ? "the script" : parts.script !== current.lesson?.script && "your changes to the script",
      files.length > 0 && `the data in ${files.join(", ")}`,
      (parts.secondVersion ?? parts.matching) !== null && "what you wrote in What if",
      (head.stamps.simulation !== undefined || session.acts > 0) && "the simulation",
    ].filter((loss) => loss !== false);
    const question = isOwn ? `Delete “${head.title}” from this browser?` : "Reset this lesson?";
    if (losses.length === 0 || confirm(`${question} You will lose ${new Intl.ListFormat("en").format(losses)}.`))
      void workspace.discard();
  }

  #askName(isRenaming: boolean): void {
    this.#isRenaming = isRenaming;
    this.requestUpdate();
  }

  #rename(event: SubmitEvent): void {
    event.preventDefault();
    const title = String(new FormData(event.target as HTMLFormElement).get("title")).trim();
    this.workspace.rename(title);
    this.find<Dialog>("lagline-dialog")?.close();
  }

  protected override render(): TemplateResult {
    const { workspace } = this;
    const { isOwn, shelf } = workspace;
    const option = (id: string, title: string): TemplateResult =>
      html`<option value=${id} .selected=${live(id === workspace.id)}>${title}</option>`;
    const choices = (): TemplateResult => html`
      <optgroup label="Lessons">
        ${LESSONS.map(({ id, title }, index) => option(id, `${index + 1}. ${title}`))}
      </optgroup>
      ${
        shelf.scripts.length > 0
          ? html`<optgroup label="Your scripts">${shelf.scripts.map(({ id, title }) => option(id, title))}</optgroup>`
          : nothing
      }
    `;
    return html`
      <select aria-label="Lesson or script" @change=${(event: Event) => workspace.open(valueOf(event))}>
        ${guard([workspace.id, shelf.scripts], choices)}
      </select>
      ${isOwn ? iconButton(Pencil, "Rename this script", () => this.#askName(true)) : nothing}
      ${iconButton(FilePlus, "New script", () => workspace.create())}
      ${iconButton(FolderOpen, "Open scripts, data or a simulation", () => this.find("input[type=file]")?.click())}
      ${iconButton(isOwn ? Trash2 : Undo2, isOwn ? "Delete this script" : "Reset this lesson", () => this.#discard())}
      <input hidden type="file" multiple accept=${ACCEPTED} @change=${(event: Event) => this.#chooseFiles(event)} />
      ${this.#isRenaming ? this.#nameDialog() : nothing}
    `;
  }

  #nameDialog(): TemplateResult {
    return html`<lagline-dialog heading="Rename this script" @close=${() => this.#askName(false)}>
      <form class="stack small" @submit=${(event: SubmitEvent) => this.#rename(event)}>
        <label class="labelled">
          Name
          <input
            class="field"
            name="title"
            value=${this.workspace.current?.draft.head.title ?? ""}
            required
            maxlength="100"
            pattern=".*\\S.*"
            @focus=${(event: Event) => (event.target as HTMLInputElement).select()}
          />
        </label>
        <div class="row"><button class="button primary push">Rename</button></div>
      </form>
    </lagline-dialog>`;
  }
}

define("lagline-file-bar", FileBar);
