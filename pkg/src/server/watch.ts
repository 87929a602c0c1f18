// Serves the playground, and answers its calls on the served account.

import type { IncomingMessage } from "node:http";
import { checkChoice, checkList, checkText } from "../checks.js";
import { messageOf, SqlError } from "../errors.js";
import type { Duration } from "../options.js";
import type { Simulator } from "../simulator.js";
import { toTextResult } from "../worker/service.js";
import type { TextResult } from "../worker/types.js";
import type { Job, ServedAccount } from "./account.js";
import { HttpError, isPassword, json, readJson, type Reply } from "./http.js";
import { readSiteFile } from "./site.js";

const MAX_ROWS = 10_000;

/** Those of the simulator that the page calls just as they are. None of them takes virtual time. */
const PLAIN_METHODS = [
  "assume",
  "assumptions",
  "catalog",
  "check",
  "freshness",
  "graph",
  "inject",
  "inspect",
  "inspectRefresh",
  "preview",
  "report",
  "save",
  "statements",
  "timeline",
  "toMillis",
  "trace",
  "verdict",
] as const;

const METHODS = [...PLAIN_METHODS, "about", "frame", "execute", "advance"] as const;

export class Watch {
  /** Shared by all pages, and opened when the first runs SQL. */
  #session: number | undefined;

  constructor(
    private readonly account: ServedAccount,
    private readonly simulator: Simulator,
    private readonly password: string | undefined,
    private readonly speed: number,
  ) {}

  async answer(request: IncomingMessage, { pathname }: URL): Promise<Reply> {
    const login = Buffer.from(/^Basic (.*)/.exec(request.headers.authorization ?? "")?.[1] ?? "", "base64").toString();
    if (!isPassword(login.slice(login.indexOf(":") + 1), this.password)) {
      throw new HttpError(401, "Give the server's password, with any name.", {
        "www-authenticate": 'Basic realm="Lagline"',
      });
    }
    if (request.method === "POST" && pathname === "/call") return this.#answerCall(request);
    return readSiteFile(pathname === "/" ? "/served.html" : pathname).catch(() => {
      throw new HttpError(404, `There is nothing at ${pathname}.`);
    });
  }

  close(): void {
    if (this.#session !== undefined) this.account.closeSession(this.#session);
  }

  async #answerCall(request: IncomingMessage): Promise<Reply> {
    // A form on another site cannot send this type, even from a browser that leaves out Origin.
    if (request.headers["content-type"] !== "application/json") throw new HttpError(415, "A call must be JSON.");
    const { method, args } = await readJson(request);
    try {
      const chosen = checkChoice("method", method, METHODS) as (typeof METHODS)[number];
      return json({
        value: await this.#call(
          chosen,
          checkList("args", args, (_, value) => value ?? undefined),
          request,
        ),
      });
    } catch (error) {
      return json({ error: { ...(error instanceof SqlError && error), message: messageOf(error) } });
    }
  }

  async #call(method: (typeof METHODS)[number], args: unknown[], request: IncomingMessage): Promise<unknown> {
    const { simulator } = this;
    switch (method) {
      case "about":
        return { start: simulator.start.getTime(), seed: simulator.seed, speed: this.speed };
      case "frame":
        return { graph: simulator.graph(), activity: this.account.look((engine) => engine.takeActivity()) };
      case "execute":
        return this.#execute(checkText("sql", args[0]), request);
      case "advance":
        await this.#execute(`call system$wait(${simulator.toMillis(args[0] as Duration)}, 'milliseconds')`, request);
        return this.account.look((engine) => engine.takeActivity());
      case "inject":
        return simulator.inject(args[0] as string, args[1] ?? null);
      default:
        return Reflect.apply(simulator[method], simulator, args);
    }
  }

  /** A page cancels by hanging up. */
  #execute(sql: string, { socket }: IncomingMessage): Promise<TextResult[]> {
    const session = (this.#session ??= this.account.openSession());
    let cancel = (): void => undefined;
    return new Promise<TextResult[]>((resolve, fail) => {
      const job: Job = {
        command: { submit: { session, sql, continueOnError: true } },
        end: (engine) => resolve(engine.takeResults(MAX_ROWS, true, session).map(toTextResult)),
        fail,
      };
      socket.once("close", (cancel = () => this.account.cancel(session, job)));
      this.account.submit(session, job);
    }).finally(() => socket.off("close", cancel));
  }
}
