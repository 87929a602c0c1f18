import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createSimulator } from "lagline";
import { ORDERS, Playground, eventually, linkTo, usePlayground } from "./playground.mjs";

const open = usePlayground();
const orders = linkTo({ script: ORDERS, selected: "totals" });
const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url), "utf8").trim();
const WITH_PIE = ["jam | 4.00", "pie | 9.00", "tea | 3.50"];

async function addPie(app) {
  await app.run("insert into orders values (3, 'pie', 9);");
  await app.press("+1h");
  await eventually(() => stored(app), new RegExp(await app.now()));
}

async function addFile(app) {
  const file = { name: "extra.csv", mimeType: "text/csv", buffer: Buffer.from("id\n1\n") };
  await app.page.locator("input[type=file]").setInputFiles(file);
  await app.press("Load and restart");
  await app.card("EXTRA").waitFor();
}

function stored(app) {
  return app.page.evaluate(() => JSON.stringify(localStorage));
}

test("work survives a reload", async (t) => {
  const app = await open(t, orders);
  await addPie(app);
  const now = await app.now();
  await app.reload();
  assert.equal(await app.now(), now);
  await eventually(() => app.rows(), WITH_PIE);
  await app.editor.getByText("'pie'").waitFor();
});

test("a link, and an exported simulation, reproduce the state in another browser", async (t) => {
  const app = await open(t, orders);
  await addPie(app);
  await app.press("Share");
  const link = await app.page.getByRole("textbox", { name: "Link", exact: true }).inputValue();
  assert.equal(await app.download(app.button("SQL")), `${ORDERS}\ninsert into orders values (3, 'pie', 9);`);
  const buffer = Buffer.from(await app.download(app.button("Simulation")));

  const other = await open(t, link);
  assert.equal(await other.now(), await app.now());
  await eventually(() => other.rows(), WITH_PIE);

  await other.press("New script");
  await other.page
    .locator("input[type=file]")
    .setInputFiles({ name: "saved.json", mimeType: "application/json", buffer });
  await other.card("TOTALS").click();
  await eventually(() => other.rows(), WITH_PIE);
});

test("version 1 of the link and of the storage still open", async (t) => {
  const linked = await open(t, fixture("link-v1.txt"));
  await eventually(() => linked.rows(), WITH_PIE);
  const localStorage = Object.entries(JSON.parse(fixture("storage-v1.json"))).map(([name, value]) => ({ name, value }));
  const origins = [{ origin: new URL(linked.page.url()).origin, localStorage }];
  const restored = await open(t, "", { storageState: { cookies: [], origins } });
  await eventually(() => restored.rows(), WITH_PIE);
});

test("so does a link with data files", async (t) => {
  const app = await open(t, fixture("link-v1-tables.txt"));
  await eventually(() => app.rows(), ["pie | 9.00 | 0", "tea | 3.50 | 2"]);
});

test("a bad address says what to do, and no link overwrites a saved script", async (t) => {
  const app = await open(t, orders);
  await app.type("-- mine");
  const site = app.page.url().split("#")[0];
  const addresses = [
    [orders.slice(0, -9), /damaged.*copy all of it/],
    [linkTo({ script: 7 }), /damaged/],
    [linkTo({ script: " ".repeat(9_000_000) }), /too large.*Export/],
    ["#v2=abc", /newer Lagline/],
    ["#no-such-lesson", /Choose one from the list/],
    ["?src=missing.sql", /HTTP 404/],
  ];
  for (const [address, message] of addresses) {
    await app.visit(site + address);
    await app.status.getByText(message).waitFor();
    await app.editor.getByText("-- mine").waitFor();
  }
  await app.visit(site + linkTo({ script: "-- theirs", simulation: "{}" }));
  await app.status.getByText(/run it to start afresh/).waitFor();
  await app.page.getByLabel("Lesson or script").selectOption("script-1");
  await app.editor.getByText("-- mine").waitFor();
});

