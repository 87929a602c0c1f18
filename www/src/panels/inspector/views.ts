// The inspector's pages: a node's freshness, its reasons and history, and one refresh's changes and plan.

import { css, html, nothing, type TemplateResult } from "lit";
import { describeTime } from "lagline/worker";
import type {
  GraphNode,
  NodeDetails,
  PlanStep,
  Reason,
  ReasonTopic,
  Refresh,
  RefreshDetails,
  RowPage,
  TaskRun,
} from "lagline/worker";
import { count, duration, elapsed, plural, shortCount } from "../../format.ts";
import { isLate, keywordOf, lagShare, lagTone, outcomeOf } from "../../theme/vocabulary.ts";
import { gridHeight, sourceOf } from "../../widgets/grid.ts";
import { changeCounts, errorCallout, outcomeMark } from "../../widgets/parts.ts";

/** Tells a moment as the page's clock does. */
export type Teller = (time: number) => string;

const SAMPLE_ROWS_IN_VIEW = 5;

const QUESTIONS: Record<ReasonTopic, string> = {
  mode: "Why this refresh mode?",
  schedule: "When does it run?",
  trigger: "Why did it run then?",
  action: "Why did it do that?",
  wait: "What did it wait for?",
};

export const viewStyles = css`
  .meter {
    height: 6px;
    overflow: hidden;
    border-radius: 3px;
    background: var(--line);
  }
  .meter > div {
    height: 100%;
    border-radius: inherit;
    background: var(--tone);
  }
  dt {
    font-size: var(--text-2);
    font-weight: 600;
  }
  dd {
    font-size: var(--text-2);
    overflow-wrap: anywhere;
  }
  .history :is(th, td) {
    padding-inline: var(--space-3) 0;
  }
  .history :is(th, td):last-child {
    padding-right: var(--space-3);
  }
  .history thead {
    position: sticky;
    top: 0;
    background: var(--canvas);
  }
  .history .row {
    gap: var(--space-1);
    font-size: var(--text-1);
  }
  .history button {
    min-height: 20px;
  }
  .sample {
    flex: none;
    border-top: 1px solid var(--line);
  }
  .sample h3 {
    padding: var(--space-1) var(--space-3);
    background: var(--wash);
    color: var(--tone);
  }
  .plan ul {
    margin-left: var(--space-1);
    padding-left: var(--space-2);
    border-left: 1px solid var(--line);
  }
  .step {
    padding-block: var(--space-1);
  }
  .step code {
    display: block;
    font-size: var(--text-1);
  }
`;

/** Target lag in a sentence, with the figures of the moment. */
export function freshness(node: GraphNode, now: number, tell: Teller): TemplateResult | typeof nothing {
  const { lag, targetLag } = node;
  if (lag === null) return nothing;
  const target =
    targetLag === null ? "no target" : `${isLate(node) ? "over" : "within"} the target of ${duration(targetLag)}`;
  return html`<div class="stack tight small tone-${lagTone(node)}">
    <div class="meter"><div .style=${`width: ${100 * lagShare(node)}%`}></div></div>
    <p class="figure clip"><strong class="toned">Lag ${duration(lag)}</strong>, ${target}</p>
    <p class="figure clip muted">The rows show the sources as of ${tell(now - lag)}.</p>
  </div>`;
}

function reasonList(reasons: Reason[]): TemplateResult {
  return html`<dl class="stack">
    ${reasons.map(
      ({ topic, text }) =>
        html`<div>
          <dt>${QUESTIONS[topic]}</dt>
          <dd>${text}</dd>
        </div>`,
    )}
  </dl>`;
}

export function why({ reasons, definition, refreshes, taskRuns }: NodeDetails): TemplateResult {
  const error = (refreshes[0] ?? taskRuns[0])?.error;
  return html`<div class="stack padded">
    ${error ? errorCallout(error) : nothing} ${reasons.length > 0 ? reasonList(reasons) : nothing}
    <pre>${definition}</pre>
  </div>`;
}

function outcome(run: Refresh | TaskRun): TemplateResult {
  return html`<span class="row">${outcomeMark(outcomeOf(run))}${keywordOf(run)}</span>`;
}

function took({ start, end }: Refresh | TaskRun): string {
  return start === null || end === null ? "" : elapsed(end - start);
}

