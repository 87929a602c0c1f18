import assert from "node:assert/strict";
import { test } from "node:test";
import { createSimulator } from "lagline";
import { ORDERS, eventually, linkTo, rowsOf, seen, usePlayground } from "./playground.mjs";

const open = usePlayground();
const orders = linkTo({ script: ORDERS, selected: "orders" });

test("the clock jumps, steps, and plays from the keyboard", async (t) => {
  const app = await open(t, orders);
  for (const [jump, millis] of [
    ["+1m", 60_000],
    ["+1h", 3_600_000],
    ["+1d", 86_400_000],
  ]) {
    const before = await app.now();
    await app.press(jump);
    assert.equal((await app.now()) - before, millis);
  }
  await app.run("insert into orders values (3, 'pie', 9);");
  await app.press("Step to the next event");
  await app.card("TOTALS", "(Running|Waiting)").waitFor();

  const before = await app.now();
  await app.page.getByLabel("Speed").selectOption({ label: "Max" });
  await app.page.getByRole("heading", { name: "Pipeline" }).click();
  await app.page.keyboard.press("Space");
  await eventually(async () => (await app.now()) - before > 86_400_000, true);
  await app.page.keyboard.press("Space");
  await app.button("Play").waitFor();
});

test("rewinding goes back, forward again, and then another way", async (t) => {
  const app = await open(t, orders);
  const slider = app.page.getByRole("slider", { name: "Rewind" });
  await app.press("+1h");
  await app.run("delete from orders where id = 1;");
  await app.press("+1h");

  await slider.fill("1800");
  await eventually(() => app.clock(), "09:30:00");
  await eventually(() => app.rows(), ["1 | tea | 3.50", "2 | jam | 4.00"]);
  await slider.fill("5400");
  await eventually(() => app.rows(), ["2 | jam | 4.00"]);

  await slider.fill("1800");
  await eventually(() => app.clock(), "09:30:00");
  await app.run("delete from orders where id = 2;");
  await app.press("+1d");
  await app.run("select item from totals;");
  await eventually(() => rowsOf(app.results), ["tea"]);
});

test("a long run shows progress and can be cancelled", async (t) => {
  const app = await open(t, orders);
  await app.startLongRun();
  await app.press("Cancel");
  await app.run("select 'alive';");
  await eventually(() => rowsOf(app.results), ["alive"]);
});

test("the assumptions can be changed, and outlive a restart", async (t) => {
  const app = await open(t, orders);
  const credits = app.page.getByRole("button", { name: /credits estimated/ });
  const scale = app.page.getByLabel("scale", { exact: true });
  await credits.click();
  await app.page.getByRole("cell", { name: "WH", exact: true }).waitFor();
  await scale.fill("5000");
  await scale.press("Enter");
  await app.page.getByRole("button", { name: /^Reset scale/ }).waitFor();
  await app.press("Close");
  await app.press("Restart and run all");
  await credits.click();
  assert.equal(await scale.inputValue(), "5000");
});

test("a link cannot zoom the timeline further than its buttons do", async (t) => {
  const app = await open(t, linkTo({ script: ORDERS, span: 1e300 }));
  await eventually(() => app.timeline.locator(".span").textContent(), "28d");
});

test("a restart widens the timeline for a long lag, and selects a table if none is", async (t) => {
  const app = await open(t, linkTo({ script: ORDERS.replace("5 minutes", "1 hour") }));
  await app.press("Restart and run all");
  await eventually(() => app.timeline.locator(".span").textContent(), "4h");
  await app.inspector.getByRole("heading", { name: "TOTALS" }).waitFor();
});

test("the clock tells the time in the session's zone", async (t) => {
  const app = await open(t, orders, { timezoneId: "Europe/Paris" });
  assert.match(await app.clock(), /^09:00/);
  await app.run("alter session set timezone = 'Asia/Kolkata';");
  assert.match(await app.clock(), /^22:30/);
});

test("a time to rewind to can be typed, in the session's zone", async (t) => {
  const app = await open(t, orders, { timezoneId: "Asia/Tokyo" });
  const field = app.page.getByLabel("Time to rewind to");
  await app.press("+1d");
  for (const [typed, instant] of [
    ["8:15", "2026-01-06T16:15Z"],
    ["23:30:05", "2026-01-06T07:30:05Z"],
    ["2026-01-05 10:00", "2026-01-05T18:00Z"],
  ]) {
    await app.timeline.getByTitle("Type a time").click();
    await field.fill(typed);
    await field.press("Enter");
    await eventually(() => app.now(), Date.parse(instant));
  }
  await app.timeline.getByTitle("Type a time").click();
  for (const typed of ["soon", "25:00", "2027-01-01 00:00"]) {
    await field.fill(typed);
    await field.press("Enter");
    assert.match(await field.evaluate((input) => input.validationMessage), /from 2026-01-05 09:00:00 to 2026-01-06/);
  }
});

test("rewinding fully left and going on keeps the pipeline, even if the script waits", async (t) => {
  const sim = await createSimulator();
  sim.execute(ORDERS);
  sim.advance("1 hour");
  for (const work of [
    { script: ORDERS },
    { script: `call system$wait(5);\n${ORDERS}` },
    { script: ORDERS, simulation: sim.save() },
  ]) {
    const app = await open(t, linkTo({ ...work, selected: "totals" }));
    await app.press("+1h");
    await app.rewind("min");
    await app.press("Play");
    await eventually(async () => (await app.clock()) > "09:00:20", true);
    await app.press("Pause");
    await app.reload();
    await eventually(() => app.rows(), ["jam | 4.00", "tea | 3.50"]);
  }
});

test("a restart keeps a lesson's head start, after a reload too", async (t) => {
  const app = await open(t, "#stale-stream");
  const now = await app.now();
  await app.press("+1d");
  await app.reload();
  await app.press("Restart and run all");
  assert.equal(await app.now(), now);
  await app.press("Run step 1");
  await eventually(() => rowsOf(app.results), ["false | 4"]);
});

test("a dragged timeline does not carry into a restart or the next lesson, but the panes' sizes do", async (t) => {
  const app = await open(t, "#idle-warehouse");
  await app.page.getByLabel("Resize the timeline").press("ArrowUp");
  const box = await app.timeline.boundingBox();
  for (const leave of [() => app.press("Restart and run all"), () => app.choose("stale-stream")]) {
    await app.page.mouse.move(box.x + 400, box.y + 120);
    await app.page.mouse.down();
    await app.page.mouse.move(box.x + 800, box.y + 120, { steps: 3 });
    await app.page.mouse.up();
    await seen(app.button("Back to now"));
    await leave();
    await app.button("Back to now").waitFor({ state: "detached" });
  }
  assert.deepEqual(await app.timeline.boundingBox(), box);
});

test("a refused assumption says why, beside its field", async (t) => {
  const app = await open(t, orders);
  await app.page.getByRole("button", { name: /credits estimated/ }).click();
  const scale = app.page.getByLabel("scale", { exact: true });
  await scale.fill("0");
  await scale.press("Enter");
  await seen(app.page.locator("lagline-costs").getByRole("alert").filter({ hasText: /scale/ }));
  await eventually(() => scale.inputValue(), "1");
});
