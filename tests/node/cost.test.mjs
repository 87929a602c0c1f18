// Real sizes on small samples, money with its range, and calibration.

import assert from "node:assert/strict";
import { test } from "node:test";
import { calibrate, compare, createSimulator, describeCost, HISTORY_QUERY, readTable, sweep } from "lagline";

const ORDERS = `
  create warehouse wh auto_suspend = 60;
  create table orders (order_id int primary key, customer_id int, amount number(10, 2), ordered_at timestamp_ntz);
  -- @size orders rows = 1000000000 distinct (customer_id = 5000000)
  -- @feed orders rate = '14400000/day' initial_rows = 2000 batch = '1 minute'
`;
const table = (name, query, options = "refresh_mode = incremental") =>
  `create dynamic table ${name} target_lag = '30 minutes' warehouse = wh ${options} as ${query};`;
const BY_CUSTOMER = "select customer_id, sum(amount) as spent from orders group by customer_id";

async function after(script, duration = "1 hour", options = {}) {
  const sim = await createSimulator(options);
  sim.execute(script);
  sim.advance(duration);
  return sim;
}

const nodeOf = (sim, label) => sim.graph().nodes.find((node) => node.label === label && node.kind !== "feed");
const latest = (sim, name) =>
  sim.inspectRefresh(name, sim.inspect(name).refreshes.find(({ end }) => end).dataTimestamp);

function assertNear(actual, expected, share) {
  assert.ok(Math.abs(actual / expected - 1) <= share, `${actual} is not within ${share} of ${expected}`);
}

test("a sized table grows at the real rate, and holds a sample", async () => {
  const sim = await after(ORDERS);
  const { rows, realRows } = nodeOf(sim, "ORDERS");
  assert.deepEqual([rows, realRows], [2060, 1_000_600_000]);
  assert.equal(sim.query("show tables like 'orders'")[0].rows, realRows);
  assert.equal(sim.report().feeds[0].delivered, 600_000);
});

test("a sized table's files stand for their real rows, through a pipe", async () => {
  const piped = "create stage inbox; create pipe loading auto_ingest = true as copy into orders from @inbox;";
  const fed = (source) =>
    after(`${source}\n${piped}\n-- @feed orders rate = '100/minute' batch = '1 minute' stage = '@inbox'`);
  const [sampled, whole] = [await fed(ORDERS.replace(/-- @feed.*/, "")), await fed(ORDERS.replaceAll(/-- @.*/g, ""))];
  assert.equal(nodeOf(sampled, "ORDERS").realRows, 1e9 + nodeOf(whole, "ORDERS").rows);
  assertNear(sampled.report().pipes[0].credits, whole.report().pipes[0].credits, 0.1);
});

test("derived sizes follow distinct counts, not rows", async () => {
  const sim = await after(`${ORDERS}
    ${table("customers", BY_CUSTOMER)}
    ${table("digits", "select customer_id % 5 as digit, count(*) as n from orders group by all")}
    ${table("half", "select * from orders where order_id % 2 = 0")}
    create table copied as select * from orders;`);
  assert.equal(nodeOf(sim, "CUSTOMERS").realRows, 5_000_000);
  assert.equal(nodeOf(sim, "DIGITS").realRows, 5);
  assertNear(nodeOf(sim, "HALF").realRows, 5e8, 0.01);
  assertNear(nodeOf(sim, "COPIED").realRows, 1e9, 0.001);
  assertNear(latest(sim, "half").refresh.realInserted, 128_000, 0.05);
});

test("a change that misses the sample still wakes what reads the table", async () => {
  const rare = table("rare", "select * from orders where order_id % 500 = 0");
  const sim = await after(ORDERS + rare + table("reader", "select * from rare"), "3 hours");
  assert.deepEqual(
    sim.report().tables.map(({ refreshes }) => refreshes.noData),
    [0, 0],
  );
});

test("a sample of a hundredth costs what the whole does", async () => {
  const credits = async (rows, size) => {
    const script = `
      create warehouse wh auto_suspend = 60;
      create table events as select seq4() as event_id, uniform(1, 200, random()) as store, uniform(1, 100, random()) as amount
        from table(generator(rowcount => ${rows}));
      ${size}
      -- @feed events rate = '300/minute' updates = 0.1 batch = '1 minute' set (store = uniform(1, 200, random()))
      ${table("large", "select * from events where amount > 50")}
      ${table("stores", "select store, sum(amount) as total from large group by store")}
      ${table("ranked", "select store, count(distinct amount) as n from events group by store", "refresh_mode = full")}`;
    // So slow that work, and not idling, makes the bill.
    return (await after(script, "4 hours", { assumptions: { rowsPerSecond: 20_000 } })).report().credits;
  };
  assertNear(await credits(2000, "-- @size events rows = 200000"), await credits(200_000, ""), 0.1);
});

