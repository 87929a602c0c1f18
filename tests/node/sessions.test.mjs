// Several sessions in one account: their transactions, locks and temporary objects, and their replay.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createSimulator } from "lagline";
import { MINUTE, simulator } from "./support.mjs";

async function twoSessions() {
  const sim = await simulator("create table t (id int, v int); insert into t values (1, 10)");
  return [sim, sim.session(), sim.session()];
}

const valueIn = (session) => session.query("select sum(v) as v from t")[0].V;

test("a transaction is seen by others once it commits, and closing rolls it back", async () => {
  const [sim, first, second] = await twoSessions();
  first.execute("begin; insert into t values (2, 5)");
  assert.deepEqual([first, second, sim].map(valueIn), [15, 10, 10]);
  first.execute("commit; begin; delete from t");
  assert.deepEqual([first.status().inTransaction, valueIn(second)], [true, 15]);
  first.close();
  second.execute("update t set v = v + 1");
  assert.equal(valueIn(sim), 17);
  sim.session();
  assert.throws(() => first.query("select 1"), /closed/);
});

test("a statement that waits for a lock holds up nobody else, and no update is lost", async () => {
  const [sim, first, second] = await twoSessions();
  first.execute("begin; update t set v = v + 1");
  second.submit("update t set v = v * 2");
  const started = sim.now.getTime();
  assert.deepEqual([second.wait("1 minute"), sim.now - started], [undefined, MINUTE]);
  assert.deepEqual(
    [second.status().state, second.status().waitingFor, valueIn(sim)],
    ["blocked", "LAGLINE.PUBLIC.T", 10],
  );
  assert.throws(() => second.execute("select 1"), { kind: "usage" });
  first.execute("commit");
  assert.equal(second.wait().length, 1);
  assert.deepEqual([valueIn(sim), second.poll()], [22, []]);
});

test("a wait for a lock can be cancelled, and times out", async () => {
  const [, first, second] = await twoSessions();
  first.execute("begin; delete from t");
  second.submit("delete from t; create table later (id int)");
  second.cancel();
  assert.match(second.poll().at(-1).error.message, /cancel/i);
  assert.throws(() => second.query("select * from later"), { code: "002003" });
  assert.throws(() => second.execute("alter session set lock_timeout = 5; delete from t"), /lock/i);
});

test("temporary objects, variables and the schema in use belong to one session", async () => {
  const [sim, first, second] = await twoSessions();
  sim.execute("create function f() returns int as '1'");
  first.execute(
    "create temporary table t as select 7 as v; create temporary function f() returns int as '2'; set x = 1",
  );
  second.execute("create schema other");
  assert.deepEqual(first.query("select v, f() as f, current_schema() as s from t"), [{ V: 7, F: 2, S: "PUBLIC" }]);
  assert.deepEqual(second.query("select v, public.f() as f from public.t"), [{ V: 10, F: 1 }]);
  assert.throws(() => second.query("select $x"), { kind: "snowflake" });
  first.close();
  assert.deepEqual(sim.query("select v, f() as f from t"), [{ V: 10, F: 1 }]);
});

test("bound values stay values", async () => {
  const [, session] = await twoSessions();
  const values = [
    null,
    "'; drop table t; --",
    true,
    2n ** 70n,
    0.1,
    -Infinity,
    new Date(86_400_001),
    Uint8Array.of(0, 255),
    { a: [1] },
  ];
  for (const value of values) assert.deepEqual(session.query("select ? as v", [value]), [{ V: value }]);
  assert.throws(() => session.query("select ?", [undefined]), /binds\[0\] must be/);
  assert.throws(() => session.query("select ?, ?", [1]), { name: "SqlError" });
});

test("a statement is described without being run", async () => {
  const [sim, session] = await twoSessions();
  const { columns } = session.describe("select v / 0 as broken, ? as given from t", [true]);
  assert.deepEqual(
    columns.map(({ name }) => name),
    ["BROKEN", "GIVEN"],
  );
  session.describe("delete from t");
  assert.equal(valueIn(sim), 10);
});

test("a save and a rewind bring back sessions in the middle of their work", async () => {
  const [sim, first, second] = await twoSessions();
  second.submit("select nothing");
  second.wait();
  first.execute("begin");
  first.execute("update t set v = ?", { binds: [20] });
  second.submit("update t set v = v + 1");
  second.wait("1 minute");
  const [blockedAt, save] = [sim.now, sim.save()];
  sim.advance("1 minute");
  first.execute("rollback");
  sim.rewind(blockedAt);

  for (const each of [sim, await createSimulator({ restore: save })]) {
    assert.deepEqual(
      [each.restoreNotice, each.sessions().map(({ state }) => state)],
      [undefined, ["idle", "idle", "blocked"]],
    );
    each.session(first.id).execute("commit");
    assert.equal(each.session(second.id).wait()[0].error, undefined);
    assert.equal(valueIn(each), 21);
  }
  const edited = await createSimulator({ restore: save.replace("select nothing", "select 1") });
  assert.match(edited.restoreNotice, /now succeed: "select 1"/);
  assert.throws(() => sim.session(9), /not open/);
});

test("a mistake in Lagline's own options is not called Snowflake's", async () => {
  const [sim] = await twoSessions();
  assert.throws(() => sim.assume({ nothing: 1 }), { kind: "usage" });
  assert.throws(() => sim.execute("-- @feed t rate = 'fast'"), { kind: "usage" });
  assert.throws(() => sim.load("select {{ missing }}"), { kind: "usage" });
});
