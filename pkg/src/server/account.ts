// The served account: it runs its sessions' scripts in short slices, and keeps its clock moving with the wall clock.
//
// Every action on the engine ends before control returns, so a request never finds one half done.

import { messageOf, SqlError } from "../errors.js";
import type { Engine } from "../session/engine.js";
import type { Command } from "../session/log.js";
import { finish, type ShouldStop } from "../session/machine.js";
import type { Session } from "../session/session.js";
import type { Login, SessionState } from "../wire.js";

const SLICE_MILLIS = 20;
const TICK_MILLIS = 100;
const NO_ROWS = { maxRows: 0, withText: false };

/** A script for one session. It waits its turn behind that session's others. */
export interface Job {
  command: Command;
  /** Takes the outcome from the engine. */
  end(engine: Engine): void;
  fail(error: Error): void;
}

export const cancelled = (): SqlError =>
  new SqlError({ kind: "snowflake", code: "000604", sqlState: "57014", message: "SQL execution canceled" });

export class ServedAccount {
  readonly #session: Session;
  readonly #speed: number;
  readonly #warn: (message: string) => void;
  /** By session. The first of each has been started. */
  readonly #queues = new Map<number, Job[]>();
  readonly #ticker: NodeJS.Timeout;
  #nextSlice: NodeJS.Immediate | undefined;
  #followedAt = performance.now();
  #lastSession: number;
  #lastWarning = "";

  /** Sessions are numbered on from `lastSession`, since a query's id follows from its session's number. */
  constructor(session: Session, speed: number, lastSession: number, warn: (message: string) => void) {
    this.#session = session;
    this.#speed = speed;
    this.#lastSession = lastSession;
    this.#warn = warn;
    this.#ticker = setInterval(() => this.#work(), TICK_MILLIS);
  }

  look<T>(read: (engine: Engine) => T): T {
    return this.#session.look(read);
  }

  /** For a command that takes no time. */
  perform(command: Command): void {
    finish(this.#session.perform(command, NO_ROWS));
  }

  openSession(login?: Login): number {
    const taken = this.look((engine) => engine.sessions()).map(({ session }) => session);
    const session = Math.max(this.#lastSession, ...taken) + 1;
    this.perform(login ? { logIn: { session, login } } : { openSession: { session } });
    return (this.#lastSession = session);
  }

  closeSession(session: number): void {
    this.#abandon(session, cancelled());
    this.perform({ closeSession: { session } });
    this.#work();
  }

  submit(session: number, job: Job): void {
    const queue = this.#queues.get(session);
    if (queue) return void queue.push(job);
    this.#followWallClock();
    this.#start(session, [job]);
    this.#runScripts();
  }

  cancel(session: number, job: Job): void {
    const queue = this.#queues.get(session) ?? [];
    const position = queue.indexOf(job);
    if (position === 0) this.perform({ cancelStatement: { session } });
    else if (position > 0) queue.splice(position, 1)[0]?.fail(cancelled());
    this.#runScripts();
  }

  stateOf(session: number, job: Job): SessionState | "queued" {
    const position = this.#queues.get(session)?.indexOf(job) ?? -1;
    return position < 0 ? "idle" : position > 0 ? "queued" : this.#state(session);
  }

  stop(): void {
    clearInterval(this.#ticker);
    clearImmediate(this.#nextSlice);
  }

  #work(): void {
    this.#followWallClock();
    this.#runScripts();
  }

  /** If the simulation cannot keep up, the time that it missed is let go. */
  #followWallClock(): void {
    const millis = Math.floor((performance.now() - this.#followedAt) * this.#speed);
    if (millis === 0) return;
    this.#followedAt += millis / this.#speed;
    try {
      finish(this.#session.advance(millis, endOfSlice()));
    } catch (error) {
      const warning = `The clock cannot move on. ${messageOf(error)}`;
      if (warning !== this.#lastWarning) this.#warn((this.#lastWarning = warning));
    }
  }

  /** The clock jumps ahead for a running script. One that waits for a lock does so by the wall clock. */
  #runScripts(): void {
    const isLate = endOfSlice();
    try {
      for (let sessions = this.#collect(); sessions.length > 0; sessions = this.#collect()) {
        const waited = sessions;
        if (isLate(1)) return this.#continueSoon();
        let wasStopped = false;
        const shouldStop: ShouldStop = (steps) =>
          (wasStopped = isLate(steps) || (steps > 0 && waited.some((each) => this.#state(each) === "blocked")));
        finish(this.#session.perform({ wait: { sessions } }, NO_ROWS, shouldStop));
        // Nothing that is due can end these scripts, so only another request can.
        if (!wasStopped && waited.every((each) => this.#state(each) === "running")) return;
      }
    } catch (error) {
      this.#giveUp(error as Error);
    }
  }

  #continueSoon(): void {
    this.#nextSlice ??= setImmediate(() => {
      this.#nextSlice = undefined;
      this.#runScripts();
    });
  }

  /** Ends the jobs whose scripts have ended, and starts the next. It returns the sessions that can go on. */
  #collect(): number[] {
    for (const session of this.#queues.keys()) {
      while (this.#queues.has(session) && this.#state(session) === "idle") {
        const [job, ...rest] = this.#queues.get(session) as [Job, ...Job[]];
        this.look((engine) => job.end(engine));
        this.#start(session, rest);
      }
    }
    return [...this.#queues.keys()].filter((session) => this.#state(session) === "running");
  }

  #start(session: number, queue: Job[]): void {
    for (let job = queue[0]; job; job = queue[0]) {
      try {
        this.perform(job.command);
        return void this.#queues.set(session, queue);
      } catch (error) {
        queue.shift()?.fail(error as Error);
      }
    }
    this.#queues.delete(session);
  }

  /** After a crash the engine is back where it was, so the scripts under way would only crash it again. */
  #giveUp(error: Error): void {
    for (const session of [...this.#queues.keys()]) {
      this.#abandon(session, error);
      if (this.#session.isAlive) this.perform({ cancelStatement: { session } });
    }
  }

  #abandon(session: number, error: Error): void {
    for (const job of this.#queues.get(session) ?? []) job.fail(error);
    this.#queues.delete(session);
  }

  #state(session: number): SessionState {
    return this.look((engine) => engine.sessionStatus(session)).state;
  }
}

function endOfSlice(): ShouldStop {
  const deadline = performance.now() + SLICE_MILLIS;
  return (steps) => steps > 0 && performance.now() > deadline;
}
