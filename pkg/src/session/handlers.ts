// Runs the functions that stand in for code that is not SQL. The code in a script itself is never evaluated.

import { asBytes } from "../checks.js";
import { messageOf, SqlError } from "../errors.js";
import { foldName, hasName } from "../names.js";
import type { Handler, HandlerStatement } from "../options.js";
import { Result } from "../result.js";
import { toJavaScript } from "../values/javascript.js";
import { readColumn } from "../values/read.js";
import type { HandlerReply } from "../wire.js";
import type { HandlerRequest } from "./engine.js";

type Procedure = Generator<HandlerStatement, unknown, Result>;

/** A call that is cancelled never says so, so the oldest are let go. */
const MAX_OPEN_CALLS = 1000;

export class Handlers {
  /** Whether a handler's own code is running. */
  isRunning = false;
  readonly #byName = new Map<string, Handler>();
  readonly #calls = new Map<number, Procedure>();

  register(name: string, handler: Handler | null): void {
    const folded = foldName(name);
    if (handler) this.#byName.set(folded, handler);
    else this.#byName.delete(folded);
  }

  /** For when the account goes back in time, which a generator cannot. */
  forgetCalls(): void {
    this.#calls.clear();
  }

  readonly answer = (request: HandlerRequest): HandlerReply => {
    this.isRunning = true;
    try {
      return request.about.kind === "resume" ? this.#resume(request) : this.#start(request);
    } catch (thrown) {
      return { fail: messageOf(thrown) };
    } finally {
      this.isRunning = false;
    }
  };

  #start({ about, result }: HandlerRequest): HandlerReply {
    const handler = this.#find(about.name) as ((...values: unknown[]) => unknown) | undefined;
    if (!handler) return "missing";
    const columns = result.columns.map(({ values }) => readColumn(values, toJavaScript));
    const values = Array.from({ length: about.rows }, (_, row) => handler(...columns.map((column) => column[row])));
    if (about.kind === "function") return { return: toJson(values) };
    const [value] = values;
    return isGenerator(value) ? this.#follow(about.call, value, value.next()) : { return: toJson(value) };
  }

  #resume({ about, result }: HandlerRequest): HandlerReply {
    const procedure = this.#calls.get(about.call);
    if (!procedure) return "lost";
    this.#calls.delete(about.call);
    const { error } = result.summary;
    const step = error ? procedure.throw(new SqlError(error)) : procedure.next(new Result(result));
    return this.#follow(about.call, procedure, step);
  }

  #follow(call: number, procedure: Procedure, step: IteratorResult<HandlerStatement, unknown>): HandlerReply {
    if (step.done) return { return: toJson(step.value) };
    const { sql, binds = [] } = typeof step.value === "string" ? { sql: step.value } : { ...step.value };
    if (typeof sql !== "string" || !Array.isArray(binds))
      throw new TypeError("A handler yields SQL, or { sql, binds }.");
    const execute = { sql, binds: toJson(binds) };
    this.#calls.set(call, procedure);
    const [oldest] = this.#calls.keys();
    if (oldest !== undefined && this.#calls.size > MAX_OPEN_CALLS) this.#calls.delete(oldest);
    return { execute };
  }

  /** The most fully qualified name wins. */
  #find(fullName: string): Handler | undefined {
    const names = [...this.#byName.keys()].filter((name) => hasName(fullName, name));
    const [longest] = names.sort((one, other) => other.length - one.length);
    return longest === undefined ? undefined : this.#byName.get(longest);
  }
}

function isGenerator(value: unknown): value is Procedure {
  return Object.prototype.toString.call(value) === "[object Generator]";
}

/** What JSON has no form for goes as text that a cast reads back. */
function toJson(value: unknown): string {
  return JSON.stringify(value, function (this: Record<string, unknown>, key, member: unknown) {
    if (member instanceof Promise || isGenerator(member) || Symbol.asyncIterator in Object(member)) {
      throw new TypeError("A handler cannot be async, and only that of a procedure can be a generator.");
    }
    // A Buffer's toJSON has already made `member` a plain object.
    const bytes = typeof member === "object" && asBytes(this[key]);
    if (bytes) return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    const hasNoForm = typeof member === "bigint" || (typeof member === "number" && !Number.isFinite(member));
    return hasNoForm ? String(member) : (member ?? null);
  });
}
