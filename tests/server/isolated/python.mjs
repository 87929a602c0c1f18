// Runs connector_test.py against a server.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { environmentOf } from "../clients.mjs";
import { assertIsolated } from "../isolated.mjs";
import { serveFor } from "../support.mjs";

assertIsolated();

test("snowflake-connector-python", async (t) => {
  const { settings } = await serveFor(t);
  const python = spawn(
    join(environmentOf().bin, "python"),
    [join(import.meta.dirname, "connector_test.py"), ...process.argv.slice(2)],
    {
      env: { ...process.env, LAGLINE_SETTINGS: JSON.stringify(settings) },
      stdio: "inherit",
    },
  );
  assert.deepEqual(await once(python, "exit"), [0, null]);
});
