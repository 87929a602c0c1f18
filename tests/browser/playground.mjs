// Drives the playground as a reader would.

import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { after, before } from "node:test";
import { gzipSync } from "node:zlib";
import { startSite } from "./site.mjs";

/** How long a test waits for the page, unless PATIENCE says. Only a failure takes this long, even on a slow machine. */
export const PATIENCE_MILLIS = Number(process.env.PATIENCE ?? 90_000);

export const ORDERS = `create table orders (id int, item string, amount number(10, 2));
insert into orders values (1, 'tea', 3.50), (2, 'jam', 4.00);
create dynamic table totals target_lag = '5 minutes' warehouse = wh refresh_mode = incremental as
  select item, sum(amount) as amount from orders group by item;
`;

export const WITH_PIE = ["jam | 4.00", "pie | 9.00", "tea | 3.50"];
export const PHONE = { viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true };

export function linkTo(work) {
  return `#v1=${gzipSync(JSON.stringify(work)).toString("base64url")}`;
}

/** Starts the site for a test file. Each page fails its test if it throws, or asks another host for anything. */
export function usePlayground() {
  let site;
  before(async () => (site = await startSite()));
  after(() => site.close());
  return async function open(test, address = "", options = {}) {
    // With reduced motion the clock waits to be played, so that a test decides when time passes.
    const context = await site.browser.newContext({
      viewport: { width: 1440, height: 900 },
      reducedMotion: "reduce",
      ...options,
    });
    context.setDefaultTimeout(PATIENCE_MILLIS);
    const faults = [];
    context.on("weberror", (fault) => faults.push(fault.error().stack));
    context.on("request", (request) => {
      if (!request.url().replace("blob:", "").startsWith(new URL(site.url).origin)) faults.push(request.url());
    });
    test.after(async () => {
      await context.close();
      assert.deepEqual(faults, []);
    });
    const playground = new Playground(await context.newPage());
    await playground.visit(new URL(address, site.url).href);
    return playground;
  };
}

/** Asks until the answer is the one expected, since panels fetch what they draw. */
export async function eventually(ask, expected) {
  const deadline = performance.now() + PATIENCE_MILLIS;
  for (;;) {
    try {
      const answer = await ask();
      return expected instanceof RegExp ? assert.match(answer, expected) : assert.deepEqual(answer, expected);
    } catch (error) {
      if (performance.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }
}

/** Waits until all of it is on the screen, with nothing over its middle. */
export function seen(locator) {
  const isSeen = (element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const front = element.getRootNode().elementFromPoint((left + right) / 2, (top + bottom) / 2);
    return left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight && element.contains(front);
  };
  return eventually(() => locator.evaluate(isSeen), true);
}

/** The rows that a grid has drawn, without the column of edit buttons. */
export function rowsOf(grid) {
  return grid
    .locator("tbody tr")
    .evaluateAll((rows) =>
      rows.map((row) =>
        Array.from(row.querySelectorAll("td:not(:has(button))"), (cell) => cell.textContent).join(" | "),
      ),
    );
}

export class Playground {
  constructor(page) {
    this.page = page;
    for (const name of ["dag", "timeline", "inspector", "editor", "results", "status"]) {
      this[name] = page.locator(`lagline-${name}`);
    }
  }

  async visit(address) {
    await this.page.goto(address);
    await this.loaded();
  }

  async reload() {
    await this.page.reload();
    await this.loaded();
  }

  /** Another tab of the same browser. */
  async newTab(address = this.page.url()) {
    const other = new Playground(await this.page.context().newPage());
    await other.visit(new URL(address, this.page.url()).href);
    return other;
  }

  async loaded() {
    await this.page.locator(".cm-content").waitFor();
    await this.page.locator("lagline-clock-bar .primary:enabled, lagline-status [role=alert]").first().waitFor();
    await this.settled();
  }

  settled() {
    return this.page.locator("main[aria-busy=false]").waitFor();
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  async press(name) {
    await this.button(name).click();
    await this.settled();
  }

  tab(name) {
    return this.page.getByRole("tab", { name }).click();
  }

  get picker() {
    return this.page.getByLabel("Lesson or script");
  }

  /** By its id, or by `{ label }`. */
  async choose(choice) {
    await this.picker.selectOption(choice);
    await this.loaded();
  }

  title() {
    return this.picker.locator("option:checked").textContent();
  }

  scripts() {
    return this.picker.locator('[label="Your scripts"] option').allTextContents();
  }

  /** The editor draws only the lines near those in view. */
  async script() {
    return (await this.editor.locator(".cm-line").allTextContents()).join("\n");
  }

  /** Gives the question that was asked first, if any was. */
  async discard(name, answer = "accept") {
    let question;
    const reply = (dialog) => ((question = dialog.message()), dialog[answer]());
    this.page.once("dialog", reply);
    await this.press(name);
    this.page.off("dialog", reply);
    return question;
  }

  openFile(name, content) {
    const file = { name, mimeType: "text/plain", buffer: Buffer.from(content) };
    return this.page.locator("input[type=file]").setInputFiles(file);
  }

  async loadFile(name, content, table) {
    await this.openFile(name, content);
    if (table) await this.page.getByLabel("Table", { exact: true }).fill(table);
    await this.button("Load and restart").click();
    await this.page.getByRole("dialog").waitFor({ state: "detached" });
    await this.settled();
  }

  /** To so many seconds after the start, or to either end. */
  async rewind(to) {
    const slider = this.page.getByRole("slider", { name: "Rewind" });
    await slider.fill(typeof to === "number" ? String(to) : await slider.getAttribute(to));
    await this.settled();
  }

  async link() {
    await this.button("Share").click();
    const link = await this.page.getByRole("textbox", { name: "Link", exact: true }).inputValue();
    await this.button("Close").click();
    return link;
  }

  card(label, detail = "") {
    return this.dag.getByRole("button", { name: new RegExp(`^${label} .*${detail}`) });
  }

  clock() {
    return this.page.locator("time strong").textContent();
  }

  async now() {
    return Date.parse(await this.page.locator("time").getAttribute("datetime"));
  }

  async rows() {
    return (await rowsOf(this.inspector)).sort();
  }

  /** Adds a line to the script, and leaves the cursor at its end. */
  async type(sql) {
    await this.page.locator(".cm-content").focus();
    await this.page.keyboard.press("ControlOrMeta+End");
    await this.page.keyboard.press("Enter");
    await this.page.keyboard.insertText(sql);
  }

  async run(sql) {
    await this.type(sql);
    await this.press("Run statement now");
  }

  /** Waits out a month of orders. A far longer wait would meet the limit on events before any progress shows. */
  async startLongRun() {
    await this.run("-- @feed orders rate = '20/second'");
    await this.type("call system$wait(30, 'DAYS');");
    await this.button("Run statement now").click();
    await this.status.getByRole("progressbar").waitFor();
  }

  async download(button) {
    const [file] = await Promise.all([this.page.waitForEvent("download"), button.click()]);
    return text(await file.createReadStream());
  }
}
