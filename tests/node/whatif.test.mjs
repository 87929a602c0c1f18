import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { cheapestSetting, compare, createSimulator, sweep } from "lagline";
import { CLI, folderWith, MINUTE, node, ROOT, simulator } from "./support.mjs";

const SOURCE = `
  create warehouse wh warehouse_size = medium;
  create table orders (id int primary key, region string, amount number(10, 2));
  -- @feed orders rate = '2/minute' updates = 0.2 deletes = 0.1 initial_rows = 100
`;
const TABLE = `${SOURCE}
  create dynamic table clean target_lag = '2 minutes' warehouse = wh as select * from orders;
  create dynamic table revenue target_lag = '10 minutes' warehouse = wh refresh_mode = full as
    select region, sum(amount) as total from clean group by region;`;

const task = (query, name = "revenue") => `${SOURCE}
  create table ${name} (region string, total number(22, 2), loaded timestamp_ltz);
  -- This takes time, and must not shift the traffic.
  call system$wait(77);
  create task load warehouse = wh schedule = '20 minutes' as insert overwrite into ${name} ${query};
  alter task load resume;`;
const RIGHT = "select region, sum(amount), current_timestamp() from orders group by region";
const WRONG = "select region, sum(round(amount)), current_timestamp() from orders group by region";
const HOURS = { duration: "3 hours" };

test("compare gives two versions the same traffic, and their rows agree", async () => {
  const ignore = ["loaded", "clean"];
  const { versions, tables, agree, notes } = await compare(TABLE, task(RIGHT), { ...HOURS, ignore });
  assert.deepEqual([agree, notes, tables[0].columns], [true, [], ["REGION", "TOTAL"]]);
  assert.ok(tables[1].rows[0] > 200);
  assert.deepEqual(
    versions.map(({ lines, failures }) => [lines, failures]),
    [
      [5, 0],
      [6, 0],
    ],
  );
  const [table, tasked] = versions.map(({ freshness }) => freshness.at(-1).worst / MINUTE);
  assert.ok(table < 10 && tasked > 19 && tasked < 21, `${table} ${tasked}`);
  // The first warehouse never sleeps, at 5.4 credits an hour.
  assert.ok(Math.abs(versions[0].monthlyCredits / (5.4 * 720) - 1) < 0.02);
  assert.ok(versions[1].credits < 0.6 * versions[0].credits);
});

test("compare says which rows and columns differ, in tables of other names too", async () => {
  const { tables, agree } = await compare(TABLE, task(WRONG, "takings"), {
    ...HOURS,
    tables: [["revenue", "takings"]],
  });
  const [{ names, differingColumns, unmatched, examples }] = tables;
  assert.deepEqual(
    [agree, names.map((name) => name.split(".").at(-1)), differingColumns],
    [false, ["REVENUE", "TAKINGS"], ["TOTAL"]],
  );
  assert.ok(unmatched[0] > 0 && examples[1].every(({ TOTAL }) => Number.isInteger(TOTAL)));
  assert.equal((await compare(TABLE, task(WRONG), { ...HOURS, ignore: ["total", "loaded", "clean"] })).agree, true);
});

test("compare counts every digit of a NUMBER or a timestamp, but not its scale, and names a missing column", async () => {
  const version = (items) => `${SOURCE}
    create dynamic table d target_lag = '10 minutes' warehouse = w as select ${items} from orders;`;
  const first = version(`123456789012.34 as n, '2026-01-01 00:00:00.000001'::timestamp_ntz as t,
    1.5::number(5, 1) as same, 0.1::float + 0.2 as f, region`);
  const second = version(`123456789012.35 as n, '2026-01-01 00:00:00.000002'::timestamp_ntz as t,
    1.5::number(20, 4) as same, 0.3::float as f`);
  const { tables } = await compare(first, second, { duration: "20 minutes" });
  assert.deepEqual(tables[0].differingColumns, ["N", "T"]);
  assert.deepEqual(Object.keys(tables[0].examples[0][0]), ["N", "T", "SAME", "F"]);
  assert.deepEqual(tables[0].unpairedColumns, [["REGION"], []]);
});

