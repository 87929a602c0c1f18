// Steps the engine through what has been started, and answers the procedures that it calls.

import type { RunStatement } from "../bodies/javascript/sandbox.js";
import type { Progress } from "../wire.js";
import type { Calls } from "./calls.js";
import type { Engine, HandlerRequest } from "./engine.js";

/** Asked before each step, with the number of steps taken. */
export type ShouldStop = (steps: number) => boolean;

export class Stepper {
  steps = 0;
  /** Whether `shouldStop` has said so. */
  isStopped = false;
  #progress: Progress = "running";
  #request: HandlerRequest | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly calls: Calls,
    private readonly shouldStop: ShouldStop,
  ) {}

  get isOver(): boolean {
    return this.isStopped || this.#progress === "done" || this.#progress === "blocked";
  }

  /** Whether a request is open. A checkpoint cannot be taken then. */
  get isAsking(): boolean {
    return this.#request !== undefined;
  }

  /** Takes a step, or answers a request. Beneath a JavaScript procedure, it goes on to take many more. */
  next(): void {
    if (this.#request) {
      if (this.#request.about.kind === "procedure") this.calls.tidy(() => this.engine.hostedCalls());
      const reply = this.calls.answerProcedure(this.#request, this.#runStatement);
      if (reply !== undefined) this.#note(this.engine.reply(reply));
    } else if (this.shouldStop(this.steps)) {
      this.isStopped = true;
    } else {
      this.steps += 1;
      this.#note(this.engine.step());
    }
  }

  readonly #runStatement: RunStatement = (call, reply, deadline) => {
    this.#note(this.engine.reply(reply));
    while (!this.isOver) {
      const about = this.#request?.about;
      // The outcome of a body further up the stack can only reach it if this one gives way.
      if (about?.kind === "resume" && this.calls.sandbox.isOnStack(about.call))
        return about.call === call ? this.#request : undefined;
      if (performance.now() >= deadline) break;
      this.next();
    }
    return undefined;
  };

  #note(progress: Progress): void {
    this.#progress = progress;
    this.#request = progress === "asking" ? this.engine.handlerRequest() : undefined;
  }
}
