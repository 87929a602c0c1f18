// The first hour's path in Firefox. Puppeteer drives it, since Playwright needs a patched build or a newer one.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { ensureFirefox } from "../../scripts/setup.mjs";
import { ROOT } from "../node/support.mjs";
import { serve } from "../package/browser.mjs";
import { ORDERS, PATIENCE_MILLIS, WITH_PIE, eventually, linkTo } from "./playground.mjs";

/** `>>>` reaches into shadow roots. */
function drive(page) {
  // Puppeteer's own waiting does not notice changes inside a shadow root.
  const find = async (selector) => {
    await eventually(async () => (await page.$(`>>> ${selector}`)) !== null, true);
    return page.$(`>>> ${selector}`);
  };
  const settled = () => find("main[aria-busy=false]");
  return {
    async visit(address) {
      await (address ? page.goto(address) : page.reload());
      await find(".cm-content");
      await settled();
    },
    async press(name) {
      await (await find(`button:is([aria-label="${name}"], [title^="${name}"])`)).click();
      await settled();
    },
    async slide(key) {
      await (await page.$(">>> [type=range]")).press(key);
      await settled();
    },
    texts: (selector) => page.$$eval(`>>> ${selector}`, (all) => all.map((each) => each.textContent.trim())),
    rows: (panel) =>
      page.$$eval(`>>> lagline-${panel} >>> tbody tr`, (rows) =>
        rows.map((row) => Array.from(row.cells, (cell) => cell.textContent).join(" | ")).sort(),
      ),
  };
}

test("in Firefox a lesson runs, and a script is edited, rewound, reloaded, seen in another tab and embedded", async (t) => {
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: ensureFirefox() });
  const server = await serve(join(ROOT, "www"));
  t.after(() => (server.close(), browser.close()));
  const site = `${server.origin}/dist/`;
  const faults = [];
  const newTab = async () => {
    const page = await browser.newPage();
    page.setDefaultTimeout(PATIENCE_MILLIS);
    page.on("pageerror", (error) => faults.push(error.message));
    await page.setViewport({ width: 1440, height: 900 });
    return [page, drive(page)];
  };

  const [first, lesson] = await newTab();
  await lesson.visit(`${site}#erasure`);
  await lesson.press("Run step 2");
  await eventually(() => lesson.rows("results"), ["archive | 2", "orders | 0", "spend | 0"]);

  const [page, app] = await newTab();
  await app.visit(site + linkTo({ script: ORDERS, selected: "totals" }));
  await app.press("Pause");
  await page.click(">>> .cm-line:last-child");
  await page.keyboard.type("insert into orders values (3, 'pie', 9");
  await app.press("Run the selection");
  await page.click(">>> .jumps button:nth-child(2)");
  await eventually(() => app.rows("inspector"), WITH_PIE);
  await app.slide("Home");
  await app.visit();
  await eventually(() => app.rows("inspector"), ["jam | 4.00", "tea | 3.50"]);
  await app.slide("End");
  await eventually(() => app.rows("inspector"), WITH_PIE);
  assert.equal((await app.texts(".cm-line")).at(-1), "insert into orders values (3, 'pie', 9)");

  await first.bringToFront();
  await eventually(() => lesson.texts('[label="Your scripts"] option'), ["Shared link"]);
  await first.goto(`${site}frame.html${linkTo({ script: ORDERS })}`);
  await eventually(() => lesson.texts("text.name"), ["ORDERS", "TOTALS"]);
  assert.deepEqual(faults, []);
});
