// The interface of a simulator that runs in a Web Worker.

import type { Duration, ExecuteOptions, LoadOptions, Row, Scripts, SimulatorOptions, Time } from "../options.js";
import type { Simulator } from "../simulator.js";
import type { Activity, Graph, StatementSummary } from "../wire.js";
import type { PlainMethod } from "./protocol.js";

/** `signal` and `onProgress` apply to the replay of a save. */
export interface WorkerOptions extends Omit<SimulatorOptions, "python">, RunOptions {
  /** The address of `lagline.worker.js`; by default the one beside this module. It may be on another origin. */
  worker?: string | URL;
}

/** For calls that may take long. */
export interface RunOptions {
  /**
   * Stops the work at the next event, and the call resolves with what was done. A statement that does not stop within
   * two seconds is ended with its worker: the call then rejects with the signal's reason, and has changed nothing.
   */
  signal?: AbortSignal;
  /** Called about ten times a second. */
  onProgress?: (progress: RunProgress) => void;
}

export interface RunProgress {
  /** The clock, in milliseconds since the epoch. */
  now: number;
  /** From 0 to 1: of the script's text, or of the time to pass. */
  fraction: number;
}

export interface WorkerExecuteOptions extends ExecuteOptions, RunOptions {
  /** The most rows that each result brings; 10,000 by default. */
  maxRows?: number;
}

/** The outcome of one statement, as plain data. */
export interface TextResult extends StatementSummary {
  /** The name of its script, if that was given one for `load`. */
  file?: string;
  /** The first rows, as a worksheet shows them. */
  rows: (string | null)[][];
  /** How many rows there were in all. */
  total: number;
}

export interface FrameRequest {
  /** How far to move the clock first; not at all by default. */
  advance?: Duration;
  /** Stop advancing after this many milliseconds of real time, wherever the clock has got to. */
  timeLimit?: number;
}

export interface Frame {
  graph: Graph;
  /** All that happened since the last `frame`, `advance` or `rewind`, during scripts too. */
  activity: Activity;
}

type Promised<T> = {
  [Name in keyof T]: T[Name] extends (...args: infer Args) => infer Value ? (...args: Args) => Promise<Value> : never;
};

/** Calls run one at a time, in the order made. They reject with the errors that a `Simulator` throws. */
export interface WorkerSimulator extends Promised<Pick<Simulator, PlainMethod>> {
  /** The clock, as of the last call that finished. */
  readonly now: Date;
  /** Where the clock started. */
  readonly start: Date;
  /** What decides every random value. */
  readonly seed: number;
  /** Set if a restored save replayed to a different state than was saved. */
  readonly restoreNotice: string | undefined;
  /** When each action that led here, such as a script or an insert, began and ended. Empty if no log is kept. */
  readonly actions: { start: number; end: number }[];

  /** Runs a script, and returns a result for each statement. */
  execute(sql: string, options?: WorkerExecuteOptions): Promise<TextResult[]>;
  /** Like `execute`, for a pipeline as people have it: in any order, with variables, data files and sample data. */
  load(scripts: Scripts, options?: WorkerExecuteOptions & LoadOptions): Promise<TextResult[]>;
  /** Runs a script, and returns the last statement's rows. */
  query<T = Row>(sql: string, options?: RunOptions): Promise<T[]>;
  /** Moves the clock, runs all that falls due, and returns what happened meanwhile. */
  advance(duration: Duration, options?: RunOptions): Promise<Activity>;
  /** Advances, and returns the graph and what happened: one frame of an animation. */
  frame(request?: FrameRequest): Promise<Frame>;
  /** Goes back to an earlier moment. Until the next action or advance, it can go forward again too. */
  rewind(time: Time, options?: Pick<RunOptions, "onProgress">): Promise<void>;
  /** Ends the worker at once. Calls still waiting reject. */
  close(): void;
}
