// Installs the real clients, which runs none of them, and runs their tests where there is no network.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { run, say } from "../../scripts/shell.mjs";
import { canIsolate, runIsolated } from "./isolated.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** A Python environment for a requirements file, outside the project. */
export function environmentOf(requirements = here("requirements.txt")) {
  const hash = createHash("sha256").update(readFileSync(requirements)).digest("hex").slice(0, 12);
  return { requirements, bin: join(homedir(), ".cache", "lagline", `python-${hash}`, "bin") };
}

export function ensurePython({ requirements, bin } = environmentOf()) {
  if (existsSync(join(bin, "installed"))) return;
  say(`Installing ${requirements} (once)`);
  run("python3", ["-m", "venv", join(bin, "..")], "The server's tests need Python 3.10 or later, with venv.");
  run(join(bin, "pip"), ["install", "--quiet", "--requirement", requirements]);
  writeFileSync(join(bin, "installed"), "");
}

export function ensureNodeDriver() {
  if (existsSync(here("sdk/node_modules/snowflake-sdk"))) return;
  say("Installing snowflake-sdk (once)");
  run("npm", ["ci", "--prefix", here("sdk"), "--ignore-scripts", "--no-audit", "--no-fund"]);
}

export function testIsolated(name, install) {
  const skip = !canIsolate() && "this machine cannot make a network namespace, and the drivers never run outside one";
  test(`the tests in isolated/${name}.mjs pass`, { skip }, () => {
    install();
    const { status, stdout, stderr } = runIsolated([process.execPath, here(`isolated/${name}.mjs`)], {
      encoding: "utf8",
    });
    assert.equal(status, 0, stdout + stderr);
  });
}
