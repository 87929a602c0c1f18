// The playground that `lagline serve` attaches to its account.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launchChromium } from "../package/browser.mjs";
import { Client, serveFor, until } from "../server/support.mjs";
import { PATIENCE_MILLIS, Playground } from "./playground.mjs";

test("the graph grows as a client works, and the page acts on the same account", async (t) => {
  const server = await serveFor(t);
  const [client, browser] = [await Client.logIn(server), await launchChromium()];
  t.after(() => browser.close());
  const app = new Playground(await browser.newPage({ viewport: { width: 1440, height: 900 } }));
  const faults = [];
  app.page.setDefaultTimeout(PATIENCE_MILLIS);
  app.page.on("pageerror", (fault) => faults.push(fault.stack));
  await app.page.goto(server.url);

  await client.rows("create table orders (id int)");
  await app.card("ORDERS").waitFor();
  await client.rows(
    "create dynamic table copied target_lag = '5 minutes' warehouse = compute_wh as select id from orders",
  );
  await app.card("COPIED").waitFor();

  await app.type("insert into orders values (7);");
  await app.page.getByRole("button", { name: "Run statement now" }).click();
  await until(async () => (await client.rows("select id from orders")).length === 1);
  await app.page.getByRole("group", { name: "Jump ahead" }).getByRole("button").nth(1).click();
  await until(async () => (await client.rows("select id from copied")).length === 1);
  assert.equal(await app.page.getByRole("button", { name: "Restart and run all" }).count(), 0);
  assert.deepEqual([faults, await app.page.getByRole("alert").count()], [[], 0]);
});
