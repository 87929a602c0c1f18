import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createSimulator, readText } from "lagline";
import { CLI, folderWith, node, ROOT } from "./support.mjs";

const lagline = (args, options) => node([CLI, ...args], options);
const lastRows = async (scripts, options) => (await createSimulator()).load(scripts, options).at(-1).text();
const permutations = (items) =>
  items.length === 0
    ? [[]]
    : items.flatMap((item, at) => permutations(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));

test("definitions run in any order, each in the schema where it is written", async () => {
  const files = [
    "create or replace database shop; create or replace schema raw;",
    "use schema shop.raw; create table orders (id int); insert into orders values (1), (2); create stream s on table orders;",
    "use schema shop.mart; create table totals as select sum(id) as total from v; create view v as select * from raw.orders;",
    "use schema shop.mart; create dynamic table d target_lag = '1 minute' warehouse = w as select total from totals;",
  ];
  for (const order of permutations(files)) {
    const sim = await createSimulator();
    sim.load(order);
    assert.deepEqual(sim.query("select * from shop.mart.d"), [{ TOTAL: 3 }], order.join("\n"));
    assert.deepEqual(sim.query("select * from shop.raw.s"), []);
  }
});

test("a graph of tasks can have a file for each task, which resumes it", async () => {
  const files = [
    ["root", "schedule = '1 minute'"],
    ["child", "after root"],
    ["grandchild", "after child"],
  ].map(
    ([name, when]) => `create task ${name} ${when} as insert into log values ('${name}'); alter task ${name} resume;`,
  );
  for (const order of permutations(files)) {
    const sim = await createSimulator();
    sim.load([...order, "create table log (task string)"]);
    sim.advance("110 seconds");
    assert.deepEqual(sim.preview("log").rows.flat(), ["root", "child", "grandchild"], order.join("\n"));
  }
});

test("a statement that ran early says so, and brings its DROP and its variables", async () => {
  const results = (await createSimulator()).load(`select * from t;
    set n = 7;
    drop table if exists t;
    create table t as select $n as n;
    select * from t`);
  assert.deepEqual(
    results.map(({ span }) => span.line),
    [3, 2, 4, 1, 5],
  );
  assert.match(results[2].notices[0].message, /ran early.*needs LAGLINE\.PUBLIC\.T\./);
  assert.deepEqual([results[3].text(), results[4].text()], [[["7"]], [["7"]]]);
});

test("what a renamed or cloned schema brings along is not missing", async () => {
  const script = `create schema a; create table t as select 1 as id; create sequence s;
    alter schema a rename to b; create schema c clone b; select id, c.s.nextval from b.t`;
  assert.deepEqual((await createSimulator()).needs(script).missing, []);
});

test("a script that runs as written is never rearranged", async () => {
  const lessons = join(ROOT, "www/lessons");
  const sim = await createSimulator();
  const scripts = readdirSync(lessons).map((name) => readFileSync(join(lessons, name), "utf8"));
  scripts.push(`create task t as insert into log select * from s; create table a (id int); insert into a values (1);
    create table log like a; create stream s on table a; create or replace table log (id int);`);
  scripts.push(`create task root schedule = '1 minute' as select 1; alter task root resume;
    alter task if exists root suspend; create task child after root as select 2; alter task child resume;`);
  const prod = "create schema prod; create table prod.t (id int);";
  for (const copy of [
    "create schema dev clone prod",
    "alter schema prod rename to dev",
    "create schema dev; alter schema dev swap with prod",
  ]) {
    scripts.push(`${prod} ${copy}; insert into dev.t values (1); create or replace table dev.t (id int);`);
  }
  const later = "create table a (id int); insert into a values (1); create table log as select * from a;";
  scripts.push(`create procedure p(go boolean) returns int as begin if (go) then delete from log; end if; end;
    call p(false); ${later}`);
  scripts.push(`begin delete from log; exception when other then return 0; end; ${later}`);
  for (const script of scripts) {
    const spans = (await createSimulator()).load(script).map(({ span }) => span);
    assert.deepEqual(spans, sim.statements(script));
  }
});

test("a cycle ends in the ordinary error", async () => {
  await assert.rejects(lastRows("create view a as select * from b; create view b as select * from a"), {
    code: "002003",
  });
});

