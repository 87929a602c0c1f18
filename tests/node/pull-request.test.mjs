// The report on a change to a repository, its formats, and the config file.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { compare } from "lagline";
import { CLI, folderWith, node } from "./support.mjs";

const SOURCE = `create warehouse wh auto_suspend = 60;
create schema raw;
create table events (id int, amount int);
-- @feed events rate = '2/minute'
`;
const table = (name, query, options = "target_lag = '10 minutes'") =>
  `create or replace dynamic table ${name} ${options} warehouse = wh as ${query};\n`;
const TABLES =
  table("clean", "select * from events") +
  table("totals", "select id % 3 as bin, sum(amount) as total from clean group by bin");
const TASK = `create or replace task move warehouse = wh schedule = '30 minutes' as insert into copy select id from s;`;
const COPYING = `create table copy (id int); create stream s on table events; ${TASK} alter task move resume;`;
const FIRST = { "V1__source.sql": SOURCE, "V2__copy.sql": COPYING, "R__tables.sql": TABLES };

const loading = (files) => (sim) => sim.load(Object.entries(files).map(([name, text]) => ({ name, text })));
const deployed = (second, first = FIRST) =>
  compare(loading(first), loading(second), { duration: "1 hour", deploy: true });
const short = (names) => names.map((each) => (each.name ?? each).replaceAll("LAGLINE.RAW.", ""));

test("the report names objects, modes and findings that change", async () => {
  const tables = table("clean", "select * from events where amount > (select min(amount) - 1 from events)");
  const second = { ...FIRST, "R__tables.sql": `${tables}create function f() returns int as '1';` };
  const { changes } = await deployed(second, { ...FIRST, "V3__unread.sql": "create stream unread on table events" });
  assert.deepEqual([changes.added, changes.dropped, changes.changed].map(short), [
    ["function F"],
    ["dynamic table TOTALS", "stream UNREAD"],
    ["dynamic table CLEAN"],
  ]);
  assert.deepEqual(
    changes.modes.map(({ from, to }) => [from, to]),
    [["ADAPTIVE", "FULL"]],
  );
  assert.match(changes.modes[0].reason, /subquery/);
  assert.deepEqual(
    [changes.newFindings, changes.mendedFindings].map((list) => list.map(({ rule }) => rule)),
    [["auto-full"], ["unconsumed-stream"]],
  );
});

test("a deploy runs only what has changed, and rebuilds what reads it", async () => {
  const same = (await deployed(FIRST)).deployment;
  assert.deepEqual([same.files, same.rebuilds, same.lostOffsets, same.failure], [[], [], [], null]);

  const split = {
    ...FIRST,
    "R__tables.sql": table("clean", "select * from events"),
    "R__totals.sql": TABLES.split("\n")[1],
  };
  const { deployment } = await deployed(
    { ...split, "R__tables.sql": table("clean", "select id, amount from events") },
    split,
  );
  assert.deepEqual([deployment.files, short(deployment.rebuilds)], [["R__tables.sql"], ["TOTALS", "CLEAN"]]);
  assert.ok(deployment.rebuilds.every(({ duration, credits, isNew }) => duration > 0 && credits > 0 && !isNew));
  assert.deepEqual([deployment.lostOffsets, deployment.suspendedTasks, deployment.errors], [[], [], []]);
});

test("a deploy says which streams lose their offset, and which tasks stay suspended", async () => {
  const withMigration = async (sql) => (await deployed({ ...FIRST, "V3__change.sql": sql })).deployment;
  const replaced = await withMigration(`create or replace stream s on table events; ${TASK}`);
  assert.deepEqual(
    replaced.lostOffsets.map(({ cause, changes }) => [cause, changes > 0]),
    [["replaced", true]],
  );
  assert.deepEqual(short(replaced.suspendedTasks), ["MOVE"]);
  assert.deepEqual((await withMigration("create or replace stream s clone s")).lostOffsets, []);

  const wiped = await withMigration("create or replace table events (id int, amount int)");
  assert.deepEqual([wiped.lostOffsets[0].cause, short(wiped.replacedTables)], ["stale", ["EVENTS"]]);
});

