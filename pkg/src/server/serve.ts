// Opens an account, and serves it to Snowflake's drivers and to the playground.

import { once } from "node:events";
import { createServer, type IncomingMessage, type Server as HttpServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { checkChoice, checkFinite, checkOptions, checkText, checkWhole } from "../checks.js";
import { compileWasm } from "../compile.js";
import { messageOf } from "../errors.js";
import { readOpening } from "../opening.js";
import { loadPython } from "../bodies/python/load.js";
import type { Entry } from "../session/log.js";
import { finish } from "../session/machine.js";
import { Session } from "../session/session.js";
import { Simulator } from "../simulator.js";
import { ServedAccount } from "./account.js";
import { admit, HttpError, isLoopback, json, type Reply, send } from "./http.js";
import { failure } from "./messages.js";
import { DRIVER_PATHS, Protocol } from "./protocol.js";
import { StateFile } from "./state.js";
import type { ServeOptions, Server } from "./types.js";
import { Watch } from "./watch.js";

const OPTIONS = [
  "port",
  "host",
  "password",
  "speed",
  "state",
  "strict",
  "setup",
  "onStatement",
  "seed",
  "start",
  "assumptions",
  "wasm",
  "sandbox",
  "python",
] as const;
const MAX_SPEED = 1e9;
const FLUSH_MILLIS = 1000;

/** Serves a simulated account over Snowflake's driver protocol, until `close()`. */
export async function serve(options: ServeOptions = {}): Promise<Server> {
  return serveWith(
    checkOptions("the options", options, OPTIONS),
    (session, isNew) => isNew && options.setup?.(new Simulator(session)),
  );
}

/** @internal */
export async function serveWith(
  options: ServeOptions,
  setUp: (session: Session, isNew: boolean) => unknown,
): Promise<Server> {
  const { host, port, password, speed } = readSettings(options);
  const state = options.state === undefined ? undefined : new StateFile(checkText("state", options.state));
  const start = options.start ?? (speed > 0 ? Date.now() : undefined);
  const { history, ...hosting } = readOpening({ seed: options.seed, start, sandbox: options.sandbox });
  const [wasm, python] = await Promise.all([compileWasm(options.wasm), loadPython(options.python)]);
  const session = await Session.open(wasm, (state?.save ?? history).options, { ...hosting, python });
  // With a listener it refuses to rewind.
  session.onEntry = () => undefined;
  const simulator = new Simulator(session, state?.attach(session));
  if (state?.save) closeSessions(session);
  if (options.assumptions !== undefined) simulator.assume(options.assumptions);
  await setUp(session, !state?.save);

  const http = await listen(host, port);
  try {
    state?.begin(session);
  } catch (error) {
    http.close();
    throw error;
  }
  const account = new ServedAccount(session, speed, lastSessionIn(state?.entries ?? []), console.error);
  const [protocol, watch] = [new Protocol(account, options), new Watch(account, simulator, password, speed)];

  const answer = async (request: IncomingMessage): Promise<Reply> => {
    const url = admit(request, !isLoopback(host));
    const reply = await (DRIVER_PATHS.test(url.pathname) ? protocol : watch).answer(request, url);
    state?.flush();
    return reply;
  };
  http.on("request", async (request, response) =>
    send(response, await answer(request).catch((error) => refusal(error, request))),
  );
  // For what is done through the simulator. A failure is left for the next request to report.
  const flusher = setInterval(
    () =>
      void Promise.resolve()
        .then(() => state?.flush())
        .catch(() => undefined),
    FLUSH_MILLIS,
  );

  const stop = async (): Promise<void> => {
    const closed = once(http.close(), "close");
    http.closeAllConnections();
    clearInterval(flusher);
    try {
      protocol.close();
      watch.close();
      state?.close(session);
    } finally {
      account.stop();
      await closed;
    }
  };
  let stopped: Promise<void> | undefined;
  const address = {
    host: /^(0\.0\.0\.0|::)$/.test(host) ? "127.0.0.1" : host,
    port: (http.address() as AddressInfo).port,
  };
  return {
    url: `http://${isIPv6(address.host) ? `[${address.host}]` : address.host}:${address.port}`,
    settings: { account: "lagline", user: "lagline", password: password ?? "lagline", ...address, protocol: "http" },
    simulator,
    wasReopened: state?.save !== undefined,
    close: () => (stopped ??= stop()),
  };
}

type Checked = Required<Pick<ServeOptions, "host" | "port" | "speed">> & Pick<ServeOptions, "password">;

function readSettings({ host = "127.0.0.1", port = 0, password, speed = 1, strict = true }: ServeOptions): Checked {
  checkChoice("strict", strict, [true, false]);
  if (password !== undefined && checkText("password", password) === "")
    throw new RangeError("The password must not be empty.");
  if (!isLoopback(checkText("host", host)) && password === undefined) {
    throw new RangeError(`Other machines can reach ${host || "every address"}, so serving on it needs a password.`);
  }
  if (checkFinite("speed", speed) < 0 || speed > MAX_SPEED) {
    throw new RangeError(`The speed must be from 0 to ${MAX_SPEED}, but it is ${speed}.`);
  }
  return { host, port: checkWhole("port", port, 0, 65_535), password, speed };
}

async function listen(host: string, port: number): Promise<HttpServer> {
  // The drivers keep idle sockets for long, and one that the server closed costs them a retry.
  const http = createServer({ keepAliveTimeout: 0 });
  try {
    await once(http.listen(port, host), "listening");
  } catch (cause) {
    throw new Error(`Cannot serve on port ${port} of ${host} (${messageOf(cause)}). Choose another port.`, { cause });
  }
  return http;
}

/** The connections that a stopped server had are gone, so their transactions are rolled back. */
function closeSessions(session: Session): void {
  for (const { session: number } of session.look((engine) => engine.sessions()).slice(1)) {
    finish(session.perform({ closeSession: { session: number } }, { maxRows: 0, withText: false }));
  }
}

function lastSessionIn(entries: Entry[]): number {
  return entries.reduce((last, { action }) => Math.max(last, "logIn" in action ? action.logIn.session : 0), 0);
}

/** A driver would retry a 500 for minutes, so it gets a failure that it shows. An upload can fail only by its status. */
function refusal(error: unknown, { url = "" }: IncomingMessage): Reply {
  const { status, headers } =
    error instanceof HttpError ? error : { status: url.startsWith("/data/") ? 409 : 200, headers: {} };
  return { ...json(failure(error)), status, headers };
}