test("compare notes what makes it unfair, and counts failures", async () => {
  const broken = task("select region, 1 / 0, null from orders").replace("2/minute", "3/minute");
  const { versions, notes, verdict } = await compare(TABLE, broken, HOURS);
  assert.equal(versions[1].failures, 9);
  assert.match(notes.join("\n"), /feed or the columns of ORDERS differ/);
  assert.ok(verdict.reasons.some(({ message }) => /REVENUE never caught up in the second version/.test(message)));
});

test("the lesson's two versions do as it says", async () => {
  const lesson = readFileSync(join(ROOT, "www/lessons/16-table-or-task.sql"), "utf8");
  const [shared, first, second] = lesson.split(/^(?=-- Version)/m);
  const { versions, agree } = await compare(shared + first, shared + second, {
    duration: "1 hour",
    tables: [["revenue", "revenue_by_task"]],
  });
  assert.equal(agree, true);
  assert.ok(versions[1].freshness[0].worst < versions[0].freshness[0].worst / 3);
  assert.ok(versions[1].lines > 2 * versions[0].lines);
});

test("the sweep's pick, simulated afresh, meets the freshness at the stated cost", async () => {
  const assumptions = { scale: 5e6 };
  const fractions = [];
  const { settings, pick } = await sweep(TABLE, {
    freshness: "8 minutes",
    duration: "4 hours",
    lags: ["1 minute", "5 minutes", "10 minutes", "30 minutes"],
    autoSuspends: ["1 minute"],
    assumptions,
    onProgress: ({ fraction }) => fractions.push(fraction),
  });
  assert.equal(settings.filter(({ generation, modes }) => !generation && !Object.keys(modes).length).length, 1 + 4 * 3);
  assert.deepEqual([fractions.at(-1), fractions], [1, fractions.toSorted((a, b) => a - b)]);
  const meeting = settings.filter((each) => (each.slowFreshness ?? each.freshness ?? Infinity) <= 8 * MINUTE);
  assert.ok(meeting.length > 1 && meeting.every(({ monthlyCredits }) => monthlyCredits >= 0.995 * pick.monthlyCredits));
  assert.ok(settings.some(({ monthlyCredits }) => monthlyCredits < 0.9 * pick.monthlyCredits));
  assert.ok(pick.isEfficient && !settings[0].isEfficient);
  assert.equal(cheapestSetting(settings, 1000), null);

  const sim = await simulator(`${TABLE}\n${pick.sql}`, { assumptions, seed: 2 });
  sim.advance("4 hours");
  assert.ok(sim.freshness().every(({ changes, worst }) => changes > 0 && worst <= 8 * MINUTE));
  const monthly = sim.report().credits * 180;
  assert.ok(Math.abs(monthly / pick.monthlyCredits - 1) < 0.1, `${monthly} against ${pick.monthlyCredits}`);
});

test("a sweep of one table leaves the rest alone", async () => {
  const { settings } = await sweep(TABLE, { ...HOURS, table: "clean", sizes: [], autoSuspends: [], generations: [] });
  assert.deepEqual(
    settings.map(({ lag }) => lag && lag / MINUTE),
    [null, 1, 2, 5, 10],
  );
  assert.ok(settings.every(({ sql, stalest }) => !sql.includes("REVENUE") && stalest.endsWith(".CLEAN")));
});

test("what-if runs can be cancelled, and refuse bad options", async () => {
  await assert.rejects(sweep(TABLE, { duration: "300 days", signal: AbortSignal.timeout(200) }), {
    name: "TimeoutError",
  });
  await assert.rejects(sweep(TABLE, { lag: ["1 minute"] }), /There is no "lag"/);
  await assert.rejects(sweep(TABLE, { ...HOURS, lags: [], sizes: ["huge"] }), /HUGE.*WAREHOUSE_SIZE/);
  await assert.rejects(compare(TABLE, "select nothing"), { name: "SqlError", code: "000904" });
  await assert.rejects(compare(TABLE, 5), /must be a script or a function/);
});