export function refreshHistory(refreshes: Refresh[], tell: Teller, open: (refresh: Refresh) => void): TemplateResult {
  if (refreshes.length === 0) return html`<p class="empty">It has not refreshed yet.</p>`;
  return html`<table class="history">
    <thead>
      <tr>
        <th>Data as of</th>
        <th>Action</th>
        <th class="number">Took</th>
        <th class="number">Rows</th>
      </tr>
    </thead>
    ${refreshes.map(
      (refresh) =>
        html`<tr>
          <td><button class="link figure" @click=${() => open(refresh)}>${tell(refresh.dataTimestamp)}</button></td>
          <td>${outcome(refresh)}</td>
          <td class="number">${took(refresh)}</td>
          <td class="number">${changeCounts(inReality(refresh))}</td>
        </tr>`,
    )}
  </table>`;
}

export function taskHistory(runs: TaskRun[], tell: Teller): TemplateResult {
  if (runs.length === 0) return html`<p class="empty">It has not run yet.</p>`;
  return html`<ol class="stack padded small history">
    ${runs.map(
      (run) =>
        html`<li class="stack tight">
          <div class="row figure">
            <strong>${tell(run.scheduled)}</strong> ${outcome(run)} <span class="muted push">${took(run)}</span>
          </div>
          <p class="muted">${run.reason}</p>
          ${run.returnValue === null ? nothing : html`<p>Returned <code>${run.returnValue}</code></p>`}
          ${run.error ? errorCallout(run.error) : nothing}
        </li>`,
    )}
  </ol>`;
}

function inReality({ inserted, deleted, realInserted, realDeleted }: Refresh): Pick<Refresh, "inserted" | "deleted"> {
  return { inserted: realInserted ?? inserted, deleted: realDeleted ?? deleted };
}

export function refreshHeading(refresh: Refresh, tell: Teller): TemplateResult {
  return html`${outcome(refresh)}
    <span class="figure clip">as of ${tell(refresh.dataTimestamp)}</span> ${changeCounts(inReality(refresh))}`;
}

export function changes({ refresh, reasons, inserted, deleted }: RefreshDetails): TemplateResult {
  const forgotten = !inserted && !deleted && refresh.inserted + refresh.deleted > 0;
  return html`
    ${sample("Inserted", inserted, refresh.inserted)} ${sample("Deleted", deleted, refresh.deleted)}
    <div class="stack padded">
      ${refresh.error ? errorCallout(refresh.error) : nothing}
      ${refresh.realInserted === null ? nothing : html`<p class="small muted">These are a sample. In reality it inserted ${plural(refresh.realInserted, "row")} and deleted ${count(refresh.realDeleted ?? 0)}.</p>`}
      ${forgotten ? html`<p class="small muted">The rows of this refresh are no longer kept.</p>` : nothing}
      ${reasonList(reasons)}
    </div>
  `;
}

function sample(verb: "Inserted" | "Deleted", page: RowPage | null, total: number): TemplateResult | typeof nothing {
  const shown = page?.rows.length;
  if (!shown) return nothing;
  const [sign, tone] = verb === "Inserted" ? ["+", "good"] : ["−", "bad"];
  return html`<section class="sample tone-${tone}">
    <h3>${sign} ${verb} ${plural(total, "row")}${shown < total ? `, of which ${count(shown)} are shown` : ""}</h3>
    <lagline-grid
      name="${verb} rows"
      .source=${sourceOf(page)}
      .version=${JSON.stringify(page)}
      .style=${`height: ${gridHeight(Math.min(shown, SAMPLE_ROWS_IN_VIEW))}px`}
    ></lagline-grid>
  </section>`;
}

export function plan({
  plan: root,
  queued,
  compilation,
  execution,
  fullExecution,
  timeSpent,
}: RefreshDetails): TemplateResult {
  const parts = describeTime(timeSpent);
  const full = fullExecution === null ? "" : ` A full refresh would execute in ${elapsed(fullExecution)}.`;
  return html`<div class="stack padded small">
    <p class="muted">
      By the model it queued for ${elapsed(queued)}, compiled in ${elapsed(compilation)} and executed in
      ${elapsed(execution)}.${parts && ` Most of that was ${parts}.`}${full}
    </p>
    ${
      root
        ? html`<ul class="plan">
              ${step(root)}
            </ul>
            <p class="muted">#0 is the first column of an operator's input.</p>`
        : html`<p>A plan is kept only for the latest refreshes that did work.</p>`
    }
  </div>`;
}

function step(operator: PlanStep): TemplateResult {
  return html`<li>
    <div class="step">
      <div class="row">
        <strong class="clip">${operator.operator}</strong>
        <span class="push figure"
          >${changeCounts(operator)} <span class="muted">of ${shortCount(operator.total)}</span></span
        >
      </div>
      <code class="muted clip" title=${operator.detail}>${operator.detail}</code>
    </div>
    ${
      operator.inputs.length > 0
        ? html`<ul>
            ${operator.inputs.map(step)}
          </ul>`
        : nothing
    }
  </li>`;
}
