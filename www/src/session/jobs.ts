// Work that the reader waits for: one job at a time, with progress, and a way to cancel.

import type { RunOptions } from "lagline/worker";

export interface Job {
  label: string;
  /** From 0 to 1. */
  fraction: number;
  /** Whether it has taken long enough to be worth showing. */
  slow: boolean;
  cancel: () => void;
}

type Work<Result> = (options: Required<RunOptions>) => Promise<Result>;

const SLOW_MILLIS = 400;

export class Jobs {
  current: Job | null = null;
  #queue: Promise<unknown> = Promise.resolve();
  readonly #waiting = new Set<AbortController>();

  constructor(
    private readonly changed: () => void,
    private readonly failed: (error: unknown) => void,
  ) {}

  get busy(): boolean {
    return this.#waiting.size > 0;
  }

  /** Gives null if the work failed, or was cancelled before it had a result. */
  run<Result>(label: string, work: Work<Result>): Promise<Result | null> {
    const control = new AbortController();
    this.#waiting.add(control);
    const result = this.#queue.then(() => this.#perform(label, control, work));
    this.#queue = result;
    this.changed();
    return result;
  }

  /** Looks at the simulation once the jobs so far have ended, and before any later one starts. */
  between<Result>(look: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(look);
    this.#queue = result.catch(() => undefined);
    return result;
  }

  readonly cancel = (): void => {
    for (const control of this.#waiting) control.abort();
  };

  async #perform<Result>(label: string, control: AbortController, work: Work<Result>): Promise<Result | null> {
    const { signal } = control;
    const job = (this.current = { label, fraction: 0, slow: false, cancel: this.cancel });
    const update = (change: Partial<Job>): void => {
      Object.assign(job, change);
      this.changed();
    };
    const timer = setTimeout(() => update({ slow: true }), SLOW_MILLIS);
    try {
      return signal.aborted ? null : await work({ signal, onProgress: ({ fraction }) => update({ fraction }) });
    } catch (error) {
      if (!signal.aborted) this.failed(error);
      return null;
    } finally {
      clearTimeout(timer);
      this.#waiting.delete(control);
      this.current = null;
      this.changed();
    }
  }
}
