// What the worker does for each call: the simulator's methods, with the long ones run in slices.

import * as actions from "../actions.js";
import { checkOptions, checkTime, checkWhole, wrongType } from "../checks.js";
import { Loading, throwFailure } from "../loading/load.js";
import { plan } from "../loading/plan.js";
import type { Duration, LoadOptions, Row, Scripts, Time } from "../options.js";
import { Result } from "../result.js";
import { ALL_ROWS, query, run } from "../script.js";
import type { ResultData } from "../session/engine.js";
import type { ShouldStop, Work } from "../session/machine.js";
import type { Copying, Session } from "../session/session.js";
import { Simulator } from "../simulator.js";
import type { Activity } from "../wire.js";
import type { Pacer } from "./pacer.js";
import type { Call } from "./protocol.js";
import type { Frame, FrameRequest, TextResult, WorkerExecuteOptions } from "./types.js";

const DEFAULT_MAX_ROWS = 10_000;

export class Service {
  readonly #session: Session;
  readonly #simulator: Simulator;

  constructor(session: Session) {
    this.#session = session;
    this.#simulator = new Simulator(session);
  }

  call(method: Exclude<Call["method"], "open">, args: unknown[], pacer: Pacer): unknown {
    switch (method) {
      case "execute":
        return this.#execute(pacer, ...(args as [string, WorkerExecuteOptions]));
      case "load":
        return this.#load(pacer, ...(args as [Scripts, WorkerExecuteOptions & LoadOptions]));
      case "query":
        return this.#query(pacer, ...(args as [string]));
      case "advance":
        return this.#advance(pacer, ...(args as [Duration]));
      case "frame":
        return this.#frame(pacer, ...(args as [FrameRequest]));
      case "rewind":
        return this.#rewind(pacer, ...(args as [Time]));
      default:
        return Reflect.apply(this.#simulator[method], this.#simulator, args);
    }
  }

  async #execute(pacer: Pacer, sql: string, options: WorkerExecuteOptions): Promise<TextResult[]> {
    const work = run(this.#session, actions.execute(sql, options), copyingOf(options), pacer.isCancelled);
    return (await this.#runScript(pacer, sql, work)).map(toTextResult);
  }

  async #load(pacer: Pacer, scripts: Scripts, options: WorkerExecuteOptions & LoadOptions): Promise<TextResult[]> {
    const loading = new Loading(this.#session, plan(this.#session, scripts, options));
    const work = loading.run(options, copyingOf(options), pacer.isCancelled);
    const results = await pacer.run(work, () => ({ now: this.#session.now, fraction: loading.fraction }));
    return throwFailure(results, options).map(toTextResult);
  }

  #query(pacer: Pacer, sql: string): Promise<Row[]> {
    return this.#runScript(pacer, sql, query(this.#session, sql, pacer.isCancelled));
  }

  #runScript<T>(pacer: Pacer, sql: string, work: Work<T>): Promise<T> {
    const offset = (): number => this.#session.look((engine) => engine.scriptOffset());
    return pacer.run(work, () => ({ now: this.#session.now, fraction: offset() / (sql.length || 1) }));
  }

  async #advance(pacer: Pacer, duration: Duration): Promise<Activity> {
    const millis = this.#session.duration("duration", duration);
    this.#session.look((engine) => engine.discard());
    return this.#pass(pacer, millis, pacer.isCancelled);
  }

  async #pass(pacer: Pacer, millis: number, shouldStop: ShouldStop): Promise<Activity> {
    const session = this.#session;
    await pacer.runUntil(session.now + millis, session, session.advance(millis, shouldStop));
    return session.look((engine) => engine.takeActivity());
  }

  #rewind(pacer: Pacer, time: Time): Promise<void> {
    const session = this.#session;
    return pacer.runUntil(checkTime("time", time), session, session.rewind(time), session.options.start);
  }

  async #frame(pacer: Pacer, request: FrameRequest = {}): Promise<Frame> {
    checkOptions("the request", request, ["advance", "timeLimit"]);
    const { advance = 0, timeLimit = Infinity } = request;
    if (!(timeLimit >= 0)) throw wrongType("timeLimit", "milliseconds", timeLimit);
    const deadline = performance.now() + timeLimit;
    const isLate: ShouldStop = (steps) => steps > 0 && performance.now() > deadline;
    const activity = await this.#pass(pacer, this.#session.duration("advance", advance), isLate);
    return { activity, graph: this.#simulator.graph() };
  }
}

function copyingOf({ maxRows = DEFAULT_MAX_ROWS }: WorkerExecuteOptions): Copying {
  return { maxRows: maxRows === Infinity ? ALL_ROWS : checkWhole("maxRows", maxRows), withText: true };
}

export function toTextResult(data: ResultData): TextResult {
  const { summary, file, total } = data;
  return { ...summary, ...(file === undefined ? {} : { file }), rows: new Result(data).text(), total };
}