test("a stored simulation that is newer or damaged is refused by name, and left as it was", async (t) => {
  const app = await open(t, "#clickstream");
  const refusals = [
    ['{"format": "lagline-save", "version": 2}', /version 2.*Update Lagline/],
    ['{"format": "lagline-save", "vers', /save is damaged/],
  ];
  for (const [index, [simulation, message]] of refusals.entries()) {
    const key = `lagline:v1:draft:script-${index + 1}`;
    const draft = JSON.stringify({ title: "Mine", edited: true, work: { script: ORDERS, simulation } });
    await app.page.evaluate((entry) => localStorage.setItem(...entry), [key, draft]);
    await app.visit(app.page.url().replace(/#.*/, `#script-${index + 1}`));
    await app.status.getByText(message).waitFor();
    await app.type("-- typed meanwhile");
    const { work } = JSON.parse(await app.page.evaluate((name) => localStorage.getItem(name), key));
    assert.deepEqual([work.script, work.simulation], [`${ORDERS}\n-- typed meanwhile`, simulation]);
  }
});

test("full storage is reported, and what was saved stays", async (t) => {
  const app = await open(t, orders);
  await app.type("-- saved");
  await app.page.evaluate(() => {
    for (let size = 2 ** 23; size >= 1; size /= 2) {
      try {
        localStorage.setItem(`filler ${size}`, "x".repeat(size));
      } catch {
        // That size no longer fits; a smaller one may.
      }
    }
  });
  await app.type(`-- ${"unsaved ".repeat(500)}`);
  await app.status.getByText(/storage is full.*changes are not saved.*Export/).waitFor();
  assert.match(await stored(app), /-- saved/);
});

test("wasm that fails to load is reported, and the saved work is kept", async (t) => {
  const app = await open(t, orders);
  await addPie(app);
  await app.page
    .context()
    .route("**/*.wasm", (route) => route.fulfill({ contentType: "text/html", body: "<!doctype html>" }));
  await app.reload();
  await app.status.getByText(/\.wasm/).waitFor();
  await app.type("-- typed meanwhile");
  await app.page.context().unrouteAll();
  await app.reload();
  await eventually(() => app.rows(), WITH_PIE);
  await app.editor.getByText("-- typed meanwhile").waitFor();
});

test("a lesson keeps its edits until it is reset", async (t) => {
  const app = await open(t, "#clickstream");
  await app.type("-- mine");
  await app.press("New script");
  await app.page.getByLabel("Lesson or script").selectOption("clickstream");
  assert.match(await stored(app), /-- mine/);
  app.page.once("dialog", (dialog) => dialog.accept());
  await app.press("Reset this lesson");
  assert.doesNotMatch(await stored(app), /-- mine/);
});

test("a tab that only plays leaves alone what was typed in another", async (t) => {
  const app = await open(t, "#clickstream");
  const other = new Playground(await app.page.context().newPage());
  await other.visit(app.page.url());
  await other.type("-- mine");
  await eventually(() => stored(app), /-- mine/);
  await app.press("+1m");
  assert.match(await stored(app), /-- mine/);
});

test("a restored simulation restarts with its own seed", async (t) => {
  const simulation = (await createSimulator({ seed: 7 })).save();
  const app = await open(t, linkTo({ script: ORDERS, simulation }));
  await app.press("Restart and run all");
  await app.card("TOTALS").waitFor();
  await app.press("Share");
  assert.equal(JSON.parse(await app.download(app.button("Simulation"))).options.seed, 7);
});

test("a link or a file replaces only an untouched copy of itself", async (t) => {
  const app = await open(t, orders);
  const site = app.page.url().split("#")[0];
  const openId = () => new URL(app.page.url()).hash;
  const follow = async () => {
    await app.page.goto("about:blank");
    await app.visit(site + orders);
  };
  await follow();
  assert.equal(openId(), "#script-1");
  await app.card("ORDERS").click();
  await app.press("Insert a row");
  await app.page.getByLabel("ITEM").fill("pie");
  await app.press("Run now");
  await eventually(() => stored(app), /'pie'/);
  await follow();
  assert.equal(openId(), "#script-2");
  assert.match(await stored(app), /'pie'/);

  for (const [index, table] of ["A", "B"].entries()) {
    const sim = await createSimulator();
    sim.execute(`create table ${table} (id int)`);
    const file = { name: "saved.json", mimeType: "application/json", buffer: Buffer.from(sim.save()) };
    await app.page.locator("input[type=file]").setInputFiles(file);
    await app.card(table).waitFor();
    assert.equal(openId(), `#script-${index + 3}`);
  }
});

test("a data file added in one tab outlives playing and typing in another", async (t) => {
  const app = await open(t, orders);
  const other = new Playground(await app.page.context().newPage());
  await other.visit(app.page.url());
  await addFile(other);
  await eventually(() => stored(app), /extra\.csv/);
  await app.press("+1m");
  await app.type("-- mine");
  await eventually(() => stored(app), /-- mine/);
  assert.match(await stored(app), /extra\.csv/);
});

test("storage with no room for the simulation keeps the data files", async (t) => {
  const app = await open(t, orders);
  await app.page.evaluate(() => {
    const { setItem } = Storage.prototype;
    Storage.prototype.setItem = function (key, value) {
      if (value.includes("lagline-save")) throw new DOMException("Full", "QuotaExceededError");
      setItem.call(this, key, value);
    };
  });
  await addFile(app);
  await app.press("+1m");
  await app.reload();
  await eventually(() => stored(app), /extra\.csv/);
  await app.card("EXTRA").waitFor();
});
