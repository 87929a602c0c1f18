// One simulation, and what the reader has chosen to look at. It owns the worker; panels draw what it holds.

import { createWorkerSimulator, SqlError } from "lagline/worker";
import type {
  Activity,
  DataFile,
  Duration,
  FaultOptions,
  Frame,
  Graph,
  GraphNode,
  Needs,
  RunOptions,
  TextResult,
  WorkerOptions,
  WorkerSimulator,
} from "lagline/worker";
import { Calendar, DAY, MINUTE, messageOf } from "../format.ts";
import type { Bug } from "./bug-report.ts";
import { History } from "./history.ts";
import { Jobs } from "./jobs.ts";
import { Log, type Source } from "./log.ts";
import { Player } from "./player.ts";
import type { Snapshot } from "./snapshot.ts";
import { boundedSpan } from "./spans.ts";
import { statementAt } from "./statements.ts";
import { stepsToRefresh } from "./waiting.ts";

/** How a simulation begins. With `restore` it is replayed from a snapshot, and the rest applies to a restart. */
export interface Beginning extends Pick<WorkerOptions, "seed" | "start" | "assumptions"> {
  restore?: Snapshot;
  /** SQL that runs before the script, and is shown nowhere unless it fails. */
  setup?: string;
  /** How far the clock moves once the script has run. */
  advance?: Duration;
}

/** Something that happened and is no problem, perhaps with a button. */
export interface Notice {
  text: string;
  offer?: { label: string; accept: () => unknown };
}

interface Events {
  /** Anything that a panel shows may have changed. */
  change: null;
  /** The simulation was acted on or rewound, other than by playing. */
  action: null;
  activity: Activity;
  /** The editor should show this stretch of the script, and perhaps select it and take the focus. */
  reveal: { from: number; to: number; select?: boolean };
}

const NO_GRAPH: Graph = { now: 0, timeZone: "UTC", nextEvent: null, credits: 0, nodes: [], edges: [] };
/** The real time that one frame may spend in the engine. */
const FRAME_LIMIT = 40;
const NO_LOG = new Log();
const SLOW_REVISION_MILLIS = 1000;

export class Session {
  readonly player = new Player(
    (millis) => this.#tick(millis),
    () => this.#emit("change", null),
  );
  readonly jobs = new Jobs(
    () => this.#emit("change", null),
    (error) => this.#fail(error),
  );
  graph = NO_GRAPH;
  calendar = new Calendar(NO_GRAPH.timeZone);
  /** Counts changes to the simulation. What was fetched at one revision holds until the next. */
  revision = 0;
  /** Counts those that the reader made, by running something or by making time pass. */
  acts = 0;
  /** The editor's text. */
  script = "";
  /** The data files that go with it, by table. */
  tables: Record<string, DataFile> = {};
  /** What the script lacked when it was last opened, and that script. */
  needs: (Needs & { script: string }) | null = null;
  /** How much time the timeline shows. */
  span = 15 * MINUTE;
  /** The id or label of the selected node, and the data timestamp of one of its refreshes. */
  selection: { node: string; refresh?: number } | null = null;
  problem: string | null = null;
  /** Set if the problem is worth reporting to us. */
  bug: Bug | null = null;
  notice: Notice | null = null;

  /** Whether the account is that of a server, which owns its clock, and which cannot be restarted or rewound. */
  isServed = false;

  readonly #events = new EventTarget();
  #simulator: WorkerSimulator | null = null;
  #history: History | null = null;
  #beginning: Beginning = {};
  /** The SQL that is running, or whose run threw. */
  #running: string | null = null;
  /** False from the start of an opening until it has run to its end, or the reader has gone on from where it stopped. */
  #isWhole = false;

  constructor(private readonly engine: Pick<WorkerOptions, "wasm" | "worker" | "sandbox" | "jinja"> = {}) {}

  get ready(): boolean {
    return this.#simulator !== null;
  }

