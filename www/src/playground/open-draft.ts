// A draft while it is open: the session that runs it, and the saving of what happens there.

import { MINUTE } from "../format.ts";
import { Session } from "../session/session.ts";
import type { Lesson } from "./lesson.ts";
import { findLesson } from "./lessons.ts";
import type { Draft } from "./storage/draft.ts";
import { viewOf } from "./work.ts";

/** How often a simulation that plays is saved, unless it is so large that saving would take much of the time. */
const SAVE_INTERVAL = 2000;
const REST_PER_SAVE = 20;
/** How long what the reader has asked for may go on once they have chosen another script. */
const GRACE_MILLIS = 1500;

export class OpenDraft {
  /** Each draft has a session of its own, so that nothing shown about one can carry into the next. */
  readonly session = new Session();
  /** Why the simulation could not even be fetched for saving. */
  failure: unknown = null;
  readonly #closed = new AbortController();
  #saved = { revision: 0, acts: 0 };
  #saving: Promise<void> = Promise.resolve();
  #pendingActions = 0;
  #isOpening = true;
  #isFinishing = false;
  #nextSave = 0;

  constructor(
    readonly draft: Draft,
    private readonly changed: () => void,
  ) {}

  get lesson(): Lesson | undefined {
    return findLesson(this.draft.head.lesson);
  }

  /** Whether something that the reader did has yet to reach the storage. */
  get isSaving(): boolean {
    return this.#pendingActions > 0 || (this.draft.hasUnsavedWork && this.draft.failures.size === 0);
  }

  async start(): Promise<void> {
    const { session, draft } = this;
    const { signal } = this.#closed;
    const { script, tables, simulation, view } = draft.parts;
    const {
      select,
      window: span = 15 * MINUTE,
      speed = 30,
      advance,
      assumptions,
      paused,
    } = this.lesson?.settings ?? {};
    session.script = script;
    session.tables = tables;
    session.select(view.selected ?? select ?? null);
    session.setSpan(view.span && view.span > 0 ? view.span : span);
    session.player.speed = Number(view.speed) > 0 ? Number(view.speed) : speed;
    session.on("change", () => this.#notice(), signal);
    session.on("action", () => void this.#saveAction(), signal);
    const timer = setInterval(() => this.#saveNowAndThen(), SAVE_INTERVAL);
    signal.addEventListener("abort", () => clearInterval(timer));

    const beginning = { assumptions, advance: draft.head.headStart ?? advance, restore: simulation ?? undefined };
    const opened = await session.open(script, beginning);
    if (signal.aborted) return;
    const isExact = opened && !session.simulator.restoreNotice;
    if (simulation) this.#saved.revision = session.revision;
    if (simulation && !isExact) this.#explainReplay(opened);
    // A simulation from elsewhere holds still until the reader plays it.
    const plays = view.playing ?? (!simulation && !paused);
    if (isExact && plays && session.graph.now >= session.horizon) session.player.autoplay();
    this.#isOpening = false;
  }

  /** Shows what the draft has taken from another tab. */
  follow(): void {
    const { session } = this;
    const { script, tables } = this.draft.parts;
    // Both at once, or the first would make the second look like the reader's change.
    session.tables = tables;
    session.edit(script);
    session.setTables(tables);
  }

  /** Stops what is under way, and saves all that there is. */
  async finish(): Promise<void> {
    this.#isFinishing = true;
    const timer = setTimeout(this.session.jobs.cancel, this.#isOpening ? 0 : GRACE_MILLIS);
    await this.#saveSimulation();
    clearTimeout(timer);
    await this.draft.settled();
  }

  close(): void {
    this.#closed.abort();
    this.session.close();
  }

  /** A simulation that cannot be replayed as it was may be replayed by another release, so it is never written over. */
  #explainReplay(isReplayed: boolean): void {
    const { session } = this;
    const { problem } = session;
    const cure = isReplayed ? "" : "The script is here: run it to start afresh.";
    if (problem !== null) {
      this.draft.keepSimulation();
      session.complain(`${problem}\n${cure} The saved simulation stays as it is, and what you run goes to a copy.`);
    } else if (!session.jobs.busy && !this.#isFinishing) {
      session.complain(`The replay was cancelled. Reload the page to replay it. ${cure}`);
    }
  }

  #notice(): void {
    const { session, draft } = this;
    if (session.script !== draft.parts.script) draft.set("script", session.script, true);
    if (session.tables !== draft.parts.tables) draft.set("tables", session.tables, true);
    const before = draft.parts.view;
    const view = { ...viewOf(session), ...(this.#isOpening && { playing: before.playing }) };
    if (JSON.stringify(view) !== JSON.stringify(before)) draft.set("view", view, false);
    const hasStopped = !this.#isOpening && !session.player.playing && !session.jobs.busy && this.#pendingActions === 0;
    if (hasStopped && session.revision !== this.#saved.revision) void this.#saveAction();
    this.changed();
  }

  async #saveAction(): Promise<void> {
    this.#pendingActions += 1;
    await this.#saveSimulation();
    this.#pendingActions -= 1;
    this.changed();
  }

  #saveNowAndThen(): void {
    if (performance.now() < this.#nextSave) return;
    this.#nextSave = Infinity;
    const started = performance.now();
    void (this.session.jobs.busy ? Promise.resolve() : this.#saveSimulation())
      .then(() => this.draft.settled())
      .then(() => (this.#nextSave = started + REST_PER_SAVE * (performance.now() - started)));
  }

  #saveSimulation(): Promise<void> {
    return (this.#saving = this.#saving.then(() => this.#fetchSimulation()));
  }

  async #fetchSimulation(): Promise<void> {
    const { session, draft } = this;
    // A job that is under way may change the simulation yet.
    const { revision, acts } = await session.jobs.between(async () => ({
      revision: session.revision,
      acts: session.acts,
    }));
    const isWork = acts !== this.#saved.acts;
    if (!isWork && revision === this.#saved.revision) return;
    this.#saved = { revision, acts };
    try {
      const snapshot = await session.snapshot();
      if (snapshot && !this.#closed.signal.aborted) draft.set("simulation", snapshot, isWork);
      this.failure = null;
    } catch (error) {
      this.failure = error;
    }
  }
}