test("a deploy can fail, or be passed over, where a new build works", async () => {
  const edited = (await deployed({ ...FIRST, "V2__copy.sql": COPYING.replace("30 minutes", "20 minutes") })).deployment;
  assert.deepEqual([edited.skipped, edited.files], [["V2__copy.sql"], []]);
  const { failure } = (await deployed({ ...FIRST, "V3__strict.sql": "alter table copy add column must int not null" }))
    .deployment;
  assert.deepEqual([failure.file, failure.sql], ["V3__strict.sql", "alter table copy add column must int not null"]);
  const { leftBehind } = (await deployed({ ...FIRST, "R__tables.sql": table("clean", "select * from events") }))
    .deployment;
  assert.deepEqual(short(leftBehind), ["dynamic table TOTALS"]);
});

test("a script of plain CREATEs is deployed by replacing what has changed", async () => {
  const script = SOURCE + COPYING.replace("or replace ", "") + TABLES.replaceAll("or replace ", "");
  const { deployment } = await deployed({ "b.sql": script.replace("sum(", "max(") }, { "a.sql": script });
  assert.deepEqual([deployment.failure, short(deployment.rebuilds), deployment.lostOffsets], [null, ["TOTALS"], []]);
});

test("a cost limit fails a dearer version, and needs both to have been tried", async () => {
  const version = (lag) => SOURCE + table("clean", "select * from events", `target_lag = '${lag}'`);
  const statusOf = async (first, second, duration = "3 hours") =>
    (await compare(version(first), version(second), { duration, maxCostIncrease: 0.2 })).verdict.status;
  assert.equal(await statusOf("30 minutes", "15 minutes"), "fail");
  assert.equal(await statusOf("15 minutes", "30 minutes"), "pass");
  assert.equal(await statusOf("1 day", "1 day"), "not shown");
});

function repository(context, config) {
  const files = Object.entries(FIRST).map(([name, text]) => [`db/sql/${name}`, text.replace("raw", "{{ schema }}")]);
  const settings = { scripts: ["sql"], var: { schema: "raw" }, for: "1h", ...config };
  const root = folderWith(context, {
    ...Object.fromEntries(files),
    "db/lagline.json": `\ufeff${JSON.stringify(settings)}`,
  });
  const cwd = join(root, "db");
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
      cwd: root,
      encoding: "utf8",
    });
  return { git, cwd, lagline: (...args) => node([CLI, ...args], { cwd }) };
}

test("compare reads git revisions, and leaves the checkout as it is", (context) => {
  const { git, cwd, lagline } = repository(context);
  assert.match(lagline("compare", "HEAD").stderr, /no git repository/);
  git("init", "--quiet");
  git("add", ".");
  git("commit", "--quiet", "--message", "First");
  writeFileSync(join(cwd, "sql/R__tables.sql"), TABLES.replace("sum(", "max("));
  const status = git("status", "--porcelain");

  for (const versions of [["HEAD"], ["HEAD:sql", "sql"]]) {
    const { changes, deployment, verdict } = JSON.parse(lagline("compare", ...versions, "--json").stdout);
    assert.deepEqual(
      [short(changes.changed), deployment.files, verdict.status],
      [["dynamic table TOTALS"], [join("sql", "R__tables.sql")], "fail"],
    );
  }
  assert.equal(lagline("compare", "HEAD", "HEAD").status, 0);
  assert.match(lagline("compare", "nowhere", "sql").stderr, /no such file, and git has no such revision/);
  assert.match(lagline("compare", "HEAD:gone", "sql").stderr, /HEAD has no gone/);
  assert.deepEqual([git("status", "--porcelain"), readdirSync(cwd)], [status, ["lagline.json", "sql"]]);
});

test("the config file gives flags their defaults, and a flag overrides it", (context) => {
  const { cwd, lagline } = repository(context, { "max-lag": "5m", freshness: "1h" });
  assert.deepEqual([lagline("check").status, lagline("check", "--max-lag", "1h").status], [1, 0]);
  assert.match(lagline("run", "--var", "schema=other").stdout, /LAGLINE\.OTHER\.CLEAN/);
  const refusals = {
    '{ "max_lag": "5m" }': /no setting "max_lag"\. Choose from: scripts/,
    '{ "python": true }': /no setting "python"/,
    '{ "stub": "yes" }': /"stub" must be true or false/,
    '{ "var": ["a"] }': /"var" must be an object/,
    "{ stub: true }": /Cannot read lagline\.json: .*position 2/,
  };
  for (const [text, message] of Object.entries(refusals)) {
    writeFileSync(join(cwd, "lagline.json"), text);
    const { status, stderr } = lagline("check");
    assert.deepEqual([status, message.test(stderr)], [2, true], stderr);
  }
});

