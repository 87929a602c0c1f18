// The stored formats, and storage that is full, turned off, or holds what cannot be replayed.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createSimulator, readTable } from "lagline";
import { ORDERS, WITH_PIE, eventually, linkTo, rowsOf, seen, usePlayground } from "./playground.mjs";

const open = usePlayground();
const orders = linkTo({ script: ORDERS, selected: "totals" });
const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8").trim();
const warning = (app) => app.page.getByRole("alert").filter({ hasText: "Not saved" });

async function openWithVersion1(t, entries) {
  const app = await open(t, "#hybrid");
  await app.page.evaluate((all) => Object.assign(localStorage, all), entries);
  const site = app.page.url().split("#")[0];
  await app.page.goto("about:blank");
  await app.visit(site);
  return app;
}

/** Runs in the page. With `stores`, it fills the database. Otherwise it gives what that holds. */
async function exchange(stores) {
  const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const database = await result(indexedDB.open("lagline", 2));
  const transaction = database.transaction(["heads", "parts"], "readwrite");
  const [heads, parts] = [transaction.objectStore("heads"), transaction.objectStore("parts")];
  for (const head of stores?.heads ?? []) heads.put(head);
  for (const [key, value] of stores?.parts ?? []) parts.put(value, key);
  const [all, keys, values] = await Promise.all([heads.getAll(), parts.getAllKeys(), parts.getAll()].map(result));
  await new Promise((resolve) => (transaction.oncomplete = resolve));
  return { heads: all, parts: keys.map((key, index) => [key, values[index]]) };
}

async function storedSave(app, id) {
  const { parts } = await app.page.evaluate(exchange);
  return parts.find(([key]) => key.join() === `${id},simulation`)[1].save;
}

test("version 1 of the link still opens, with data files too", async (t) => {
  const linked = await open(t, fixture("link-v1.txt"));
  await eventually(() => linked.rows(), WITH_PIE);
  const filled = await open(t, fixture("link-v1-tables.txt"));
  await eventually(() => filled.rows(), ["pie | 9.00 | 0", "tea | 3.50 | 2"]);
});

test("version 1 of the storage moves over whole, and once", async (t) => {
  const lesson = {
    script: "select * from extra; -- mine",
    lesson: "erasure",
    tables: { extra: await readTable("id\n7") },
  };
  const app = await openWithVersion1(t, {
    ...JSON.parse(fixture("storage-v1.json")),
    "lagline:v1:setting:second-version:script-1": "select 'second';",
    "lagline:v1:draft:erasure": JSON.stringify({ title: "An erasure request", edited: true, work: lesson }),
    "lagline:v1:draft:script-2": "{ cut sho",
  });
  await eventually(() => app.rows(), WITH_PIE);
  assert.equal(await app.clock(), "10:00:00");
  await app.press("What if");
  assert.equal(await app.page.getByLabel("Version 2").inputValue(), "select 'second';");
  await app.press("Close");
  await app.choose("erasure");
  await eventually(() => rowsOf(app.results), ["7"]);
  await app.reload();
  assert.deepEqual(await app.scripts(), ["Shared link"]);
  const left = await app.page.evaluate(() => Object.keys(localStorage).sort());
  assert.deepEqual(left, ["lagline:v1:draft:script-2", "lagline:v1:setting:open"]);

  // A tab of the old playground was still open.
  const later = JSON.stringify({ title: "Shared link", work: { script: "-- later" } });
  await app.page.evaluate((text) => localStorage.setItem("lagline:v1:draft:script-1", text), later);
  await app.reload();
  assert.deepEqual(await app.scripts(), ["Shared link", "Shared link (2)"]);
});

