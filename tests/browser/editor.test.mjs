import assert from "node:assert/strict";
import { test } from "node:test";
import { ORDERS, eventually, linkTo, rowsOf, seen, usePlayground } from "./playground.mjs";

const open = usePlayground();
const orders = linkTo({ script: ORDERS, selected: "totals" });

test("it opens on the clickstream pipeline, already running", async (t) => {
  const app = await open(t, "", { reducedMotion: "no-preference" });
  const start = await app.now();
  await eventually(async () => (await app.now()) > start, true);
  await app.press("Pause");
  await app.card("USER_EVENTS", "Feed").waitFor();
  await app.timeline.locator("[data-outcome=incremental]").first().waitFor();
  await eventually(async () => (await app.rows()).length, 6);
});

test("an edited script runs, and a new row arrives once the clock has moved", async (t) => {
  const app = await open(t, orders);
  await app.type("insert into orders values (3, 'pie', 9);");
  await app.press("Restart and run all");
  await eventually(() => app.rows(), ["jam | 4.00", "tea | 3.50"]);
  await app.press("+1h");
  await eventually(() => app.rows(), ["jam | 4.00", "pie | 9.00", "tea | 3.50"]);
});

test("the statement at the cursor continues the simulation, and running all starts it afresh", async (t) => {
  const app = await open(t, orders);
  await app.press("+1h");
  await app.run("begin insert into orders values (3, 'a;b', 1); insert into orders values (4, 'c', 1); end;");
  await app.type("select count(*) from orders;");
  await app.page.keyboard.press("ControlOrMeta+Enter");
  await eventually(() => rowsOf(app.results), ["4"]);
  assert.match(await app.clock(), /^10:00/);
  await app.page.keyboard.press("ControlOrMeta+Shift+Enter");
  await eventually(() => app.clock(), /^09:00/);
});

test("an error is underlined and listed, and the simulation goes on", async (t) => {
  const app = await open(t, orders);
  await app.run("select '😀', nothing_here from orders;");
  assert.equal(await app.editor.locator(".cm-lintRange-error").textContent(), "nothing_here");
  await app.tab("Problems");
  await app.results.getByText(/invalid identifier 'NOTHING_HERE'/).waitFor();
  await app.run("select max(id) from orders;");
  await eventually(() => rowsOf(app.results), ["2"]);
});

test("completion knows the live catalog", async (t) => {
  const app = await open(t, orders);
  await app.run("create table shipments (carrier_name string);");
  for (const [typed, offered] of [
    ["select * from shipm", /shipments/],
    ["select carrier_", /carrier_name/],
  ]) {
    await app.type(typed);
    await app.page.keyboard.press("Control+Space");
    await app.editor.getByRole("option", { name: offered }).waitFor();
  }
});

test("a query of a table with pending changes offers to wait for the refresh", async (t) => {
  const app = await open(t, orders);
  await app.run("insert into orders values (3, 'pie', 9);");
  await app.run("select count(*) from totals;");
  await eventually(() => rowsOf(app.results), ["2"]);
  await app.press("Wait for the refresh");
  await eventually(() => rowsOf(app.results), ["3"]);
});

test("names and values that look like HTML stay text, on the page and in exports", async (t) => {
  const name = "<img src=x>";
  const script = `create table "${name}" ("<b>" string, n int);
    insert into "${name}" values ('<img src=y>', -1), ('=1+1', null), ('a,"b"', 2);`;
  const app = await open(t, linkTo({ script }));
  await app.card(name).click();
  await eventually(() => app.rows(), ["<img src=y> | -1", "=1+1 | NULL", 'a,"b" | 2']);
  assert.equal(await app.page.locator("img, b").count(), 0);
  const csv = await app.download(app.inspector.getByRole("button", { name: /as CSV/ }));
  assert.equal(csv, `<b>,N\r\n<img src=y>,-1\r\n'=1+1,\r\n"a,""b""",2\r\n`);
  const drawing = await app.download(app.button("Download the pipeline as SVG"));
  const label = await app.page.evaluate(
    (text) => new DOMParser().parseFromString(text, "image/svg+xml").querySelector("text.name").textContent,
    drawing,
  );
  assert.equal(label, name);
});

test("Enter starts a line while completions are offered, and Tab or an arrow takes one", async (t) => {
  const app = await open(t, orders);
  for (const [keys, expected] of [
    [["Enter"], /select amt\n\s*from$/],
    [["Tab"], /select amountfrom$/],
    [["ArrowDown", "Enter"], /select amountfrom$/],
  ]) {
    await app.type("select ");
    await app.page.keyboard.type("amt");
    await app.editor.getByRole("option", { name: /amount/ }).waitFor();
    // For its first moments the list ignores keys.
    await app.page.waitForTimeout(150);
    for (const key of keys) await app.page.keyboard.press(key);
    await app.page.keyboard.insertText("from");
    assert.match(await app.script(), expected);
  }
});

test("the editor finds and replaces, far down a long script too", async (t) => {
  const app = await open(t, linkTo({ script: `${"-- filler\n".repeat(500)}select 'needle';` }));
  await app.page.locator(".cm-content").press("ControlOrMeta+f");
  await app.page.keyboard.type("needle");
  await app.page.keyboard.press("Enter");
  await seen(app.editor.getByText("needle"));
  await app.editor.getByRole("textbox", { name: "Replace" }).pressSequentially("pin");
  await app.press("replace all");
  await app.press("Restart and run all");
  await eventually(() => rowsOf(app.results), ["pin"]);
});

test("errors have line numbers, stand above warnings, and stay while others are mended", async (t) => {
  const task = "create task tidy warehouse = wh schedule = '1 hour' as delete from orders;";
  const app = await open(t, linkTo({ script: `${ORDERS}${task}\nupdate orders set id = one;\nselect\n  two;` }));
  const errors = app.results.getByRole("list", { name: "Errors" });
  const lines = () => errors.getByRole("button").allInnerTexts();
  const marked = () => app.editor.locator(".cm-lintRange-error").allTextContents();
  await app.tab("Problems");
  await eventually(lines, ["Line 6", "Line 8"]);
  await eventually(() => app.results.getByRole("tabpanel").innerText(), /'ONE'.*'TWO'.*never resumed/s);

  await app.press("Line 6");
  await app.page.keyboard.insertText("\n1");
  await eventually(lines, ["Line 9"]);
  await seen(errors.getByText("Edited since it ran"));
  await app.press("Run statement now");
  await eventually(() => errors.getByRole("listitem").count(), 1);
  assert.deepEqual([await lines(), await marked()], [["Line 9"], ["two"]]);
  await app.press("Line 9");
  await app.page.keyboard.press("End");
  await app.press("Run statement now");
  assert.deepEqual(await lines(), ["Line 9"]);
});
