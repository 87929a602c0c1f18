// What must hold of any script.

import assert from "node:assert/strict";
import { createSimulator, SqlError } from "lagline";

function checkError(error) {
  assert.notEqual(error?.kind, "internal", error?.message);
  assert.ifError(error?.cause);
}

export function lookAt(sim) {
  for (const { id } of sim.graph().nodes) sim.inspect(id);
  for (const look of ["report", "timeline", "check", "freshness", "catalog"]) sim[look]();
}

/** No statement gives an `internal` error, and what the script made can run and be looked at. */
export async function survives(script, run) {
  const sim = await createSimulator({ record: false });
  try {
    const results = run(sim);
    for (const { error, span, file } of results) {
      checkError(error);
      assert.ok(file || (span.start <= span.end && span.end <= script.length), "A span lies outside the script.");
    }
    sim.advance("2 minutes").events.forEach(({ error }) => checkError(error));
    lookAt(sim);
    return results.some(({ error }) => !error);
  } catch (cause) {
    if (cause instanceof SqlError && cause.kind !== "internal" && !cause.cause) return false;
    throw new Error(`From ${script}`, { cause });
  }
}