test("an error points into the user's own text, after variables and reordering", async () => {
  const text = "select * from v;\n\ncreate view v as select '😀 {{ a }}' as x, {{ a }}, nope from (select 1 as y);";
  const sim = await createSimulator();
  const place = ({ file, span }) => [file, span.line, span.column, text.slice(span.start, span.end)];
  const failure = (a) =>
    sim.load(["select 1", { name: "v.sql", text }], { variables: { a }, onError: "continue" })[1].error;
  assert.deepEqual(place(failure("y +\n\n 1")), ["v.sql", 3, 53, "nope"]);
  assert.deepEqual(place(failure("y + wrong")), ["v.sql", 3, 44, "{{ a }}"]);
  assert.throws(() => sim.load({ name: "v.sql", text }, { variables: { a: "y" } }), { file: "v.sql", code: "000904" });
});

test("each style of variable is filled in", async () => {
  const cases = {
    "select {{ n }}, {{n}}, {{ N | int }}, &n, &{n}, <% n %>, ${n}": Array(7).fill("5"),
    "select '{{ var('s') | upper }}', '{{ env_var(\"X\", \"d\") }}', {{ m | default(2) }}": ["AB", "d", "2"],
    "{# it's gone #}{% set k = 'v' %} select '{{ k }}', '&s'": ["v", "ab"],
    "!set variable_substitution=true\n!define k=v;\n!define n=1\nselect 'a&k&&b', &n": ["av&b", "5"],
    "-- @var k = 8\n-- @var n = 1\nselect {{ k }}, {{ n }}": ["8", "5"],
    "create table a.t as select 1 as x; select x from {{ source('a', 't') }}": ["1"],
  };
  for (const [script, row] of Object.entries(cases)) {
    assert.deepEqual(await lastRows(script, { variables: { n: "5", s: "ab" } }), [row], script);
  }
});

test("variables without values are asked for together, and nothing runs", async () => {
  const sim = await createSimulator();
  const script = "create table t (a int); -- {{ unasked }}\nuse database {{ db }}; select '{{ maybe }}', &db, &other";
  assert.deepEqual(
    sim.needs(script).variables.map(({ name, value, isRequired, span }) => [name, value, isRequired, span.column]),
    [
      ["db", null, true, 14],
      ["maybe", null, false, 32],
      ["other", null, true, 51],
    ],
  );
  assert.throws(() => sim.load(script), { message: "The template variables db, other have no values." });
  assert.deepEqual(sim.catalog(), []);
});

test("text that only looks like a variable is left alone", async () => {
  const sim = await createSimulator();
  const texts = ["R&D", "?a=1&b=2", "&amp;", "a && b", '{"a":{"b":1}}', "${x}", "{# no #}", "\n!set x\n```sql\n```\n"];
  const script = `select ${texts.map((text) => `'${text}'`).join(", ")}, $$it's \`\${y}\`$$ /* &z */`;
  assert.deepEqual(sim.needs(script).variables, []);
  assert.deepEqual(sim.load(script, { variables: { b: "!" } })[0].text(), [[...texts, "it's `${y}`"]]);

  const [result] = sim.load("select 'Dear {{ name }}'");
  assert.deepEqual(result.text(), [["Dear {{ name }}"]]);
  assert.match(result.notices[0].message, /If name is a template variable/);
  assert.throws(() => sim.execute("{% if x %} select 1 {% endif %}"), /\{% if x %\} is a template variable or tag/);
});

test("SQL works as people have it", async () => {
  const script = "create table t (a int); -- é\ninsert into t values (1);\nselect a from t";
  const utf16 = Buffer.from(`\uFEFF${script}`, "utf16le");
  for (const text of [
    `\uFEFF${script.replaceAll("\n", "\r\n")}`,
    script.replaceAll("\n", "\r"),
    script.replaceAll(" ", "\u00A0"),
    readText(utf16),
    readText(Buffer.from(utf16).swap16()),
    `\`\`\`sql\n${script}\n\`\`\``,
    `Here's how:\r\n\r\n\`\`\`sql\r\ncreate table t as select 1 as a\r\n\`\`\`\r\nSelect it:\n\`\`\`sh\nls\n\`\`\`\n\`\`\`\nselect a from t\n\`\`\`\nThat's all.`,
  ]) {
    assert.deepEqual(await lastRows(text), [["1"]], JSON.stringify(text));
  }
  await assert.rejects(lastRows("select ‘a’"), /curly quotes/);
  await assert.rejects(lastRows("create table t (a int)\nselect * from t"), /semicolon is missing before SELECT/);
  await assert.rejects(lastRows("Try:\n```sql\nselect nope\n```"), ({ span }) => span.line === 3 && span.column === 8);
  assert.throws(() => readText(Buffer.of(0, 0xe9), "a.sql"), /a\.sql: it is not UTF-8/);
});

