// The packed tarball, installed in a project of its own and used in each way that we promise.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { gzipSync } from "node:zlib";
import { ROOT } from "../node/support.mjs";
import { launchChromium, serve } from "./browser.mjs";
import { makeConsumer, run } from "./consumer.mjs";

const TOOLS = ["vite@8", "vitest@4", "webpack@5", "webpack-cli@6", "typescript@5"];
const MAX_WASM_GZIP_BYTES = 2_200_000;

const folder = makeConsumer();
const tool = (name, ...args) => run(folder, join(folder, "node_modules/.bin", name), args);
const tarball = join(folder, run(ROOT, "npm", ["pack", "--silent", "--ignore-scripts", "--pack-destination", folder]));
// With no scripts run, nothing can have called for Rust.
run(folder, "npm", ["install", "--ignore-scripts", tarball]);
const installedAlone = readdirSync(join(folder, "node_modules")).filter((name) => !name.startsWith("."));
run(folder, "npm", ["install", "--ignore-scripts", ...TOOLS]);

const [browser, site] = [await launchChromium(), await serve(folder)];
after(() => Promise.all([browser.close(), site.close()]));

async function assertRunsTheJob(address) {
  const page = await browser.newPage();
  await page.goto(address);
  assert.equal(await page.locator("output").textContent({ timeout: 60_000 }), "15,15,15");
  await page.locator(".cm-content").waitFor();
  await page.close();
}

/** Starts a server of the consumer's, and gives the address that it prints. */
async function addressOf(context, name, args) {
  const child = spawn(join(folder, "node_modules/.bin", name), args, {
    cwd: folder,
    stdio: ["ignore", "pipe", "inherit"],
  });
  context.after(() => child.kill());
  for await (const printed of child.stdout.iterator({ destroyOnReturn: false })) {
    const address = /http:\S+/.exec(stripVTControlCharacters(String(printed)));
    if (address) return address[0];
  }
  assert.fail(`${name} ended without an address`);
}

test("it brings no other package, and publint finds nothing", () => {
  assert.deepEqual(installedAlone, ["lagline"]);
  assert.match(run(ROOT, "npx", ["publint", "run", tarball, "--strict"]), /All good/);
});

test("the wasm is within its budget", () => {
  const { length } = gzipSync(readFileSync(join(folder, "node_modules/lagline/pkg/dist/lagline.wasm")), { level: 9 });
  assert.ok(length <= MAX_WASM_GZIP_BYTES, `${length} bytes`);
});

test("Node, by import and by require", () => {
  assert.equal(run(folder, "node", ["node.js"]), "15");
  assert.equal(
    run(folder, "node", ["--input-type=commonjs", "-p", "typeof require('lagline').createSimulator"]),
    "function",
  );
});

test("Vitest", () => {
  assert.match(tool("vitest", "run"), /1 passed/);
});

test("TypeScript, resolving as Node and as a bundler", () => {
  const flags = ["types.ts", "--noEmit", "--strict", "--target", "es2022"];
  assert.equal(tool("tsc", ...flags, "--module", "nodenext"), "");
  assert.equal(tool("tsc", ...flags, "--module", "preserve"), "");
});

test("a plain module script", () => assertRunsTheJob(`${site.origin}/plain.html`));

test("Vite's dev server", async (context) => {
  await assertRunsTheJob(await addressOf(context, "vite", ["--host", "127.0.0.1", "--port", "0"]));
});

test("Vite's build", async () => {
  tool("vite", "build", "--base", "./");
  await assertRunsTheJob(`${site.origin}/dist/`);
});

test("webpack", async () => {
  tool("webpack", "--mode", "production", "--entry", "./page.js", "--output-path", "packed");
  await assertRunsTheJob(`${site.origin}/webpack.html`);
});

test("the command line, and the playground that it opens", async (context) => {
  writeFileSync(
    join(folder, "mine.sql"),
    "create table from_my_file as select 42 as n;\nselect * from from_my_file;\n--> 42\n",
  );
  assert.match(tool("lagline", "test", "mine.sql"), /1 passed, 0 failed/);
  const page = await browser.newPage();
  await page.goto(await addressOf(context, "lagline", ["open", "mine.sql", "--no-browser"]));
  await page.locator("lagline-dag").getByText("FROM_MY_FILE").first().waitFor({ state: "attached" });
});
