// The past of one simulator as the page keeps it: its log, and what lies ahead of the moment shown after a rewind.

import type { RunOptions, WorkerSimulator } from "lagline/worker";
import { Log } from "./log.ts";
import { guessSetup, setupOf, withFewRows, type Setup, type Snapshot } from "./snapshot.ts";

type Progress = Pick<RunOptions, "onProgress">;

const SAVED_ROWS = 1000;

export class History {
  log = new Log();
  /** Whether the reader has done anything to this run that a restart would not do again. */
  isWorkedOn = false;
  #setup: Setup;
  /** What a rewind left behind, until something else happens in its place. */
  #future: { snapshot: Snapshot; log: Log } | null = null;

  /** `abandoned` is the run that a restart, or a new course after a rewind, last took the place of. */
  constructor(
    private readonly simulator: WorkerSimulator,
    public abandoned: Snapshot | undefined,
  ) {
    this.#setup = { earliest: this.#now, end: this.#now };
  }

  get earliest(): number {
    return this.#setup.earliest;
  }

  /** The latest moment that was reached, if the simulation has been rewound. */
  get end(): number | undefined {
    return this.#future?.snapshot.end;
  }

  get #now(): number {
    return this.simulator.now.getTime();
  }

  /** The script has just been run. */
  endSetup(script: string): void {
    this.#setup = setupOf(script, this.simulator.start.getTime(), this.#now);
  }

  /** The simulator has just replayed the snapshot's save. */
  async restore({ save, setup, log, moment, isWorkedOn = true }: Snapshot, progress: Progress): Promise<void> {
    // If the replay came out differently, its statements may have too.
    this.log = log && !this.simulator.restoreNotice ? Log.from(log) : new Log(false);
    this.isWorkedOn = isWorkedOn;
    this.#setup = setup ?? guessSetup(save, this.simulator);
    if (moment === undefined || moment >= this.#now) return;
    this.#future = { snapshot: this.#around(save), log: this.log };
    await this.seek(moment, progress);
  }

  async snapshot(): Promise<Snapshot> {
    const rewound = this.#future && { ...this.#future.snapshot, moment: this.#now };
    return { ...(rewound ?? this.#around(await this.simulator.save())), abandoned: this.abandoned };
  }

  /** Moves along what has already happened. */
  async seek(time: number, progress: Progress = {}): Promise<void> {
    this.#future ??= { snapshot: this.#around(await this.simulator.save()), log: this.log };
    await this.simulator.rewind(Math.max(time, this.earliest), progress);
    this.log = this.#future.log.until(this.#now);
  }

  /**
   * After a rewind into the run of the script, time passes as it did then, so that the rest of the script is not lost.
   * Gives how much of the time is left to pass.
   */
  async finishSetup(millis: number): Promise<number> {
    const step = this.#future ? Math.max(0, Math.min(millis, this.#setup.end - this.#now)) : 0;
    if (step > 0) await this.seek(this.#now + step);
    return millis - step;
  }

  /** Something new happens at that moment, in place of whatever a rewind left behind. */
  diverge(moment: number): void {
    if (!this.#future) return;
    if (moment < (this.end ?? 0)) this.abandoned = this.#future.snapshot;
    this.#future = null;
    this.#setup = { ...this.#setup, end: Math.min(this.#setup.end, moment) };
  }

  #around(save: string): Snapshot {
    const { isWorkedOn } = this;
    return { save, end: this.#now, setup: this.#setup, log: withFewRows(this.log.saved, SAVED_ROWS), isWorkedOn };
  }
}
