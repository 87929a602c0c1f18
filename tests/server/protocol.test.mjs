// Sessions, statements and time, over the protocol itself. No driver is needed, so these run on any machine.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, serveFor, until } from "./support.mjs";

async function connect(context, count = 1, options = {}) {
  const server = await serveFor(context, options);
  return [...(await Promise.all(Array.from({ length: count }, () => Client.logIn(server)))), server];
}

const failureOf = ({ success, code, data }) => (success ? "success" : `${code} ${data.sqlState}`);

test("a login sets the session's context and parameters, and leaves out what does not exist", async (t) => {
  const server = await serveFor(t, { setup: (sim) => sim.execute(`create schema shop."Raw"; create warehouse etl`) });
  const query = { databaseName: "shop", schemaName: '"Raw"', warehouse: "etl", roleName: "loader" };
  const client = await Client.logIn(server, {
    query,
    LOGIN_NAME: "ada",
    SESSION_PARAMETERS: { timezone: "Asia/Tokyo" },
  });
  const context = "select current_database(), current_schema(), current_warehouse(), current_role(), current_user()";
  assert.deepEqual(await client.rows(`${context}, hour(current_timestamp)`), ["SHOP | Raw | ETL | LOADER | ADA | 2"]);

  const lost = await Client.logIn(server, { query: { databaseName: "none", warehouse: "none" } });
  assert.equal(failureOf(await lost.request("create table t (a int)")), "090105 22000");
  await lost.rows("create table shop.public.t (a int)");
  assert.equal(failureOf(await lost.request("insert into shop.public.t values (1)")), "000606 57P03");
  assert.equal(failureOf(await lost.request("select * from shop.public.t")), "000606 57P03");
  assert.match((await Client.logIn(server, { SESSION_PARAMETERS: { TIMEZONE: "Mars" } })).login.message, /Mars/);
});

test("what a client names must exist, though a script's need not", async (t) => {
  const [client] = await connect(t, 1, { setup: (sim) => sim.execute("create table made.up.t (a int)") });
  const failures = {
    "use database nowhere": "002043 02000",
    "use warehouse nowhere": "002043 02000",
    "show objects in lagline.nowhere": "002043 02000",
    "create table lagline.nowhere.t (a int)": "002003 02000",
    "create dynamic table d target_lag = '1 minute' warehouse = nowhere as select * from made.up.t": "002003 02000",
    "grant select on made.up.t to nobody": "002003 02000",
    "select * from nothing": "002003 42S02",
    "select 1 / 0": "100051 22012",
    "selec 1": "001003 42000",
    "-- nothing": "000900 42000",
    "select 1; select 2": "000008 0A000",
  };
  for (const [sql, expected] of Object.entries(failures))
    assert.equal(failureOf(await client.request(sql)), expected, sql);
  assert.deepEqual(await client.rows(`show databases ->> select "name" from $1`), ["LAGLINE", "MADE"]);
});

test("a token is renewed, and one of a closed session is refused", async (t) => {
  const [client] = await connect(t);
  await client.rows("set x = 7");
  const old = client.token;
  client.token = (await client.call("/session/token-request", {}, client.login.data.masterToken)).data.sessionToken;
  assert.deepEqual(await client.rows("select $x"), ["7"]);
  assert.equal((await client.call("/session/heartbeat", {})).success, true);
  assert.equal((await client.call("/session/heartbeat", {}, old)).code, "390111");
  await client.logOut();
  assert.equal((await client.request("select 1")).code, "390111");
});

test("a blocked statement holds up no other, can be cancelled, and goes on when the holder logs out", async (t) => {
  const [holder, waiter, other, server] = await connect(t, 3);
  await holder.script("create table t (a int); insert into t values (1); begin; update t set a = 10");
  const cancelled = await waiter.start("update t set a = a + 100");
  const queued = await waiter.start("update t set a = a + 1");
  assert.deepEqual([await other.status(cancelled), await other.status(queued)], ["BLOCKED", "QUEUED"]);
  assert.deepEqual(await other.rows("select a from t"), ["1"]);
  await other.call(`/queries/${cancelled}/abort-request`, {});
  assert.equal(failureOf(await other.result(cancelled)), "000604 57014");
  assert.equal(await other.status(queued), "BLOCKED");
  await holder.logOut();
  assert.equal((await waiter.result(queued)).data.stats.numRowsUpdated, 1);
  assert.deepEqual(await other.rows("select a from t"), ["2"]);
  assert.ok(server.simulator.now - server.simulator.start < 1000, "the wait did not run into LOCK_TIMEOUT");
});

test("a statement that has a long way to go holds up no other, and can be cancelled", async (t) => {
  const [slow, other] = await connect(t, 2);
  await slow.rows("create table t (id int);\n-- @feed t rate = '1/second' updates = 1");
  const id = await slow.start("call system$wait(3000, 'days')");
  assert.deepEqual(await other.rows("select 1"), ["1"]);
  assert.equal(await other.status(id), "RUNNING");
  await other.call(`/queries/${id}/abort-request`, {});
  assert.equal(failureOf(await slow.result(id)), "000604 57014");
});

