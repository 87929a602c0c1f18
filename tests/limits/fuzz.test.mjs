// The fuzzers in JavaScript, on a few mutants from a fixed seed.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as targets from "../../fuzz/targets.mjs";
import { seeded } from "../differential/random.mjs";

for (const [name, count] of Object.entries({ objects: 40, scenarios: 20, pastes: 20, saves: 40, links: 300 })) {
  test(`mutated ${name} work, or are refused by name`, async () => {
    const random = seeded(1);
    let accepted = 0;
    for (let tried = 0; tried < count; tried++) accepted += await targets[name](random);
    assert.ok(accepted > count / 20, `Only ${accepted} of ${count} were accepted.`);
  });
}
