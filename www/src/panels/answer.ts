// What one statement answered: its rows or its error, and what is worth knowing about it.

import { css, html, nothing, type TemplateResult } from "lit";
import type { Notice, TextResult } from "lagline/worker";
import { count, plural } from "../format.ts";
import type { Session } from "../session/session.ts";
import { gridHeight, sourceOf } from "../widgets/grid.ts";
import { callout, errorCallout } from "../widgets/parts.ts";

const ROWS_IN_VIEW = 6;
const COUNT_COLUMN = /^number of rows (inserted|updated|deleted)$/;

export const answerStyles = css`
  .answer {
    gap: 0;
  }
  .answer > lagline-grid + .callout {
    margin-top: 0;
  }
  .answer > :not(lagline-grid) {
    margin: var(--space-2) var(--space-3);
  }
`;

/** In a few words, such as `3 rows inserted`. */
export function summaryOf(result: TextResult): string {
  if (result.error) return "failed";
  return changesOf(result) ?? (isStatus(result) ? "" : plural(result.total, "row"));
}

export function hasRows(result: TextResult): boolean {
  return !result.error && !isStatus(result) && changesOf(result) === undefined;
}

export function answer(session: Session, result: TextResult): TemplateResult {
  return html`<div class="answer stack">
    ${result.error ? errorCallout(result.error) : outcome(result)}
    ${result.notices.map((each) => notice(session, each, result))}
  </div>`;
}

/** Whether the result is only a sentence such as "Table T successfully created." */
function isStatus({ columns, total }: TextResult): boolean {
  return columns.length === 0 || (total === 1 && columns.length === 1 && columns[0]?.name === "status");
}

/** The one row that DML answers with holds counts of other rows. */
function changesOf({ columns, rows: [row], total }: TextResult): string | undefined {
  const changes = columns.flatMap(({ name }, index) => {
    const verb = COUNT_COLUMN.exec(name)?.[1];
    return verb ? `${plural(Number(row?.[index]), "row")} ${verb}` : [];
  });
  return total === 1 && changes.length > 0 ? changes.join(", ") : undefined;
}

function outcome(result: TextResult): TemplateResult {
  const { rows, total } = result;
  if (!hasRows(result)) return html`<p class="small">${changesOf(result) ?? rows[0]?.[0] ?? "Done."}</p>`;
  return html`
    <lagline-grid
      name="Result"
      .source=${sourceOf(result)}
      .style=${`height: ${gridHeight(Math.min(total, ROWS_IN_VIEW))}px`}
    ></lagline-grid>
    ${rows.length < total ? html`<p class="small muted">These, and their CSV, are the first ${count(rows.length)} of ${count(total)} rows.</p>` : nothing}
  `;
}

function notice(session: Session, { kind, message, object }: Notice, { sql }: TextResult): TemplateResult {
  const table = kind === "pending" ? session.graph.nodes.find(({ id }) => id === object) : undefined;
  if (!table) return callout(kind === "refresh" ? "warn" : "plain", html`<p>${message}</p>`);
  const isScheduled = table.nextRun !== null;
  const catchUp = async (): Promise<void> => {
    if (isScheduled) await session.waitForRefresh(table.name);
    else await session.run(`alter dynamic table ${table.name} refresh;`);
    if (/^(select|with)\b/i.test(sql)) await session.run(sql);
  };
  return callout(
    "warn",
    html`<p>${message}</p>
      <button class="button" @click=${catchUp}>${isScheduled ? "Wait for the refresh" : "Refresh it now"}</button>`,
  );
}
