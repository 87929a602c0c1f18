// Nothing passes that was not tried, and what was tried and is sound does pass.

import assert from "node:assert/strict";
import { test } from "node:test";
import { check, compare, sweep } from "lagline";
import { CLI, folderWith, MINUTE, node, simulator } from "./support.mjs";

const HOUR = 60 * MINUTE;
const EVENTS = `create warehouse wh auto_suspend = 60;
  create table events (id int, amount number(12, 2), seen_at timestamp_ltz);
  -- @feed events rate = '1/minute'
`;
const SLOW_EVENTS = EVENTS.replace("1/minute", "2/hour");
const table = (name, query, lag = "5 minutes") =>
  `create dynamic table ${name} target_lag = '${lag}' warehouse = wh as ${query};\n`;
const task = (name, schedule, body) =>
  `create task ${name} warehouse = wh schedule = '${schedule}' as ${body}; alter task ${name} resume;\n`;
const copying = (schedule, source = "events") =>
  `create stream s on table ${source}; create table copy (id int);${task("move", schedule, "insert into copy select id from s")}`;
const IDS = table("ids", "select id from events");

/** Its status, and the kind of each reason. */
const outline = ({ verdict }) => [verdict.status, ...new Set(verdict.reasons.map(({ kind }) => kind))];
const compared = (first, second, options) =>
  compare(EVENTS + first, EVENTS + second, { duration: "1 hour", ...options });

test("a comparison accounts for every table, view and column, until it is paired or ignored", async () => {
  const view = (factor) => `create view v as select ${factor} * amount as amount from events;`;
  const cents = table("ids", "select id, amount * 100 as cents from events");
  const cases = [
    [IDS + view(1), IDS + view(100), "different-rows", { ignore: ["v"] }],
    [IDS + view(1), IDS + view(100), "different-rows", { ignore: ["v.amount"] }],
    [IDS + view(1), IDS, "unpaired-table", { ignore: ["public.v"] }],
    [IDS, IDS + "create table notes as select 1 as n;", "unpaired-table", { ignore: ["notes"] }],
    [IDS + view(1), IDS.replace("ids", "keys") + view(1), "unpaired-table", { tables: [["ids", "keys"]] }],
    [IDS, cents, "unpaired-column", { ignore: ["cents"] }],
    [IDS, table("ids", "select id as key from events"), "unpaired-column", { tables: [["ids.id", "key"]] }],
    [
      IDS + view(1),
      `${IDS}create table t as select 1 amount; create view v as select * from t; drop table t;`,
      "different-rows",
      { ignore: ["v"] },
    ],
  ];
  for (const [first, second, kind, options] of cases) {
    assert.deepEqual(outline(await compared(first, second)), ["fail", kind], second);
    assert.deepEqual(outline(await compared(first, second, options)), ["pass"], second);
  }
  await assert.rejects(compared(IDS, IDS, { tables: [["ids", "nope"]] }), /second version has no such .* as nope/);
});

test("ignoring a column does not ignore a table of that name", async () => {
  const version = (sign) => table("amount", `select ${sign}id as id, amount from events`);
  assert.deepEqual(outline(await compared(version(""), version("-"), { ignore: ["amount"] })), [
    "fail",
    "different-rows",
  ]);
});

test("a comparison of nothing is not shown", async () => {
  const empty = table("none", "select id from events where id < 0");
  const both = await compared(IDS + empty, IDS + empty);
  assert.deepEqual([outline(both), both.agree], [["not shown", "no-rows"], null]);
  assert.deepEqual(outline(await compared("select 1;", "select 2;")), ["not shown", "no-pipeline"]);
  assert.deepEqual(outline(await compared(IDS, IDS, { ignore: ["ids"] })), ["not shown", "no-pipeline"]);
  const failing = copying("5 minutes").replace("select id from s", "select id / iff(id > 20, 0, 1) from s");
  assert.deepEqual(outline(await compared(failing, failing)), ["not shown", "no-rows"]);
});

