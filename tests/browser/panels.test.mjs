import assert from "node:assert/strict";
import { test } from "node:test";
import { ORDERS, eventually, linkTo, rowsOf, seen, usePlayground } from "./playground.mjs";

const open = usePlayground();
const orders = linkTo({ script: ORDERS, selected: "totals" });

test("rows are inserted, edited and deleted from the inspector, which shows the SQL", async (t) => {
  const app = await open(t, orders);
  const ran = app.inspector.getByRole("status");
  await app.card("ORDERS").click();
  await app.press("Insert a row");
  await app.page.getByLabel("ID", { exact: true }).fill("three");
  await app.page.getByLabel("ITEM").fill("it's \\");
  await app.press("Run now");
  await app.inspector
    .getByRole("alert")
    .getByText(/'three'/)
    .waitFor();
  await app.page.getByLabel("ID", { exact: true }).fill("3");
  await app.press("Run now");
  await eventually(() => ran.textContent(), /insert into .*ORDERS/);

  await app.press("Edit row 3");
  await app.page.getByLabel("AMOUNT").fill("7");
  await app.press("Run now");
  await app.press("Edit row 1");
  await app.press("Delete the row");
  await eventually(() => app.rows(), ["2 | jam | 4.00", "3 | it's \\ | 7.00"]);
});

test("a row with floats, timestamps and JSON can be edited", async (t) => {
  const script = `create table t (f float, at_time timestamp_ltz, v variant, b boolean, d date, note string);
    insert into t select 1 / 3::float, '2026-01-01 00:00:00.123456', parse_json('{"a":[1]}'), true, '2026-01-01', 'old';`;
  const app = await open(t, linkTo({ script, selected: "t" }));
  await app.press("Edit row 1");
  await app.page.getByLabel("NOTE").fill("new");
  await app.press("Run now");
  await eventually(async () => (await app.rows()).join(), /new$/);
});

test("a dynamic table is refreshed, suspended, retargeted and broken from the inspector", async (t) => {
  const app = await open(t, orders);
  await app.run("update orders set amount = 5 where id = 2;");
  await app.press("Refresh");
  await app.tab("Changes");
  await eventually(() => rowsOf(app.inspector), ["jam | 5.00", "jam | 4.00"]);
  await app.tab("Plan");
  await eventually(() => app.inspector.locator(".step").first().innerText(), /\+1 −1\s+of 2/);

  await app.press("Suspend");
  await app.card("TOTALS", "Suspended").waitFor();
  await app.tab("Why");
  await app.inspector
    .getByRole("definition")
    .filter({ hasText: /suspended/i })
    .waitFor();
  await app.press("Resume");

  await app.press("Set lag");
  await app.press("1 minute");
  await app.press("Run now");
  await app.card("TOTALS").getByText("target 1m").waitFor();

  await app.press("Break");
  await app.page.getByLabel("How many times").fill("");
  await app.press("Run now");
  await app.run("delete from orders;");
  await app.press("+1h");
  await app.timeline.getByText(/over target/).waitFor();
  await app.tab("Alerts");
  await app.results.getByText(/TOTALS was suspended/).waitFor();
});

test("a feed is tuned from the inspector", async (t) => {
  const app = await open(t, linkTo({ script: `${ORDERS}-- @feed orders rate = '1/minute'\n` }));
  await app.card("ORDERS", "Feed").click();
  await app.press("Tune the feed");
  const feed = app.page.getByRole("textbox", { name: "Feed" });
  await feed.fill((await feed.inputValue()).replace("1/minute", "7/second"));
  await app.press("Run now");
  await app
    .card("ORDERS", "Feed")
    .getByText(/7 rows\/second/)
    .waitFor();
});

test("the grid reaches the last of many rows, and holds few", async (t) => {
  const script = "create table many as select seq4() as n from table(generator(rowcount => 200000));";
  const app = await open(t, linkTo({ script, selected: "many" }));
  await app.inspector.getByText("of 200,000 rows").waitFor();
  await app.inspector.getByRole("group", { name: /MANY/ }).press("End");
  await eventually(async () => (await app.rows()).at(-1), "199999");
  assert.ok((await app.rows()).length < 40);
});

