// A team's repository as it is: Jinja, schemachange's config and DCM projects.

import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createSimulator } from "lagline";
import { CLI, folderWith, node, ROOT } from "./support.mjs";

const sim = await createSimulator();
const answerTo = (script, variables) => sim.load(script, { variables }).at(-1).text()[0];

test("conditions, loops, macros and filters are rendered", () => {
  const cases = [
    ["select {% for n in [1, 2] %}{{ n * 2 }}{{ ', ' if not loop.last }}{% endfor %}", {}, ["2", "4"]],
    ["select '{% if ENV == \"prod\" %}live{% elif env %}test{% endif %}'", { env: "prod" }, ["live"]],
    [
      "{% macro q(text, end='!') %}'{{ text ~ end }}'{% endmacro %} select {{ q(a) }}, {{ q('b', end='?') }}",
      { a: "x" },
      ["x!", "b?"],
    ],
    ['select \'{{ name | replace("-", "_") }}\'', { name: "a-b" }, ["a_b"]],
    [
      "select {% if on %}1{% else %}0{% endif %}, {{ range(n) | sum }}, '{{ all | join }}'",
      { on: "false", n: "4", all: '["a","b"]' },
      ["0", "6", "ab"],
    ],
    ["select {% if x is defined %}{{ x }}{% else %}{{ y | default(7) }}{% endif %}", {}, ["7"]],
    ["select {% if false %}{{ never }}{% endif %}{{ env_var('NONE', '5') + '0' }}", {}, ["50"]],
    ["select {% for k, v in {'a': 1}.items() %}'{{ k.upper() }}{{ v }}'{% endfor %}", {}, ["A1"]],
    [`select '{{ "a" if env == "dev" else "b" }}', '{{ 'c' if env else 'd' }}'`, { env: "dev" }, ["a", "c"]],
    ["select '{% raw %}{{ kept }}{% endraw %}', '&other'", { kept: "no", other: "yes" }, ["{{ kept }}", "yes"]],
    ["select '{%' like '{%', '{{1,2},{3}}' -- {{ not | jinja", {}, ["TRUE", "{{1,2},{3}}"]],
  ];
  for (const [script, variables, expected] of cases) assert.deepEqual(answerTo(script, variables), expected, script);
});

test("a variable without a value is never taken for false or empty", () => {
  const script =
    "select 1;\n{% if env == 'prod' %}select 2;{% endif %} select '{{ owner | upper }}{{ env_var('HOME') }}'";
  const lacking = sim.needs(script).variables.map(({ name, value, span }) => [name, value, span.line]);
  assert.deepEqual(lacking, [
    ["env", null, 2],
    ["owner", null, 2],
    ["HOME", null, 2],
  ]);
  assert.throws(() => sim.load(script), { kind: "usage", message: /env, owner, HOME have no values/ });
});

test("an error points into the template", () => {
  const placeOf = (script) => {
    const { error } = sim.load(script, { onError: "continue" }).find((result) => result.error);
    return [error.span.line, script.slice(error.span.start, error.span.end)];
  };
  assert.deepEqual(placeOf("{% for n in [1, 2] -%}\n  select {{ n }};\n{%- endfor %}\nselect 1, oops;"), [4, "oops"]);
  assert.deepEqual(placeOf("{% macro m() %}\n1 + wrong\n{% endmacro %}\n\nselect {{ m() }}"), [2, "wrong"]);
  const failures = {
    "select 1;\n{% if true %}\n{{ 1 + }}{% endif %}": [3, /syntax error/],
    "\n{% include 'gone.sql' %}": [2, /gone\.sql/],
    "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}": [1, /too many steps/],
    "{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}": [1, /recursion/],
  };
  for (const [script, [line, message]] of Object.entries(failures)) {
    assert.throws(
      () => sim.load(script),
      (error) => error.kind === "usage" && error.span.line === line && message.test(error.message),
    );
  }
  assert.deepEqual(answerTo("select {{ 1 + 1 }}"), ["2"]);
});

function lagline(cwd, line, env = {}) {
  const options = { cwd, env: { ...process.env, NODE_TEST_CONTEXT: undefined, ...env } };
  return node([CLI, ...line.split(" ")], options);
}

