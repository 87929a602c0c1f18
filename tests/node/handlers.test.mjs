// Handlers stand in for code that is not SQL, and what they replied is part of the history.

import assert from "node:assert/strict";
import { test } from "node:test";
import { compare, createSimulator } from "lagline";
import { CLI, folderWith, MINUTE, node, simulator } from "./support.mjs";

const DEFINITIONS = `
  create table t (id int, name string);
  insert into t values (1, 'a'), (2, null), (3, 'c');
  create function shout(x string) returns string language javascript strict as 'globalThis.ran = true';
  create function ticket() returns int language python runtime_version = '3.11' handler = 'f' as 'pass';
  create external function lookup(id int) returns variant api_integration = gateway as 'https://example.com/lookup';
  create procedure load(id float) returns string language javascript as 'globalThis.ran = true';`;

const column = (sim, sql) => sim.query(sql).map((row) => Object.values(row)[0]);

function counter() {
  let count = 0;
  return () => ++count;
}

test("without a handler, the error says how to give one, and Python is not run", async () => {
  const sim = await simulator(DEFINITIONS);
  assert.throws(() => sim.execute("select lookup(1)"), { kind: "unsupported", hint: /register\("LOOKUP"/ });
  assert.throws(() => sim.execute("select ticket()"), { kind: "unsupported", hint: /--python.*register\("TICKET"/ });
});

test("a function's handler is called once for each row, and a strict one not for NULL", async () => {
  const sim = await simulator(DEFINITIONS);
  sim.register("shout", (text) => text.toUpperCase());
  sim.register("public.lookup", (id) => ({ twice: id * 2 }));
  sim.register("ticket", counter());
  assert.deepEqual(column(sim, "select shout(shout(name) || 'x') from t order by id"), ["AX", null, "CX"]);
  assert.deepEqual(column(sim, "select sum(lookup(id):twice::int) from t"), [12]);
  sim.execute("insert into t select ticket(), ticket() from t");
  assert.deepEqual(column(sim, "select sum(id + name::int) from t where name rlike '[0-9]'"), [21]);
  assert.deepEqual(
    column(sim, "begin let sum := 0; for i in 1 to 2 do sum := sum + ticket(); end for; return sum; end"),
    [15],
  );
});

test("a procedure's handler yields statements, and can catch their errors", async () => {
  const sim = await simulator(DEFINITIONS);
  sim.register("load", function* (id) {
    yield { sql: "insert into t values (?, ?)", binds: [id, "it's"] };
    const counted = yield "select count(*) as n from t";
    try {
      yield "select 1 / 0";
    } catch (error) {
      return `${counted.rows()[0].N} rows, then ${error.code}`;
    }
  });
  assert.deepEqual(sim.query("call load(4)"), [{ LOAD: "4 rows, then 100051" }]);
  assert.deepEqual(column(sim, "select name from t where id = 4"), ["it's"]);
});

test("a handler that misbehaves fails its statement, and nothing else", async () => {
  const sim = await simulator(DEFINITIONS);
  const failures = [
    [() => assert.fail("Broken"), /Broken/],
    [async () => "late", /cannot be async/],
    [() => sim.query("select 1"), /yield it/],
    [
      function* () {
        yield 5;
      },
      /yields SQL/,
    ],
  ];
  for (const [handler, message] of failures) {
    sim.register("load", handler);
    assert.throws(() => sim.execute("call load(1)"), { kind: "snowflake", message });
  }
  sim.register("ticket", () => "many");
  assert.throws(() => sim.execute("insert into t select ticket(), 'x'"), { code: "100038" });
  assert.throws(() => sim.register("load", "code"), TypeError);
  assert.deepEqual(column(sim, "select count(*) from t"), [3]);
});

test("replies are replayed by a restore and a rewind, which need no handler", async () => {
  const sim = await simulator(`${DEFINITIONS}
    create task loader warehouse = w schedule = '1 minute' as call load(ticket());
    alter task loader resume;`);
  sim.register("ticket", counter());
  sim.register("load", function* (id) {
    yield `insert into t values (${id * 10}, 'task')`;
  });
  const ids = (simulator) =>
    simulator
      .preview("t")
      .rows.slice(3)
      .map(([id]) => id);
  const start = sim.now.getTime();
  sim.advance(3.5 * MINUTE);
  assert.deepEqual(ids(sim), ["10", "20", "30"]);

  const restored = await createSimulator({ restore: sim.save() });
  assert.equal(restored.restoreNotice, undefined);
  assert.deepEqual(ids(restored), ["10", "20", "30"]);

  sim.rewind(start + 1.5 * MINUTE);
  assert.deepEqual(ids(sim), ["10"]);
  sim.advance(MINUTE);
  assert.deepEqual(ids(sim), ["10", "40"]);
  assert.deepEqual(ids(await createSimulator({ restore: sim.save() })), ["10", "40"]);
});

test("an email is an event", async () => {
  const sim = await simulator(`
    create task mailer warehouse = w schedule = '1 minute' as call system$send_email('mail', 'team@example.com', 'Hi', 'Done');
    alter task mailer resume;`);
  const sent = sim.advance(1.5 * MINUTE).events.filter(({ type }) => type === "notification");
  assert.deepEqual(
    sent.map(({ recipients, subject, body }) => [recipients, subject, body]),
    [["team@example.com", "Hi", "Done"]],
  );
});

test("a handler's bytes are binary, in any of their classes", async () => {
  const sim = await simulator("create function bytes() returns binary language javascript as ''");
  for (const bytes of [Uint8Array.of(0, 255), Buffer.of(0, 255), Uint8Array.of(0, 255).buffer]) {
    sim.register("bytes", () => bytes);
    assert.deepEqual(sim.execute("select bytes()")[0].text(), [["00FF"]]);
  }
});

const JAVA = "language java handler = 'T.f' as ''";

test("a handler is called once for each row, however many batches a statement has", async () => {
  const sim = await simulator(`create function inc(n int) returns int ${JAVA}`);
  let calls = 0;
  sim.register("inc", (n) => (calls++, n + 1));
  const counting =
    "with recursive r (n) as (select 0 union all select inc(n) from r where n < 600) select max(n) from r";
  assert.deepEqual([column(sim, counting), calls], [[600], 600]);
});

test("handlers serve dynamic tables, Cortex too, and are asked only about changed rows", async () => {
  const sim = await simulator(`${DEFINITIONS} create function score(name string) returns int ${JAVA}`);
  const asked = [];
  sim.register("score", (name) => (asked.push(name), name?.length));
  sim.register("cortex.sentiment", (text) => (text === "a" ? 0.5 : -0.5));
  sim.execute(`create dynamic table d target_lag = '1 minute' warehouse = w refresh_mode = incremental as
    select id, score(name) as score, snowflake.cortex.sentiment(name) as mood from t;
    insert into t values (4, 'four'); call system$wait(2, 'MINUTES'); create view v as select score(name) as s from t`);
  assert.deepEqual(column(sim, "select score + mood from d order by id"), [1.5, null, 0.5, 3.5]);
  assert.throws(() => sim.preview("v"), { message: /Looking changes nothing/ });
  assert.deepEqual(asked, ["a", null, "c", "four"]);
  assert.equal((await createSimulator({ restore: sim.save() })).restoreNotice, undefined);
});

test("handlers give the rows of a table function, and the query of a procedure that returns a table", async () => {
  const sim = await simulator(`${DEFINITIONS} create function upto(n int) returns table (i int, word string) ${JAVA};
    create procedure above(n int) returns table (id int) ${JAVA}`);
  sim.register("upto", function* (n) {
    for (let i = 1; i < n; i++) yield i % 2 ? [i, "odd"] : { i };
  });
  sim.register("above", (n) => ({ sql: "select id from t where id > ?", binds: [n] }));
  const joined = "select id || i || nvl(word, '') from t, table(upto(id)) order by 1";
  assert.deepEqual(column(sim, joined), ["21odd", "31odd", "32"]);
  assert.deepEqual(column(sim, "call above(2)"), [3]);
});

test("with stubs, a routine that cannot run gives a value of its type, and says so", async () => {
  const types = {
    "varchar(2)": "st",
    "number(2, 2)": "0.00",
    int: "1",
    boolean: "TRUE",
    date: "2026-01-05",
    array: "[]",
  };
  const sim = await createSimulator();
  for (const [type, value] of Object.entries(types)) {
    const result = sim
      .load(`create or replace function f() returns ${type} ${JAVA}; select f()`, { stub: true })
      .at(-1);
    assert.deepEqual(result.text(), [[value]]);
    assert.match(result.notices[0].message, /PUBLIC\.F has no handler, so it gave a stand-in value/);
  }
  const [, created, read] = sim.execute(`create table t as select 'x' as s;
    create dynamic table d target_lag = '1 minute' warehouse = w as select ai_complete('model', s) as said from t;
    select said from d`);
  assert.ok(created.notices.some(({ message }) => /AI_COMPLETE gives a stand-in value/.test(message)));
  assert.deepEqual(read.text(), [["stub"]]);
  assert.equal((await createSimulator({ restore: sim.save() })).restoreNotice, undefined);
});

test("two versions do not pass for the same because a stub gives both one value", async () => {
  const version = (column) => (sim) =>
    sim.load(
      `create function f(s string) returns int ${JAVA};
      create dynamic table d target_lag = '5 minutes' warehouse = w as select a, b, f(${column}) as n from t`,
      { stub: true },
    );
  const { verdict } = await compare(version("a"), version("b"), { duration: "1 hour" });
  assert.deepEqual([verdict.status, verdict.reasons.map(({ kind }) => kind)], ["not shown", ["stubbed"]]);
});

test("the command line takes handlers from a module, and names what --stub stands in for", (context) => {
  const cwd = folderWith(context, {
    "a.sql": `create function f(n int) returns int ${JAVA}; select f(20) || snowflake.cortex.summarize('x') as said`,
    "h.mjs": 'export const f = (n) => n + 1; export default { "cortex.summarize": () => "!" };',
    "none.mjs": "",
  });
  const run = (...flags) => node([CLI, "run", "a.sql", ...flags], { cwd });
  assert.match(run("--handlers", "h.mjs").stdout, /^21!$/m);
  assert.match(run("--handlers", "none.mjs").stderr, /none\.mjs exports no handler/);
  const stubbed = run("--stub");
  assert.match(stubbed.stdout, /^1stub$/m);
  assert.match(stubbed.stderr, /SUMMARIZE cannot run here, so it gives a stand-in value/);
});
