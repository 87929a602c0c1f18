// Runs a command where only its own loopback exists: node tests/server/isolated.mjs COMMAND...
//
// Snowflake's drivers probe cloud metadata addresses when they log in, and dbt sends usage figures. So they run only
// in here, with the server that they talk to.

import { spawnSync } from "node:child_process";
import { networkInterfaces } from "node:os";
import { fileURLToPath } from "node:url";

const QUIET = {
  SNOWFLAKE_DISABLE_PLATFORM_DETECTION: "true",
  AWS_EC2_METADATA_DISABLED: "true",
  DO_NOT_TRACK: "1",
  DBT_SEND_ANONYMOUS_USAGE_STATS: "false",
  LAGLINE_ISOLATED: "true",
};
const UNSHARE = ["--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "isolated"];

/** Every file that starts a driver calls this first. */
export function assertIsolated() {
  const outward = Object.values(networkInterfaces())
    .flat()
    .filter(({ internal }) => !internal);
  if (outward.length > 0 || !process.env.LAGLINE_ISOLATED)
    throw new Error("Snowflake's drivers must not see a network. Run this through tests/server/isolated.mjs.");
}

export function runIsolated(command, options) {
  const inherited = Object.entries(process.env).filter(([name]) => !/_proxy$|^NODE_TEST_CONTEXT$/i.test(name));
  return spawnSync("unshare", [...UNSHARE, ...command], {
    ...options,
    env: { ...Object.fromEntries(inherited), ...QUIET },
  });
}

/** It takes Linux, `unshare`, `ip`, and the right to make a user namespace. */
export function canIsolate() {
  return runIsolated(["true"]).status === 0;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { status, error } = runIsolated(process.argv.slice(2), { stdio: "inherit" });
  if (error) console.error(`Cannot isolate the command: ${error.message}`);
  process.exitCode = status ?? 1;
}
