// What `lagline dbt` does before any model is built. A script stands in for dbt, so these run on any POSIX machine.

import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { CLI, folderWith, node } from "../node/support.mjs";

const CORE = "Core:\n  - installed: 1.11.0\nPlugins:\n  - snowflake: 1.11.0";

/** Whatever it is asked but its version, it notes what it was given, and fails. */
function runWith(context, version, ...args) {
  const cwd = folderWith(context, {
    "dbt_project.yml": "name: shop",
    dbt: `#!${process.execPath}
      const fs = require("fs");
      if (process.argv.includes("--version")) return console.log(${JSON.stringify(version)});
      const folder = process.argv.find((it) => it.startsWith("--profiles-dir=")).split("=")[1];
      const profiles = JSON.parse(fs.readFileSync(folder + "/profiles.yml"));
      fs.writeFileSync("given.json", JSON.stringify({ args: process.argv, env: process.env, profiles }));
      console.log(JSON.stringify({ info: { level: "error", name: "Error", msg: "Compilation Error in models/a.sql" } }));
      process.exit(2);`,
  });
  chmodSync(join(cwd, "dbt"), 0o755);
  const env = { ...process.env, HTTPS_PROXY: "http://127.0.0.1:1", NO_PROXY: "*", DBT_DEFER: "true", REGION: "eu" };
  const outcome = node([CLI, "dbt", "--dbt", "./dbt", ...args], { cwd, env });
  const path = join(cwd, "given.json");
  return { ...outcome, given: existsSync(path) && JSON.parse(readFileSync(path, "utf8")) };
}

test("dbt gets a profile and a proxy that lead only to the local server", (t) => {
  const { status, stderr, given } = runWith(t, CORE);
  const { host, port, password } = given.profiles.lagline.outputs.prod;
  assert.deepEqual([host, password], ["127.0.0.1", "lagline"]);
  assert.ok(given.args.includes("--profile=lagline") && given.args.includes("--target=prod"));
  const { HTTPS_PROXY, NO_PROXY, DBT_DEFER, REGION } = given.env;
  assert.deepEqual(
    [HTTPS_PROXY, NO_PROXY, DBT_DEFER, REGION],
    [`http://127.0.0.1:${port}`, "127.0.0.1", undefined, "eu"],
  );
  assert.equal(status, 1);
  assert.match(stderr, /dbt parse failed:\nCompilation Error in models\/a\.sql\n\nMend that/);
});

test("a dbt that is missing, that runs in the cloud or that lacks the adapter is not run", (t) => {
  const cases = [
    [["dbt Cloud CLI - 0.40.0"], /Only dbt Core.*dbt Cloud CLI/],
    [[CORE.replace("1.11", "1.7")], /from 1\.8 on/],
    [[CORE.replace("snowflake", "postgres")], /no Snowflake adapter/],
    [[CORE, "--dbt", "./none"], /not found.*pip install dbt-snowflake/],
    [[CORE, "--project-dir", ".."], /no dbt_project\.yml/],
    [[CORE, "--schedule", "often"], /--schedule needs/],
  ];
  for (const [args, message] of cases) {
    const { status, stderr, given } = runWith(t, ...args);
    assert.deepEqual([status, given], [2, false]);
    assert.match(stderr, message);
  }
});
