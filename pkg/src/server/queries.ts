// A driver's requests to run SQL, from their start until their results are let go.

import { randomUUID } from "node:crypto";
import { checkText } from "../checks.js";
import { SqlError } from "../errors.js";
import type { Answer } from "../session/engine.js";
import type { Job, ServedAccount } from "./account.js";
import { readBindings } from "./binds.js";
import { type Connection, readParameters } from "./connections.js";
import { describeFailure } from "./messages.js";
import { type Format, sizeOf } from "./results/rowset.js";
import type { ServedStatement } from "./types.js";

const MAX_KEPT = 20_000;
const MAX_KEPT_BYTES = 2 ** 30;

export interface Query {
  id: string;
  connection: Connection;
  format: Format;
  /** In the addresses of its chunks, which the drivers fetch with no token. */
  secret: string;
  /** The driver's own name for the request, which stays the same when it tries again. */
  requestKey?: string;
  job?: Job;
  /** Undefined until it has ended. */
  outcome?: Answer | Error;
  ended: Promise<void>;
  /** The ids of its statements, if it had several. */
  parts: string[];
}

export class Queries {
  /** Oldest first. */
  readonly #byId = new Map<string, Query>();
  readonly #byRequest = new Map<string, Query>();
  #bytes = 0;

  constructor(
    private readonly account: ServedAccount,
    private readonly onStatement: ((statement: ServedStatement) => void) | undefined,
  ) {}

  /** A request that is sent again is not run again. */
  start(connection: Connection, requestId: string | null, body: Record<string, unknown>): Query {
    const repeated = requestId ? this.ofRequest(connection, requestId) : undefined;
    if (repeated) return repeated;
    const { session } = connection;
    const [sql, binds] = [checkText("sqlText", body.sqlText), readBindings(body.bindings)];
    const [parameters, number] = [readParameters(body.parameters), ++connection.requests];
    let announceEnd = (): void => undefined;
    const query: Query = {
      id: this.account.look((engine) => engine.requestId(session, number)),
      connection,
      format: connection.format(parameters),
      secret: randomUUID(),
      requestKey: requestId ? requestKey(connection, requestId) : undefined,
      ended: new Promise((resolve) => (announceEnd = resolve)),
      parts: [],
    };
    const end = (outcome: Answer | Error): void => {
      this.#settle(query, outcome);
      announceEnd();
    };
    this.#keep(query);
    if (body.describeOnly === true) {
      end(this.#describe(session, sql, binds));
    } else {
      query.job = {
        command: { request: { session, number, sql, binds, parameters } },
        end: (engine) => end(this.#split(query, engine.takeAnswers(session))),
        fail: end,
      };
      this.account.submit(session, query.job);
    }
    return query;
  }

  find(id: string): Query | undefined {
    return this.#byId.get(id);
  }

  ofRequest(connection: Connection, requestId: string): Query | undefined {
    return this.#byRequest.get(requestKey(connection, requestId));
  }

  cancel({ connection, job }: Query): void {
    if (job) this.account.cancel(connection.session, job);
  }

  /** In the words of Snowflake's monitoring. */
  status({ connection, job, outcome }: Query): string {
    if (!job || outcome) return outcome instanceof Error ? "FAILED_WITH_ERROR" : "SUCCESS";
    const state = this.account.stateOf(connection.session, job);
    return state === "queued" ? "QUEUED" : state === "blocked" ? "BLOCKED" : "RUNNING";
  }

  #describe(session: number, sql: string, [binds = []]: ReturnType<typeof readBindings>): Answer | Error {
    try {
      return this.account.look((engine) => engine.describeRequest(session, sql, binds));
    } catch (error) {
      return error as Error;
    }
  }

  /** The last answer is that of the request. Those before it are of its statements, which are fetched one by one. */
  #split(query: Query, answers: Answer[]): Answer | Error {
    for (const answer of answers) {
      const { queryId, sql, notices, class: kind } = answer.summary;
      const outcome = outcomeOf(answer);
      if (kind === "alterSession" || kind === "call") query.connection.forgetParameters();
      const error = outcome instanceof Error ? describeFailure(outcome) : undefined;
      // A listener that throws must not pass for a crash of the engine.
      const statement = { session: query.connection.session, queryId, sql, kind, notices, error };
      if (kind !== "several" && this.onStatement) queueMicrotask(() => this.onStatement?.(statement));
      if (queryId === query.id) continue;
      const part = { ...query, id: queryId, requestKey: undefined, parts: [] };
      this.#keep(part);
      this.#settle(part, outcome);
      query.parts.push(queryId);
    }
    return outcomeOf(answers.at(-1) as Answer);
  }

  #keep(query: Query): void {
    this.#byId.set(query.id, query);
    if (query.requestKey) this.#byRequest.set(query.requestKey, query);
  }

  #settle(query: Query, outcome: Answer | Error): void {
    query.outcome = outcome;
    query.job = undefined;
    this.#bytes += bytesOf(query);
    for (const old of this.#byId.values()) {
      if (this.#byId.size <= MAX_KEPT && this.#bytes <= MAX_KEPT_BYTES) return;
      if (old === query || !old.outcome) continue;
      this.#bytes -= bytesOf(old);
      this.#byId.delete(old.id);
      this.#byRequest.delete(old.requestKey ?? "");
    }
  }
}

function requestKey({ session }: Connection, requestId: string): string {
  return `${session} ${requestId}`;
}

function outcomeOf(answer: Answer): Answer | Error {
  return answer.summary.error ? new SqlError(answer.summary.error) : answer;
}

function bytesOf({ outcome }: Query): number {
  return !outcome || outcome instanceof Error ? 0 : sizeOf(outcome) + outcome.summary.sql.length;
}