test("changes travel along the edges, and a click on the timeline opens their refresh", async (t) => {
  const app = await open(t, linkTo({ script: `${ORDERS}call system$wait(4, 'MINUTES');` }));
  await app.run("insert into orders values (3, 'pie', 9);");
  await app.type("call system$wait(4, 'MINUTES');");
  await Promise.all([app.dag.locator(".pulse", { hasText: "+1" }).waitFor(), app.press("Run statement now")]);

  const marks = app.timeline.locator("[data-outcome=incremental] .marks");
  await eventually(async () => (await marks.boundingBox()).width > 100, true);
  const { x, y, width } = await marks.boundingBox();
  await app.page.mouse.click(x + width - 4, y);
  await eventually(() => rowsOf(app.inspector), ["pie | 9.00"]);

  const span = app.timeline.locator(".span");
  for (const [button, limit] of [
    ["Show less time", "10s"],
    ["Show more time", "28d"],
  ]) {
    for (let press = 0; press < 12; press += 1) await app.button(button).click();
    assert.equal(await span.textContent(), limit);
  }
});

test("streams and tasks have cards, lanes and actions", async (t) => {
  const script = `create table source (id int); create table target (id int);
    create stream arrivals on table source;
    create task mover warehouse = wh schedule = '1 minute' as insert into target select id from arrivals;
    insert into source values (1), (2);`;
  const app = await open(t, linkTo({ script, selected: "mover" }));
  await app.timeline.getByText("2 changes waiting").waitFor();
  await app.press("Resume");
  await app.press("+1m");
  await app.press("+1m");
  await app.timeline.getByText("0 changes waiting").waitFor();
  await app.timeline.locator("[data-outcome=succeeded]").waitFor();
  await app.inspector.getByText("SUCCEEDED").first().waitFor();
});

test("a graph of 200 nodes can be traced, searched, moved and fitted, and holds still as time passes", async (t) => {
  const tables = Array.from(
    { length: 199 },
    (_, index) =>
      `create dynamic table t${index + 1} target_lag = '1 hour' warehouse = wh as select id from t${index >> 1};`,
  );
  const app = await open(t, linkTo({ script: `create table t0 (id int);\n${tables.join("\n")}` }));
  const camera = () => app.dag.locator(".drawing").getAttribute("transform");
  const places = () =>
    app.dag.locator(".card").evaluateAll((cards) => cards.map((card) => card.getAttribute("transform")));
  await eventually(async () => (await places()).length, 200);
  const [fitted, before] = [await camera(), await places()];

  // From afar a card has only its name and its lag, but an export has them all in full.
  assert.equal(await app.dag.getByText("target 1h").count(), 0);
  assert.equal((await app.download(app.button("Download the pipeline as SVG"))).match(/target 1h/g).length, 199);

  await app.page.getByLabel("Find by name").fill("t150");
  await app.card("T150").getByText("target 1h").waitFor();
  await app.inspector.getByRole("heading", { name: "T150" }).waitFor();
  await app.card("T150").hover();
  // T150 is a leaf, seven steps from the root.
  await eventually(() => app.dag.locator(".card:not(.unrelated)").count(), 8);
  await app.card("T150").press("ArrowRight");
  await app.inspector.getByRole("heading", { name: "T151" }).waitFor();

  await app.card("T151").hover();
  const found = await camera();
  await app.page.mouse.down();
  await app.page.mouse.move(500, 200);
  await app.page.mouse.up();
  assert.notEqual(await camera(), found);
  await app.press("Fit the pipeline");
  await app.press("+1h");
  assert.deepEqual([await camera(), await places()], [fitted, before]);
});

