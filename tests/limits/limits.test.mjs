// The quick cases. The *.release.mjs files have the rest.

import assert from "node:assert/strict";
import { test } from "node:test";
import { attempt } from "./attempt.mjs";
import { DEPTHS } from "./depths.mjs";
import { EXCESSES } from "./excesses.mjs";

const TOO_DEEP = {
  "terms of +": 100_000,
  "terms of OR": 100_000,
  parentheses: 10_000,
  "arms of UNION ALL": 10_000,
  "chain of CTEs": 30_000,
  "CTEs in a correlated subquery": 1000,
  "columns of a surrogate key": 2000,
  "stars used twice": 13,
  intervals: 450,
  "tests of tests": 900,
};

const TOO_MUCH = [
  "a long script",
  "a cross join",
  "a generator",
  "a regular expression that multiplies",
  "a long pattern of LIKE",
  "TRANSLATE with a long alphabet",
  "a recursive CTE without end",
  "a function that calls itself",
  "a procedure that calls itself",
  "an empty loop",
];

for (const [name, depth] of Object.entries(TOO_DEEP)) {
  test(`${name}: 3 run, and ${depth} are refused`, async () => {
    assert.ifError(await attempt(DEPTHS[name](3)));
    assert.equal((await attempt(DEPTHS[name](depth)))?.kind, "limit");
  });
}

test("a UNION ALL of 2,000 arms runs", async () => assert.ifError(await attempt(DEPTHS["arms of UNION ALL"](2000))));

for (const name of TOO_MUCH) {
  test(`${name} is refused`, async () => assert.equal((await attempt(EXCESSES[name]))?.kind, "limit"));
}
