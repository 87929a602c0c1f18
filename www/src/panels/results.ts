// What each statement answered, the problems among those, and the alerts that the pipeline raised.

import { css, html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { repeat } from "lit/directives/repeat.js";
import { Check, CircleAlert, Info } from "lucide";
import type { Check as Checked } from "lagline/worker";
import { rangeIn, type Alert, type LogEntry } from "../session/log.ts";
import { define } from "../widgets/component.ts";
import { Latest } from "../widgets/latest.ts";
import { callout, icon, tabs } from "../widgets/parts.ts";
import { answer, answerStyles, hasRows, summaryOf } from "./answer.ts";
import { Panel } from "./panel.ts";
import { problemList, problemsIn } from "./problems.ts";

const TABS = ["Results", "Problems", "Alerts"] as const;
type Tab = (typeof TABS)[number];

const TAB_BAR_PIXELS = 44;

export class Results extends Panel {
  static override styles = [
    Panel.styles,
    answerStyles,
    css`
      .statement {
        width: 100%;
        min-height: var(--control);
        padding: 0 var(--space-3);
      }
      .statement:hover,
      .statement[aria-expanded="true"] {
        background: var(--hover);
      }
      .statement code {
        flex: 1;
      }
      .statement .figure {
        font-size: var(--text-1);
      }
      .answer {
        border-bottom: 1px solid var(--line);
      }
      .padded + .padded {
        padding-top: 0;
      }
      [role="tab"] .badge {
        padding: 0 6px;
      }
    `,
  ];

  readonly #check = new Latest<Checked>(this);
  #tab: Tab = "Results";
  #latest: LogEntry[] = [];
  #expanded: LogEntry | undefined;
  #scrolledTo: LogEntry | undefined;

  protected override willUpdate(): void {
    const { session } = this;
    if (session.ready) this.#check.ask(session.simulator, session.slowRevision, () => session.simulator.verdict());
    const { latest } = session.log;
    if (latest === this.#latest) return;
    this.#latest = latest;
    this.#expanded = latest.find(({ result }) => result.error) ?? latest.at(-1);
    // The list of errors stays while they are mended one by one.
    const isMending =
      problemsIn(session.log.entries).failed.length > 0 && !latest.some(({ result }) => hasRows(result));
    if (latest.length > 0 && !(this.#tab === "Problems" && (isMending || this.#expanded?.result.error)))
      this.#tab = "Results";
  }

  protected override updated(): void {
    const last = this.#tab === "Problems" && this.find("#panel > :last-child");
    if (last) this.style.setProperty("--wanted", `${last.offsetTop + last.offsetHeight + TAB_BAR_PIXELS}px`);
    if (this.#expanded === this.#scrolledTo) return;
    this.#scrolledTo = this.#expanded;
    const [list, item] = [this.find("#panel"), this.find('li:has([aria-expanded="true"])')];
    // A layout may give the panel more room for a tall answer.
    if (list && item) this.style.setProperty("--wanted", `${list.offsetTop + item.offsetHeight}px`);
    // scrollIntoView would move the whole page too.
    if (list && item)
      list.scrollTop = Math.min(
        item.offsetTop,
        Math.max(list.scrollTop, item.offsetTop + item.offsetHeight - list.clientHeight),
      );
  }

  #toggle(entry: LogEntry): void {
    this.#expanded = entry === this.#expanded ? undefined : entry;
    const range = this.#expanded && rangeIn(this.session.script, entry);
    if (range) this.session.reveal(range);
    this.requestUpdate();
  }

  protected override render(): TemplateResult {
    const { session } = this;
    const { entries, alerts } = session.log;
    const problems = problemsIn(entries);
    const findings = this.#check.value?.findings ?? [];
    const isBad = problems.failed.length > 0 || findings[0]?.severity === "error";
    const total = problems.failed.length + problems.noted.length + findings.length;
    const counts = {
      Results: nothing,
      Problems: tally(total, isBad ? "bad" : findings.length > 0 ? "warn" : "plain"),
      Alerts: tally(alerts.length, "warn"),
    };
    const choose = (tab: Tab): void => {
      this.#tab = tab;
      this.#scrolledTo = undefined;
      this.find("#panel")?.scrollTo(0, 0);
      this.requestUpdate();
    };
    return html`
      <div class="bar">${tabs(TABS, this.#tab, choose, (tab) => counts[tab])}</div>
      <div id="panel" class="scroll" role="tabpanel" aria-label=${this.#tab} tabindex="0">
        ${
          this.#tab === "Problems"
            ? guard([entries, session.script, this.#check.value], () =>
                problemList(session, problems, this.#check.value),
              )
            : guard([this.#tab, entries, alerts, this.#expanded], () =>
                this.#tab === "Alerts" ? this.#alerts(alerts) : this.#entries(entries),
              )
        }
      </div>
    `;
  }

  #entries(entries: LogEntry[]): TemplateResult {
    if (entries.length === 0) return html`<p class="empty">Run a statement to see its result here.</p>`;
    return html`<ol>
      ${repeat(
        entries,
        ({ result }) => result,
        (entry) => this.#entry(entry),
      )}
    </ol>`;
  }

  #entry(entry: LogEntry): TemplateResult {
    const { result } = entry;
    const expanded = entry === this.#expanded;
    const [tone, shape] = result.error
      ? ["bad", CircleAlert]
      : result.notices.length > 0
        ? ["warn", Info]
        : ["good", Check];
    return html`<li>
      <button class="statement row" aria-expanded=${expanded} @click=${() => this.#toggle(entry)}>
        <span class="row toned tone-${tone}">${icon(shape)}</span>
        <code class="clip">${result.sql.slice(0, 200)}</code>
        <span class="muted figure">${summaryOf(result)}</span>
      </button>
      ${expanded ? answer(this.session, result) : nothing}
    </li>`;
  }

  #alerts(alerts: Alert[]): TemplateResult {
    if (alerts.length === 0)
      return html`<p class="empty">Emails that the pipeline sends, and automatic suspensions, appear here.</p>`;
    const { calendar, graph } = this.session;
    return html`<ol class="stack padded">
      ${alerts.toReversed().map((alert) => {
        const [heading, text, note] =
          alert.type === "suspension"
            ? [`${alert.name} was suspended`, alert.reason, ""]
            : [alert.subject, alert.body, `, to ${alert.recipients} (not really sent)`];
        const content = html`<strong>${heading}</strong>
          <p>${text}</p>
          <p class="muted">${calendar.moment(alert.time, graph.now)}${note}</p>`;
        return html`<li>${callout("warn", content)}</li>`;
      })}
    </ol>`;
  }
}

function tally(amount: number, tone: string): TemplateResult | typeof nothing {
  return amount > 0 ? html` <span class="badge tone-${tone}">${amount}</span>` : nothing;
}

define("lagline-results", Results);
