// Stand-ins must exercise the query: their rows tell versions apart that differ, and no others.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createSimulator, readTable } from "lagline";
import { mutantsOf } from "../pasted/mutants.mjs";

const dynamic = (query) => `create dynamic table r target_lag = '5 minutes' warehouse = w as ${query};`;
const task = (body) => `create task k warehouse = w schedule = '5 minutes' as ${body}; alter task k resume;`;
const count = (sim, from) => sim.query(`select count(*) as n from ${from}`)[0].N;

/** Nothing may fail meanwhile. */
function run(sim, duration) {
  const { events } = sim.advance(duration);
  assert.deepEqual(
    events.filter((event) => event.type === "suspension" || /FAILED/.test(event.state ?? "")),
    [],
  );
  for (const { name } of sim.graph().nodes.filter(({ kind }) => kind === "feed")) {
    assert.doesNotMatch(JSON.stringify(sim.inspect(`feed:${name}`).reasons), /lost|fail/i);
  }
}

async function stubbed(script, duration = "2 hours") {
  const sim = await createSimulator();
  sim.load(script, { stub: true });
  run(sim, duration);
  return sim;
}

/** The final rows of R in each version, on stand-ins for both, as `compare --stub` runs them. */
async function finalRows(versions, options = {}) {
  const { stubs } = (await createSimulator()).needs(versions, options);
  const results = [];
  for (const version of versions) {
    const sim = await createSimulator();
    const start = sim.now.getTime();
    sim.pauseFeeds();
    sim.load([stubs, version], { ...options, stub: true });
    sim.advance(start + 600_000 - sim.now.getTime());
    sim.resumeFeeds();
    run(sim, "2 hours");
    sim.pauseFeeds();
    run(sim, "20 minutes");
    results.push(sim.execute("select * from r")[0].text().map(String).sort());
  }
  return results;
}

test("what a query partitions, groups or deduplicates by repeats, in a missing table and in an empty one", async () => {
  const empty = `create table t (id int, order_id varchar(8), line_id int, email string, event_uuid string,
    taken_at timestamp_ntz, amount number(8, 2), name string, doc variant);`;
  for (const key of [
    "id",
    "order_id",
    "email",
    "event_uuid",
    "taken_at",
    "doc:id::int",
    "order_id, line_id",
    "id, taken_at",
    "id, name, amount, taken_at, email",
  ]) {
    for (const query of [
      `select 1 as n from t qualify row_number() over (partition by ${key} order by random()) > 1`,
      `select 1 as n from t qualify count(*) over (partition by ${key}) > 1`,
      ...(key.includes("name") ? [] : [`select 1 as n from t group by ${key} having count(*) > 1`]),
    ]) {
      for (const setup of ["", empty]) {
        const sim = await stubbed(`${setup} create view v as ${query}`, "1 hour");
        assert.ok(count(sim, "v") >= 5, `${setup} ${query}`);
        assert.ok(count(sim, `(select distinct ${key} from t)`) > 30, `${setup} ${query}`);
      }
    }
  }
  const sim = await stubbed("create view v as select distinct id, name, amount, taken_at from t");
  assert.ok(count(sim, "v") < count(sim, "t"));
});

test("a key stays unique where the script declares it, or looks rows up by it", async () => {
  for (const script of [
    "create table c (id int primary key, at date); create view v as select * from c qualify rank() over (partition by id order by at) = 1",
    "create view v as select c.id, count(*) as n from c join o on o.c_id = c.id group by c.id",
    "create view v as select c.id from c join o on o.c_id = c.id qualify row_number() over (partition by c.id order by o.at) = 1",
  ]) {
    const sim = await stubbed(script);
    assert.equal(count(sim, "(select distinct id from c)"), count(sim, "c"), script);
  }
});

test("the rows of a key have no ties in the order that picks one", async () => {
  for (const order of ["updated_at", "_loaded_at", "order_date", "version", "doc:ts::timestamp", "whatever"]) {
    const sim = await stubbed(`select id from t qualify row_number() over (partition by id order by ${order}) = 1`);
    assert.equal(count(sim, `(select distinct id, ${order} from t)`), count(sim, "t"), order);
  }
});

test("each mutant of these queries gives other rows", async () => {
  for (const query of [
    "select id, name from t qualify row_number() over (partition by id order by taken_at desc) = 1",
    "select o.id, c.name from orders o join customers c on c.id = o.customer_id where o.cents / 100 >= 50",
    "select id from t where sold_at >= current_date - 7 and sold_at < current_date and status <> 'void'",
    "select id from t where day between '2024-02-01' and '2024-02-29' and id not in (select t_id from skipped)",
    "select d, sum(sum(x)) over (order by d) as s from (select ts::date as d, x from t) group by d",
  ]) {
    for (const { change, text } of mutantsOf(query)) {
      const [original, mutant] = await finalRows([dynamic(query), dynamic(text)]);
      assert.ok(original.length > 0, query);
      assert.notDeepEqual(original, mutant, `${query}: ${change}`);
    }
  }
});

