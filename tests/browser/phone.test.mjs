// On a phone the page is one long column, so an answer has to appear where the reader is looking.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ORDERS, PHONE, eventually, linkTo, rowsOf, seen, usePlayground } from "./playground.mjs";

const open = usePlayground();

async function swipe({ page }, { x, y }, across, down) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [{ x, y }] });
  for (let step = 1; step <= 10; step++) {
    const touchPoints = [{ x: x + (across * step) / 10, y: y + (down * step) / 10 }];
    await devtools.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints });
  }
  await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

test("a step's answer appears under it", async (t) => {
  const app = await open(t, "#erasure", PHONE);
  const answer = app.page.getByRole("group", { name: "Answer", exact: true });
  await app.press("Run step 1");
  await seen(answer.getByText(/Invalid Operation DELETE/));
  await app.press("Run step 2");
  await eventually(() => rowsOf(answer), ["waited 5 minutes", "archive | 2", "orders | 0", "spend | 0"]);
  await seen(answer.getByRole("cell", { name: "spend" }));
});

test("the offer of stand-ins appears beside the button that was pressed", async (t) => {
  const app = await open(t, linkTo({ script: ORDERS }), PHONE);
  await app.type("select id from absent;");
  await app.press("Restart and run all");
  await seen(app.button("Add stand-ins and run"));
  await seen(app.button("Restart and run all"));
});

test("a scroll that starts on the slider does not rewind, and a slide does", async (t) => {
  const app = await open(t, linkTo({ script: ORDERS }), PHONE);
  await app.press("+1d");
  const now = await app.now();
  const slider = app.page.getByRole("slider", { name: "Rewind" });
  const middle = async () => {
    await slider.evaluate((input) => input.scrollIntoView({ block: "center" }));
    const { x, y, width, height } = await slider.boundingBox();
    return { x: x + width / 2, y: y + height / 2 };
  };
  const place = await middle();
  const top = await app.page.evaluate(() => scrollY);
  await swipe(app, place, 3, -150);
  await eventually(() => app.page.evaluate((before) => scrollY > before, top), true);
  await app.settled();
  assert.equal(await app.now(), now);
  await seen(app.timeline.getByText("1d in all"));

  await eventually(async () => {
    await swipe(app, await middle(), -40, 2);
    return (await app.now()) < now;
  }, true);
});