test("CLUSTER BY spares a window the scan of the whole table", async () => {
  const execution = async (clustering) => {
    const ranked = "select customer_id, rank() over (partition by customer_id order by amount) as place from orders";
    const script = ORDERS.replace("_ntz)", `_ntz) ${clustering}`).replace("14400000/day", "1/minute");
    return latest(await after(script + table("ranked", ranked)), "ranked").timeSpent.scanning;
  };
  assert.ok(10 * (await execution("cluster by (customer_id)")) < (await execution("")));
});

test("a MERGE costs about what the equivalent dynamic table does", async () => {
  const source = ORDERS.replace("batch =", "updates = 0.2 batch =");
  const dynamic = await after(source + table("copy", "select * from orders"), "1 day");
  const merging = await after(
    `${source}
    create table copy as select * from orders;
    create stream changes on table orders;
    create task merging warehouse = wh schedule = '1536 seconds' as
      merge into copy using (select * from changes where metadata$action = 'INSERT') c on copy.order_id = c.order_id
      when matched then update set amount = c.amount
      when not matched then insert values (c.order_id, c.customer_id, c.amount, c.ordered_at);
    alter task merging resume;`,
    "1 day",
  );
  assertNear(nodeOf(merging, "COPY").realRows, nodeOf(dynamic, "COPY").realRows, 0.01);
  const [merged, refreshed] = [
    (merging.report().tasks[0].credits * 3600) / 1.35 / 56,
    latest(dynamic, "copy").execution / 1000,
  ];
  assertNear(merged, refreshed, 0.5);
});

test("work that runs together shares its warehouse, unless it has clusters enough", async () => {
  const slowdown = async (options) => {
    const both = ["a", "b"].map((name) => table(name, BY_CUSTOMER, "refresh_mode = full")).join("");
    const { execution, timeSpent } = latest(await after(ORDERS.replace("= 60", `= 60 ${options}`) + both), "a");
    return execution / (execution - timeSpent.sharing);
  };
  assertNear(await slowdown(""), 2, 0.05);
  assertNear(await slowdown("min_cluster_count = 2 max_cluster_count = 2"), 1, 0.01);
});

test("a cluster starts for work that would queue, and stops when it is spare", async () => {
  const both = ["a", "b"].map((name) => table(name, BY_CUSTOMER, "refresh_mode = full")).join("");
  const sim = await after(
    ORDERS.replace("= 60", "= 0 max_cluster_count = 3 max_concurrency_level = 1") + both,
    "1 minute",
  );
  const clusters = () => sim.query("show warehouses like 'wh'")[0].started_clusters;
  sim.execute("alter dynamic table a, b refresh");
  assert.equal(clusters(), 2);
  sim.advance("3 minutes");
  assert.equal(clusters(), 1);
});

test("an overloaded table's period doubles, and comes back", async () => {
  const sim = await after(ORDERS + table("slow", BY_CUSTOMER, "refresh_mode = full").replace("30 minutes", "1 minute"));
  assert.equal(sim.report().tables[0].interval, 48_000);
  sim.size("orders", { rows: 8e9, distinct: { customer_id: 5e6 } });
  sim.advance("1 hour");
  assert.equal(sim.report().tables[0].interval, 192_000);
  sim.pauseFeeds();
  sim.advance("1 hour");
  assert.equal(sim.report().tables[0].interval, 48_000);
});

test("a bill has a range, unless its warehouse never suspends", async () => {
  const script = ORDERS + table("totals", BY_CUSTOMER, "refresh_mode = full");
  const { credits, creditRange } = (await after(script, "1 day")).report();
  const atEnd = async (rangePosition) =>
    (await after(script, "1 day", { assumptions: { rangePosition } })).report().credits;
  assert.ok(creditRange.low < credits && credits < creditRange.high);
  const [fast, slow] = [await atEnd(-1), await atEnd(1)];
  assert.ok(creditRange.low <= fast && slow <= creditRange.high);
  assertNear(creditRange.high / creditRange.low, slow / fast, 0.6);
  const awake = (await after(script.replace("auto_suspend = 60", "auto_suspend = 0"), "1 day")).report();
  assertNear(awake.creditRange.high, awake.creditRange.low, 1e-9);
});