test("a moving window has rows at once, and after days of traffic", async () => {
  for (const rest of ["", "qualify row_number() over (partition by id order by at desc) = 1"]) {
    const sim = await stubbed(
      `create view v as select id from t where at >= current_date - 7 and at < current_date ${rest}`,
      "1 second",
    );
    assert.ok(count(sim, "v") > 10, rest);
    run(sim, "2 days");
    assert.ok(count(sim, "v") > 1000, rest);
  }
});

test("values fit the columns and casts that they reach", async () => {
  const source = "create table t (id int, a string, b string, email string, amount number(12, 2), salary int);";
  for (const [columns, values] of [
    ["x varchar(4), y varchar(9)", "a, lower(email)"],
    ["x varchar(8)", "a || ' ' || b"],
    ["x varchar(6)", "concat(a, b)"],
    ["x varchar(3)", "coalesce(a, email)"],
    ["x number(3, 2), y number(2)", "amount, salary"],
    ["x number(2)", "id"],
    ["x varchar(2)", "id"],
    ["x number(4, 1)", "amount * salary"],
    ["x number(4)", "amount * 100"],
    ["x number(7, 2)", "sum(amount)"],
    ["x string, y int", "email::varchar(5), salary::number(3)"],
  ]) {
    for (const script of [
      `create dynamic table r (${columns}) target_lag = '5 minutes' warehouse = w as select ${values} from t`,
      `create table r (${columns}); create stream s on table t; ${task(`insert into r select ${values} from s`)}`,
    ]) {
      for (const setup of ["", source]) assert.ok(count(await stubbed(setup + script, "1 hour"), "r") > 0, script);
    }
  }
});

test("every built-in function runs on stand-ins for its arguments", async () => {
  const manual = readFileSync(new URL("../../docs/sql.md", import.meta.url), "utf8");
  const families = [...manual.matchAll(/^\| ([A-Z][^|]+) \| ((?:[A-Z][\w]*, ){5,}[A-Z]\w*) \|$/gm)];
  // The others take columns in every place that they need filled.
  const calls = {
    "DATEADD TIMEADD TIMESTAMPADD DATEDIFF TIMEDIFF TIMESTAMPDIFF": "(day, a, b)",
    "DATE_PART DATE_TRUNC EXTRACT": "(day, a)",
    TIME_SLICE: "(a, 5, 'minute')",
    "PERCENTILE_CONT PERCENTILE_DISC": "(0.5) within group (order by a)",
    APPROX_PERCENTILE: "(a, 0.5)",
    "UNIFORM NORMAL ZIPF": "(1, 5, a)",
    "GET_PATH JSON_EXTRACT_PATH_TEXT": "(a, 'b.c')",
    NTH_VALUE: "(a, 2)",
    NTILE: "(4)",
    SEARCH: "(a, 'word')",
    COLLATE: "(a, 'en-ci')",
    "FILTER TRANSFORM": "(a, x -> x:price > b)",
    REDUCE: "(a, 0, (total, x) -> total + x)",
    PARSE_IP: "(a, 'INET')",
    "RANDOM SEQ1 SEQ2 SEQ4 SEQ8 CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP GETDATE": "()",
    "LOCALTIME LOCALTIMESTAMP SYSDATE SYSTIMESTAMP": "()",
    "OBJECT_AGG OBJECTAGG": "(uuid_string(), a)",
    "OBJECT_CONSTRUCT OBJECT_CONSTRUCT_KEEP_NULL": "(a, b)",
  };
  const [failures, tried] = [[], []];
  for (const [, family, names] of families) {
    for (const name of names.split(", ")) {
      const sim = await createSimulator();
      const given = Object.entries(calls).find(([known]) => known.split(" ").includes(name))?.[1];
      const lists = [1, 2, 3, 4, 5, 6, 0].map((length) => `(${[..."abcdef"].slice(0, length).join(", ")})`);
      const errors = [];
      for (const list of given ? [given] : lists) {
        const over = family === "Window" ? " over (order by z)" : "";
        const script = `select ${name}${list}${over} from t${tried.push(name)}`;
        errors.push(sim.load(script, { stub: true, onError: "continue" }).find(({ error }) => error)?.error.message);
        if (!/arguments/.test(errors.at(-1) ?? "") || /Invalid/.test(errors.at(-1))) break;
      }
      sim.close();
      if (errors.at(-1)) failures.push(`${name}: ${errors.at(-1)}`);
    }
  }
  assert.deepEqual(failures, []);
  assert.ok(new Set(tried).size > 350);
});

