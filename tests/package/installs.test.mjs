// The packed tarball installs, and runs from outside the checkout. tarball.release.mjs tries each bundler.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../node/support.mjs";
import { makeConsumer, run } from "./consumer.mjs";

test("the tarball installs with no network, and has the files that are fetched on first need", () => {
  const folder = makeConsumer();
  const tarball = run(ROOT, "npm", ["pack", "--silent", "--ignore-scripts", "--pack-destination", folder]);
  run(folder, "npm", ["install", "--offline", "--ignore-scripts", "--no-audit", "--no-fund", join(folder, tarball)]);
  const script = `create function twice(x float) returns float language javascript as 'return 2 * X';
    select twice({{ [1, 20] | sum }})`;
  writeFileSync(join(folder, "a.sql"), script);
  const printed = run(folder, join(folder, "node_modules/.bin/lagline"), ["run", "a.sql", "--json"]);
  assert.deepEqual(JSON.parse(printed).results.at(-1).rows, [["42"]]);
});
