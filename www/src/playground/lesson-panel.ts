// A lesson's text, and its things to try.

import { css, html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { keyed } from "lit/directives/keyed.js";
import { Play } from "lucide";
import { answer, answerStyles, hasRows } from "../panels/answer.ts";
import { Panel } from "../panels/panel.ts";
import type { LogEntry } from "../session/log.ts";
import { define } from "../widgets/component.ts";
import { icon } from "../widgets/parts.ts";
import type { Lesson, Step } from "./lesson.ts";

export class LessonPanel extends Panel {
  static override properties = { lesson: { attribute: false } };
  static override styles = [
    Panel.styles,
    answerStyles,
    css`
      /* The shade at the foot says that there is more, and is covered once the end is in view. */
      .scroll {
        flex: auto;
        gap: var(--space-2);
        padding: var(--space-3);
        background:
          linear-gradient(transparent, var(--surface) 40%) bottom / 100% 32px no-repeat local,
          linear-gradient(transparent, var(--line)) bottom / 100% 14px no-repeat;
      }
      h2 {
        font-size: var(--text-4);
        line-height: 1.3;
      }
      p code {
        padding: 1px 3px;
        border-radius: 3px;
        background: var(--hover);
      }
      ol {
        counter-reset: step;
      }
      li {
        display: grid;
        grid-template-columns: 20px minmax(0, 1fr) auto;
        gap: var(--space-1) var(--space-2);
      }
      li::before {
        height: 20px;
        border-radius: 50%;
        background: var(--accent-wash);
        color: var(--accent);
        font-size: var(--text-1);
        font-weight: 600;
        line-height: 20px;
        text-align: center;
        counter-increment: step;
        content: counter(step);
      }
      pre {
        grid-column: 1 / -1;
        padding: var(--space-2);
        font-size: var(--text-1);
      }
      /* On a wide screen the Results panel is in view. */
      .answers {
        display: none;
        grid-column: 1 / -1;
        border: 1px solid var(--line);
        border-radius: var(--radius);
        overflow: hidden;
        scroll-margin-bottom: 64px;
      }
      @media (max-width: 1099px) {
        .answers {
          display: block;
        }
      }
    `,
  ];

  declare lesson: Lesson;
  /** The step whose answers are shown under it, for as long as they are the latest. */
  #ran: { step: Step; entries: LogEntry[] } | null = null;

  async #run(step: Step, statements: string): Promise<void> {
    const { session } = this;
    if (!(await session.run(statements))) return;
    this.#ran = { step, entries: session.log.latest };
    this.requestUpdate();
    await this.updateComplete;
    this.find(".answers")?.scrollIntoView({ block: "nearest" });
  }

  #answers(step: Step): unknown {
    const { session } = this;
    if (this.#ran?.step !== step || this.#ran.entries !== session.log.latest) return nothing;
    const results = this.#ran.entries.map(({ result }) => result);
    const telling = results.filter((result) => result.error || hasRows(result));
    return html`<div class="answers" role="group" aria-label="Answer">
      ${(telling.length > 0 ? telling : results.slice(-1)).map((result) => keyed(result, answer(session, result)))}
    </div>`;
  }

  protected override render(): unknown {
    const { title, paragraphs, steps } = this.lesson;
    return guard(
      [this.#ran, this.session.log.latest],
      () =>
        html`<div class="scroll stack" tabindex="0" role="group" aria-label="Lesson">
          <h2>${title}</h2>
          ${paragraphs.map((text) => html`<p>${prose(text)}</p>`)}
          <h3>Try it</h3>
          <ol class="stack">
            ${steps.map((step, index) => this.#step(step, index + 1))}
          </ol>
        </div>`,
    );
  }

  #step(step: Step, number: number): TemplateResult {
    const { text, sql } = step;
    const statements = sql.replace(/\n-->.*/g, "");
    const runnable = html` <button
        class="button"
        aria-label="Run step ${number}"
        @click=${() => this.#run(step, statements)}
      >
        ${icon(Play, 12)} Run
      </button>
      <pre>${statements}</pre>
      ${this.#answers(step)}`;
    return html`<li>
      <p>${prose(text)}</p>
      ${sql ? runnable : nothing}
    </li>`;
  }
}

/** Text in backticks is code. */
function prose(text: string): unknown[] {
  return text.split("`").map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
}

define("lagline-lesson", LessonPanel);
