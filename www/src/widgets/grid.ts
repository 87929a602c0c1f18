// A grid that holds only the rows in view, however many there are.

import { css, html, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { ref } from "lit/directives/ref.js";
import { Download, Pencil } from "lucide";
import type { RowPage } from "lagline/worker";
import { clamp, count, messageOf, plural, shortName } from "../format.ts";
import { controls } from "../theme/controls.ts";
import { Component, Size, define } from "./component.ts";
import { download, fileNameOf, isNumeric, toCsv } from "./files.ts";
import { Latest } from "./latest.ts";
import { icon } from "./parts.ts";

export type Row = RowPage["rows"][number];
export type RowSource = (offset: number, limit: number) => Promise<RowPage>;

const ROW_HEIGHT = 26;
/** Browsers limit an element's height, so past this a pixel of scrolling stands for more than a pixel of rows. */
const TALLEST = 4_000_000;
const WIDEST_COLUMN = 48;
/** The most rows that the engine gives at once. */
const PAGE_ROWS = 10_000;

export function sourceOf({ columns, rows }: Pick<RowPage, "columns" | "rows">): RowSource {
  return (offset, limit) =>
    Promise.resolve({ columns, rows: rows.slice(offset, offset + limit), offset, total: rows.length });
}

/** The height that shows this many rows with no scrolling. */
export function gridHeight(rows: number): number {
  return (Math.max(1, rows) + 2) * ROW_HEIGHT + 12;
}

/** Fires `edit` with a row, if it is `editable`. */
export class Grid extends Component {
  static override properties = { name: {}, source: {}, version: {}, editable: { type: Boolean } };
  static override styles = [
    controls,
    css`
      :host {
        display: flex;
        flex: 1;
        flex-direction: column;
        min-height: 0;
      }
      table {
        position: sticky;
        top: 0;
        font-family: var(--mono);
      }
      tr {
        height: ${ROW_HEIGHT}px;
      }
      th,
      td {
        padding: 0 var(--space-1) 0 var(--space-3);
      }
      /* An empty last column takes the spare width, which keeps the others close enough to read across. */
      tr::after {
        content: "";
        display: table-cell;
        width: 100%;
        min-width: var(--space-2);
        border-bottom: 1px solid var(--line);
      }
      td {
        max-width: ${WIDEST_COLUMN}ch;
        /* Scrolling counts on each row's height, whatever its script or font. */
        line-height: 1;
        white-space: pre;
        overflow: hidden;
        text-overflow: ellipsis;
      }
      th {
        box-sizing: content-box;
      }
      thead {
        background: var(--canvas);
      }
      tbody tr:hover {
        background: var(--hover);
      }
      td:has(.edit) {
        white-space: nowrap;
      }
      .edit {
        display: grid;
        place-items: center;
        width: 24px;
        height: 24px;
        margin: 0 calc(-1 * var(--space-1));
      }
      .changed {
        animation: arrive 1.6s ease-out;
      }
      footer {
        flex: none;
        height: ${ROW_HEIGHT}px;
        padding: 0 var(--space-3);
        font-size: var(--text-1);
      }
      footer button {
        gap: var(--space-1);
        height: 100%;
      }
      @keyframes arrive {
        from {
          background: color-mix(in srgb, var(--good) 22%, transparent);
        }
      }
    `,
  ];

  /** What the rows are of. With a new name the grid starts afresh. */
  declare name: string;
  declare source: RowSource;
  /** Changes when the rows may have. */
  declare version: unknown;
  declare editable: boolean;

  readonly #size = new Size(this);
  readonly #page = new Latest<RowPage>(this);
  #first = 0;
  #shown: RowPage | null = null;
  #changed = new Set<string>();
  /** In characters. They only grow, so that columns hold still while rows scroll by. */
  #widths: number[] = [];

  get #rowsInView(): number {
    return Math.max(1, Math.floor(this.#size.height / ROW_HEIGHT) - 1);
  }

  protected override willUpdate(): void {
    const [first, limit] = [this.#first, this.#rowsInView + 1];
    this.#page.ask(this.name, [this.version, first, limit].join(), () => this.source(first, limit));
    const [before, page] = [this.#shown, this.#page.value];
    if (page === before) return;
    this.#shown = page;
    if (!page) {
      this.#first = 0;
      this.#widths = [];
      this.#changed.clear();
      return;
    }
    this.#widths = page.columns.map((_, index) =>
      Math.max(this.#widths[index] ?? 0, ...page.rows.map((row) => Math.min(WIDEST_COLUMN, row[index]?.length ?? 0))),
    );
    this.#markChanges(before, page);
  }

  #markChanges(before: RowPage | null, page: RowPage): void {
    const known = new Set(before?.rows.map(keyOf));
    const changed = page.rows.map(keyOf).filter((key) => !known.has(key));
    const samePlace =
      before?.offset === page.offset && (before.rows.length === page.rows.length || before.total !== page.total);
    if (!samePlace) this.#changed.clear();
    else if (changed.length > 0) this.#changed = new Set(changed);
  }

  #scrolled(event: Event): void {
    const { scrollTop, scrollHeight, clientHeight } = event.target as HTMLElement;
    const last = Math.max(0, (this.#shown?.total ?? 0) - this.#rowsInView);
    this.#first = clamp(Math.round((scrollTop / Math.max(1, scrollHeight - clientHeight)) * last), 0, last);
    this.requestUpdate();
  }

  async #export(total: number): Promise<void> {
    // All pages are asked for at once, so that no time passes between them.
    const offsets = Array.from({ length: Math.floor(total / PAGE_ROWS) + 1 }, (_, index) => index * PAGE_ROWS);
    const pages = await Promise.all(offsets.map((offset) => this.source(offset, PAGE_ROWS)));
    const [{ columns, total: now }] = pages as [RowPage];
    if (now > offsets.length * PAGE_ROWS) return this.#export(now);
    const rows = pages.flatMap((page) => page.rows);
    download(`${fileNameOf(shortName(this))}.csv`, "text/csv", toCsv({ columns, rows }));
  }

  protected override render(): TemplateResult {
    const page = this.#shown;
    if (this.#page.error) return html`<p class="empty">${messageOf(this.#page.error)}</p>`;
    if (!page) return html``;
    const beyond = Math.max(0, page.total - this.#rowsInView);
    const height = Math.min(TALLEST, this.#size.height + beyond * ROW_HEIGHT);
    const last = Math.min(page.total, page.offset + this.#rowsInView);
    return html`
      <div
        class="scroll"
        tabindex="0"
        role="group"
        aria-label=${this.name}
        ${ref(this.#size.observe)}
        @scroll=${(event: Event) => this.#scrolled(event)}
      >
        <div .style=${`height: ${Math.floor(height)}px; overflow-y: clip`}>${this.#table(page)}</div>
      </div>
      <footer class="row muted figure">
        ${beyond > 0 ? `${count(page.offset + 1)}–${count(last)} of ` : ""}${plural(page.total, "row")}
        <button
          class="row link push"
          aria-label="Download ${this.name} as CSV"
          @click=${() => this.#export(page.total)}
        >
          ${icon(Download, 12)} CSV
        </button>
      </footer>
    `;
  }

  #table({ columns, rows, offset, total }: RowPage): TemplateResult {
    const classes = columns.map((column) => (isNumeric(column.type) ? "number" : ""));
    return html`<table aria-rowcount=${total + 1}>
      <thead>
        <tr aria-rowindex="1">
          ${this.editable ? html`<th><span class="unseen">Edit</span></th>` : nothing}
          ${columns.map(
            ({ name, type }, index) =>
              html`<th
                class=${classes[index]}
                title=${type}
                .style=${`min-width: ${(this.#widths[index] ?? 0) * 1.1}ch`}
              >
                ${name}
              </th>`,
          )}
        </tr>
      </thead>
      <tbody>
        ${rows.map((row, index) => keyed(keyOf(row), this.#row(row, offset + index + 1, classes)))}
      </tbody>
    </table>`;
  }

  #row(row: Row, number: number, classes: string[]): TemplateResult {
    const edit = html`<td>
      <button class="edit muted" aria-label="Edit row ${number}" @click=${() => this.emit("edit", row)}>
        ${icon(Pencil, 12)}
      </button>
    </td>`;
    return html`<tr aria-rowindex=${number + 1} class=${this.#changed.has(keyOf(row)) ? "changed" : ""}>
      ${this.editable ? edit : nothing} ${row.map((text, index) => cell(text, classes[index] ?? ""))}
    </tr>`;
  }
}

function cell(text: string | null, classes: string): TemplateResult {
  if (text === null) return html`<td class="muted ${classes}"><i>NULL</i></td>`;
  const line = text.slice(0, WIDEST_COLUMN * 2).replace(/\r?\n/g, "↵");
  return html`<td
    class=${classes}
    title=${text.length > WIDEST_COLUMN / 2 ? text.slice(0, 2000) : nothing}
    .textContent=${line}
  ></td>`;
}

function keyOf(row: Row): string {
  return JSON.stringify(row);
}

define("lagline-grid", Grid);
