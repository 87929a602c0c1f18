// The entry point of lagline.python.js: a thread that loads Pyodide, and then blocks between messages.

import { workerData } from "node:worker_threads";
import { messageOf } from "../../errors.js";
import { Line, type LineEnd, type Sent } from "./line.js";
import runtime from "./runtime.py";
import snowpark from "./snowpark.py";

const line = new Line<string, Sent>(workerData as LineEnd);

function exchange(outcome: string): string {
  line.send(outcome);
  const { message, now } = line.receive() as Sent;
  // Pyodide's clock is this thread's.
  Date.now = () => now;
  return message;
}

try {
  const { loadPyodide } = await import("pyodide");
  const ignore = (): void => undefined;
  const pyodide = await loadPyodide({
    stdin: () => null,
    stdout: ignore,
    stderr: ignore,
    env: { PYTHONHASHSEED: "0" },
  });
  pyodide.FS.writeFile("/home/pyodide/runtime.py", runtime);
  pyodide.FS.writeFile("/home/pyodide/snowpark.py", snowpark);
  pyodide.runPython("import sys; sys.path.append('/home/pyodide')");
  (pyodide.pyimport("runtime") as { serve(ask: typeof exchange): void }).serve(exchange);
} catch (error) {
  const isAbsent = (error as NodeJS.ErrnoException).code === "ERR_MODULE_NOT_FOUND";
  const cure = "Python bodies need the package pyodide. Install it beside lagline: npm install pyodide";
  line.send(JSON.stringify({ stopped: isAbsent ? cure : `Python stopped: ${messageOf(error)}` }));
}
