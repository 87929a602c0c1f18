// What the comparison and the sweep share: a run apart from the simulation, with progress and a way to cancel.

import { css, html, nothing, type CSSResultGroup, type TemplateResult } from "lit";
import { Play } from "lucide";
import type { ErrorInfo, Pipeline, WhatIfOptions, WorkerSimulator } from "lagline/worker";
import { messageOf } from "../../format.ts";
import { Jobs } from "../../session/jobs.ts";
import { valueOf } from "../../widgets/component.ts";
import { callout, icon } from "../../widgets/parts.ts";
import { Panel } from "../panel.ts";

const FITTING = "as long as it needs";
const DURATIONS = [FITTING, "1 hour", "4 hours", "1 day", "7 days", "30 days"];

/** A statement that Lagline does not simulate. The run went on without it, as the playground does. */
export interface Skipped {
  version: string;
  sql: string;
  error: ErrorInfo;
}

/** Makes a pipeline of a script and the session's data files. `version` names it in messages. */
export type PipelineOf = (script: string, version: string) => Pipeline<WorkerSimulator>;

interface Run<Answer> {
  question: unknown[];
  answer: Answer | null;
  problem: string | null;
  /** By the version's name. */
  skipped: Map<string, Skipped[]>;
}

export abstract class Experiment<Answer> extends Panel {
  static override styles: CSSResultGroup = [
    Panel.styles,
    css`
      :host {
        gap: var(--space-4);
      }
      :host > .wrap {
        column-gap: var(--space-4);
      }
      progress {
        flex: 1;
        min-width: 64px;
        accent-color: var(--accent);
      }
      .scroll {
        flex: none;
      }
      :is(th, td):first-child {
        padding-left: 0;
      }
    `,
  ];

  #duration = FITTING;
  #last: Run<Answer> | null = null;
  readonly #jobs = new Jobs(
    () => this.requestUpdate(),
    () => undefined,
  );

  /** The label of the button that runs it. */
  protected abstract readonly verb: string;

  /** All that the answer depends on, beside the duration and the data files. */
  protected abstract get question(): unknown[];

  protected abstract ask(options: WhatIfOptions, pipeline: PipelineOf): Promise<Answer>;

  /** The last run, for as long as it answers what is asked now. */
  get #standing(): Run<Answer> | null {
    const asked = this.#wholeQuestion;
    return this.#last?.question.every((part, index) => part === asked[index]) ? this.#last : null;
  }

  get #wholeQuestion(): unknown[] {
    return [this.#duration, this.session.tables, ...this.question];
  }

  protected get answer(): Answer | null {
    return this.#standing?.answer ?? null;
  }

  protected get skipped(): Skipped[] {
    return [...(this.#standing?.skipped.values() ?? [])].flat();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#jobs.cancel();
  }

  protected async run(): Promise<void> {
    const run: Run<Answer> = { question: this.#wholeQuestion, answer: null, problem: null, skipped: new Map() };
    const { tables } = this.session;
    const pipeline: PipelineOf = (script, version) => async (simulator) => {
      const results = await simulator.load(script, { tables, onError: "continue", maxRows: 0 }).catch((error) => {
        throw new Error(`${version}: ${messageOf(error)}`, { cause: error });
      });
      const failed = results.flatMap(({ sql, error, file }) => (error ? { version, sql, error, file } : []));
      run.skipped.set(
        version,
        failed.filter(({ error }) => error.kind === "unsupported"),
      );
      const failure = failed.find(({ error }) => error.kind !== "unsupported");
      if (failure) throw new Error(describeFailure(failure));
      return results;
    };
    const duration = this.#duration === FITTING ? undefined : this.#duration;
    this.#jobs.cancel();
    this.#last = run;
    await this.#jobs.run(this.verb, async ({ signal, onProgress }) => {
      const progress = ({ fraction }: { fraction: number }): void => onProgress({ fraction, now: 0 });
      try {
        run.answer = await this.ask(
          { ...(await this.session.conditions()), duration, signal, onProgress: progress },
          pipeline,
        );
      } catch (error) {
        if (!signal.aborted) run.problem = messageOf(error);
      }
    });
    await this.updateComplete;
    this.find(".verdict, [role=alert]")?.scrollIntoView({ block: "nearest" });
  }

  #setDuration(event: Event): void {
    this.#duration = valueOf(event);
    this.requestUpdate();
  }

  protected controls(fields: unknown = nothing): TemplateResult {
    const { verb: label, skipped } = this;
    const problem = this.#standing?.problem;
    const isOutdated = !this.#standing && Boolean(this.#last?.answer);
    const job = this.#jobs.current;
    return html`<div class="row wrap small">
        ${fields}
        <label class="row"
          >Traffic for
          <select @change=${(event: Event) => this.#setDuration(event)}>
            ${DURATIONS.map((each) => html`<option .selected=${each === this.#duration}>${each}</option>`)}
          </select></label
        >
        ${job ? html`<progress aria-label=${label} value=${job.fraction}></progress>` : nothing}
        <button class="button push ${job ? "" : "primary"}" @click=${() => (job ? job.cancel() : this.run())}>
          ${job ? "Cancel" : html`${icon(Play, 12)} ${label}`}
        </button>
      </div>
      ${problem ? html`<div role="alert">${callout("bad", problem)}</div>` : nothing}
      ${isOutdated ? html`<div role="status">${callout("plain", "This has changed since it ran, so its answer no longer holds. Run it again.")}</div>` : nothing}
      ${skipped.length > 0 ? callout("warn", [html`<strong>Left out, as in the playground:</strong>`, skipped.map((each) => html`<p>${describeFailure(each)}</p>`)]) : nothing}`;
  }
}

function describeFailure({ version, error, file }: Skipped & { file?: string }): string {
  return `${version}, ${file ?? `line ${error.span.line}`}: ${[error.message, error.hint ?? ""].join("\n").trim()}`;
}
