// Runs the samples of each page as a reader would: in an empty folder, with the package installed.

import assert from "node:assert/strict";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { PAGES, samplesOf } from "./samples.mjs";
import { CLI, folderWith, node, ROOT } from "./support.mjs";

/** A slow machine shows some. */
const PROGRESS = /^\d+%.*\n/gm;

function assertSucceeds({ status, stdout, stderr }, code) {
  assert.equal(status, 0, `${code}\n${stdout}${stderr}`);
}

/** A sample with no import continues the one before it. */
function programs(samples) {
  const found = [];
  for (const { code } of samples.filter(({ language, needsBrowser }) => language === "js" && !needsBrowser)) {
    found.push(/^import /m.test(code) || found.length === 0 ? code : found.pop() + code);
  }
  return found;
}

/** The `lagline` commands that end by themselves; in a `console` sample, with the output shown under each. */
function commands(samples) {
  const text = (language) => samples.flatMap((sample) => (sample.language === language ? sample.code : [])).join("");
  return [
    ...text("sh").matchAll(/^(?:npx )?lagline ((?:run|test|check) [^#\n]*)/gm),
    ...text("console").matchAll(/^\$ (?:npx )?lagline (.*)\n((?:(?!\$ ).*\n)*)/gm),
  ].map(([, line, shown]) => ({ args: line.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', "")), shown }));
}

for (const page of PAGES) {
  const samples = samplesOf(page);
  const scripts = samples.filter(({ language, file }) => language === "sql" && !file).map(({ code }) => code);
  if (scripts.length + programs(samples).length + commands(samples).length === 0) continue;

  test(`the samples in ${page} run`, (context) => {
    const files = samples.filter(({ file }) => file).map(({ file, code }) => [file, code]);
    const cwd = folderWith(context, Object.fromEntries(files));
    mkdirSync(join(cwd, "node_modules"));
    symlinkSync(ROOT, join(cwd, "node_modules/lagline"), "junction");

    // The page's SQL runs in order, in one account, with its expectations checked. It need not have any.
    if (scripts.length > 0)
      assertSucceeds(node([CLI, "test", "-"], { input: [...scripts, "select 1; --> 1"].join("\n;\n") }), page);
    for (const code of programs(samples)) {
      writeFileSync(join(cwd, "sample.mjs"), code);
      assertSucceeds(node(["sample.mjs"], { cwd }), code);
    }
    for (const { args, shown } of commands(samples)) {
      const outcome = node([CLI, ...args], { cwd });
      const printed = outcome.stdout + outcome.stderr.replaceAll(PROGRESS, "");
      if (shown) assert.equal(printed.trim(), shown.trim());
      else assertSucceeds(outcome, args.join(" "));
    }
  });
}
