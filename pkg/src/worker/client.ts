// A simulator in a Web Worker, so that a page stays responsive while it works.

import { asBytes, checkOptions } from "../checks.js";
import { compileWasm } from "../compile.js";
import { decodeStaged } from "../files/staged.js";
import { readOpening, SIMULATOR_OPTIONS } from "../opening.js";
import type { AccountOptions } from "../wire.js";
import { type Call, PLAIN_METHODS, type PlainMethod } from "./protocol.js";
import { Supervisor } from "./supervisor.js";
import type { RunOptions, WorkerOptions, WorkerSimulator } from "./types.js";

const RUN_OPTIONS = ["signal", "onProgress"] as const;

/** Makes a simulator that runs in a Web Worker of its own. */
export async function createWorkerSimulator(options: WorkerOptions = {}): Promise<WorkerSimulator> {
  const opening = readOpening(checkOptions("the options", options, [...SIMULATOR_OPTIONS, ...RUN_OPTIONS, "worker"]));
  if (typeof Worker === "undefined") {
    throw new Error('There are no Web Workers here. In Node, use createSimulator from "lagline".');
  }
  const worker = options.worker ?? new URL("./lagline.worker.js", import.meta.url);
  const address = new URL(worker, globalThis.document?.baseURI ?? location.href);
  const supervisor = new Supervisor(address, await compileWasm(options.wasm), opening);
  const simulator = facade(supervisor, opening.history.options, await supervisor.open(opening, options));
  try {
    if (options.assumptions !== undefined) await simulator.assume(options.assumptions);
  } catch (error) {
    simulator.close();
    throw error;
  }
  return simulator;
}

function facade(
  supervisor: Supervisor,
  { seed, start }: AccountOptions,
  restoreNotice: string | undefined,
): WorkerSimulator {
  const forward =
    (method: Call["method"]) =>
    (...args: unknown[]) =>
      supervisor.call<never>({ method, args });
  const plain = Object.fromEntries(PLAIN_METHODS.map((method) => [method, forward(method)]));

  /** A method with one argument, then options. */
  const long =
    (method: Call["method"], known: readonly string[]) =>
    async (subject: unknown, options: RunOptions = {}) => {
      const { signal, onProgress, ...rest } = checkOptions("the options", options, known as (keyof RunOptions)[]);
      return supervisor.call<never>({ method, args: [subject, rest] }, { signal, onProgress });
    };

  return {
    get now() {
      return new Date(supervisor.now);
    },
    get start() {
      return new Date(start);
    },
    get actions() {
      return supervisor.entries.map(({ at, end }) => ({ start: at, end }));
    },
    seed,
    restoreNotice,
    ...(plain as Record<PlainMethod, ReturnType<typeof forward>>),
    put: (location, content) => supervisor.call({ method: "put", args: [location, content] }, undefined, withDecoded),
    frame: forward("frame"),
    execute: long("execute", [...RUN_OPTIONS, "onError", "maxRows"]),
    load: long("load", [...RUN_OPTIONS, "variables", "tables", "stub", "context", "onError", "maxRows"]),
    query: long("query", RUN_OPTIONS),
    advance: long("advance", RUN_OPTIONS),
    rewind: long("rewind", ["onProgress"]),
    close: () => supervisor.close(),
  };
}

/** The worker's one script cannot fetch a decoder, so a staged file is decoded here. */
async function withDecoded({ method, args }: Call): Promise<Call> {
  const bytes = asBytes(args[1]);
  return { method, args: [...args, bytes && (await decodeStaged(bytes))] };
}
