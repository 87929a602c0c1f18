// One of an account's sessions, as a connection to Snowflake has one.

import * as actions from "./actions.js";
import { checkOptions, checkText } from "./checks.js";
import type { Duration, Row, StatementOptions } from "./options.js";
import { Result } from "./result.js";
import { ALL_ROWS, run } from "./script.js";
import type { Command } from "./session/log.js";
import { finish } from "./session/machine.js";
import type { Session } from "./session/session.js";
import { toBinds } from "./values/bind.js";
import type { Description, SessionStatus } from "./wire.js";

/** It has its own database, schema and warehouse in use, and its own variables, temporary objects and transaction. */
export class SqlSession {
  /** By which `simulator.session(id)` finds it again, as in a restored save. */
  readonly id: number;
  readonly #simulation: () => Session;
  #isClosed = false;

  /** @internal */
  constructor(simulation: () => Session, id: number) {
    this.#simulation = simulation;
    this.id = id;
  }

  /** Runs a script to its end. If it must wait for a lock, the clock moves on until that is free or times out. */
  execute(sql: string, options: StatementOptions = {}): Result[] {
    return this.#perform({ execute: this.#script(sql, options) });
  }

  /** Runs a script, and returns the last statement's rows. */
  query<T = Row>(sql: string, binds?: readonly unknown[]): T[] {
    return this.execute(sql, { binds }).at(-1)?.rows<T>() ?? [];
  }

  /** Starts a script and returns at once. It goes on whenever the clock moves, while other sessions work. */
  submit(sql: string, options: StatementOptions = {}): void {
    this.#perform({ submit: this.#script(sql, options) });
  }

  /** Takes the results of the submitted script, or gives undefined if it has not ended. A failure is a result's `error`. */
  poll(): Result[] | undefined {
    if (this.status().state !== "idle") return undefined;
    const results = finish(this.#open.perform({ poll: this.id }, { maxRows: ALL_ROWS, withText: true }));
    return results.map((data) => new Result(data));
  }

  /** Moves the clock until the submitted script has ended, or by `timeout` at most. Then it polls. */
  wait(timeout?: Duration): Result[] | undefined {
    const simulation = this.#open;
    const horizon = timeout === undefined ? timeout : simulation.now + simulation.duration("timeout", timeout);
    this.#perform({ wait: { sessions: [this.id], horizon } });
    if (horizon !== undefined && this.status().state !== "idle") finish(simulation.advance(horizon - simulation.now));
    return this.poll();
  }

  /** Fails the statement under way, and drops the rest of its script. */
  cancel(): void {
    this.#perform({ cancelStatement: { session: this.id } });
  }

  /** The columns that one statement would answer with. Nothing is run. */
  describe(sql: string, binds: readonly unknown[] = []): Description {
    const statement = [this.id, checkText("sql", sql), toBinds(binds)] as const;
    return this.#open.look((engine) => engine.describe(...statement));
  }

  /** Whether it is idle, running or blocked, and what it has in use. */
  status(): SessionStatus {
    return this.#open.look((engine) => engine.sessionStatus(this.id));
  }

  /** Cancels its statement, rolls back its transaction and drops its temporary objects. */
  close(): void {
    if (!this.#isClosed) this.#perform({ closeSession: { session: this.id } });
    this.#isClosed = true;
  }

  /** A later session may have the same id. */
  get #open(): Session {
    if (this.#isClosed) throw new Error("This session is closed. Open another with session().");
    return this.#simulation();
  }

  #script(sql: string, options: StatementOptions): Extract<Command, { submit: unknown }>["submit"] {
    const { binds } = checkOptions("the options", options, ["onError", "binds"]);
    return { ...actions.script(sql, options), session: this.id, binds: binds === undefined ? binds : toBinds(binds) };
  }

  #perform(command: Command): Result[] {
    return finish(run(this.#open, command, { maxRows: ALL_ROWS, withText: true })).map((data) => new Result(data));
  }
}
