// `lagline dbt` on the example project, with the real dbt. Each test runs it several times.

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertSucceeds, project } from "./dbt-project.mjs";

test("a project becomes a pipeline whose job keeps every model up to date, and is billed", (t) => {
  const { cwd, lagline } = project(t, {
    "profiles.yml": "{{ this is not read",
    "models/latest.sql": `{{ config(materialized='dynamic_table', target_lag='1 hour', snowflake_warehouse='etl') }}

select order_id
from {{ ref('stg_orders') }}
  order by created_at desc limit 10
`,
  });
  const before = readdirSync(cwd, { recursive: true });
  assert.match(assertSucceeds(lagline("dbt", "--schedule", "2 hours", "--rate", "orders=60/hour")), /runs 3 models/);
  const added = readdirSync(cwd, { recursive: true }).filter((name) => !before.includes(name));
  assert.deepEqual(added, ["target", "target/lagline.sql"]);

  const then = `select (select count(*) from raw.shop.orders),
    (select count(*) from stg_orders where created_at < dateadd(hour, -2, current_timestamp)::timestamp_ntz
      and order_id not in (select order_id from order_facts)),
    (select count(distinct built_at) from order_facts),
    (select count(*) > 0 from customer_history where dbt_valid_to is not null),
    (select listagg(region, ' ') within group (order by region) from revenue)`;
  const { results, report } = JSON.parse(
    assertSucceeds(lagline("run", "target/lagline.sql", "--for", "25 hours", "--then", then, "--json")),
  );
  assert.deepEqual(results.at(-1).rows, [["1600", "0", "13", "TRUE", "America Europe"]]);
  const tasks = report.tasks.map(
    ({ name, succeeded, failed, credits }) => `${name} ${succeeded} ${failed} ${credits > 0}`,
  );
  assert.deepEqual(
    tasks.sort(),
    ["CUSTOMER_HISTORY", "JOB", "ORDER_FACTS", "REVENUE"].map((it) => `LAGLINE.PUBLIC.DBT_${it} 12 0 true`),
  );

  assert.match(lagline("check", "target/lagline.sql").stdout, /^models\/latest\.sql:5:\d+: warning auto-full/m);
});

test("a model can be compared as a job and as a dynamic table, and swept", (t) => {
  const { lagline } = project(t);
  assertSucceeds(lagline("dbt", "--select", "+revenue", "--out", "job.sql"));
  assertSucceeds(lagline("dbt", "--select", "+revenue", "--out", "dynamic.sql", "--vars", "revenue_as: dynamic_table"));
  assert.match(assertSucceeds(lagline("compare", "job.sql", "dynamic.sql")), /REVENUE/i);
  assertSucceeds(lagline("sweep", "dynamic.sql", "--freshness", "2 hours"));
});

test("a project that does not compile gives dbt's reason, and no pipeline", (t) => {
  const { cwd, lagline } = project(t, { "models/broken.sql": "select * from {{ ref('nothing') }}" });
  const { status, stderr } = lagline("dbt");
  assert.deepEqual([status, existsSync(join(cwd, "target"))], [1, false]);
  assert.match(stderr, /models\/broken\.sql.*'nothing'[^]*Mend that/);
});

test("a model whose SQL differs from run to run is refused, since a task would repeat one of them", (t) => {
  const { lagline } = project(t, {
    "models/pasted.sql": `{{ config(materialized='table') }}
      {% set latest = run_query('select max(order_id) from ' ~ ref('stg_orders')).rows[0][0] if execute else 0 %}
      select * from {{ ref('stg_orders') }} where order_id = {{ latest }}`,
    "sources.sql": `create table raw.shop.orders (id int, customer_id int, amount int, status string, created_at timestamp_ntz);
      -- @feed raw.shop.orders rate = '1/minute' initial_rows = 10`,
  });
  const { status, stderr } = lagline("dbt", "sources.sql", "--select", "+pasted");
  assert.equal(status, 2, stderr);
  assert.match(stderr, /other SQL for each run[^]*models\/pasted\.sql: .*order_id = \d+/);
});
