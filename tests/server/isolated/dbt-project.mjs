// Copies of the example project, for the real dbt.

import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, folderWith, node, ROOT } from "../../node/support.mjs";
import { environmentOf } from "../clients.mjs";
import { assertIsolated } from "../isolated.mjs";

assertIsolated();

/** The example, and a way to run `lagline` in it. */
export function project(context, files = {}) {
  const cwd = folderWith(context, {});
  cpSync(join(ROOT, "examples/dbt"), cwd, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const env = {
    ...process.env,
    PATH: `${environmentOf().bin}:${process.env.PATH}`,
    DBT_PROFILES_DIR: cwd,
    DBT_TARGET: "real",
  };
  return { cwd, lagline: (...args) => node([CLI, ...args], { cwd, env, timeout: 600_000 }) };
}

export function assertSucceeds({ status, stdout, stderr }) {
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}
