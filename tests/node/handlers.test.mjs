// Handlers stand in for code that is not SQL, and what they replied is part of the history.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createSimulator } from "lagline";
import { MINUTE, simulator } from "./support.mjs";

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

test("without a handler, the error says how to register one, and the body is not run", async () => {
  const sim = await simulator(DEFINITIONS);
  assert.throws(() => sim.execute("select shout('a')"), { kind: "unsupported", hint: /register\("SHOUT"/ });
  assert.throws(() => sim.execute("call load(1)"), { kind: "unsupported", hint: /register\("LOAD"/ });
  assert.equal(globalThis.ran, undefined);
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
