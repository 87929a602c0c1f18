// The playground that `lagline open FILE` serves.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT, folderWith } from "../node/support.mjs";
import { launchChromium } from "../package/browser.mjs";
import { PATIENCE_MILLIS, Playground, eventually, seen } from "./playground.mjs";

const table = (name) => `create table ${name} (id int);`;

test("it follows the file as it is saved, under its own name, and keeps what was typed in the page", async (t) => {
  const cwd = folderWith(t, { "Umsätze.sql": table("one") });
  const save = (name) => writeFileSync(join(cwd, "Umsätze.sql"), table(name));
  const server = spawn(process.execPath, [join(ROOT, "pkg/dist/cli.js"), "open", "Umsätze.sql", "--no-browser"], {
    cwd,
  });
  const browser = await launchChromium();
  t.after(() => (server.kill(), browser.close()));
  const app = new Playground(
    await browser.newPage({ viewport: { width: 1440, height: 900 }, reducedMotion: "reduce" }),
  );
  app.page.setDefaultTimeout(PATIENCE_MILLIS);
  await app.visit(/http\S+/.exec(await once(server.stdout, "data"))[0]);
  await app.loadFile("extra.csv", "id\n1\n");

  save("two");
  await app.card("TWO").waitFor();
  await app.card("EXTRA").waitFor();
  save("three");
  await app.reload();
  await app.card("THREE").waitFor();
  assert.deepEqual(await app.scripts(), ["Umsätze.sql"]);

  await app.type("-- typed in the page");
  await app.reload();
  await seen(app.editor.getByText("-- typed in the page"));
  save("four");
  await seen(app.status.getByText(/kept as “Umsätze\.sql \(2\)”/));
  await eventually(() => app.script(), table("four"));
  await app.choose({ label: "Umsätze.sql (2)" });
  await seen(app.editor.getByText("-- typed in the page"));
  save("five");
  await app.choose({ label: "Umsätze.sql" });
  await app.card("FIVE").waitFor();

  rmSync(join(cwd, "Umsätze.sql"));
  await seen(app.status.getByText(/no such file.*as it last was/));
  save("six");
  await app.card("SIX").waitFor();
});
