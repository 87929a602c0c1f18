// Runs the user's own dbt so that it can reach our server and nothing else.
//
// It gets a profile of ours, so it never reads the user's credentials. Any request for another host goes to a proxy,
// which is our server too, and is refused there. What it writes goes to a temporary folder.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Server } from "../server/types.js";
import type { Manifest } from "./manifest.js";

const PROFILE = "lagline";
const INSTALL = "Install it with pip install dbt-snowflake, activate its environment, or name it with --dbt PATH.";
/** Settings of dbt's own would change what runs. The rest of the environment stays, for `env_var`. */
const WITHHELD =
  /^(DBT_(ENGINE_)?(DEFER|FAVOR_STATE|STATE|DEFER_STATE|FULL_REFRESH|EMPTY|SAMPLE|QUIET|RECORDER_\w+|WRITE_JSON|(EXCLUDE_)?RESOURCE_TYPES)|\w+_PROXY)$/i;

export interface DbtSettings {
  command: string;
  project: string;
  target: string;
  database: string;
  schema: string;
  warehouse: string;
  /** As dbt's `--vars` takes them. */
  vars: string | undefined;
}

export interface Invocation {
  id: string;
  /** In real time. */
  start: number;
  end: number;
  /** The node that sent each query, by the query's id. */
  senders: Map<string, string>;
}

/** dbt ran, and reported errors. The message is ready to print. */
export class DbtFailure extends Error {}

interface LogLine {
  info?: { level: string; msg: string; name: string; invocation_id: string };
  data?: { query_id?: string; node_info?: { unique_id?: string } };
}

export class Dbt {
  readonly #settings: DbtSettings;
  readonly #folder: string;
  readonly #environment: NodeJS.ProcessEnv;

  constructor(settings: DbtSettings, server: Server, folder: string) {
    this.#settings = settings;
    this.#folder = folder;
    const { target, database, schema, warehouse } = settings;
    const output = { type: "snowflake", ...server.settings, database, schema, warehouse, threads: 1 };
    // JSON is YAML too.
    writeFileSync(
      join(folder, "profiles.yml"),
      JSON.stringify({ [PROFILE]: { target, outputs: { [target]: output } } }),
    );
    const proxies = {
      http_proxy: server.url,
      https_proxy: server.url,
      all_proxy: server.url,
      no_proxy: server.settings.host,
    };
    this.#environment = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !WITHHELD.test(name))),
      ...Object.fromEntries(
        Object.entries(proxies).flatMap(([name, value]) => [name, name.toUpperCase()].map((it) => [it, value])),
      ),
      SNOWFLAKE_HOME: folder,
      SNOWFLAKE_DISABLE_PLATFORM_DETECTION: "true",
      AWS_EC2_METADATA_DISABLED: "true",
      DO_NOT_TRACK: "1",
      DBT_SEND_ANONYMOUS_USAGE_STATS: "false",
    };
  }

  /** The dbt Cloud CLI has the same name, but ignores profiles and runs on the real account. */
  async checkVersion(): Promise<void> {
    const lines: string[] = [];
    await this.#spawn(["--version"], (line) => lines.push(line));
    const [major = 0, minor = 0] =
      /^Core:\s+- installed: (\d+)\.(\d+)/m.exec(lines.join("\n"))?.slice(1).map(Number) ?? [];
    if (major !== 1 || minor < 8) {
      const said =
        lines
          .filter((line) => line.trim())
          .slice(0, 2)
          .join(" ") || "nothing";
      throw new Error(
        `Only dbt Core from 1.8 on can be kept to a local server, but "dbt --version" says: ${said}\n${INSTALL}`,
      );
    }
    if (!lines.some((line) => /^\s+- snowflake:/.test(line)))
      throw new Error(`This dbt has no Snowflake adapter. ${INSTALL}`);
  }

  async run(command: string, ...args: string[]): Promise<Invocation> {
    const { project, target, vars } = this.#settings;
    const flags = {
      "project-dir": project,
      "profiles-dir": this.#folder,
      profile: PROFILE,
      target,
      "target-path": join(this.#folder, "target"),
      "log-path": join(this.#folder, "logs"),
      "log-level-file": "none",
      "log-level": "debug",
      "log-format": "json",
      ...(vars !== undefined && { vars }),
    };
    const invocation: Invocation = { id: "", start: Date.now(), end: 0, senders: new Map() };
    const [errors, others]: [Set<string>, string[]] = [new Set(), []];
    const all = [
      command,
      ...args,
      "--no-use-colors",
      ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
    ];
    const status = await this.#spawn(all, (line) => {
      const { info, data } = readLogLine(line);
      if (!info) return void others.push(line);
      invocation.id = info.invocation_id;
      if (info.level === "error" && !/^(MainStackTrace|Log\w+Result)$/.test(info.name)) errors.add(info.msg.trimEnd());
      if (data?.query_id && data.node_info?.unique_id) invocation.senders.set(data.query_id, data.node_info.unique_id);
    });
    if (status !== 0)
      throw new DbtFailure(`dbt ${command} failed:\n${[...(errors.size > 0 ? errors : others)].join("\n")}`);
    return { ...invocation, end: Date.now() };
  }

  /** As the last run left it. */
  manifest(): Manifest {
    return JSON.parse(readFileSync(join(this.#folder, "target", "manifest.json"), "utf8")) as Manifest;
  }

  async #spawn(args: string[], hear: (line: string) => void): Promise<number | null> {
    const { command, project } = this.#settings;
    const child = spawn(command, args, { cwd: project, env: this.#environment, stdio: ["ignore", "pipe", "pipe"] });
    for (const input of [child.stdout, child.stderr]) createInterface({ input }).on("line", hear);
    try {
      return ((await once(child, "close")) as [number | null])[0];
    } catch (cause) {
      const reason = (cause as NodeJS.ErrnoException).code === "ENOENT" ? "it was not found" : String(cause);
      throw new Error(`Cannot run ${command}: ${reason}. ${INSTALL}`, { cause });
    }
  }
}

/** Python's warnings and dbt's usage errors come as plain text. */
function readLogLine(line: string): LogLine {
  try {
    return line.startsWith("{") ? (JSON.parse(line) as LogLine) : {};
  } catch {
    return {};
  }
}
