// Turns a dbt project into a pipeline, by running dbt against a server and keeping what it sends.

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import type { NamedScript } from "../options.js";
import { serve } from "../server/serve.js";
import type { ServedStatement, Server } from "../server/types.js";
import { createSimulator } from "../simulator.js";
import { checkRepeatable, jobScript, type Recording, type Step, stepsOf, timeless } from "./job.js";
import { folded, type Manifest, type Node } from "./manifest.js";
import { HEADING, marked } from "./origin.js";
import { Dbt, DbtFailure, type DbtSettings } from "./program.js";
import { StandIns, type Traffic } from "./sources.js";

/** Enough for every stand-in to change, so that a model has new rows to find. */
const TIME_BETWEEN_RUNS = "10 minutes";
const LOOKING = new Set(["select", "show", "describe", "list"]);

export interface PipelineOptions extends DbtSettings, Traffic {
  /** The user's own, which make some of the sources. */
  scripts: NamedScript[];
  /** dbt's own flags that choose the nodes. */
  selection: string[];
  schedule: string;
  threads: number;
  /** Where the pipeline will be written. */
  folder: string;
  onProgress(text: string): void;
}

export interface Pipeline {
  sql: string;
  standIns: string[];
  /** The nodes that the job runs. */
  steps: Step[];
}