test("a moving window is read while it has rows, and at the same moment in both versions", async () => {
  const query = (id) => `select ${id} as id from events where seen_at >= dateadd(minute, -30, current_timestamp)`;
  const slow = table("weekly", "select count(*) n from events", "7 days") + copying("USING CRON 0 0 * * SUN UTC");
  const differing = await compared(table("recent", query("id")) + slow, table("recent", query("id + 1")) + slow);
  assert.deepEqual(
    differing.tables.map(({ agree }) => agree),
    [false, true, true, true],
  );

  const reloaded = `create table recent (id int);${task("load", "7 minutes", `insert overwrite into recent ${query("id")}`)}`;
  for (const other of [table("recent", query("id"), "20 minutes"), reloaded]) {
    assert.deepEqual(outline(await compared(table("recent", query("id")) + slow, other + slow)), ["pass"], other);
  }
});

test("a chain of tasks and dynamic tables catches up", async () => {
  const chain = `${copying("3 hours")}${table("middle", "select id from copy", "1 day")}create table ids (id int);
    ${task("last", "50 minutes", "insert overwrite into ids select id from middle")}`;
  const { verdict, tables } = await compared(IDS, chain, { ignore: ["copy", "middle"] });
  assert.deepEqual([verdict.status, tables[0].rows], ["pass", [60, 60]]);
});

test("only floats have a tolerance, inside a VARIANT too", async () => {
  const cases = [
    ["0.1::float + 0.2", "0.3::float", true],
    ["1e20::float + 1e5", "1e20::float", true],
    ["0.1234567890125::float", "0.12345678901249999::float - 1e-16", true],
    ["1::float", "1.000001::float", false],
    ["1.5::float", "1.50", true],
    ["{'a': 0.1::float + 0.2}", "{'a': 0.3::float}", true],
    ["{'a': 123456789012.34}", "{'a': 123456789012.35}", false],
    ["[12345678901234567890]", "[12345678901234567891]", false],
    ["['1.000000000000001e+00']", "['1.000000000000002e+00']", false],
    ["parse_json('null')", "null::variant", false],
    ["'1'", "1", false],
    ["'2026-01-01'::date", "'2026-01-01'", false],
    ["null::date", "null::string", true],
  ];
  const version = (side) =>
    `create view v as select ${cases.map((each, index) => `${each[side]} as c${index}`).join(", ")};`;
  const { tables } = await compare(version(0), version(1), { duration: "1 minute" });
  assert.deepEqual(
    tables[0].differingColumns,
    cases.flatMap(([, , agrees], index) => (agrees ? [] : [`C${index}`])),
  );
});

test("a budget needs changes to have gone through the pipeline", async () => {
  const unfed = "create table other (id int);";
  const cases = [
    [EVENTS + IDS, ["pass"]],
    ["select 1;", ["not shown", "no-pipeline"]],
    [EVENTS + task("idle", "5 minutes", "select 1"), ["not shown", "no-traffic"]],
    [unfed + copying("5 minutes", "other"), ["not shown", "no-traffic"]],
    [EVENTS + IDS + unfed + copying("5 minutes", "other"), ["not shown", "no-traffic"]],
    [`${EVENTS + IDS}create table lookup as select 1 as id;${table("fixed", "select * from lookup")}`, ["pass"]],
    [EVENTS + IDS + task("broken", "5 minutes", "select 1 / 0"), ["fail", "finding"]],
    [`${EVENTS + copying("5 minutes")}alter task move suspend;`, ["not shown", "too-short"]],
    [EVENTS + IDS + task("nightly", "USING CRON 0 3 * * * UTC", "delete from events"), ["not shown", "too-short"]],
  ];
  for (const [script, expected] of cases) {
    for (const budget of [{ maxLag: "2 hours" }, { maxCredits: 100 }]) {
      assert.deepEqual(outline(await check(script, { ...budget, duration: "1 hour" })), expected, script);
    }
    const swept = await sweep(script, { freshness: "15m", duration: "1 hour", lags: [], sizes: [], autoSuspends: [] });
    assert.deepEqual([swept.verdict.status, swept.pick !== null], [expected[0], expected[0] === "pass"], script);
  }
});

