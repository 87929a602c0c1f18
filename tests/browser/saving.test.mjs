// What a reload, a switch of script, a link and an export keep.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createSimulator } from "lagline";
import { ORDERS, WITH_PIE, eventually, linkTo, rowsOf, seen, usePlayground } from "./playground.mjs";

const open = usePlayground();
const orders = linkTo({ script: ORDERS, selected: "totals" });
const MOVING = { reducedMotion: "no-preference" };
const EMAIL = "call system$send_email('mail', 'ops@example.com', 'Late orders', 'Have a look.');";

async function addPie(app) {
  await app.run("insert into orders values (3, 'pie', 9);");
  await app.press("+1h");
}

test("work survives a reload that comes at once", async (t) => {
  const app = await open(t, orders);
  await addPie(app);
  const now = await app.now();
  await app.type("-- the last thing typed");
  await app.reload();
  assert.equal(await app.now(), now);
  await eventually(() => app.rows(), WITH_PIE);
  await seen(app.editor.getByText("-- the last thing typed"));
});

test("a switch of script stops a long run, and keeps what came before it", async (t) => {
  const app = await open(t, orders);
  await addPie(app);
  await app.startLongRun();
  await app.choose("erasure");
  await app.choose({ label: "Shared link" });
  await app.run("select count(*) from orders where id = 3 and item = 'pie' and amount = 9;");
  await eventually(() => rowsOf(app.results), ["1"]);
});

test("results, errors and alerts survive a reload and a link", async (t) => {
  const script = `${ORDERS}select nope from orders;\ncreate notification integration mail type = email enabled = true;`;
  const app = await open(t, linkTo({ script }));
  await app.run(EMAIL);
  await app.run("select max(item) from orders;");
  await app.reload();
  for (const each of [app, await open(t, await app.link())]) {
    await eventually(() => rowsOf(each.results), ["tea"]);
    assert.equal(await each.editor.locator(".cm-lintRange-error").textContent(), "nope");
    await each.tab("Problems");
    await seen(each.button("Line 5"));
    await each.tab("Alerts");
    await seen(each.results.getByText("Late orders"));
  }
});

test("a simulation that came without its results does not claim to have no errors", async (t) => {
  const sim = await createSimulator();
  sim.execute("select nope", { onError: "continue" });
  const app = await open(t, linkTo({ script: "select nope", simulation: sim.save() }));
  await app.tab("Problems");
  await seen(app.results.getByText(/replayed without the results/));
  assert.equal(await app.results.getByText(/No errors/).count(), 0);
});

test("the days after a rewind survive a switch, a reload and a link", async (t) => {
  const app = await open(t, orders);
  for (let day = 0; day < 2; day++) await app.press("+1d");
  await addPie(app);
  const end = await app.now();
  await app.rewind(1800);
  await app.choose("erasure");
  await app.choose({ label: "Shared link" });
  await app.reload();
  for (const each of [await open(t, await app.link(), MOVING), app]) {
    assert.equal(await each.clock(), "09:30:00");
    await eventually(() => each.rows(), ["jam | 4.00", "tea | 3.50"]);
    await each.rewind("max");
    assert.equal(await each.now(), end);
    await eventually(() => each.rows(), WITH_PIE);
  }
});

test("a course that was left after a rewind can be had back", async (t) => {
  const app = await open(t, orders);
  await app.press("+1d");
  await addPie(app);
  await app.rewind(1800);
  await app.press("+1m");
  await app.reload();
  await app.press("Switch to it");
  await eventually(() => app.rows(), WITH_PIE);
  await app.press("Switch to it");
  await eventually(() => app.clock(), "09:31:00");
});

test("so can a run that was restarted, even twice", async (t) => {
  const app = await open(t, orders);
  await app.press("Restart and run all");
  assert.equal(await app.button("Switch to it").count(), 0);
  await app.press("+1d");
  const now = await app.now();
  await app.press("Restart and run all");
  await app.reload();
  await app.press("Restart and run all");
  await app.press("Switch to it");
  await eventually(() => app.now(), now);
});

test("a script comes back paused or playing, as it was left", async (t) => {
  const app = await open(t, "#clickstream", MOVING);
  await app.press("Pause");
  await app.choose("target-lag");
  await app.button("Pause").waitFor();
  await app.choose("clickstream");
  const now = await app.now();
  await app.reload();
  await app.run("select 1;");
  await app.button("Play").waitFor();
  assert.ok((await app.now()) - now < 1000);
  await app.choose("target-lag");
  await app.button("Pause").waitFor();
});

test("New script never replaces one, and a script can be renamed", async (t) => {
  const app = await open(t, "#erasure");
  await app.press("New script");
  await app.press("Play");
  await eventually(async () => (await app.clock()) > "09:00:20", true);
  await app.press("Pause");
  await app.press("New script");
  await app.press("Rename this script");
  await app.page.getByLabel("Name", { exact: true }).fill("<b>Umsätze");
  await app.press("Rename");
  await app.reload();
  assert.deepEqual(await app.scripts(), ["My script", "<b>Umsätze"]);
  await app.choose({ label: "My script" });
  assert.ok((await app.clock()) > "09:00:20");
});

