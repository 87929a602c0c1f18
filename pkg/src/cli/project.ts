// Reads a folder as schemachange or a DCM project would: which files run, and what their templates may use.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { messageOf } from "../errors.js";
import { readText } from "../files/text.js";
import { render } from "../loading/jinja.js";
import { fromEnvironment } from "../loading/templates.js";
import { migrationOf } from "../migrations.js";
import { jinjaAddress } from "../opening.js";
import type { Project } from "../options.js";
import { inRunningOrder } from "./file-order.js";

const SCHEMACHANGE = ["schemachange-config.yml", "schemachange-config.yaml"];
const SCRIPT = /\.sql(\.jinja)?$/i;
/** Flyway's undo scripts, and its baselines, which repeat what the versions before them do. */
const NEVER_RUN = /^[UB]\d[\d._]*__/;
const NOT_SOURCES = /(^|[\\/])(node_modules|\.[^\\/]+)[\\/]/;
const UNSET = /__unset_(\w+?)_unset__/;

type Settings = Record<string, unknown>;

export interface Folder {
  project: Project;
  /** The scripts under a folder of the project, in their order. */
  scriptsIn(folder: string): string[];
}

/** The settings may stand in the folder or above it, as far up as the current folder or the repository's root. */
export async function projectOf(start: string): Promise<Folder> {
  for (let folder = start; ; folder = join(folder, "..")) {
    const config = SCHEMACHANGE.map((name) => join(folder, name)).find(existsSync);
    if (config) return schemachange(folder, await readYaml(config));
    const manifest = join(folder, "manifest.yml");
    if (existsSync(manifest) && /DCM_PROJECT/i.test(read(manifest))) return dcm(folder, await readYaml(manifest));
    const isTop =
      [resolve("."), dirname(resolve(folder))].includes(resolve(folder)) || existsSync(join(folder, ".git"));
    if (isTop) return { project: { environment: process.env }, scriptsIn };
  }
}

function schemachange(root: string, whole: Settings): Folder {
  // Version 2 of the file has a section for the tool, and one for the connection.
  const settings = { ...whole, ...(whole.schemachange as Settings) };
  const option = (name: string): string | undefined => {
    const value = settings[`snowflake-${name}`] ?? (whole.snowflake as Settings | undefined)?.[name];
    return typeof value === "string" && value !== "" ? value : undefined;
  };
  const folder = typeof settings["modules-folder"] === "string" ? join(root, settings["modules-folder"]) : undefined;
  const paths =
    folder !== undefined && existsSync(folder)
      ? filesIn(folder).filter((path) => /\.(j2|jinja2?|sql)$/i.test(path))
      : [];
  const modules = paths.flatMap((path) => {
    const name = relative(folder as string, path).replaceAll(sep, "/");
    return [name, `modules/${name}`].map((each) => [each, read(path)]);
  });
  const uses = ["warehouse", "database", "schema"].flatMap((kind) =>
    option(kind) ? [`use ${kind} ${option(kind)};`] : [],
  );
  return {
    project: {
      environment: process.env,
      variables: (settings.vars ?? {}) as Settings,
      modules: Object.fromEntries(modules),
      context: uses.join("\n"),
    },
    scriptsIn: (start) => scriptsIn(start).filter((path) => migrationOf(path) && !paths.includes(path)),
  };
}

function dcm(root: string, manifest: Settings): Folder {
  const targets = (manifest.targets ?? {}) as Record<string, Settings>;
  const { defaults, configurations = {} } = (manifest.templating ?? {}) as {
    defaults?: Settings;
    configurations?: Settings;
  };
  const named = (all: Settings, name: unknown): Settings | undefined => {
    const entries = Object.entries(all);
    return (entries.find(([key]) => key.toUpperCase() === String(name).toUpperCase()) ??
      (entries.length === 1 ? entries[0] : []))?.[1] as Settings;
  };
  const variables = {
    ...defaults,
    ...named(configurations, named(targets, manifest.default_target)?.templating_config),
  };
  const [macros, definitions] = [join(root, "sources", "macros"), join(root, "sources", "definitions")];
  return {
    project: { variables, macros: existsSync(macros) ? scriptsIn(macros).map(read).join("\n") : "" },
    scriptsIn: (start) => scriptsIn(start).filter((path) => !relative(definitions, path).startsWith("..")),
  };
}

function scriptsIn(folder: string): string[] {
  return inRunningOrder(filesIn(folder).filter((path) => SCRIPT.test(path) && !NEVER_RUN.test(basename(path))));
}

function filesIn(folder: string): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => !NOT_SOURCES.test(name));
  return names.map((name) => join(folder, name));
}

function read(path: string): string {
  return readText(readFileSync(path), path);
}

/** The file is a template too. A value that it lacks, such as a password, matters only if a script uses it. */
async function readYaml(path: string): Promise<Settings> {
  const { parse } = await import("yaml");
  const env_var = (name: unknown, otherwise: unknown): unknown =>
    fromEnvironment(String(name), { environment: process.env }) ?? otherwise ?? `__unset_${String(name)}_unset__`;
  const lookups = { variable: () => undefined, functions: { env_var }, note: () => undefined };
  try {
    const text = read(path);
    const rendered = /\{[{%]/.test(text)
      ? render(jinjaAddress(), { text, macros: "", modules: {} }, lookups).text
      : text;
    const settings: unknown = parse(rendered, (key, value) => {
      const [, unset] = (typeof value === "string" && UNSET.exec(value)) || [];
      // Those of the connection are not needed here.
      if (
        unset &&
        !/^(snowflake-)?(account|user|role|password|authenticator|private.*)$|^change-history/.test(String(key))
      ) {
        console.error(`note: ${path} takes ${String(key)} from the environment variable ${unset}, which is not set.`);
      }
      return unset ? undefined : value;
    });
    return typeof settings === "object" && settings !== null ? (settings as Settings) : {};
  } catch (cause) {
    throw new Error(`Cannot read ${path}: ${messageOf(cause)}`, { cause });
  }
}