test("a verdict says what it rests on, or what to supply", async () => {
  const { verdict } = await check(EVENTS + IDS, { duration: "2 hours" });
  assert.match(verdict.basis, /^It rests on 120 changes, 37 refreshes and 11\d rows, over 2h\.$/);
  const { reasons } = (await check(`create table events (id int);${IDS}`)).verdict;
  assert.match(reasons[0].fix, /-- @feed LAGLINE\.PUBLIC\.EVENTS rate/);
});

test("a simulator's own check does not pass a budget that it has not seen tried", async () => {
  const sim = await simulator(EVENTS + IDS);
  assert.deepEqual([sim.check(), sim.verdict().verdict.status], [[], "not shown"]);
  assert.ok(sim.check({ maxLag: "10m" }).some(({ rule, severity }) => rule === "not-shown" && severity === "error"));
  sim.advance("1 hour");
  const { credits } = sim.report();
  assert.deepEqual(sim.check({ maxLag: "5m", maxCredits: credits }), []);
  const over = sim.check({ maxLag: "1m", maxCredits: 0.99 * credits });
  assert.deepEqual(
    over.map(({ rule }) => rule),
    ["lag-budget", "credit-budget"],
  );
  assert.match(over[0].place.statement, /^create dynamic table ids/);
});

test("the run is as long as the slowest schedule and the goal need", async () => {
  const weekdays = SLOW_EVENTS + copying("USING CRON 0 9 * * MON-FRI UTC");
  const checked = await check(weekdays, { maxLag: "2 days", maxCredits: 0.05 });
  assert.deepEqual(
    [checked.verdict.evidence.duration, checked.findings.map(({ rule }) => rule)],
    [6 * 24 * HOUR, ["lag-budget"]],
  );

  const weekly = SLOW_EVENTS + copying("USING CRON 0 0 * * THU UTC");
  assert.notEqual((await check(weekly, { maxLag: "6 days" })).verdict.status, "pass");
  assert.equal((await check(weekly, { maxLag: "8 days" })).verdict.status, "pass");

  const options = { freshness: "12 hours", sizes: [], autoSuspends: [] };
  const swept = await sweep(SLOW_EVENTS + IDS, options);
  assert.deepEqual([swept.duration, swept.pick.lag >= 8 * HOUR], [48 * HOUR, true]);
  const hurried = await sweep(SLOW_EVENTS + IDS, { ...options, duration: "4 hours" });
  assert.deepEqual(
    [outline(hurried), hurried.verdict.reasons[0].fix],
    [["not shown", "too-short"], "Let the traffic run for at least 1d."],
  );
});

test("a check and a sweep measure freshness alike, and neither counts the first build", async () => {
  for (const initialize of ["on_create", "on_schedule"]) {
    const script = `${EVENTS.replace("'1/minute'", "'1/minute' initial_rows = 100000")}
      ${table("ids", "select id from events", "15 minutes").replace(" as ", ` initialize = ${initialize} as `)}`;
    const options = { duration: "2 hours", assumptions: { scale: 1e6 } };
    const { settings } = await sweep(script, { ...options, lags: [], sizes: [], autoSuspends: [] });
    const { freshness } = settings[0];
    assert.ok(freshness < 15 * MINUTE);
    assert.equal((await check(script, { ...options, maxLag: freshness })).verdict.status, "pass");
    assert.equal((await check(script, { ...options, maxLag: freshness - 1 })).verdict.status, "fail");

    const sim = await simulator(script, { assumptions: options.assumptions });
    sim.advance("2 hours");
    assert.ok(sim.report().tables[0].maxLag > 15 * MINUTE);
    if (initialize === "on_create") assert.deepEqual(sim.check({ maxLag: "15 minutes" }), []);
  }
});

test("every command reports a feed that loses changes", (context) => {
  const lossy = EVENTS.replace("'1/minute'", "'1/minute' set (amount = 1 / (id % 20))") + IDS;
  const cwd = folderWith(context, { "p.sql": lossy, "t.sql": `${lossy}call system$wait(3600); select 1; --> 1` });
  const statuses = { run: 0, trace: 0, check: 1, "compare p.sql": 1, "sweep --lags= --sizes= --auto-suspends=": 1 };
  const runs = Object.entries(statuses).map(([line, status]) => [[...line.split(" "), "p.sql", "--for", "1h"], status]);
  for (const [args, expected] of [...runs, [["test", "t.sql"], 1]]) {
    const { status, stdout, stderr } = node([CLI, ...args], { cwd });
    assert.equal(status, expected, args[0]);
    assert.match(stdout + stderr, /The feed of \S*EVENTS (lost|stopped).*Division by zero/, args[0]);
  }
});