test("a comparison gives money at the price that is set", async () => {
  const script = ORDERS + table("totals", BY_CUSTOMER);
  const { versions } = await compare(script, script, { duration: "4 hours", assumptions: { creditPrice: 2 } });
  assertNear(versions[0].monthlyCost.estimate, 2 * versions[0].monthlyCredits, 1e-9);
  assert.equal(describeCost({ estimate: 1103, low: 800.2, high: 1596 }), "$1,100 ($800 to $1,600)");
});

test("a sweep changes a mode and the generation, and its pick holds at the slow end", async () => {
  const daily = table(
    "daily",
    "select ordered_at::date as day, sum(amount) as total from orders group by all",
    "refresh_mode = full",
  );
  const script = ORDERS.replace("1000000000", "20000000000") + daily;
  const { pick } = await sweep(script, {
    freshness: "30 minutes",
    duration: "4 hours",
    lags: [],
    sizes: [],
    autoSuspends: [],
  });
  assert.deepEqual([pick.modes, pick.generation], [{ "LAGLINE.PUBLIC.DAILY": "INCREMENTAL" }, 1]);
  assert.ok(pick.slowFreshness >= pick.freshness && pick.slowFreshness <= 1_800_000);
  assert.equal(nodeOf(await after(script + pick.sql), "DAILY").mode, "INCREMENTAL");
});

test("sizes come in bulk, for tables that exist or are yet to be made", async () => {
  const sim = await after("create table early (n int)");
  const rows = "PROD,RAW,EARLY,7000,1000\nPROD,RAW,LATE,9000,\nPROD,PUBLIC,LATE,50,\nPROD,RAW,A_VIEW,,\n";
  sim.importSizes(await readTable(`TABLE_CATALOG,TABLE_SCHEMA,TABLE_NAME,ROW_COUNT,BYTES\n${rows}`));
  sim.execute("create table late (n int); insert into late values (1), (2)");
  assert.deepEqual(
    ["EARLY", "LATE"].map((label) => nodeOf(sim, label).realRows),
    [7000, 50],
  );
  assert.equal(sim.query("show tables like 'early'")[0].bytes, 1000);
  assert.equal(nodeOf(await createSimulator({ restore: sim.save() }), "LATE").realRows, 50);
});

test("a size that makes no sense is refused with its cause", async () => {
  const sim = await after(ORDERS + table("totals", BY_CUSTOMER), "1 minute");
  const refusals = {
    "nowhere rows = 5": /NOWHERE.* does not exist/,
    "orders rows = -5": /rows must be a whole number from 0/,
    "orders rows = 1.5": /whole number/,
    "orders bytes = 5": /needs rows/,
    "orders rows = 5 pages = 2": /no option pages/,
    "orders rows = 5 distinct (nothing = 5)": /invalid identifier 'NOTHING'/,
    "orders rows = 5 distinct (amount = 0)": /distinct count of AMOUNT must be/,
    "totals rows = 5": /dynamic table TOTALS cannot declare/,
  };
  for (const [text, cause] of Object.entries(refusals)) assert.throws(() => sim.execute(`-- @size ${text}`), cause);
  const [lacking, negative] = [await readTable("name,bytes\nORDERS,5\n"), await readTable("name,rows\nORDERS,-5\n")];
  assert.throws(() => sim.importSizes(lacking), /lacks a column: ROW_COUNT or ROWS/);
  assert.throws(() => sim.importSizes(negative), /line 2: the count of rows must be/);
  assert.equal(nodeOf(sim, "ORDERS").realRows, 1_000_010_000);
});

test("calibration finds the speeds of an account that is slower than the model", async () => {
  const script = ORDERS + table("rebuilt", BY_CUSTOMER, "refresh_mode = full") + table("kept", "select * from orders");
  const account = await after(script, "1 day", { assumptions: { rowsPerSecond: 5e7, fullCompilationMs: 900 } });
  const [result] = account.execute(HISTORY_QUERY);
  const lines = [result.columns.map(({ name }) => name), ...result.text()];
  const csv = lines.map((cells) => cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(",")).join("\n");
  const { assumptions, before, after: fitted } = await calibrate(script, await readTable(csv), { duration: "6 hours" });
  assertNear(assumptions.rowsPerSecond, 5e7, 0.1);
  assert.equal(assumptions.fullCompilationMs, 900);
  assert.ok(before.median > 1.4 && fitted.median < 1.1, `${before.median} and ${fitted.median}`);
  await assert.rejects(
    calibrate(script, await readTable("name,state\nKEPT,SUCCEEDED\n")),
    /lacks a column: REFRESH_ACTION/,
  );
  await assert.rejects(calibrate(ORDERS, await readTable(csv), { duration: "1 hour" }), /The pipeline lacks 2 tables/);
});
