// The dialog of an action that needs some answers first. It shows what will run as the reader types.

import { css, html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { controls } from "../../theme/controls.ts";
import { Component, define, valueOf } from "../../widgets/component.ts";
import type { Dialog } from "../../widgets/dialog.ts";
import "../../widgets/dialog.ts";
import { errorCallout } from "../../widgets/parts.ts";
import { commandText, type Command, type Field, type Form, type Refusal } from "./actions.ts";

/** Fires `close` when it is done with. */
export class ActionForm extends Component {
  static override properties = { form: { attribute: false }, perform: { attribute: false } };
  static override styles = [
    controls,
    css`
      :host {
        display: contents;
      }
      label.multiline {
        grid-template-columns: 1fr;
      }
      .fields {
        gap: var(--space-2);
      }
      .field {
        font-family: var(--mono);
      }
      textarea {
        white-space: pre;
      }
    `,
  ];

  declare form: Form;
  declare perform: (command: Command) => Promise<Refusal | null>;

  #values: string[] = [];
  #error: Refusal | null = null;

  protected override willUpdate(): void {
    if (!this.hasUpdated) this.#values = this.form.fields.map(({ value }) => value);
  }

  #set(index: number, value: string): void {
    this.#values[index] = value;
    this.requestUpdate();
  }

  /** A refused statement leaves the form open, with what was typed. */
  async #submit(event: Event, command: Command | null): Promise<void> {
    event.preventDefault();
    if (!command) return;
    this.#error = await this.perform(command);
    if (this.#error) this.requestUpdate();
    else this.find<Dialog>("lagline-dialog")?.close();
  }

  protected override render(): TemplateResult {
    const { heading, note, fields, alternative } = this.form;
    const command = this.form.command(this.#values.map((value) => value || null));
    const preview = command && commandText(command);
    return html`<lagline-dialog heading=${heading} @close=${() => this.emit("close")}>
      <form class="stack" @submit=${(event: Event) => this.#submit(event, command)}>
        <p class="small muted">${note}</p>
        <div class="stack fields">${fields.map((field, index) => this.#field(field, index))}</div>
        ${preview && preview !== this.#values[0] ? html`<pre>${preview}</pre>` : nothing}
        <div role="alert" ?hidden=${!this.#error}>${this.#error ? errorCallout(this.#error) : nothing}</div>
        <div class="row">
          ${
            alternative
              ? html`<button
                  type="button"
                  class="button toned tone-bad"
                  @click=${(event: Event) => this.#submit(event, alternative.command)}
                >
                  ${alternative.label}
                </button>`
              : nothing
          }
          <button class="button primary push" ?disabled=${!command}>Run now</button>
        </div>
      </form>
    </lagline-dialog>`;
  }

  #field({ label, hint, suggestions, multiline }: Field, index: number): TemplateResult {
    const input = (event: Event): void => this.#set(index, valueOf(event));
    const value = live(this.#values[index]);
    return html`
      <label class="labelled small ${multiline ? "multiline" : ""}">
        <span class="clip">${label}</span>
        ${
          multiline
            ? html`<textarea class="field" rows="8" spellcheck="false" .value=${value} @input=${input}></textarea>`
            : html`<input class="field" spellcheck="false" placeholder=${hint ?? ""} .value=${value} @input=${input} />`
        }
      </label>
      ${
        suggestions
          ? html`<div class="row wrap">
              ${suggestions.map((text) => html`<button type="button" class="button" @click=${() => this.#set(index, text)}>${text}</button>`)}
            </div>`
          : nothing
      }
    `;
  }
}

define("lagline-action-form", ActionForm);
