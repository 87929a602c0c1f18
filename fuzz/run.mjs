// Runs fuzzers one after another: `node fuzz/run.mjs [--seconds 600] [TARGET...]`.
// The Rust targets need cargo-fuzz, and the others a built package. Findings go to fuzz/artifacts.

import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { fail, root, say } from "../scripts/shell.mjs";
import { seeded } from "../tests/differential/random.mjs";
import { SCENARIOS } from "./scenarios.mjs";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seconds: { type: "string", default: "600" } },
});

const FUZZ = join(root, "fuzz");
const IN_RUST = readdirSync(join(FUZZ, "targets")).map((file) => basename(file, ".rs"));
const IN_JAVASCRIPT = ["objects", "scenarios", "pastes", "saves", "links"];

function seedsOf(target) {
  // A paragraph may lack its tables, but a scenario's opening does not. Both are cut to the longest input.
  if (target === "scripts" || target === "statements") {
    return SCENARIOS.flatMap((script) => [script, ...script.split("\n\n")]);
  }
  if (target === "calls" || target === "queries") return [];
  return readFileSync(join(FUZZ, `seeds/${target}.txt`), "utf8").split("\n\n");
}

function fuzzRust(target) {
  const corpus = join(FUZZ, "corpus", target);
  mkdirSync(corpus, { recursive: true });
  seedsOf(target).forEach((seed, index) => writeFileSync(join(corpus, `seed-${index}`), seed));
  // These crates have no unsafe code for a sanitizer to watch, and without one the stable toolchain will do.
  const build = ["--sanitizer", "none", "--codegen-units", "16"];
  const search = ["-max_len=800", "-len_control=0", "-entropic_scale_per_exec_time=1"];
  // In a fork, it goes on after a finding.
  const flags = ["-fork=1", "-ignore_crashes=1", "-timeout=20", `-max_total_time=${values.seconds}`, ...search];
  const options = { cwd: root, stdio: "inherit" };
  const { status } = spawnSync("cargo", ["fuzz", "run", ...build, target, "--", ...flags], options);
  // Going on after a finding also hides it from the exit code.
  return status === 0 && readdirSync(join(FUZZ, "artifacts", target)).length === 0;
}

async function fuzzJavaScript(target) {
  const { [target]: attempt } = await import("./targets.mjs");
  const [random, end] = [seeded(Date.now()), performance.now() + values.seconds * 1000];
  const artifacts = join(FUZZ, "artifacts", target);
  mkdirSync(artifacts, { recursive: true });
  const counts = { executions: 0, accepted: 0, faults: 0 };
  for (; performance.now() < end; counts.executions++) {
    try {
      counts.accepted += await attempt(random);
    } catch ({ message, cause }) {
      writeFileSync(join(artifacts, `fault-${counts.faults++}`), `${cause?.stack}\n${message}\n`);
    }
  }
  console.log(counts);
  return counts.faults === 0;
}

const known = [...IN_RUST, ...IN_JAVASCRIPT];
for (const target of positionals.length ? positionals : known) {
  if (!known.includes(target)) fail(`There is no target "${target}". Choose from: ${known.join(", ")}.`);
  say(`Fuzzing: ${target}`);
  const isSound = IN_RUST.includes(target) ? fuzzRust(target) : await fuzzJavaScript(target);
  if (!isSound) {
    say(`${target} failed. Any findings are in fuzz/artifacts/${target}.`);
    process.exitCode = 1;
  }
}
