// Two tabs of one browser, on the same scripts.

import assert from "node:assert/strict";
import { test } from "node:test";
import { ORDERS, WITH_PIE, eventually, linkTo, seen, usePlayground } from "./playground.mjs";

const open = usePlayground();
const orders = linkTo({ script: ORDERS, selected: "totals" });
const DAY = 86_400_000;

async function openTwice(t, address = orders, options = {}) {
  const first = await open(t, address, options);
  return [first, await first.newTab()];
}

test("what is typed or attached in one tab appears in the other, and both lines are kept", async (t) => {
  const [a, b] = await openTwice(t);
  await a.type("-- from A");
  await seen(b.editor.getByText("-- from A"));
  await b.type("-- from B");
  await b.loadFile("extra.csv", "id\n1\n");
  await seen(a.button("Remove extra.csv"));
  await a.reload();
  assert.equal(await a.script(), `${ORDERS}\n-- from A\n-- from B`);
  assert.deepEqual(await a.scripts(), ["Shared link"]);
});

test("a tab that has not heard of an edit goes on in a copy", async (t) => {
  const [a, b] = await openTwice(t);
  await a.page.evaluate(() => void (BroadcastChannel.prototype.postMessage = () => {}));
  await a.type("-- from A");
  await a.settled();
  await b.type("-- from B");
  await seen(b.status.getByText(/Another tab has changed “Shared link”.*“Shared link \(2\)”/));
  for (const [tab, line] of [
    [a, "A"],
    [b, "B"],
  ]) {
    await tab.reload();
    assert.equal(await tab.script(), `${ORDERS}\n-- from ${line}`);
  }
});

test("a tab that looks, plays by itself or leaves does not undo another's days", async (t) => {
  const [a, b] = await openTwice(t, orders, { reducedMotion: "no-preference" });
  const start = await a.now();
  for (let day = 0; day < 3; day++) await a.press("+1d");
  await b.card("ORDERS").click();
  await b.choose("erasure");
  await a.reload();
  assert.ok((await a.now()) - start >= 3 * DAY);
  assert.deepEqual(await a.scripts(), ["Shared link"]);
});

test("two tabs that take one simulation two ways keep both", async (t) => {
  const [a, b] = await openTwice(t);
  await a.run("insert into orders values (3, 'pie', 9);");
  await a.press("+1h");
  await b.press("+1d");
  await Promise.all([a.reload(), b.reload()]);
  await eventually(() => a.rows(), WITH_PIE);
  await eventually(() => b.rows(), ["jam | 4.00", "tea | 3.50"]);
  assert.deepEqual([await a.title(), await b.title()], ["Shared link", "Shared link (2)"]);
});

test("a script that one tab deletes comes back only if the other works on it, and replaces no new one", async (t) => {
  const [a, b] = await openTwice(t);
  await a.discard("Delete this script");
  await a.press("New script");
  await a.type("-- new");
  await b.card("ORDERS").click();
  await a.reload();
  assert.deepEqual(await a.scripts(), ["My script"]);
  await b.type("-- still here");
  await eventually(() => a.scripts(), ["Shared link", "My script"]);
  await Promise.all([a.reload(), b.reload()]);
  await seen(a.editor.getByText("-- new"));
  await seen(b.editor.getByText("-- still here"));
});

/** Whole numbers below a bound, from a linear congruential generator. */
function randomFrom(seed) {
  let state = seed;
  return (bound) => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 16) % bound;
}

// SEEDS=20 node --test tests/browser/tabs.test.mjs tries more.
for (let seed = 1; seed <= Number(process.env.SEEDS ?? 2); seed++) {
  test(`no order of actions in two tabs loses work: seed ${seed}`, async (t) => {
    const random = randomFrom(seed);
    const script = "create table orders (id int, amount number(10, 2));";
    const tabs = await openTwice(t, linkTo({ script }), { viewport: { width: 1440, height: 1600 } });
    /** What each script must hold, by its id: typed lines, inserted rows, and time. */
    const owed = new Map();
    const idOf = (tab) => new URL(tab.page.url()).hash.slice(1);
    const owe = async (tab, { lines = [], rows = [], now = 0 }) => {
      await tab.settled();
      const before = owed.get(idOf(tab)) ?? { lines: [], rows: [], now: 0 };
      const after = { lines: [...before.lines, ...lines], rows: [...before.rows, ...rows] };
      owed.set(idOf(tab), { ...after, now: Math.max(before.now, now) });
    };
    const check = async (tab) => {
      const { lines = [], rows = [], now = 0 } = owed.get(idOf(tab)) ?? {};
      await tab.rewind("max");
      await tab.card("ORDERS").click();
      const lacking = (wanted, shown) => wanted.filter((each) => !shown.includes(each));
      assert.deepEqual(lacking(lines, (await tab.script()).split("\n")), []);
      await eventually(async () => lacking(rows, await tab.rows()), []);
      assert.ok((await tab.now()) >= now, "the clock has gone back");
    };
    const actions = {
      async type(tab, step) {
        await tab.type(`-- line ${step}`);
        await owe(tab, { lines: [`-- line ${step}`] });
      },
      async run(tab, step) {
        const sql = `insert into orders (id) values (${step + 100});`;
        await tab.rewind("max");
        await tab.run(sql);
        await owe(tab, { lines: [sql], rows: [`${step + 100} | NULL`] });
      },
      async advance(tab) {
        await tab.rewind("max");
        await tab.press("+1d");
        await owe(tab, { now: await tab.now() });
      },
      rewind: (tab) => tab.rewind("min"),
      async reload(tab) {
        // The other tab may have deleted what this one shows.
        await tab.reload();
        if (!idOf(tab).startsWith("script-")) await tab.press("New script");
        await check(tab);
      },
      async join(tab) {
        const other = tabs.find((each) => each !== tab);
        if ((await tab.picker.locator(`[value="${idOf(other)}"]`).count()) > 0) await tab.choose(idOf(other));
      },
      async switch(tab) {
        await tab.choose("erasure");
        const labels = await tab.scripts();
        await (labels.length > 0 ? tab.choose({ label: labels[random(labels.length)] }) : tab.press("New script"));
      },
      async delete(tab) {
        owed.delete(idOf(tab));
        await tab.discard("Delete this script");
        await tab.press("New script");
      },
    };
    const names = [...Object.keys(actions), "type", "run", "run", "advance", "join"];
    const done = [];
    try {
      for (let step = 0; step < 30; step++) {
        const [index, name] = [random(2), names[random(names.length)]];
        done.push(`${"AB"[index]} ${name}`);
        await actions[name](tabs[index], step);
      }
      await Promise.all(tabs.map((tab) => tab.settled()));
      const fresh = await tabs[0].newTab("#erasure");
      assert.ok(owed.size > 0);
      for (const id of owed.keys()) {
        await fresh.choose(id);
        await check(fresh);
      }
    } catch (error) {
      t.diagnostic(done.join(", "));
      throw error;
    }
  });
}