export async function recordPipeline(options: PipelineOptions): Promise<Pipeline> {
  const heard: ServedStatement[] = [];
  // The project names roles and warehouses that only its real account has.
  const server = await serve({ speed: 0, strict: false, onStatement: (statement) => heard.push(statement) });
  const folder = mkdtempSync(join(tmpdir(), "lagline-dbt-"));
  try {
    return await new Recorder(options, server, new Dbt(options, server, folder), heard).pipeline();
  } finally {
    await server.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

class Recorder {
  constructor(
    private readonly options: PipelineOptions,
    private readonly server: Server,
    private readonly dbt: Dbt,
    private readonly heard: ServedStatement[],
  ) {}

  async pipeline(): Promise<Pipeline> {
    const { options, dbt } = this;
    const { simulator } = this.server;
    const { scripts, selection, database, schema, warehouse, schedule, threads } = options;
    await dbt.checkVersion();
    await this.#record("Reading the project", "parse");
    const manifest = dbt.manifest();
    const context = contextScript(manifest, options);
    simulator.load([context, ...scripts]);

    const hasSeeds = Object.values(manifest.nodes).some(({ resource_type }) => resource_type === "seed");
    const seeds = hasSeeds ? this.#script(manifest, await this.#record("Loading the seeds", "seed")) : "";
    const existing = new Set(simulator.catalog().map((it) => `${it.database}.${it.schema}.${it.label}`));
    const standIns = new StandIns(manifest, (name) => existing.has(name), options);
    const sources = await this.#fit(standIns, manifest, [
      { name: "context", text: context },
      ...scripts,
      { name: "seeds", text: seeds },
    ]);
    simulator.load({ name: "the stand-ins", text: sources });

    const build = [
      "build",
      ...["test", "unit_test", "seed"].map((type) => `--exclude-resource-type=${type}`),
      ...selection,
    ];
    const first = await this.#record("Building the models", ...build);
    const runAgain = async (label: string): Promise<Step[]> => {
      simulator.advance(TIME_BETWEEN_RUNS);
      return stepsOf(manifest, await this.#record(label, ...build));
    };
    const steps = await runAgain("Running them again, as the job will");
    const inProject = (node: Node): string => this.#fileOf(node, ".");
    if (steps.length > 0) checkRepeatable(steps, await runAgain("Checking that each run is alike"), inProject);

    const fileOf = (node: Node): string => this.#fileOf(node, options.folder);
    const job =
      steps.length > 0 &&
      jobScript(manifest, steps, { schedule, warehouse, namespace: `${database}.${schema}`, threads, fileOf });
    const sections = [
      HEADING,
      context,
      ...scripts.map(({ text }) => `${text}\n;`),
      seeds,
      standIns.names.length > 0 && "-- Stand-ins for the sources.",
      sources.trim(),
      "-- The first run.",
      this.#script(manifest, first),
      job && `-- The job, which does what each later run does.\n\n${useOf(options)}\n${job}`,
    ];
    return { sql: `${sections.filter(Boolean).join("\n\n")}\n`, standIns: standIns.names, steps };
  }

  /** While dbt compiles, the sources exist with their declared columns, for macros that look at those. */
  async #fit(standIns: StandIns, manifest: Manifest, scripts: NamedScript[]): Promise<string> {
    const { simulator } = this.server;
    simulator.execute(standIns.definitions());
    let compiled = manifest;
    try {
      await this.#record("Compiling the models", "compile", "--exclude=resource_type:test", ...this.options.selection);
      compiled = this.dbt.manifest();
    } catch (error) {
      // A macro may query a model that is not built yet. If the fault is another, the build reports it.
      if (!(error instanceof DbtFailure)) throw error;
    }
    simulator.execute(standIns.names.map((name) => `drop table if exists ${name};`).join(""), { onError: "continue" });
    return standIns.script(await createSimulator({ record: false }), scripts, compiled);
  }

  async #record(label: string, ...[command = "", ...args]: string[]): Promise<Recording> {
    this.options.onProgress(`${label} (dbt ${command})`);
    this.heard.length = 0;
    const invocation = await this.dbt.run(command, ...args);
    const changes = this.heard.filter(({ kind, error }) => !error && !LOOKING.has(kind));
    return {
      ...invocation,
      statements: changes.map(({ queryId, sql, kind }) => ({ node: invocation.senders.get(queryId), sql, kind })),
    };
  }

  #script(manifest: Manifest, recording: Recording): string {
    const groups: { node: Node | undefined; sql: string[] }[] = [];
    for (const statement of recording.statements) {
      const node = manifest.nodes[statement.node ?? ""];
      if (groups.length === 0 || groups.at(-1)?.node !== node) groups.push({ node, sql: [] });
      groups.at(-1)?.sql.push(`${timeless(statement.sql, recording)};`);
    }
    const texts = groups.map(({ node, sql }) =>
      node ? marked(this.#fileOf(node, this.options.folder), sql.join("\n")) : sql.join("\n"),
    );
    return texts.join("\n");
  }

  /** Relative to `folder`. */
  #fileOf({ package_name, original_file_path }: Node, folder: string): string {
    const { project } = this.options;
    const root = /^name:\s*['"]?([^\s'"#]+)/m.exec(
      (this.#projectFile ??= readFileSync(join(project, "dbt_project.yml"), "utf8")),
    )?.[1];
    const within = package_name === (root ?? package_name) ? "" : join("dbt_packages", package_name);
    return relative(folder, join(project, within, original_file_path)).replaceAll("\\", "/");
  }

  #projectFile: string | undefined;
}

/** dbt makes schemas, but expects its databases and warehouse to exist. */
function contextScript(manifest: Manifest, options: PipelineOptions): string {
  const relations = [...Object.values(manifest.nodes), ...Object.values(manifest.sources)].flatMap(
    (it) => it.relation_name ?? [],
  );
  const schemas = relations.map((name) => /^((?:"[^"]*"|[^."]+))\.(?:"[^"]*"|[^."]+)/.exec(name) ?? []);
  const own = [`${options.database}.${options.schema}`, options.database];
  const distinct = (part: number): string[] => {
    const names = [own, ...schemas].flatMap((parts) => parts[part] ?? []);
    return [...new Map(names.map((name) => [folded(name), name])).values()];
  };
  return [
    `create warehouse if not exists ${options.warehouse};`,
    ...distinct(1).map((name) => `create database if not exists ${name};`),
    ...distinct(0).map((name) => `create schema if not exists ${name};`),
    useOf(options),
  ].join("\n");
}

function useOf({ database, schema, warehouse }: PipelineOptions): string {
  return `use schema ${database}.${schema};\nuse warehouse ${warehouse};`;
}