test("TPC-H's tables are made when they are named, and their keys agree", async () => {
  const sim = await createSimulator();
  const [first] = sim.load("select count(*) from snowflake_sample_data.tpch_sf100.nation");
  assert.match(first.notices[0].message, /generated stand-in/);
  assert.deepEqual([first.text(), sim.catalog().length], [[["25"]], 1]);
  assert.deepEqual(sim.query("select current_database() as d"), [{ D: "LAGLINE" }]);
  const everything = `use schema snowflake_sample_data.tpch_sf100;
    select count(*), count(distinct r_name), count_if(l_shipdate > o_orderdate) from lineitem
      join orders on o_orderkey = l_orderkey join customer on c_custkey = o_custkey
      join nation on n_nationkey = c_nationkey join region on r_regionkey = n_regionkey
      join partsupp on ps_partkey = l_partkey and ps_suppkey = l_suppkey
      join part on p_partkey = ps_partkey join supplier on s_suppkey = ps_suppkey`;
  assert.deepEqual(sim.load(everything).at(-1).text(), [["6000", "5", "6000"]]);
  assert.throws(
    () => sim.load("select * from snowflake_sample_data.tpcds_sf10tcl.store"),
    /does not exist|not simulated|supported/,
  );
});

test("what was loaded replays from a save", async () => {
  const sim = await createSimulator();
  sim.load("select * from v; create view v as select a from {{ t }}", { variables: { t: "x" }, stub: true });
  const copy = await createSimulator({ restore: sim.save() });
  assert.deepEqual([copy.restoreNotice, copy.preview("v")], [undefined, sim.preview("v")]);
});

test("the command line lists what is missing, prints stand-ins, and runs on them", (context) => {
  const cwd = folderWith(context, {
    "sql/a.sql":
      "create dynamic table d target_lag = '1 minute' warehouse = {{ wh }} as\n  select id from v join b using (id)",
    "sql/b.sql": "create view v as select * from a",
  });
  const run = (...args) => lagline(args, { cwd });
  assert.match(
    run("run", "sql").stderr,
    /a\.sql:1:60: usage error: The template variable wh has no value.*--var wh=VALUE/s,
  );
  const failed = run("run", "sql", "--var", "wh=w");
  assert.equal(failed.status, 1);
  assert.match(
    failed.stderr,
    /never create them:\n {2}LAGLINE\.PUBLIC\.A \(sql.b\.sql:1:32\)\n {2}LAGLINE\.PUBLIC\.B \(sql.a\.sql:2:25\)\nAdd --stub/,
  );

  const count = ["--var", "wh=w", "--then", "select count(*) as n from v"];
  const guessed = run("run", "sql", "--stub", ...count);
  assert.match(guessed.stdout, /^100$/m);
  assert.match(guessed.stderr, /stand-ins, with guessed columns/);
  const input = run("stub", "sql", "--var", "wh=w").stdout.replaceAll("initial_rows = 100", "initial_rows = 123");
  assert.match(lagline(["run", "-", "sql", ...count], { cwd, input }).stdout, /^123$/m);
});

test("a fence in a string is data, whatever quotes come before it, and prose has no strings", async () => {
  const fenced = "\n```sql\nselect 2\n```\n";
  const cases = {
    [`-- don't\nselect '${fenced}'`]: fenced,
    [`/* it's $$ */ select 1 as "a '"; select '${fenced}'`]: fenced,
    [`select 'it''s${fenced}'`]: `it's${fenced}`,
    [`select 'it\\'s${fenced}'`]: `it's${fenced}`,
    [`select '$$' || '${fenced}'`]: `$$${fenced}`,
    [`-- a \`\`\` fence\nselect case when true then '${fenced}' end`]: fenced,
    "Here's `t`'s query from the '90s, in sql/*.sql:\n```sql\nselect 'a'\n```": "a",
  };
  for (const [script, cell] of Object.entries(cases)) assert.deepEqual(await lastRows(script), [[cell]], script);
});

test("needs gives a variable's value before its filters", async () => {
  const script = "-- @var env = prod\nselect '{{ env | upper }}', '{{ other | default('a') | upper }}'";
  const { variables } = (await createSimulator()).needs(script);
  assert.deepEqual(
    variables.map(({ value }) => value),
    ["prod", "a"],
  );
});

test("a stretch of a script is filled in as it would be in its context, which does not run", async () => {
  const before = "!define k=1\nselect {{ lacking }}, &k, {{ d | default(1) }};\n!define k=2\n";
  const context = { before, after: ";\n!define k=3\n-- @var env = prod" };
  const sim = await createSimulator();
  const results = sim.load("select 'a&k', {{ d | default(5) }}, '{{ env }}'", { context });
  assert.deepEqual(
    results.map((result) => result.text()),
    [[["a2", "5", "prod"]]],
  );
  assert.throws(() => sim.load("select 1", { context: { before: 1 } }), /context\.before/);
});
