// The entry point of lagline.worker.js: answers the page's calls, one at a time.

import type { Opening } from "../opening.js";
import type { TimedEntry } from "../session/log.js";
import { Session } from "../session/session.js";
import { Pacer } from "./pacer.js";
import { type Call, type LogPatch, type Outcome, packError, type Reply, type Request } from "./protocol.js";
import { Service } from "./service.js";

const reply = (message: Reply): void => postMessage(message);

let session: Session | undefined;
let service: Service | undefined;
let pacer: Pacer | undefined;
/** The page's copy of the log. */
const sent: TimedEntry[] = [];

addEventListener("message", ({ data }: MessageEvent<Request>) => {
  if (data === "cancel") pacer?.cancel();
  else void answer(data);
});

// A page is not told when its worker is ended from outside, but it can wait for a lock that the worker held.
if (globalThis.navigator?.locks) {
  const lock = `lagline-${crypto.randomUUID()}`;
  const holdForever = (): Promise<never> => new Promise(() => reply({ lock }));
  // A sandboxed frame has no locks, and does without.
  navigator.locks.request(lock, holdForever).catch(() => undefined);
}

async function answer(call: Call): Promise<void> {
  const outcome: Outcome = {};
  pacer = new Pacer((progress) => reply({ progress }));
  try {
    outcome.value = await dispatch(call, pacer);
  } catch (error) {
    outcome.error = packError(error);
  }
  if (session?.isAlive) outcome.now = session.now;
  if (session?.entries) outcome.log = patch(session.entries);
  reply({ outcome });
}

async function dispatch({ method, args }: Call, pacer: Pacer): Promise<unknown> {
  if (method === "open") return open(...(args as [WebAssembly.Module, Opening]), pacer);
  return service?.call(method, args, pacer);
}

async function open(module: WebAssembly.Module, opening: Opening, pacer: Pacer): Promise<string | undefined> {
  const { history, ...hosting } = opening;
  session = await Session.open(module, history.options, hosting);
  service = new Service(session);
  return pacer.runUntil(history.now, session, session.restore(history, pacer.isCancelled));
}

function patch(entries: readonly TimedEntry[]): LogPatch {
  while (sent.length > 0 && sent.at(-1) !== entries[sent.length - 1]) sent.pop();
  const keep = sent.length;
  const add = entries.slice(keep);
  for (const entry of add) sent.push(entry);
  return { keep, add };
}
