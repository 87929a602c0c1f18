// One end of a channel between two threads, on which either can block until the other has spoken.

import type { MessagePort } from "node:worker_threads";

export interface LineEnd {
  port: MessagePort;
  /** How many messages each end has been sent. */
  counts: Int32Array;
  own: 0 | 1;
}

/** What the host sends: a message of messages.ts, and the clock. */
export interface Sent {
  message: string;
  now: number;
}

export class Line<Out, In> {
  #received = 0;

  constructor(private readonly end: LineEnd) {}

  send(message: Out): void {
    const { port, counts, own } = this.end;
    port.postMessage(message);
    Atomics.add(counts, 1 - own, 1);
    Atomics.notify(counts, 1 - own);
  }

  /** Undefined if nothing came in time. */
  receive(millis = Infinity): In | undefined {
    const { port, counts, own } = this.end;
    while (Atomics.load(counts, own) === this.#received)
      if (Atomics.wait(counts, own, this.#received, millis) === "timed-out") return undefined;
    this.#received += 1;
    return process.getBuiltinModule("node:worker_threads").receiveMessageOnPort(port)?.message as In;
  }
}
