// The Problems tab: statements that failed, in the order of their lines, then the check's findings, then notices.

import { html, nothing, type TemplateResult } from "lit";
import type { Check } from "lagline/worker";
import { rangeIn, type LogEntry } from "../session/log.ts";
import { lineAt } from "../session/places.ts";
import type { Session } from "../session/session.ts";
import { callout, errorCallout } from "../widgets/parts.ts";
import { findingList } from "./findings.ts";
import { verdictCallout } from "./verdict.ts";

const NOT_WHOLE =
  "This simulation was replayed without the results of its statements, so any errors that they gave are not listed. " +
  "Restart and run all to see them.";

export interface Problems {
  failed: LogEntry[];
  noted: LogEntry[];
}

export function problemsIn(entries: LogEntry[]): Problems {
  const standing = entries.filter(({ isOutdated }) => !isOutdated);
  return {
    failed: standing.filter(({ result }) => result.error),
    noted: standing.filter((entry) => !entry.result.error && noticesOf(entry).length > 0),
  };
}

export function problemList(session: Session, { failed, noted }: Problems, check: Check | null): unknown {
  const { isWhole } = session.log;
  const { findings = [], verdict } = check ?? {};
  // A failure is listed as its findings, and a pass would be no news beside an error or a warning.
  const isClean = isWhole && failed.length + findings.length === 0;
  const isTelling = verdict?.status === "not shown" || (verdict?.status === "pass" && isClean);
  const edited = session.needs?.script === session.script ? "" : " The script has been edited since it last ran whole.";
  const passed = `What has run so far has no errors, and the check of the pipeline finds nothing.${edited}`;
  return [
    isWhole ? nothing : html`<div class="padded">${callout("plain", NOT_WHOLE)}</div>`,
    statementList(session, "Errors", failed),
    findingList(session, findings),
    isTelling ? html`<div class="padded">${verdictCallout(verdict, passed)}</div>` : nothing,
    statementList(session, "Notices", noted),
  ];
}

/** What a notice says about refreshes, the check says too. */
function noticesOf({ result }: LogEntry): string[] {
  return result.notices.filter(({ kind }) => kind !== "pending" && kind !== "refresh").map(({ message }) => message);
}

function statementList(session: Session, label: string, entries: LogEntry[]): unknown {
  if (entries.length === 0) return nothing;
  const { script } = session;
  const placed = entries.map((entry) => ({ entry, range: rangeIn(script, entry) }));
  // One that is being mended keeps its place in the list.
  const order = ({ result, written }: LogEntry): number => (written ? (result.error ?? result).span.line : Infinity);
  placed.sort((one, other) => {
    const [first, second] = [one, other].map(({ entry, range }) => (range ? lineAt(script, range.from) : order(entry)));
    return first === second ? 0 : Number(first) - Number(second);
  });
  const item = ({ entry, range }: (typeof placed)[number]): TemplateResult => {
    const { result, written } = entry;
    const place = range
      ? html`<button class="link figure" @click=${() => session.reveal({ ...range, select: true })}>
          Line ${lineAt(script, range.from)}
        </button>`
      : html`<span class="figure">${written ? "Edited since it ran" : (result.file ?? "Not in the script")}</span>`;
    return html`<li class="stack tight small">
      <div class="row">${place} <code class="clip muted">${result.sql.slice(0, 200)}</code></div>
      ${result.error ? errorCallout(result.error) : nothing} ${noticesOf(entry).map((text) => callout("plain", text))}
    </li>`;
  };
  return html`<ol class="stack padded" aria-label=${label}>
    ${placed.map(item)}
  </ol>`;
}