test("a reset says what it would lose, and loses nothing unless that is accepted", async (t) => {
  const app = await open(t, "#erasure");
  assert.equal(await app.discard("Reset this lesson"), undefined);
  await app.loadFile("extra.csv", "id\n1\n");
  assert.match(await app.discard("Reset this lesson", "dismiss"), /the data in extra\.csv/);
  await app.type("-- mine");
  await app.press("New script");
  await app.choose("erasure");
  await app.card("EXTRA").waitFor();
  assert.match(await app.discard("Reset this lesson"), /your changes to the script/);
  await app.reload();
  await app.card("SPEND").waitFor();
  assert.equal(await app.card("EXTRA").count(), 0);
  await app.type("");
  assert.doesNotMatch(await app.script(), /-- mine/);
});

test("a link, and an exported simulation, reproduce the work in another browser", async (t) => {
  const app = await open(t, orders);
  await app.loadFile("extra.csv", "id\n1\n");
  await addPie(app);
  const linked = await open(t, await app.link());
  await app.press("Share");
  const exported = await app.download(app.button("Simulation"));
  assert.equal((await createSimulator({ restore: exported })).preview("totals").total, 3);
  const imported = await open(t, "#erasure");
  await imported.openFile("saved.json", exported);

  for (const other of [linked, imported]) {
    await eventually(() => other.now(), await app.now());
    await eventually(() => other.rows(), WITH_PIE);
    assert.equal(await other.script(), `${ORDERS}\ninsert into orders values (3, 'pie', 9);`);
    await other.press("Restart and run all");
    await other.press("+1h");
    await eventually(() => other.rows(), WITH_PIE);
    await other.card("EXTRA").waitFor();
  }
});

test("a save from the library gets its SQL as the script, and restarts with its own seed", async (t) => {
  const sim = await createSimulator({ seed: 7 });
  sim.execute("create table a (id int) -- no semicolon");
  sim.execute("insert into a values (5)");
  const app = await open(t, "#erasure");
  await app.openFile("saved.json", sim.save());
  await app.card("A").waitFor();
  await app.press("Restart and run all");
  await eventually(() => app.rows(), ["5"]);
  await app.press("Share");
  assert.equal(JSON.parse(await app.download(app.button("Simulation"))).options.seed, 7);
});

test("a link made during a replay has the simulation", async (t) => {
  const app = await open(t, orders);
  await addPie(app);
  await app.page.context().route("**/lagline.worker*.js", () => {});
  await app.page.reload();
  await app.status.getByText("Replaying the simulation").waitFor();
  const other = await open(t, await app.link());
  await eventually(() => other.rows(), WITH_PIE);
});

test("a bad address says what to do, and no link overwrites a saved script", async (t) => {
  const app = await open(t, orders);
  await app.type("-- mine");
  const site = app.page.url().split("#")[0];
  const addresses = [
    [orders.slice(0, -9), /damaged.*copy all of it/],
    [linkTo({ script: 7 }), /damaged/],
    [linkTo({ script: "", shown: { log: { entries: [{}] } } }), /damaged/],
    [linkTo({ script: " ".repeat(9_000_000) }), /too large.*Export/],
    ["#v2=abc", /newer Lagline/],
    ["#no-such-lesson", /Choose one from the list/],
    ["?src=missing.sql", /HTTP 404/],
  ];
  for (const [address, message] of addresses) {
    await app.visit(site + address);
    await seen(app.status.getByText(message));
    await seen(app.editor.getByText("-- mine"));
  }
  await app.visit(site + linkTo({ script: "-- theirs", simulation: "{}" }));
  await app.status.getByText(/run it to start afresh/).waitFor();
  await app.choose({ label: "Shared link" });
  await seen(app.editor.getByText("-- mine"));
});

test("wasm that fails to load is reported, and the saved work is kept", async (t) => {
  const app = await open(t, orders);
  await addPie(app);
  const context = app.page.context();
  await context.route("**/*.wasm", (route) => route.fulfill({ contentType: "text/html", body: "<!doctype html>" }));
  await app.reload();
  await app.status.getByText(/\.wasm/).waitFor();
  await app.type("-- typed meanwhile");
  await context.unrouteAll();
  await app.reload();
  await eventually(() => app.rows(), WITH_PIE);
  await app.editor.getByText("-- typed meanwhile").waitFor();
});

test("a link opened again makes another script only if the first has been worked on", async (t) => {
  const app = await open(t, orders);
  const follow = async () => {
    const other = await app.newTab(orders);
    return other.scripts();
  };
  assert.deepEqual(await follow(), ["Shared link"]);
  await app.press("+1m");
  assert.deepEqual(await follow(), ["Shared link", "Shared link (2)"]);
  await app.reload();
  assert.match(await app.clock(), /^09:01/);
});