test("version 2 of the storage opens", async (t) => {
  const app = await open(t, "#erasure");
  const stores = JSON.parse(fixture("storage-v2.json"));
  await app.page.evaluate(exchange, stores);
  await app.visit(app.page.url().replace(/#.*/, `#${stores.heads[0].id}`));
  assert.deepEqual([await app.title(), await app.clock()], ["Orders", "09:30:00"]);
  await seen(app.button("Remove extra.csv"));
  await app.rewind("max");
  await eventually(() => app.rows(), WITH_PIE);
  await app.press("What if");
  assert.equal(await app.page.getByLabel("Version 2").inputValue(), "select 'second';");
});

test("a simulation that is newer, damaged or replays differently is named, and never written over", async (t) => {
  const sim = await createSimulator();
  sim.execute(ORDERS);
  const cases = [
    ['{"format": "lagline-save", "version": 99}', /version 99.*Update Lagline/],
    ['{"format": "lagline-save", "vers', /save is damaged/],
    [sim.save().replace("3.50", "7.50"), /stays as it is/],
  ];
  for (const [simulation, message] of cases) {
    const draft = JSON.stringify({ title: "Mine", work: { script: ORDERS, simulation } });
    const app = await openWithVersion1(t, {
      "lagline:v1:draft:script-1": draft,
      "lagline:v1:setting:open": "script-1",
    });
    await seen(app.status.getByText(message));
    await app.type("-- typed meanwhile");
    await app.press("Restart and run all");
    await app.press("+1h");
    await seen(app.status.getByText(/you go on in “Mine \(2\)”/));
    await app.reload();
    assert.match(await app.clock(), /^10:00/);
    await app.choose({ label: "Mine" });
    await seen(app.status.getByText(message));
    await seen(app.editor.getByText("-- typed meanwhile"));
    assert.equal(await storedSave(app, "script-1"), simulation);
  }
});

test("a data file of 6 MB is kept", async (t) => {
  const app = await open(t, linkTo({ script: "select count(*) from big;" }));
  const lines = Array.from({ length: 6000 }, (_, index) => `${index},${"x".repeat(1000)}`);
  await app.loadFile("big.csv", `id,text\n${lines.join("\n")}`);
  await app.reload();
  await app.press("Restart and run all");
  await eventually(() => rowsOf(app.results), ["6000"]);
  assert.equal(await warning(app).count(), 0);
});

test("full storage is shown for as long as anything is unsaved, and all is saved once there is room", async (t) => {
  const app = await open(t, orders);
  await app.page.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    globalThis.makeRoom = () => (IDBObjectStore.prototype.put = put);
    IDBObjectStore.prototype.put = function (value, key) {
      if (JSON.stringify(value).length > globalThis.room) throw new DOMException("Full", "QuotaExceededError");
      return put.call(this, value, key);
    };
    globalThis.room = 1000;
  });
  await app.type("-- fits");
  await app.press("+1h");
  await eventually(() => warning(app).innerText(), /the simulation of “Shared link”\. This browser's storage is full/);
  await app.page.evaluate(() => (globalThis.room = 0));
  await app.press("New script");
  await app.type("-- does not fit");
  await eventually(() => warning(app).innerText(), /“Shared link”.*the script.* of “My script”/);
  await seen(warning(app));
  await app.choose({ label: "Shared link" });
  assert.match(await app.clock(), /^10:00/);

  const asked = app.page.waitForEvent("dialog");
  await app.page.close({ runBeforeUnload: true });
  await (await asked).dismiss();
  await app.page.evaluate(() => void globalThis.makeRoom());
  await warning(app).waitFor({ state: "detached" });
  await app.reload();
  assert.match(await app.clock(), /^10:00/);
  await app.choose({ label: "My script" });
  await seen(app.editor.getByText("-- does not fit"));
});

test("with storage turned off, the page says so and keeps the work while it is open", async (t) => {
  const app = await open(t, "#erasure");
  await app.page.evaluate((all) => Object.assign(localStorage, all), JSON.parse(fixture("storage-v1.json")));
  await app.page.addInitScript(() => {
    IDBFactory.prototype.open = () => {
      throw new DOMException("Denied", "SecurityError");
    };
  });
  await app.reload();
  await eventually(() => warning(app).innerText(), /storage cannot be used/);
  await app.type("-- mine");
  await app.choose({ label: "Shared link" });
  await eventually(() => app.rows(), WITH_PIE);
  await app.choose("erasure");
  await app.type("");
  assert.match(await app.script(), /-- mine/);
  assert.ok(await app.page.evaluate(() => "lagline:v1:draft:script-1" in localStorage));
});
