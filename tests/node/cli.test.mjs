import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { CLI, folderWith, node, PIPELINE, ROOT } from "./support.mjs";

const lagline = (args, options) => node([CLI, ...args], options);

test("--help and --version", () => {
  assert.match(lagline(["--help"]).stdout, /lagline run FILE/);
  assert.match(lagline(["run", "--help"]).stdout, /--for DURATION/);
  assert.equal(lagline(["--version"]).stdout.trim(), JSON.parse(readFileSync(join(ROOT, "package.json"))).version);
});

test("--skip-unsupported passes over what is not simulated, and over nothing else", () => {
  const input = "create hybrid table events;\nselect 'went on' as story;";
  const stopped = lagline(["run"], { input });
  assert.equal(stopped.status, 1);
  assert.match(stopped.stderr, /add --skip-unsupported/);

  const { status, stdout, stderr } = lagline(["run", "--skip-unsupported"], { input });
  assert.equal(status, 0, stderr);
  assert.match(stdout, /went on/);
  assert.match(stderr, /^<stdin>:1:\d+: warning: CREATE HYBRID TABLE is not simulated.* skipped/);

  const failed = lagline(["run", "--skip-unsupported"], { input: `select nope;\n${input}` });
  assert.deepEqual([failed.status, failed.stdout], [1, ""]);
});

test("run prints results, then lags, refreshes and credits", (context) => {
  const cwd = folderWith(context, { "a.sql": PIPELINE, "b.sql": "delete from orders where id = 1" });
  const { status, stdout, stderr } = lagline(
    ["run", "a.sql", "b.sql", "--for", "1 day", "--then", "select * from revenue"],
    { cwd },
  );
  assert.equal(status, 0, stderr);
  assert.match(stdout, /^Rows deleted: 1$/m);
  assert.match(stdout, /REGION +TOTAL\n-+ +-+\nUS +20\.00\n\(1 row\)/);
  assert.match(stdout, /\.REVENUE +ADAPTIVE +1m +\d+s +\d+s +2 +0 +179\d +0 +0 +0\.\d{4}\n/);
  assert.match(stdout, /Estimated credits: 0\.\d{4} in 1d\./);
  assert.match(stderr, /^a\.sql:4:\d+: note: .*W/m);
});

test("run --json reads standard input, and gives exact text", () => {
  const input = `${PIPELINE} select 9007199254740993 as n`;
  const { status, stdout } = lagline(["run", "--json", "--for=1h", "--start=2026-06-01"], { input });
  const { results, report } = JSON.parse(stdout);
  assert.deepEqual([status, results.length, results[3].rows], [0, 4, [["9007199254740993"]]]);
  assert.deepEqual([report.from, report.tables[0].targetLag], [Date.parse("2026-06-01"), 60_000]);
});

