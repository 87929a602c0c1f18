// dbt builds the example project against `lagline serve`, with the target that the server prints.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { environmentOf } from "../clients.mjs";
import { Client, spawnServer } from "../support.mjs";
import { assertSucceeds, project } from "./dbt-project.mjs";

const SOURCES = `
  create table raw.shop.customers (id int, country string, updated_at timestamp_ntz);
  create table raw.shop.orders (id int, customer_id int, amount number(10, 2), status string, created_at timestamp_ntz);
  insert into raw.shop.customers values (1, 'GB', '2026-01-01'), (2, 'US', '2026-01-01');
  insert into raw.shop.orders values (1, 1, 2.5, 'paid', '2026-01-02'), (2, 2, 4, 'cancelled', '2026-01-02');`;

test("dbt builds and tests the example, and its dynamic table then follows the source", async (t) => {
  const { cwd } = project(t, { "sources.sql": SOURCES });
  const server = await spawnServer(t, ["sources.sql"], { cwd });
  const target = server.printed.slice(server.printed.indexOf("  lagline:")).replaceAll(/^/gm, "  ");
  writeFileSync(join(cwd, "profiles.yml"), `shop:\n  target: lagline\n  outputs:\n${target}`);
  const args = ["build", "--profiles-dir", ".", "--vars", "revenue_as: dynamic_table"];
  assert.match(
    assertSucceeds(spawnSync(join(environmentOf().bin, "dbt"), args, { cwd, encoding: "utf8" })),
    /PASS=11 /,
  );

  const client = await Client.logIn(server);
  await client.script(
    "insert into raw.shop.orders values (3, 1, 1, 'paid', '2026-01-03'); call system$wait(2, 'hours')",
  );
  assert.deepEqual(await client.rows("select * from revenue"), ["Europe | 3.50"]);
});
