// What the Node tests share.

import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { createSimulator } from "lagline";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLI = join(ROOT, "pkg/dist/cli.js");
export const MINUTE = 60_000;

export const PIPELINE = `
  create table orders (id int, region string, amount number(10, 2));
  insert into orders values (1, 'EU', 10), (2, 'US', 20);
  create dynamic table revenue target_lag = '1 minute' warehouse = w as
    select region, sum(amount) as total from orders group by region;`;

export async function simulator(sql = "", options = {}) {
  const sim = await createSimulator(options);
  sim.execute(sql);
  return sim;
}

/** All that can be seen of a simulation without changing it. */
export function stateOf(sim) {
  const graph = sim.graph();
  const rows = graph.nodes.filter(({ kind }) => /table$/i.test(kind)).map(({ name }) => sim.preview(name).rows);
  return { graph, rows, report: sim.report(), timeline: sim.timeline(), digest: JSON.parse(sim.save()).objects };
}

/** A folder with these files, which is removed when the test ends. */
export function folderWith(context, files) {
  const folder = mkdtempSync(join(tmpdir(), "lagline-"));
  context.after(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function node(args, options = {}) {
  // A child that inherits this variable reports to the test runner, and no longer by its exit code.
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
  return spawnSync(process.execPath, args, { encoding: "utf8", env, input: "", ...options });
}
