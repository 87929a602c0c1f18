// Queues calls to a worker, keeps a copy of its log, and replaces the worker if it ends.

import { closedError, messageOf, SqlError } from "../errors.js";
import type { Opening } from "../opening.js";
import type { History, TimedEntry } from "../session/log.js";
import { Connection, WorkerLost } from "./connection.js";
import { type Call, type Outcome, unpackError } from "./protocol.js";
import type { RunOptions } from "./types.js";

export class Supervisor {
  /** The clock, as of the last call that finished. */
  now: number;
  readonly #address: URL;
  readonly #module: WebAssembly.Module;
  readonly #options: History["options"];
  readonly #addresses: Pick<Opening, "sandbox" | "jinja">;
  /** Undefined if the worker keeps no log. */
  #entries: TimedEntry[] | undefined;
  #connection: Connection | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  constructor(address: URL, module: WebAssembly.Module, { history: { options }, sandbox, jinja }: Opening) {
    this.#address = address;
    this.#module = module;
    this.#options = options;
    this.#addresses = { sandbox, jinja };
    this.now = options.start;
  }

  get entries(): readonly TimedEntry[] {
    return this.#entries ?? [];
  }

  /** Starts a worker and replays a history in it. Returns the notice of a save that replayed differently. */
  async open(opening: Opening, options?: RunOptions): Promise<string | undefined> {
    const connection = (this.#connection = new Connection(this.#address));
    try {
      const outcome = await connection.call({ method: "open", args: [this.#module, opening] }, options);
      options?.signal?.throwIfAborted();
      if (outcome.error) throw unpackError(outcome.error);
      return this.#accept(outcome) as string | undefined;
    } catch (error) {
      connection.end(error);
      if (!(error instanceof WorkerLost)) throw error;
      const cure =
        "Serve the package's lagline.worker.js, and pass its address as `worker`. A Content Security Policy must " +
        "allow it in worker-src (and blob: too, if it is on another origin).";
      throw new Error(`Could not start the worker from ${this.#address}: ${error.message}\n${cure}`, { cause: error });
    }
  }

  /** `complete` may add to the call when its turn has come. */
  async call<T>(call: Call, options?: RunOptions, complete?: (call: Call) => Promise<Call>): Promise<T> {
    const copy = snapshot(call);
    const result = this.#queue.then(async () => this.#run(complete ? await complete(copy) : copy, options));
    // The caller hears of a failure; the queue only goes on.
    this.#queue = result.catch(() => undefined);
    return result as Promise<T>;
  }

  close(): void {
    this.#isClosed = true;
    this.#entries = undefined;
    this.#connection?.end(closedError());
  }

  async #run(call: Call, options?: RunOptions): Promise<unknown> {
    if (this.#isClosed) throw closedError();
    if (this.#connection?.hasEnded) await this.#reopen();
    try {
      return this.#accept(await (this.#connection as Connection).call(call, options));
    } catch (error) {
      if (!(error instanceof WorkerLost)) throw error;
      const hint = this.#entries && "The simulation goes on from where it was before this call.";
      throw new SqlError({ kind: "internal", message: `The worker stopped. ${error.message}`, hint });
    }
  }

  async #reopen(): Promise<void> {
    if (!this.#entries) {
      const message = "The worker stopped, and there is no log from which to bring the simulation back.";
      throw new SqlError({ kind: "internal", message, hint: "Create another simulator." });
    }
    await this.open({
      isRecording: true,
      ...this.#addresses,
      history: { options: this.#options, entries: this.#entries, now: this.now },
    });
  }

  #accept({ value, error, now, log }: Outcome): unknown {
    this.now = now ?? this.now;
    this.#entries = log && (this.#entries ?? []);
    if (log && this.#entries) {
      this.#entries.length = log.keep;
      for (const entry of log.add) this.#entries.push(entry);
    }
    if (error) throw unpackError(error);
    return value;
  }
}

/** A call waits its turn, and meanwhile the caller may reuse what it passed, such as a buffer of rows. */
function snapshot(call: Call): Call {
  try {
    return structuredClone(call);
  } catch (cause) {
    throw new TypeError(`Only plain data can be sent to a worker. ${messageOf(cause)}`, { cause });
  }
}