  /** For looking. Whatever changes the simulation goes through the session, so that panels hear of it. */
  get simulator(): WorkerSimulator {
    if (!this.#simulator) throw new Error("The engine is not running. Reload the page to try again.");
    return this.#simulator;
  }

  get log(): Log {
    return this.#history?.log ?? NO_LOG;
  }

  /** The run that `bringBack` would switch to. */
  get abandoned(): Snapshot | undefined {
    return this.#history?.abandoned;
  }

  get start(): number {
    return this.#simulator?.start.getTime() ?? 0;
  }

  /** Like `revision`, but while the clock plays it changes only now and then. It suits what is slow to fetch. */
  get slowRevision(): number {
    return this.player.playing || this.isServed ? -Math.ceil(performance.now() / SLOW_REVISION_MILLIS) : this.revision;
  }

  /** How far the clock moves after each run of the whole script. */
  get headStart(): Duration | undefined {
    return this.#beginning.advance;
  }

  /** The earliest moment that `seek` can reach. */
  get earliest(): number {
    return this.isServed ? this.graph.now : Math.min(this.#history?.earliest ?? 0, this.graph.now);
  }

  /** The latest moment that `seek` can reach. */
  get horizon(): number {
    return this.#history?.end ?? this.graph.now;
  }

  get selected(): GraphNode | undefined {
    const wanted = this.selection?.node;
    const { nodes } = this.graph;
    return (
      nodes.find(({ id }) => id === wanted) ??
      nodes.find(({ label, kind }) => kind !== "feed" && label === wanted?.toUpperCase())
    );
  }

  on<Type extends keyof Events>(type: Type, listener: (detail: Events[Type]) => void, signal?: AbortSignal): void {
    this.#events.addEventListener(type, (event) => listener((event as CustomEvent<Events[Type]>).detail), { signal });
  }

  /** Starts a new simulation, and says whether it did. */
  open(script: string, beginning: Beginning = {}): Promise<boolean> {
    this.script = script;
    this.#beginning = beginning;
    return this.#open(beginning.restore !== undefined, async () => [beginning, beginning.restore?.abandoned]);
  }

  async attach(simulator: WorkerSimulator): Promise<void> {
    this.#simulator = simulator;
    this.#history ??= new History(simulator, undefined);
    this.isServed = true;
    this.problem = null;
    await this.catchUp();
  }

  /** Shows what a served account has come to. */
  async catchUp(): Promise<void> {
    this.#show(await this.simulator.frame());
  }

  /** What `open` takes to come back to this very state. Null if there is nothing worth coming back to. */
  async snapshot(): Promise<Snapshot | null> {
    // There is no need to wait for a replay.
    return this.#isWhole || !this.#beginning.restore ? this.jobs.between(() => this.#snapshot()) : this.#snapshot();
  }

  /** What another simulator needs in order to run a script as this one would. */
  async conditions(): Promise<
    Pick<WorkerOptions, "wasm" | "worker" | "sandbox" | "jinja" | "seed" | "start" | "assumptions">
  > {
    const { seed, start } = this.#simulator ?? this.#beginning;
    const figures = await this.#simulator?.assumptions().catch(() => undefined);
    const changed = figures?.filter((figure) => figure.value !== figure.default);
    const assumptions = changed && Object.fromEntries(changed.map(({ name, value }) => [name, value]));
    return { ...this.engine, seed, start, assumptions: assumptions ?? this.#beginning.assumptions };
  }

  /** Starts afresh from the script as it stands, under the same assumptions and with the same head start. */
  async restart(): Promise<void> {
    if (this.isServed) return;
    const opened = await this.#open(false, async () => {
      const { seed, start, assumptions } = await this.conditions();
      const last = await this.#snapshot().catch(() => null);
      const kept = last?.isWorkedOn ? { ...last, abandoned: undefined } : this.abandoned;
      return [{ ...this.#beginning, seed, start, assumptions, restore: undefined }, kept];
    });
    if (!opened) return;
    // The script may be new, with other names and far longer lags than the view was set for.
    if (!this.selected) this.selectLast();
    const lags = this.graph.nodes.flatMap(({ targetLag }) => targetLag ?? []);
    if (lags.length > 0 && this.span < 2 * Math.min(...lags)) this.setSpan(Math.min(4 * Math.min(...lags), 7 * DAY));
    this.#acted();
  }

  /** Exchanges the simulation for the one that was abandoned. */
  async bringBack(): Promise<void> {
    this.player.pause();
    const restore = this.abandoned;
    if (!restore) return;
    const opened = await this.#open(true, async () => {
      const present = await this.#snapshot();
      return [{ ...this.#beginning, restore }, present ? { ...present, abandoned: undefined } : undefined];
    });
    if (opened) this.#acted();
  }

  /** Continues the simulation with some SQL. */
  run(sql: string): Promise<TextResult[] | null> {
    return this.#command("Running SQL", (run) =>
      this.#record(sql, null, this.simulator.execute(sql, { onError: "continue", ...run })),
    );
  }

  /** Continues it with a stretch of the script or, if that is empty, with the statement at that place. */
  async runPart(start: number, end: number): Promise<void> {
    const { script } = this;
    await this.#command("Running SQL", async (run) => {
      const part = start < end ? { start, end } : statementAt(start, await this.simulator.statements(script), script);
      if (!part) return;
      const context = { before: script.slice(0, part.start), after: script.slice(part.end) };
      const sql = script.slice(part.start, part.end);
      const running = this.simulator.load(sql, { context, onError: "continue", ...run });
      await this.#record(sql, { script, offset: part.start }, running);
    });
  }