test("lagline test reads an expectation wherever it is a comment, and passes no file without one", (context) => {
  const files = {
    "a-none.sql": ["NOT SHOWN", "select 1;"],
    "b-only-text.sql": ["NOT SHOWN", "select '\n--> 1\n', $$ --> 2 $$; /* --> 3 */ -- a --> b"],
    "c-same-line.sql": [
      "ok",
      "select 1; --> 1\r\nselect 'it''s'; --> it's\r\n-- Don't\nselect 2 union all select 3; --> 2\n  --> 3",
    ],
    "d-same-line.sql": ["FAIL", "select 1; --> 2"],
    "e-message.sql": ["ok", "select 1 / 0;\n--> error division by zero\nselect x; --> error 000904: identifier 'X'"],
    "f-message.sql": ["FAIL", "select 1 / 0;\n--> error: invalid identifier"],
    "g-code.sql": ["FAIL", "select x;\n--> error 002003: invalid identifier"],
    "h-succeeds.sql": ["FAIL", "select 1;\n--> error: 1"],
  };
  const cwd = folderWith(context, Object.fromEntries(Object.entries(files).map(([name, [, text]]) => [name, text])));
  const { status, stdout } = node([CLI, "test", "."], { cwd });
  const statuses = [...stdout.matchAll(/^(ok|FAIL|NOT SHOWN) +\S+ \(/gm)].map(([, each]) => each);
  assert.deepEqual([status, statuses], [1, Object.values(files).map(([expected]) => expected)], stdout);
  assert.equal(node([CLI, "test", "a-none.sql"], { cwd }).status, 1);
});

test("a folder runs in the order of its versions, across subfolders", (context) => {
  const names = [
    "2_b.sql",
    "10_a.sql",
    "z/V1__a.sql",
    "b/V1.9__a.sql",
    "a/V1_10__a.sql",
    "a/V1.10.1__a.sql",
    "V2__a.sql",
    "b/R__a.sql",
    "a/R__b.sql",
    "A__a.sql",
  ];
  const cwd = folderWith(context, Object.fromEntries(names.map((name) => [name, "select 1"])));
  const { results } = JSON.parse(node([CLI, "run", ".", "--json"], { cwd }).stdout);
  assert.deepEqual(
    results.map(({ file }) => file.replaceAll("\\", "/")),
    names,
  );
});

test("a column that is always NULL shows nothing of a change, and an unused table has nothing to show", async () => {
  const version = (factor, lag) =>
    table("sums", `select ${factor} * sum(amount) as total from events where id < 0`, lag);
  assert.deepEqual(outline(await compared(version(1), version(100))), ["not shown", "no-rows"]);
  assert.deepEqual(outline(await compared(version(1), version(1, "9 minutes"))), ["pass"]);
  const spare = (where) => `create table spare as select 1 as n where ${where};`;
  assert.deepEqual(outline(await compared(IDS + spare("false"), IDS + spare("false"))), ["pass"]);
  assert.deepEqual(outline(await compared(IDS + spare("false"), IDS + spare("1 = 0"))), ["not shown", "no-rows"]);
  assert.deepEqual(outline(await compared(spare("false"), spare("false"))), ["not shown", "no-pipeline"]);
});

test("a check does not pass a pipeline that gives no rows, or that fails now and then", async () => {
  const options = { maxLag: "1 hour", duration: "1 hour" };
  assert.deepEqual(outline(await check(EVENTS + table("none", "select id from events where id < 0"), options)), [
    "not shown",
    "no-rows",
  ]);
  const flaky = copying("10 minutes").replace(
    "select id from s",
    "select id / iff(minute(current_timestamp) = 30, 0, 1) from s",
  );
  const { findings } = await check(EVENTS + flaky, options);
  assert.deepEqual(
    findings.map(({ rule, place }) => [rule, place.statement.slice(0, 16)]),
    [["failing", "create task move"]],
  );
});