test("the migrations example is checked, and a change to it is reported", (context) => {
  const cwd = folderWith(context, {});
  for (const copy of [".", "next"]) cpSync(join(ROOT, "examples/migrations"), join(cwd, copy), { recursive: true });
  assert.match(lagline(cwd, "check --for 2h").stdout, /^Pass\./m);
  const quiet = lagline(cwd, "run --quiet --for 1h");
  assert.deepEqual([quiet.status, quiet.stdout + quiet.stderr], [0, ""]);
  const { report } = JSON.parse(lagline(cwd, "run --json", { SHOP_ENV: "prod", SHOP_DATABASE: "SHOP" }).stdout);
  assert.deepEqual([report.tables[0].name, report.warehouses[0].size], ["SHOP.MARTS.ORDERS", "Small"]);

  const macro = join(cwd, "next/modules/money.j2");
  writeFileSync(macro, readFileSync(macro, "utf8").replace(", 2)", ", 0)"));
  const { verdict, deployment } = JSON.parse(lagline(cwd, "compare sql next/sql --for 2h --json").stdout);
  assert.deepEqual(
    verdict.reasons.map(({ message }) => message),
    ["The rows of SHOP_DEV.MARTS.REVENUE differ, in EUROS."],
  );
  assert.deepEqual(
    [deployment.failure, deployment.rebuilds.map(({ name }) => name)],
    [null, ["SHOP_DEV.MARTS.REVENUE"]],
  );
});

test("env_var reads the environment, but keeps secrets out of the SQL", (context) => {
  const cwd = folderWith(context, { "a.sql": "select '{{ env_var('PLACE') }}', '{{ env_var('DB_PASSWORD') }}'" });
  const rowsOf = (line) =>
    JSON.parse(lagline(cwd, line, { PLACE: "here", DB_PASSWORD: "swordfish" }).stdout).results[0].rows;
  assert.deepEqual(rowsOf("run a.sql --json"), [["here", "hidden"]]);
  assert.deepEqual(rowsOf("run a.sql --json --var PLACE=there"), [["there", "hidden"]]);
});

test("a folder leaves out what its tool would not run, and a bad config is named", (context) => {
  const files = {
    "V1__a.sql.jinja": "select {{ db.size }}",
    "U1__a.sql": "oops",
    "notes.sql": "oops",
    "node_modules/x/V2__b.sql": "oops",
  };
  const cwd = folderWith(context, { ...files, "schemachange-config.yml": "vars:\r\n  db: { size: 3 }\r\n" });
  assert.deepEqual(
    JSON.parse(lagline(cwd, "run . --json").stdout).results.map(({ rows }) => rows),
    [[["3"]]],
  );
  writeFileSync(join(cwd, "schemachange-config.yml"), "vars:\n  a: [1\n");
  assert.match(lagline(cwd, "run .").stderr, /Cannot read schemachange-config\.yml: .*line \d/);
});

test("a DCM project runs its definitions, in any order, with its macros and its default target", (context) => {
  const cwd = folderWith(context, {
    "manifest.yml": `manifest_version: 2
type: DCM_PROJECT
default_target: TEST
targets: { TEST: { templating_config: dev }, LIVE: { templating_config: PROD } }
templating:
  defaults: { lag: 5 minutes, db: none }
  configurations:
    DEV: { db: depot_dev, teams: [{ name: north }, { name: south }] }
    PROD: { db: depot, teams: [] }`,
    "sources/macros/team.sql": `{% macro parcels_of(team) %}
      define dynamic table {{ db }}.post.{{ team }} warehouse = wh target_lag = '{{ lag }}' as
        select id from {{ db }}.post.parcels where team = '{{ team }}';
      define role {{ team }}_reader;
    {% endmacro %}`,
    "sources/definitions/a.sql": "{% for team in teams %}{{ parcels_of(team.name) }}{% endfor %}",
    "sources/definitions/b.sql":
      "define table {{ db }}.post.parcels (id int, team string); define schema {{ db }}.post; define database {{ db }};",
    "out/plan/a.sql": "oops",
  });
  const { stdout, stderr } = lagline(cwd, "run . --json");
  assert.deepEqual(
    JSON.parse(stdout).report.tables.map(({ name }) => name),
    ["DEPOT_DEV.POST.NORTH", "DEPOT_DEV.POST.SOUTH"],
    stderr,
  );
});