  /** Says whether the engine took the duration. */
  async advance(duration: Duration): Promise<boolean> {
    return (await this.#act("Moving the clock", (run) => this.#pass(duration, run))) !== null;
  }

  async step(): Promise<void> {
    this.player.pause();
    await this.#act("Moving the clock", async (run) => {
      const { now, nextEvent } = await this.simulator.graph();
      if (nextEvent !== null) await this.#pass(Math.max(1, nextEvent - now), run);
    });
  }

  async waitForRefresh(name: string): Promise<void> {
    await this.#act("Waiting for the refresh", async (run) => {
      for await (const millis of stepsToRefresh(this.simulator, name)) {
        if (run.signal.aborted) return;
        await this.#pass(millis, run);
      }
    });
  }

  /** Says whether the engine took the fault. */
  async inject(name: string, fault: FaultOptions | null): Promise<boolean> {
    return (await this.#command("Setting the fault", () => this.simulator.inject(name, fault))) !== null;
  }

  /** Says whether the engine took the figures. */
  async assume(assumptions: Record<string, number>): Promise<boolean> {
    return (await this.#command("Changing the model", () => this.simulator.assume(assumptions))) !== null;
  }

  /** Goes to any moment up to the horizon. */
  async seek(time: number): Promise<void> {
    this.player.pause();
    await this.jobs.run("Rewinding", async ({ onProgress }) => {
      await this.#history?.seek(time, { onProgress });
      this.#show(await this.simulator.frame());
      this.#emit("action", null);
    });
  }

  edit(script: string): void {
    if (script === this.script) return;
    this.script = script;
    this.#emit("change", null);
  }

  /** They are loaded by the next restart. */
  setTables(tables: Record<string, DataFile>): void {
    this.tables = tables;
    this.#emit("change", null);
  }

  select(node: string | null, refresh?: number): void {
    this.selection = node === null ? null : { node, refresh };
    this.#emit("change", null);
  }

  /** The newest object that has rows, which is usually what the pipeline is for. */
  selectLast(): void {
    this.select(this.graph.nodes.findLast(({ rows }) => rows !== null)?.id ?? null);
  }

  setSpan(span: number): void {
    this.span = boundedSpan(span);
    this.#emit("change", null);
  }

  reveal(range: Events["reveal"]): void {
    this.#emit("reveal", range);
  }

  complain(problem: string | null, bug: Bug | null = null): void {
    this.problem = problem;
    this.bug = bug;
    this.#emit("change", null);
  }

  /** Why a call has just failed, for the form that made it. The page's banner, behind the form, gives it up. */
  takeProblem(): string {
    const message = this.problem ?? "It was cancelled.";
    if (!this.bug) this.complain(null);
    return message;
  }

  notify(notice: Notice | null): void {
    this.notice = notice;
    this.#emit("change", null);
  }

  /** Frees the worker. The session can be opened again. */
  close(): void {
    this.jobs.cancel();
    this.#simulator?.close();
    this.#simulator = null;
    this.graph = NO_GRAPH;
    this.player.pause();
  }

  /** `prepare` gives the beginning, and the run to keep aside. The simulator that is running stays until the new one is ready. */
  async #open(isReplay: boolean, prepare: () => Promise<[Beginning, Snapshot | undefined]>): Promise<boolean> {
    const { script } = this;
    this.jobs.cancel();
    this.problem = this.bug = this.needs = this.notice = null;
    const opened = await this.jobs.run(isReplay ? "Replaying the simulation" : "Running the script", async (run) => {
      const [beginning, abandoned] = await prepare();
      const { seed, start, assumptions, restore, setup, advance } = beginning;
      const options = restore ? { restore: restore.save } : { seed, start, assumptions };
      const simulator = await createWorkerSimulator({ ...this.engine, ...options, ...run });
      if (run.signal.aborted) {
        simulator.close();
        return false;
      }
      this.#simulator?.close();
      const history = new History(simulator, abandoned);
      [this.#simulator, this.#history, this.#beginning, this.#isWhole] = [simulator, history, beginning, false];
      this.problem = simulator.restoreNotice ?? this.problem;
      if (restore) {
        await history.restore(restore, { onProgress: run.onProgress });
        this.needs = { ...(await simulator.needs(script)), script };
      } else {
        this.#show(await simulator.frame());
        if (setup) await simulator.execute(setup, run);
        await this.#load(script, run);
        history.endSetup(script);
        if (advance) await this.#pass(advance, run);
      }
      this.#show(await simulator.frame());
      this.#isWhole = !run.signal.aborted;
      return true;
    });
    return opened ?? false;
  }

  async #snapshot(): Promise<Snapshot | null> {
    return (this.#isWhole ? await this.#history?.snapshot() : this.#beginning.restore) ?? null;
  }

  /** Nothing runs while a variable lacks its value. */
  async #load(script: string, run: RunOptions): Promise<void> {
    const { simulator, tables } = this;
    const needs = await simulator.needs(script, { tables });
    this.needs = { ...needs, script };
    if (needs.variables.some(({ value, isRequired }) => isRequired && value === null)) return;
    await this.#record(script, { script, offset: 0 }, simulator.load(script, { tables, onError: "continue", ...run }));
  }

  async #record(sql: string, source: Source | null, running: Promise<TextResult[]>): Promise<TextResult[]> {
    this.#running = sql;
    const results = await running;
    const fault = results.find(({ error }) => error?.kind === "internal")?.error;
    if (fault) this.#fail(new SqlError(fault));
    this.#running = null;
    this.#history?.log.add(results, this.simulator.now.getTime(), source);
    return results;
  }

  async #pass(duration: Duration, run: RunOptions): Promise<void> {
    const wanted = await this.simulator.toMillis(duration);
    const millis = (await this.#history?.finishSetup(wanted)) ?? 0;
    if (millis === 0) return;
    // An advance reports only its own activity, so what came before it is collected first.
    this.#show(await this.simulator.frame());
    this.#history?.diverge(this.graph.now);
    this.#hear(await this.simulator.advance(millis, run));
  }

  #command<Result>(label: string, work: (run: Required<RunOptions>) => Promise<Result>): Promise<Result | null> {
    return this.#act(label, async (run) => {
      const result = await work(run);
      this.#history?.diverge(this.graph.now);
      return result;
    });
  }

  #act<Result>(label: string, work: (run: Required<RunOptions>) => Promise<Result>): Promise<Result | null> {
    return this.jobs.run(label, async (run) => {
      const result = await work(run);
      this.#goOn(true);
      this.#show(await this.simulator.frame());
      this.#acted();
      return result;
    });
  }

  /** The run has gone on, and is worth saving even if its opening was cut short. */
  #goOn(isByReader: boolean): void {
    this.#isWhole = true;
    if (isByReader && this.#history) this.#history.isWorkedOn = true;
  }

  #acted(): void {
    this.acts += 1;
    this.#emit("action", null);
  }

  async #tick(millis: number): Promise<void> {
    const simulator = this.#simulator;
    if (!simulator || this.jobs.busy) return;
    try {
      // In turn with the jobs, so that none finds the simulation half moved.
      await this.jobs.between(async () => {
        const advance = (await this.#history?.finishSetup(millis)) ?? 0;
        if (advance > 0) this.#history?.diverge(simulator.now.getTime());
        const frame = await simulator.frame({ advance, timeLimit: FRAME_LIMIT });
        const isByReader = advance > 0 && !this.player.isAutoplay;
        if (isByReader) this.acts += 1;
        this.#goOn(isByReader);
        this.#show(frame);
      });
    } catch (error) {
      if (simulator === this.#simulator) this.#fail(error);
    }
  }

  #show({ graph, activity }: Frame): void {
    this.graph = graph;
    if (graph.timeZone !== this.calendar.name) this.calendar = new Calendar(graph.timeZone);
    this.revision += 1;
    this.#hear(activity);
    this.#emit("change", null);
  }

  #hear(activity: Activity): void {
    this.#history?.log.notice(activity.events);
    this.#emit("activity", activity);
  }

  #fail(error: unknown): void {
    const isBug = error instanceof SqlError && error.kind === "internal";
    this.player.pause();
    this.complain(messageOf(error), isBug ? { message: error.message, sql: this.#running } : null);
    this.#running = null;
  }

  #emit<Type extends keyof Events>(type: Type, detail: Events[Type]): void {
    this.#events.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
