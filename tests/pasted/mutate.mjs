// Measures the stand-ins: the share of each pasted pipeline's mutants that `lagline compare --stub` catches.
//
//   node tests/pasted/mutate.mjs [PART OF A NAME]

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { mutantsOf } from "./mutants.mjs";
import { PASTED } from "./scripts.mjs";

const CLI = fileURLToPath(new URL("../../pkg/dist/cli.js", import.meta.url));
const GOAL = 0.9;

const PADDING = "The WHERE clause drops the rows that an outer join pads.";
/** The mutants that no source rows could tell from their original: by script, line and perhaps kind, with the reason. */
const EQUIVALENT = {
  "01:19 join": PADDING,
  "01:28 join": PADDING,
  "03:55": "The MERGE runs once, on a table that has just been built from the same view.",
  "07:9 join": PADDING,
  "09:5": "A bare SELECT changes no table.",
  "09:14 join": PADDING,
  "09:15 join": "Every customer in the sample data has a nation.",
  "10:31 join": PADDING,
  "14:19 join": PADDING,
  "15:11 boundary": "The MERGE takes its newest row again, and updates it to what it is.",
  "15:23 join": PADDING,
};

/** A comparison that showed nothing does not pass either, but it catches nothing. */
function rowsDiffer({ name, text, variables }, mutant) {
  const folder = mkdtempSync(join(tmpdir(), "lagline-"));
  const files = ["original", "mutant"].map((version) => join(folder, version + extname(name)));
  writeFileSync(files[0], text);
  writeFileSync(files[1], mutant);
  const flags = Object.entries(variables).flatMap(([variable, value]) => ["--var", `${variable}=${value}`]);
  const args = [CLI, "compare", ...files, "--stub", "--for", "6h", "--json", ...flags];
  const { stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  rmSync(folder, { recursive: true });
  if (!stdout) throw new Error(`A version of ${name} does not run:\n${stderr}`);
  return JSON.parse(stdout).verdict.reasons.some(({ kind }) => kind === "different-rows");
}

const total = { mutants: 0, equivalent: 0, caught: 0 };
for (const pipeline of PASTED.filter(({ name }) => name.includes(process.argv[2] ?? ""))) {
  const { name, text } = pipeline;
  if (rowsDiffer(pipeline, text)) throw new Error(`${name} differs from itself.`);
  for (const { kind, line, change, text: mutant } of mutantsOf(text)) {
    const place = `${name.slice(0, 2)}:${line}`;
    const [isCaught, reason] = [rowsDiffer(pipeline, mutant), EQUIVALENT[`${place} ${kind}`] ?? EQUIVALENT[place]];
    if (isCaught && reason) throw new Error(`${name}:${line}: ${change} is listed as equivalent, but its rows differ.`);
    if (!isCaught) console.log(`${reason ? "equivalent" : "SURVIVED  "} ${name}:${line} ${kind}: ${change}`);
    total.mutants++;
    total.equivalent += Number(Boolean(reason));
    total.caught += Number(isCaught);
  }
}
const share = (count) => `${total.caught} of ${count} (${((100 * total.caught) / count).toFixed(1)}%)`;
const different = total.mutants - total.equivalent;
console.log(
  `Caught ${share(total.mutants)} of all mutants, and ${share(different)} of those that can give other rows.`,
);
if (!(total.caught >= GOAL * different)) process.exitCode = 1;
