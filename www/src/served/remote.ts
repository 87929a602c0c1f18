// The account of `lagline serve`, behind the interface that the panels know from a worker.

import { type RunOptions, SqlError, type WorkerSimulator } from "lagline/worker";

type Failure = ConstructorParameters<typeof SqlError>[0] | { message: string };

export async function connect(): Promise<{ simulator: WorkerSimulator; speed: number }> {
  const { start, seed, speed } = await call<{ start: number; seed: number; speed: number }>("about");
  let now = start;
  const execute = (sql: string, { signal }: RunOptions = {}): Promise<never> => call("execute", [sql], signal);
  const own: Partial<WorkerSimulator> = {
    get now() {
      return new Date(now);
    },
    start: new Date(start),
    seed,
    restoreNotice: undefined,
    execute,
    load: execute as WorkerSimulator["load"],
    advance: (duration, { signal } = {}) => call("advance", [duration], signal),
    async frame() {
      const frame = await call<Awaited<ReturnType<WorkerSimulator["frame"]>>>("frame");
      now = frame.graph.now;
      return frame;
    },
    close: () => undefined,
  };
  const forward =
    (method: string) =>
    (...args: unknown[]) =>
      call(method, args);
  const simulator = new Proxy(own, { get: (_, key: keyof WorkerSimulator) => (key in own ? own[key] : forward(key)) });
  return { simulator: simulator as WorkerSimulator, speed };
}

async function call<Value>(method: string, args: unknown[] = [], signal?: AbortSignal): Promise<Value> {
  const request = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ method, args }),
    signal,
  };
  const response = await fetch("./call", request).catch((cause: unknown) => {
    throw new Error("The server does not answer. Start lagline serve again, and this page will find it.", { cause });
  });
  const { value, error, message } = (await response.json()) as { value: Value; error?: Failure; message?: string };
  if (error) throw "kind" in error ? new SqlError(error) : new Error(error.message);
  if (message) throw new Error(message);
  return value;
}