test("a request that is sent again runs once", async (t) => {
  const [client] = await connect(t);
  await client.rows("create table t (a int)");
  await Promise.all([1, 2].map(() => client.request("insert into t values (1)", {}, "same")));
  assert.deepEqual(await client.rows("select count(*) from t"), ["1"]);
});

test("bound arrays insert all their rows or none", async (t) => {
  const [client] = await connect(t);
  await client.rows("create table t (a int, b string not null)");
  const insert = (b) =>
    client.request("insert into t values (?, ?)", {
      bindings: { 1: { type: "FIXED", value: ["1", null] }, 2: { type: "TEXT", value: b } },
    });
  assert.equal(failureOf(await insert(["x", null])), "100072 22000");
  assert.match((await insert(["x"])).message, /same length/);
  assert.deepEqual((await insert(["x", "'); --"])).data.rowset, [["2"]]);
  assert.deepEqual(await client.rows("select * from t"), ["1 | x", " | '); --"]);
});

test("a column can be NULL unless the query shows otherwise", async (t) => {
  const [client] = await connect(t);
  await client.rows("create table t (a int not null, b int)");
  const nullable = async (sql, more) => (await client.request(sql, more)).data.rowtype.map((column) => column.nullable);
  assert.deepEqual(await nullable("select a, b, 1, null from t order by b limit 3"), [false, true, false, true]);
  assert.deepEqual(await nullable("select t.a, u.a from t left join t u on t.b = u.b"), [false, true]);
  assert.deepEqual(await nullable("select a, count(b), max(a) from t group by a"), [false, false, true]);
  assert.deepEqual(await nullable("select a from t group by rollup (a)"), [true]);
  assert.deepEqual(await nullable("select a, a from t union all select a, b from t"), [false, true]);
  assert.deepEqual(await nullable("select a, b from t where a = ?", { describeOnly: true }), [false, true]);
});

test("RESULT_SCAN and QUERY_HISTORY know each query by the id that its client was given", async (t) => {
  const [client, other] = await connect(t, 2);
  await client.rows("alter session set query_tag = 'nightly'");
  const ids = [];
  for (const sql of ["select 7 /* marked */", "selec", "create table t as select 1 a"])
    ids.push((await client.request(sql)).data.queryId);
  assert.deepEqual(await client.rows("select last_query_id()"), [ids[2]]);
  assert.deepEqual(await other.rows(`select * from table(result_scan('${ids[0]}'))`), ["7"]);
  const history = `select query_id, query_text, query_type, error_code, rows_inserted
    from table(information_schema.query_history_by_session(${client.login.data.sessionId}))
    where query_tag = 'nightly' and query_id in ('${ids.join("', '")}') order by query_id`;
  assert.deepEqual(await other.rows(history), [
    `${ids[0]} | select 7 /* marked */ | SELECT |  | 0`,
    `${ids[1]} | selec | UNKNOWN | 1003 | 0`,
    `${ids[2]} | create table t as select 1 a | CREATE_TABLE_AS_SELECT |  | 1`,
  ]);
});

test("the clock stands at speed 0 until SYSTEM$WAIT, and otherwise runs by itself from now", async (t) => {
  const pipeline = `create table t (a int);
    create dynamic table d target_lag = '1 hour' warehouse = compute_wh as select a from t;
    insert into t values (1)`;
  const [client, still] = await connect(t);
  await client.script(pipeline);
  assert.deepEqual(await client.rows("select a from d"), []);
  await client.rows("call system$wait(1, 'days')");
  assert.deepEqual(await client.rows("select a from d"), ["1"]);
  assert.equal(still.simulator.now.toJSON().slice(0, 13), "2026-01-06T17");
  assert.throws(() => still.simulator.rewind(still.simulator.start), /cannot be rewound/);

  const before = Date.now();
  const [fast, server] = await connect(t, 1, { speed: 100_000 });
  assert.ok(server.simulator.start >= before && server.simulator.start <= Date.now());
  await fast.script(pipeline);
  await until(async () => (await fast.rows("select a from d")).length === 1);
});

test("16 connections that write at once lose nothing", async (t) => {
  const clients = (await connect(t, 16)).slice(0, 16);
  await clients[0].script("create table log (who int, n int); create table total as select 0::int n");
  const work = async (client, who) => {
    for (let n = 0; n < 10; n++) {
      for (const sql of ["begin", `insert into log values (${who}, ${n})`, "update total set n = n + 1", "commit"])
        await client.rows(sql);
    }
  };
  await Promise.all(clients.map(work));
  assert.deepEqual(await clients[0].rows("select count(distinct who, n), (select n from total) from log"), [
    "160 | 160",
  ]);
});

test("the result of a JavaScript procedure outlives its connection", async (t) => {
  const [client, other] = await connect(t, 2);
  await client.rows(`create procedure p() returns float language javascript as $$
    snowflake.execute({ sqlText: "create table t as select 1 a" });
    snowflake.execute({ sqlText: "call system$wait(1, 'hours')" });
    return 7; $$`);
  const id = await client.start("call p()");
  await until(async () => (await client.status(id)) === "SUCCESS");
  await client.logOut();
  assert.deepEqual((await other.result(id)).data.rowset, [["7"]]);
});