test("pausing the feeds is saved", async () => {
  const sim = await simulator(SOURCE);
  sim.pauseFeeds();
  sim.advance("1 hour");
  sim.resumeFeeds();
  sim.advance("1 hour");
  const copy = await createSimulator({ restore: sim.save() });
  assert.deepEqual(
    JSON.parse(sim.save())
      .actions.slice(1)
      .map(({ action }) => action),
    [{ pauseFeeds: true }, { pauseFeeds: false }],
  );
  assert.deepEqual([copy.restoreNotice, copy.preview("orders")], [undefined, sim.preview("orders")]);
});

test("compare --stub starts each version in the same schema, wherever the first one ends", (context) => {
  const cwd = folderWith(context, {
    "setup.sql": "create schema raw; create table regions (name string); insert into regions values ('EU');",
    "a.sql": "create view v as select id from orders; create schema mart; use schema mart;",
  });
  for (const [flags, schema] of [
    [[], "PUBLIC"],
    [["--setup", "setup.sql"], "RAW"],
  ]) {
    const { stdout, status } = node([CLI, "compare", "a.sql", "a.sql", "--stub", "--for", "1h", ...flags], { cwd });
    assert.deepEqual([status, stdout.match(/\w+\.ORDERS/g)], [0, [`${schema}.ORDERS`]], stdout);
  }
});

test("compare --stub gives both versions the same stand-ins", (context) => {
  const cwd = folderWith(context, {
    "a.sql": `create dynamic table totals target_lag = '5 minutes' warehouse = wh as
      select region, sum(amount) as total from sales group by region`,
    "b.sql": `create table totals (region string, total number(30, 2), orders int);
      create task t warehouse = wh schedule = '5 minutes' as
        insert overwrite into totals select region, sum(amount), count(order_id) from sales group by region;
      alter task t resume;`,
  });
  const { stdout, stderr } = node(
    [CLI, "compare", "a.sql", "b.sql", "--stub", "--for", "1h", "--ignore", "orders", "--json"],
    { cwd },
  );
  const { agree, notes, tables } = JSON.parse(stdout);
  assert.deepEqual([agree, tables[0].rows[0] > 0], [true, true], stderr);
  // Only b.sql reads ORDER_ID, yet no note says that the traffic differs.
  assert.deepEqual(notes, []);
});

test("the commands' exit codes suit CI", (context) => {
  const late = "create task late warehouse = wh schedule = '1 minute' as select 1;";
  const files = { "table.sql": TABLE, "wrong.sql": task(WRONG), "late.sql": `\n  ${late}`, "bad.sql": "select x" };
  const cwd = folderWith(context, files);
  const lagline = (line) => node([CLI, ...line.split(" "), "--for", "1h"], { cwd });
  const statuses = {
    "check table.sql": 0,
    "check table.sql --strict": 1,
    "check table.sql --max-lag 10m --max-credits 7": 0,
    "check table.sql --max-lag 5m": 1,
    "check table.sql --max-credits 3": 1,
    "check table.sql --max-credits much": 2,
    "check bad.sql": 1,
    "trace table.sql --source revenue": 2,
    "compare table.sql wrong.sql": 1,
    "compare table.sql": 2,
    "sweep table.sql --freshness 10s --lags 1m --sizes=": 1,
  };
  for (const [line, status] of Object.entries(statuses)) assert.equal(lagline(line).status, status, line);

  const { findings } = JSON.parse(lagline("check table.sql late.sql --json").stdout);
  const { file, span } = findings.find(({ rule }) => rule === "suspended-task").place;
  assert.deepEqual([file, span.line, span.column], ["late.sql", 2, 15]);
});
