// Walks every lesson in www/lessons: it opens, and each step answers what its `-->` lines say.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { runnerImport } from "vite";
import { usePlayground } from "./playground.mjs";

const folder = new URL("../../www/lessons/", import.meta.url);
const { module } = await runnerImport(fileURLToPath(new URL("../src/playground/lesson.ts", folder)));
// The core reads the scenario format, which the package does not export.
const inPackage = (path) => fileURLToPath(new URL(`../../pkg/${path}`, import.meta.url));
const alias = { "virtual:glue": inPackage("generated/glue.js") };
const edge = await runnerImport(inPackage("src/session/engine.ts"), { resolve: { alias } });
const wasm = await WebAssembly.compile(readFileSync(inPackage("generated/lagline.wasm")));
const { engine } = await edge.module.instantiate(wasm, { seed: 1, start: Date.UTC(2026, 0) });
const open = usePlayground();

/** The results of the last run, as `-->` lines would give them. */
function answers(app) {
  return app.page.locator("lagline-playground").evaluate(({ session }) =>
    session.log.latest.map(({ result: { span, error, rows } }) => ({
      end: span.end,
      error: error?.message,
      rows: rows.map((row) => row.map((cell) => cell ?? "NULL").join(" | ")),
    })),
  );
}

function check(sql, results) {
  // The page runs a step without its `-->` lines, and so without the line break before each group of them.
  let place = 0;
  const claims = engine.scenarioSteps(sql).map((step) => ({ ...step, place: (place += step.sql.length - 1) }));
  claims.pop();
  for (const result of results) {
    const claim = claims.find(({ place }) => results.findLast(({ end }) => end <= place) === result);
    if (claim?.error) assert.ok(result.error?.includes(claim.error.text), `${sql}\ngave ${result.error ?? "no error"}`);
    else assert.deepEqual(result.error ?? result.rows, claim?.expected ?? result.rows, sql);
  }
}

for (const file of readdirSync(folder).filter((name) => name.endsWith(".sql"))) {
  test(file, async (t) => {
    const lesson = module.parseLesson(file, readFileSync(new URL(file, folder), "utf8"));
    const app = await open(t, `#${lesson.id}`);
    await app.page.getByRole("heading", { name: lesson.title, exact: true }).waitFor();
    check("", await answers(app));
    if (lesson.settings.select) await app.dag.getByRole("button", { pressed: true }).waitFor();

    assert.ok(lesson.steps.length > 0, "a lesson has something to try");
    for (const [index, { sql }] of lesson.steps.entries()) {
      if (!sql) continue;
      await app.press(`Run step ${index + 1}`);
      check(sql, await answers(app));
    }
    assert.equal(await app.status.getByRole("alert").count(), 0);
  });
}