test("users' text stays text in Markdown", (context) => {
  const name = '"a|b `c` <img src=x> [l](http://x.test) @all #1\n# h"';
  const version = (options, value) =>
    SOURCE + table(name, `select id, '${value}' as v from events`, `target_lag = '5 minutes' ${options}`);
  const cwd = folderWith(context, {
    "a.sql": version("", "one"),
    "b.sql": version("refresh_mode = full", "``|</code><b>"),
  });
  const { stdout } = node([CLI, "compare", "a.sql", "b.sql", "--for", "20m", "--format", "markdown"], { cwd });
  assert.match(stdout, /^## Lagline: fail\n/);
  const outsideCode = stdout.replaceAll(/\\.|(`+)[^\n]*?(?<!`)\1(?!`)/g, "").replaceAll("&#8203;", " ");
  assert.doesNotMatch(outsideCode, /[<[`]|@\w|#1|http:\/\/|^# h/m);
  const row = stdout.split("\n").find((line) => /^\|.*ADAPTIVE/.test(line));
  assert.equal(row.split(/(?<!\\)\|/).length, 6);
});

test("check gives SARIF with a place for each finding, a failed statement too", (context) => {
  const files = {
    "my sql/a.sql": `${SOURCE}${table("r", "select random() as r from events")}`,
    "bad.sql": "\nselect nothing",
  };
  const cwd = folderWith(context, files);
  const resultsOf = (...args) =>
    JSON.parse(node([CLI, "check", ...args, "--format", "sarif"], { cwd }).stdout).runs[0].results;
  const [{ ruleId, level, locations }] = resultsOf("./my sql", "--for", "20m");
  const { artifactLocation, region } = locations[0].physicalLocation;
  assert.deepEqual([ruleId, level, artifactLocation.uri], ["auto-full", "warning", "my%20sql/a.sql"]);
  assert.equal(
    files["my sql/a.sql"].split("\n")[region.startLine - 1].slice(region.startColumn - 1, region.endColumn - 1),
    "random()",
  );
  assert.ok(resultsOf("my sql", "--for", "1m", "--max-lag", "1h").some((result) => result.ruleId === "not-shown"));
  assert.deepEqual(
    resultsOf("bad.sql").map((result) => [result.ruleId, result.locations[0].physicalLocation.region.startLine]),
    [["failed-statement", 2]],
  );
});

test("test gives JUnit, in which a file that shows nothing fails", (context) => {
  const cwd = folderWith(context, {
    "a&b.sql": "select 1; --> 1",
    "c.sql": "select '<\u0001>'; --> ]]>",
    "d.sql": "select 1",
  });
  const { status, stdout } = node([CLI, "test", ".", "--format", "junit"], { cwd });
  assert.equal(status, 1);
  assert.match(stdout, /^<\?xml .*\n<testsuites tests="3" failures="2"/);
  assert.match(stdout, /name="a&#38;b\.sql"[^>]*\/>[^]*type="fail"[^]*&#60;\\x01&#62;[^]*type="not shown"/);
});

test("a migration that harms a running pipeline fails, though a new build agrees", async () => {
  const harms = {
    "truncate table copy": /changes the rows that \S+COPY has/,
    "update copy set id = id * 100": /changes the rows that \S+COPY has/,
    "alter table copy add column z int not null; alter table copy drop column z": /stops in V3/,
    "create or replace stream s on table events": /loses \d+ changes waiting in \S+S\./,
  };
  for (const [sql, message] of Object.entries(harms)) {
    const { verdict } = await deployed({ ...FIRST, "V3__change.sql": sql });
    assert.deepEqual([verdict.status, verdict.reasons.length], ["fail", 1], sql);
    assert.match(verdict.reasons[0].message, message);
  }
  assert.equal(
    (await deployed({ ...FIRST, "V3__change.sql": "alter warehouse wh set auto_suspend = 90" })).verdict.status,
    "pass",
  );

  const once = (lag) => ({
    ...FIRST,
    "R__tables.sql": `create dynamic table if not exists c target_lag = '${lag}' warehouse = wh as select id from events`,
  });
  const { deployment, verdict } = await deployed(once("20 minutes"), once("10 minutes"));
  assert.deepEqual([short(deployment.outOfDate), verdict.status], [["dynamic table C"], "fail"]);
});