const COPY = "create table r (id int, amount number(12, 2));";
const STREAM = "create stream s on table t;";
const APPEND = task("insert into r select id, amount from s");
const COPYING_VERSIONS = [
  COPY + STREAM + APPEND,
  `${COPY} create view v as select id, amount from t; create stream s on view v; ${APPEND}`,
  `${COPY} create stream s on table t append_only = true comment = 'it''s new'; ${APPEND}`,
  `${STREAM} create table r as select id, amount from t limit 0; ${APPEND}`,
  `${STREAM} create table r as select id, amount from t where 1 = 0; ${APPEND}`,
  // These copy the first rows themselves, and must not get them twice.
  `${STREAM} create table r as select id, amount from t; ${APPEND}`,
  `${COPY} insert into r select id, amount from t; ${STREAM} ${APPEND}`,
  `${COPY} ${STREAM} create procedure p() returns int as $$ begin insert into r select id, amount from t; end $$;
    call p(); ${APPEND}`,
];

test("a dynamic table and its stream and task agree on stand-ins and on a data file", async () => {
  const file = await readTable("id,amount\n1,2.50\n2,4.00\n");
  for (const version of COPYING_VERSIONS) {
    for (const options of [{}, { tables: { t: file } }]) {
      const [table, copy] = await finalRows([dynamic("select id, amount from t"), version], options);
      assert.equal(table.length, options.tables ? 2 : 1300);
      assert.deepEqual(copy, table, version);
    }
  }
});

test("a MERGE agrees with the dynamic table that it stands for", async () => {
  const merge = (source, clauses) =>
    COPY +
    STREAM +
    task(`merge into r using ${source} s on r.id = s.id ${clauses} then insert values (s.id, s.amount)`);
  const upsert = "when matched then update set amount = s.amount when not matched";
  const newest = (from, order, filter = "") =>
    `select id, amount from ${from} ${filter} qualify row_number() over (partition by id order by ${order} desc) = 1`;
  const [all, recent] = ["select id, amount from t", "where at >= '2024-01-01'"];
  for (const [query, version] of [
    [all, merge("s", upsert)],
    [all, merge("(select * from s where metadata$action = 'INSERT')", upsert)],
    [
      all,
      merge(
        "(select * from s where not (metadata$action = 'DELETE' and metadata$isupdate))",
        `when matched and s.metadata$action = 'DELETE' then delete ${upsert} and s.metadata$action = 'INSERT'`,
      ),
    ],
    ...["updated_at", "_loaded_at", "version"].map((by) => [newest("t", by), merge(`(${newest("s", by)})`, upsert)]),
    [newest("t", "at", recent), merge(`(${newest("s", "at", recent)})`, upsert)],
  ]) {
    const [table, merged] = await finalRows([dynamic(query), version]);
    assert.ok(table.length > 300, version);
    assert.deepEqual(merged, table, version);
  }
});

test("a MERGE that loses deletes or updates differs from one that handles them", async () => {
  const merge = (deletion, update) =>
    COPY +
    STREAM +
    task(`merge into r using (select * from s where not (metadata$action = 'DELETE' and metadata$isupdate)) s
      on r.id = s.id when matched and metadata$action = 'DELETE' then ${deletion}
      when matched then update set amount = ${update} when not matched then insert values (s.id, s.amount)`);
  for (const wrong of [merge("update set id = r.id", "s.amount"), merge("delete", "r.amount")]) {
    assert.notDeepEqual(...(await finalRows([merge("delete", "s.amount"), wrong])));
  }
});

test("a stream shows supplied rows with a notice, and starts empty where the script says so", async () => {
  const load = async (scripts) => {
    const sim = await createSimulator();
    const notices = sim.load(scripts, { stub: true }).flatMap((result) => result.notices);
    return [count(sim, "s"), notices.some(({ message }) => message.includes("SHOW_INITIAL_ROWS"))];
  };
  const feed = "create table t (id int);\n-- @feed t rate = 0 initial_rows = 7\n";
  assert.deepEqual(await load(STREAM), [100, true]);
  assert.deepEqual(await load((await createSimulator()).needs(STREAM).stubs + STREAM), [100, true]);
  assert.deepEqual(await load([feed, STREAM]), [7, true]);
  assert.deepEqual(await load(feed + STREAM), [0, false]);
  assert.deepEqual(await load(["create table t as select 1 as id", STREAM]), [0, false]);
  assert.deepEqual(await load([feed, "create stream s on table t show_initial_rows = false"]), [0, false]);
});

test("a text whose case or padding the script evens out has some that need it", async () => {
  const version = (value) => dynamic(`select id, ${value} as email from t`);
  for (const [tidy, untidy] of [
    ["lower(trim(email))", "email"],
    ["lower(trim(email))", "lower(email)"],
    ["lower(trim(email))", "trim(email)"],
    ["trim(email)", "ltrim(email)"],
    ["lower(doc:email::string)", "doc:email::string"],
  ]) {
    const [one, other] = await finalRows([version(tidy), version(untidy)]);
    assert.notDeepEqual(one, other, `${tidy} against ${untidy}`);
  }
  const [one, other] = await finalRows([version("lower(trim(email))"), version("trim(lower(email))")]);
  assert.ok(one.length > 100);
  assert.deepEqual(one, other);
});