test("an edge that skips a rank passes beside its cards, and in view", async (t) => {
  const app = await open(t, "#one-snapshot", { viewport: { width: 390, height: 844 } });
  await app.card("GOLD").waitFor();
  const hidden = await app.dag.locator(".drawing").evaluate((drawing) => {
    const cards = Array.from(drawing.querySelectorAll(".outline"), (outline) => outline.getBoundingClientRect());
    const view = drawing.parentElement.getBoundingClientRect();
    const isHidden = ({ x, y }) =>
      x < view.left ||
      x > view.right ||
      cards.some(({ left, right, top, bottom }) => x > left + 1 && x < right - 1 && y > top + 1 && y < bottom - 1);
    const pointsOf = (edge) =>
      Array.from({ length: 50 }, (_, step) =>
        edge.getPointAtLength((step / 50) * edge.getTotalLength()).matrixTransform(edge.getScreenCTM()),
      );
    return [...drawing.querySelectorAll(".edge")].flatMap(pointsOf).filter(isHidden).length;
  });
  assert.equal(hidden, 0);
});

test("a long chain is folded, so that its cards stay large and apart", async (t) => {
  const views = Array.from({ length: 8 }, (_, index) => `create view v${index + 1} as select id from v${index};`);
  const app = await open(t, linkTo({ script: `create table v0 (id int); ${views.join("")}` }));
  await app.card("V8").waitFor();
  const boxes = await Promise.all((await app.dag.locator(".outline").all()).map((card) => card.boundingBox()));
  const overlap = (a, b) => Math.abs(a.x - b.x) < a.width && Math.abs(a.y - b.y) < a.height;
  assert.ok(boxes.every((box) => box.height > 40 && boxes.filter((other) => overlap(box, other)).length === 1));
});

test("Changes shows the new rows after a restart that repeats every time", async (t) => {
  const app = await open(t, orders);
  await app.tab("Changes");
  await eventually(() => app.rows(), ["jam | 4.00", "tea | 3.50"]);
  await app.page.locator(".cm-content").fill(ORDERS.replace("3.50", "7.50"));
  await app.press("Restart and run all");
  await eventually(() => app.rows(), ["jam | 4.00", "tea | 7.50"]);
});

test("each row of a table that can be edited comes into view", async (t) => {
  const app = await open(t, "#clickstream");
  await app.press("Run step 1");
  await app.card("USERS", "row").click();
  await app.inspector.getByText(/7 rows/).waitFor();
  await app.inspector.getByRole("group", { name: /USERS/ }).press("End");
  await seen(app.button("Edit row 7"));
  const heights = await app.inspector.locator("tbody tr").evaluateAll((rows) => rows.map((row) => row.offsetHeight));
  assert.deepEqual(new Set(heights), new Set([26]));
});

test("the CSV has every row, and the table's name in any script", async (t) => {
  const script = 'create table "顧客" as select seq4() as n from table(generator(rowcount => 27609));';
  const app = await open(t, linkTo({ script, selected: "顧客" }));
  const downloading = app.page.waitForEvent("download");
  const lines = (await app.download(app.inspector.getByRole("button", { name: /as CSV/ }))).trim().split("\r\n");
  assert.deepEqual(lines, ["N", ...Array.from({ length: 27_609 }, (_, index) => String(index))]);
  assert.equal((await downloading).suggestedFilename(), "顧客.csv");
});

test("an edit of a row that has changed meanwhile says that it did nothing, and the clock waits for a form", async (t) => {
  const app = await open(t, linkTo({ script: ORDERS, selected: "orders" }));
  await app.press("Play");
  await app.press("Edit row 1");
  await app.page.locator("lagline-clock-bar [aria-label=Play]").waitFor();
  await app.inspector.evaluate(({ session }) => session.run("update orders set amount = 8"));
  await app.page.getByLabel("ITEM").fill("oolong");
  for (const button of ["Run now", "Delete the row"]) {
    await app.press(button);
    await seen(app.inspector.getByRole("alert").getByText(/Nothing was changed/));
  }
  await app.press("Close");
  await app.button("Pause").waitFor();
});
