// The `serve` command, and the file in which it keeps an account.

import assert from "node:assert/strict";
import { appendFileSync, cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createSimulator } from "lagline";
import { serve } from "lagline/server";
import { CLI, folderWith, node } from "../node/support.mjs";
import { Client, serveFor, spawnServer } from "./support.mjs";

test("a kill loses no acknowledged statement, and keeps no open transaction", async (t) => {
  const cwd = folderWith(t, { "setup.sql": "create table {{ name }} (a int); insert into t values (0);" });
  const args = ["setup.sql", "--var", "name=t", "--state", "account.json"];
  const first = await spawnServer(t, args, { cwd });
  assert.match(first.printed, /snowflake\.connector\.connect[^]*createConnection[^]*type: snowflake/);
  const [writer, other] = [await Client.logIn(first), await Client.logIn(first)];
  await other.script("begin; insert into t values (100)");
  const { data } = await writer.request("insert into t values (1)");
  await writer.rows("insert into t values (?)", { bindings: { 1: { type: "FIXED", value: ["2", "3"] } } });
  assert.match(node([CLI, "serve", "--port", "0", ...args], { cwd }).stderr, /in use by process/);
  await first.stop("SIGKILL");
  appendFileSync(join(cwd, "account.json.journal"), '{"at":17');

  const second = await spawnServer(t, args, { cwd });
  assert.doesNotMatch(second.printed, /warning/);
  const reader = await Client.logIn(second);
  assert.deepEqual(await reader.rows("select a from t order by a"), ["0", "1", "2", "3"]);
  assert.deepEqual(await reader.rows(`select * from table(result_scan('${data.queryId}'))`), ["1"]);
  await reader.rows("update t set a = a * 2");
  assert.deepEqual(await second.stop("SIGTERM"), [0, null]);

  assert.equal(existsSync(join(cwd, "account.json.journal")), false);
  const restored = await createSimulator({ restore: readFileSync(join(cwd, "account.json"), "utf8") });
  assert.deepEqual(
    [restored.restoreNotice, restored.query("select sum(a) total from t")],
    [undefined, [{ TOTAL: 12 }]],
  );
});

test("a journal of version 1 is read, and one that the save already holds is not run twice", async (t) => {
  const folder = folderWith(t, {});
  const [state, journal] = [join(folder, "account.json"), join(folder, "account.json.journal")];
  cpSync(new URL("fixtures/state-v1", import.meta.url), folder, { recursive: true });
  const kept = readFileSync(journal);
  for (let round = 0; round < 2; round++) {
    const server = await serveFor(t, { state });
    assert.deepEqual(server.simulator.query("select count(*) n from t"), [{ N: 2 }]);
    await server.close();
    writeFileSync(journal, kept);
  }
});

test("a file that is no save, or a script that fails, stops the server and is left alone", async (t) => {
  const cwd = folderWith(t, { "notes.txt": "mine", "bad.sql": "select nothing;" });
  await assert.rejects(serve({ state: join(cwd, "notes.txt") }), /left as it is/);
  assert.equal(readFileSync(join(cwd, "notes.txt"), "utf8"), "mine");
  await assert.rejects(serve({ state: join(cwd, "no/such/folder") }), /Cannot write/);
  const { status, stderr } = node([CLI, "serve", "bad.sql", "--port", "0", "--state", "new.json"], { cwd });
  assert.deepEqual([status, existsSync(join(cwd, "new.json"))], [1, false]);
  assert.match(stderr, /bad\.sql:1:8: error/);
});
