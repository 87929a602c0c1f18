// Reads a version of a pipeline from the disk, or from a git revision.

import { spawnSync, type SpawnSyncReturns } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { configuredScripts } from "./config.js";
import { readSources, type Source } from "./sources.js";

/** A file or folder, `REVISION:PATH`, or a revision alone for the configured scripts or else the current folder. */
export async function readVersion(name: string): Promise<Source[]> {
  if (name === "-" || existsSync(name)) return readSources([name]);
  const [, revision = name, path] = /^(.+?):(.*)$/s.exec(name) ?? [];
  const tree = git(["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{tree}`]);
  if (tree.status !== 0) {
    const cause = tree.error
      ? "git is not installed"
      : /not a git repository/.test(tree.stderr)
        ? "this is no git repository"
        : "git has no such revision; in CI, fetch it first";
    throw new Error(`Cannot read ${name}: there is no such file, and ${cause}.`);
  }

  // The whole tree, since scripts may read their neighbours. An index of our own leaves the user's as it is.
  const folder = mkdtempSync(join(tmpdir(), "lagline-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  const [root, prefix = ""] = git(["rev-parse", "--show-toplevel", "--show-prefix"]).stdout.split("\n");
  for (const args of [
    ["read-tree", tree.stdout.trim()],
    ["checkout-index", "--all", `--prefix=${join(folder, "tree")}/`],
  ]) {
    const { status, stderr } = git(["-c", "core.sparseCheckout=false", ...args], {
      cwd: root,
      env: { ...process.env, GIT_INDEX_FILE: join(folder, "index") },
    });
    if (status !== 0) throw new Error(`Cannot read ${name}. git says: ${stderr.trim()}`);
  }
  const here = join(folder, "tree", prefix);
  const paths = path ? [path] : workingPaths();
  const missing = paths.find((each) => !existsSync(join(here, each)));
  if (missing !== undefined) throw new Error(`Cannot read ${name}: ${revision} has no ${missing}.`);
  const sources = await readSources(paths.map((each) => join(here, each)));
  return sources.map((source) => ({ ...source, name: `${revision}:${relative(here, source.name)}` }));
}

export function workingPaths(): string[] {
  return configuredScripts().length > 0 ? configuredScripts() : ["."];
}

function git(args: string[], options: { cwd?: string; env?: NodeJS.ProcessEnv } = {}): SpawnSyncReturns<string> {
  return spawnSync("git", args, { ...options, encoding: "utf8" });
}