test("run caps the rows that it prints, and keeps control characters from the terminal", () => {
  const input = "select column1 || chr(27) || '[2J' as s from values ('a'), ('b'), ('c') order by 1";
  const { stdout } = lagline(["run", "-", "--max-rows", "2"], { input });
  assert.match(stdout, /a\\x1b\[2J\nb\\x1b\[2J\n\(3 rows, of which 2 are shown/);
});

test("an error shows its place and its line, and the exit code is 1", (context) => {
  const script = "\uFEFFselect 1 as one;\r\n\r\nselect 2,\r\n\tnope;\r\nselect 3 as three";
  const cwd = folderWith(context, { "bad.sql": script, "wide.sql": Buffer.from(script, "utf16le") });
  for (const file of ["bad.sql", "wide.sql"]) {
    const { status, stdout, stderr } = lagline(["run", file], { cwd });
    assert.equal(status, 1);
    assert.match(stderr, /^\w+\.sql:4:2: error 000904: .*NOPE.*\n {2}4 \| {2}nope;\n {4}\| {2}\^{4}\n/s);
    assert.ok(stdout.includes("ONE") && !stdout.includes("THREE"));
  }
  const { error } = JSON.parse(lagline(["run", "bad.sql", "--json"], { cwd }).stdout).results[1];
  assert.deepEqual(
    [error.kind, error.code, error.span.line, /NOPE/.test(error.message)],
    ["snowflake", "000904", 4, true],
  );
});

test("a command that cannot run says why, and the exit code is 2", (context) => {
  const cwd = folderWith(context, { "a.sql": "select 1", "binary.sql": Buffer.of(0xe9, 0), "empty/notes.txt": "" });
  const refusals = [
    [[], /Name a command/],
    [["walk"], /no command "walk"\. Choose from: run, .*open/],
    [["run", "a.sql", "--four", "1d"], /Unknown option '--four'\. The options are --for/],
    [["run", "a.sql", "--for"], /--for.* missing/],
    [["run", "a.sql", "--for", "ever"], /'ever' is not a duration/],
    [["run", "a.sql", "--seed", "x"], /--seed needs a number/],
    [["run", "a.sql", "--assume", "scale"], /needs NAME=VALUE/],
    [["run", "a.sql", "--assume", "scael=2"], /scael/],
    [["run", "a.sql", "none.sql"], /Cannot read none\.sql: there is no such file/],
    [["run", "empty"], /no \.sql file in empty/],
    [["run", "binary.sql"], /not UTF-8/],
    [["run"], /Name a file/],
    [["test"], /Name a file/],
    [["test", "empty"], /no \.sql file in empty/],
    [["open", "none.sql"], /Cannot read none\.sql/],
    [["open", "--port", "70000"], /--port must be a whole number from 0 to 65535/],
  ];
  for (const [args, message] of refusals) {
    const { status, stdout, stderr } = lagline(args, { cwd });
    assert.deepEqual([status, stdout], [2, ""], args.join(" "));
    assert.match(stderr, message);
  }
});

test("test passes every kind of expectation, each file in its own account", (context) => {
  const scenario = `create table t (a int, b string);
select * from t;
--> (no rows)
insert into t values (1, null), (2, '');
select * from t order by a;
--> 1 | NULL
--> 2 |
select nope;
--> error 000904
select 1 / 0;
--> error
`;
  const cwd = folderWith(context, { "cases/one.sql": scenario, "cases/deeper/two.sql": scenario, "cases/x.md": "?" });
  const { status, stdout } = lagline(["test", "cases"], { cwd });
  assert.equal(status, 0, stdout);
  assert.match(stdout, /Files: 2 passed, 0 failed \(8 expectations\)/);
});

test("test shows what differs, and where", (context) => {
  const cwd = folderWith(context, {
    "rows.sql": "select column1 from values (1), (2), (3) order by 1;\n--> 1\n--> 5\n--> 3\n\nselect 1;\n--> error\n",
    "code.sql": "select 1;\n--> 1\nselect nope;\n--> error 002003\n",
    "setup.sql": "select 1;\n--> 1\n\ndrop table none;\nselect 1;\n--> 1\n",
    "stray.sql": "--> 1\n",
  });
  const { status, stdout } = lagline(["test", "."], { cwd });
  assert.equal(status, 1);
  assert.match(stdout, /rows\.sql:2: the answer differs.*\n {4}1\n {2}- 5\n {2}\+ 2\n {4}3\n/);
  assert.match(stdout, /rows\.sql:7: .*\n {2}- error\n {2}\+ 1\n/);
  assert.match(stdout, /- error 002003\n {2}\+ error 000904\ncode\.sql:3:8: error 000904/);
  assert.match(stdout, /setup\.sql:4:\d+: error 002003: .*\n {2}4 \| drop table none;/s);
  assert.match(stdout, /stray\.sql:1: no statement stands before/);
  assert.match(stdout, /Files: 0 passed, 4 failed/);
});

test("open serves the playground and the file, on loopback only", async (context) => {
  const cwd = folderWith(context, { "mine.sql": "select 1" });
  const child = spawn(process.execPath, [CLI, "open", "mine.sql", "--no-browser"], { cwd });
  context.after(() => child.kill());
  const [printed] = await Promise.race([once(child.stdout, "data"), once(child.stderr, "data")]);
  assert.match(String(printed), /http:\/\/127\.0\.0\.1:\d+\/\?src=open\.sql/);
  const address = new URL(/http\S+/.exec(printed)[0]);

  assert.match(await (await fetch(address)).text(), /<!doctype html>/i);
  writeFileSync(join(cwd, "mine.sql"), "select 2");
  assert.equal(await (await fetch(new URL("open.sql", address))).text(), "select 2");

  const statusOf = async (options) => (await once(get(address, options), "response"))[0].resume().statusCode;
  for (const path of ["/../../package.json", "/..%2f..%2fpackage.json", "/mine.sql"]) {
    assert.equal(await statusOf({ path }), 404, path);
  }
  assert.equal(await statusOf({ headers: { host: "other.test" } }), 403);
  assert.match(lagline(["open", "--no-browser", "--port", address.port]).stderr, /Choose another with --port/);
});

test("test checks an indented expectation, unless it is in a block comment", () => {
  const { status, stdout } = lagline(["test"], {
    input: "  select 1;\n  --> 2\n\tselect 3;\n\t--> 3\n/*\n  --> 4\n*/",
  });
  assert.equal(status, 1);
  assert.match(stdout, /<stdin>:2: the answer differs.*\n {2}- 2\n {2}\+ 1\n\n\nFiles: .*\(2 expectations\)/);
});

test("--skip-unsupported runs nothing after a failure, and each statement before it once", () => {
  const input = `create hybrid table a; select '😀';
    begin select 1; create hybrid table b; end;
    create hybrid table c;
    select nope; ${PIPELINE}`;
  const { status, stdout } = lagline(["run", "--skip-unsupported", "--json"], { input });
  const { results, report } = JSON.parse(stdout);
  assert.deepEqual(
    results.map(({ span, error }) => [span.line, error?.kind]),
    [
      [1, "unsupported"],
      [1, undefined],
      [2, "unsupported"],
      [3, "unsupported"],
      [4, "snowflake"],
    ],
  );
  assert.deepEqual([status, report.tables], [1, []]);
});

test("every trial of compare gets the data file on standard input", (context) => {
  const script = "create dynamic table d target_lag = '1 minute' warehouse = w as select a from t";
  const cwd = folderWith(context, { "a.sql": script });
  const args = ["compare", "a.sql", "a.sql", "--table", "t=-", "--stub", "--for", "5m"];
  const { status, stdout, stderr } = lagline(args, { cwd, input: "a\n1\n2\n" });
  assert.equal(status, 0, stderr);
  assert.match(stdout, /\.D: the final rows agree \(2 rows\)/);
});
