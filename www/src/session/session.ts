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
import { Jobs } from "./jobs.ts";
import { Log, type LogEntry, type Source } from "./log.ts";
import { Player } from "./player.ts";
import { boundedSpan } from "./spans.ts";
import { statementAt } from "./statements.ts";
import { stepsToRefresh } from "./waiting.ts";

/** How a simulation begins. With `restore` it is replayed from a save, and the script does not run. */
export interface Beginning extends Pick<WorkerOptions, "seed" | "start" | "assumptions" | "restore"> {
  /** SQL that runs before the script, and is shown nowhere unless it fails. */
  setup?: string;
  /** How far the clock moves once the script has run. */
  advance?: Duration;
}

interface Events {
  /** Anything that a panel shows may have changed. */
  change: null;
  /** The script was edited, or the simulation was acted on other than by playing. */
  action: null;
  activity: Activity;
  /** The editor should show this stretch of the script, and perhaps select it and take the focus. */
  reveal: { from: number; to: number; select?: boolean };
}

const NO_GRAPH: Graph = { now: 0, timeZone: "UTC", nextEvent: null, credits: 0, nodes: [], edges: [] };
/** The real time that one frame may spend in the engine. */
const FRAME_LIMIT = 40;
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
  log = new Log();
  graph = NO_GRAPH;
  calendar = new Calendar(NO_GRAPH.timeZone);
  /** Counts changes to the simulation. What was fetched at one revision holds until the next. */
  revision = 0;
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

  readonly #events = new EventTarget();
  #simulator: WorkerSimulator | null = null;
  #beginning: Beginning = {};
  /** The SQL that is running, or whose run threw. */
  #running: string | null = null;
  /** What a rewind left behind, until something else happens in its place. */
  #future: { end: number; log: Log } | null = null;

  constructor(private readonly engine: Pick<WorkerOptions, "wasm" | "worker"> = {}) {}

  get ready(): boolean {
    return this.#simulator !== null;
  }

  /** For looking. Whatever changes the simulation goes through the session, so that panels hear of it. */
  get simulator(): WorkerSimulator {
    if (!this.#simulator) throw new Error("The engine is not running. Reload the page to try again.");
    return this.#simulator;
  }

  get start(): number {
    return this.#simulator?.start.getTime() ?? 0;
  }

  /** Like `revision`, but while the clock plays it changes only now and then. It suits what is slow to fetch. */
  get slowRevision(): number {
    return this.player.playing ? -Math.ceil(performance.now() / SLOW_REVISION_MILLIS) : this.revision;
  }

  /** The latest moment that `seek` can reach. */
  get horizon(): number {
    return this.#future?.end ?? this.graph.now;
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
  async open(script: string, beginning: Beginning = {}): Promise<boolean> {
    const { setup, advance, ...options } = beginning;
    this.jobs.cancel();
    this.script = script;
    this.problem = this.bug = this.needs = null;
    const opened = await this.jobs.run(
      options.restore ? "Replaying the simulation" : "Running the script",
      async (run) => {
        await this.#replace({ ...options, ...run });
        this.#beginning = beginning;
        this.#future = null;
        this.log = new Log();
        this.#show(await this.simulator.frame());
        if (options.restore) {
          this.needs = { ...(await this.simulator.needs(script)), script };
        } else {
          if (setup) await this.simulator.execute(setup, run);
          await this.#load(script, run);
          if (advance) await this.#pass(advance, run);
        }
        this.#show(await this.simulator.frame());
        return true;
      },
    );
    return opened ?? false;
  }

  /** What another simulator needs in order to run a script as this one would. */
  async conditions(): Promise<Pick<WorkerOptions, "wasm" | "worker" | "seed" | "start" | "assumptions">> {
    const figures = (await this.#simulator?.assumptions().catch(() => undefined)) ?? [];
    const changed = figures.filter((figure) => figure.value !== figure.default);
    const assumptions = Object.fromEntries(changed.map(({ name, value }) => [name, value]));
    return { ...this.engine, seed: this.#simulator?.seed, start: this.#simulator?.start, assumptions };
  }

  /** Starts afresh from the script as it stands, under the same assumptions. */
  async restart(): Promise<void> {
    this.jobs.cancel();
    const { seed, start, assumptions } = await this.conditions();
    await this.open(this.script, { setup: this.#beginning.setup, seed, start, assumptions });
    // The script may be new, with other names and far longer lags than the view was set for.
    if (!this.selected) this.selectLast();
    const lags = this.graph.nodes.flatMap(({ targetLag }) => targetLag ?? []);
    if (lags.length > 0 && this.span < 2 * Math.min(...lags)) this.setSpan(Math.min(4 * Math.min(...lags), 7 * DAY));
    this.#emit("action", null);
  }

  /** Continues the simulation with some SQL. */
  run(sql: string): Promise<LogEntry[] | null> {
    return this.#act("Running SQL", (run) =>
      this.#record(sql, null, this.simulator.execute(sql, { onError: "continue", ...run })),
    );
  }

  /** Continues it with a stretch of the script or, if that is empty, with the statement at that place. */
  async runPart(start: number, end: number): Promise<void> {
    const { script } = this;
    await this.#act("Running SQL", async (run) => {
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
    return (await this.#act("Setting the fault", () => this.simulator.inject(name, fault))) !== null;
  }

  async assume(assumptions: Record<string, number>): Promise<void> {
    await this.#act("Changing the model", () => this.simulator.assume(assumptions));
  }

  /** Goes to any moment up to the horizon. */
  async seek(time: number): Promise<void> {
    this.player.pause();
    await this.jobs.run("Rewinding", async ({ onProgress }) => {
      const future = (this.#future ??= { end: this.simulator.now.getTime(), log: this.log });
      await this.simulator.rewind(time, { onProgress });
      this.log = future.log.until(time);
      this.#show(await this.simulator.frame());
      this.#emit("action", null);
    });
  }

  edit(script: string): void {
    if (script === this.script) return;
    this.script = script;
    this.#emit("action", null);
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

  /** Frees the worker. The session can be opened again. */
  close(): void {
    this.jobs.cancel();
    this.#simulator?.close();
    this.#simulator = null;
    this.graph = NO_GRAPH;
    this.player.pause();
  }

  /** The simulator that is running stays until the new one is ready. */
  async #replace(options: WorkerOptions): Promise<void> {
    const simulator = await createWorkerSimulator({ ...this.engine, ...options });
    if (options.signal?.aborted) {
      simulator.close();
      throw options.signal.reason;
    }
    this.#simulator?.close();
    this.#simulator = simulator;
    this.problem = simulator.restoreNotice ?? this.problem;
  }

  /** Nothing runs while a variable lacks its value. */
  async #load(script: string, run: RunOptions): Promise<void> {
    const { simulator, tables } = this;
    const needs = await simulator.needs(script, { tables });
    this.needs = { ...needs, script };
    if (needs.variables.some(({ value, isRequired }) => isRequired && value === null)) return;
    await this.#record(script, { script, offset: 0 }, simulator.load(script, { tables, onError: "continue", ...run }));
  }

  async #record(sql: string, source: Source | null, running: Promise<TextResult[]>): Promise<LogEntry[]> {
    this.#running = sql;
    const results = await running;
    const fault = results.find(({ error }) => error?.kind === "internal")?.error;
    if (fault) this.#fail(new SqlError(fault));
    this.#running = null;
    return this.log.add(results, this.simulator.now.getTime(), source);
  }

  async #pass(duration: Duration, run: RunOptions): Promise<void> {
    // An advance reports only its own activity, so what came before it is collected first.
    this.#show(await this.simulator.frame());
    this.#hear(await this.simulator.advance(duration, run));
  }

  #act<Result>(label: string, work: (run: Required<RunOptions>) => Promise<Result>): Promise<Result | null> {
    return this.jobs.run(label, async (run) => {
      const result = await work(run);
      this.#future = null;
      this.#show(await this.simulator.frame());
      this.#emit("action", null);
      return result;
    });
  }

  async #tick(millis: number): Promise<void> {
    const simulator = this.#simulator;
    if (!simulator || this.jobs.busy) return;
    this.#future = null;
    try {
      this.#show(await simulator.frame({ advance: millis, timeLimit: FRAME_LIMIT }));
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
    this.log.notice(activity.events);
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
