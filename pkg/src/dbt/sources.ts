// Stand-ins for a project's sources. What the manifest declares comes first, and the loader guesses the rest.

import type { NamedScript } from "../options.js";
import type { Simulator } from "../simulator.js";
import { ancestors, folded, type Manifest, type Node, quote, type Source } from "./manifest.js";

const DEFAULT_FEED = "rate = '10/minute' initial_rows = 100";
/** What a source of a declared size starts with: enough to show how selective its filters are. */
const SAMPLE_ROWS = 5000;
/** The share of a source's changes that are updates, if a snapshot is there to record them. */
const SNAPSHOT_UPDATES = 0.2;

/** By a source's table name, or by SOURCE.TABLE. */
export interface Traffic {
  rates: [string, string][];
  sizes: [string, number][];
}

interface Column {
  /** As SQL spells it. */
  name: string;
  type: string | undefined;
  isNotNull?: boolean;
  isUnique?: boolean;
  /** As literals. */
  values?: string[];
  references?: { table: StandIn; column: string };
}

interface StandIn {
  source: Source;
  /** By their folded names. */
  columns: Map<string, Column>;
  isSnapshotted: boolean;
  rate?: string;
  rows?: number;
}

export class StandIns {
  readonly #manifest: Manifest;
  /** By their folded names, each after those that it refers to. */
  readonly #tables = new Map<string, StandIn>();

  /** A source that `exists`, or that the project builds itself, needs none. */
  constructor(manifest: Manifest, exists: (name: string) => boolean, { rates, sizes }: Traffic) {
    this.#manifest = manifest;
    const nodes = Object.values(manifest.nodes);
    const built = new Set(nodes.map(({ relation_name }) => folded(relation_name ?? "")));
    const read = new Set(nodes.filter(isQuery).flatMap(({ depends_on }) => depends_on.nodes ?? []));
    const snapshots = nodes.filter(({ resource_type }) => resource_type === "snapshot");
    const snapshotted = new Set(snapshots.flatMap(({ unique_id }) => [...ancestors(manifest, unique_id)]));
    for (const source of Object.values(manifest.sources)) {
      const key = folded(source.relation_name);
      if (!read.has(source.unique_id) || built.has(key) || exists(key) || this.#tables.has(key)) continue;
      const table: StandIn = { source, columns: new Map(), isSnapshotted: snapshotted.has(source.unique_id) };
      for (const { name, data_type, quote: isQuoted } of Object.values(source.columns)) {
        columnOf(table, isQuoted ? quote(name) : name).type = data_type ?? undefined;
      }
      this.#tables.set(key, table);
    }
    for (const node of nodes) this.#learnFromTest(node);
    for (const [name, rate] of rates) this.#named("--rate", name).rate = rate;
    for (const [name, rows] of sizes) this.#named("--size", name).rows = rows;
  }

  get names(): string[] {
    return [...this.#tables.values()].map(({ source }) => source.relation_name);
  }

  /** The tables that have any known column, empty. */
  definitions(): string {
    return this.#inOrder()
      .filter(({ columns }) => columns.size > 0)
      .map(definition)
      .join("\n");
  }

  /** The tables and their traffic, fitted to the compiled models. `scripts` make whatever else those read. */
  script(simulator: Simulator, scripts: NamedScript[], compiled: Manifest): string {
    const models = { name: "models", text: Object.values(compiled.nodes).filter(isQuery).map(asViews).join("\n") };
    for (const { name, columns } of simulator.needs([...scripts, models]).missing) {
      const table = this.#tables.get(folded(name));
      if (table) for (const column of columns) columnOf(table, quote(column.name)).type ??= column.type;
    }
    for (const table of this.#tables.values()) if (table.columns.size === 0) columnOf(table, "id").type = "int";
    const { stubs } = simulator.needs([...scripts, { name: "sources", text: this.definitions() }, models]);
    const unfed = new Set(this.#inOrder());
    const fitted = stubs.replaceAll(
      /^-- @feed ((?:"[^"]*"|[^\s"])+) (.*)((?:\n-- {2}.*)*)/gm,
      (whole, name: string, options: string, more: string) => {
        const table = this.#tables.get(folded(name));
        return table && unfed.delete(table) ? traffic(table, options, more) : whole;
      },
    );
    return [this.definitions(), fitted, ...[...unfed].map((table) => traffic(table, DEFAULT_FEED, ""))].join("\n");
  }

  #learnFromTest({ test_metadata: test, column_name, depends_on }: Node): void {
    const tableIn = (call: unknown): StandIn | undefined => {
      const [, group, name] = /source\(\s*['"](.*?)['"]\s*,\s*['"](.*?)['"]/.exec(String(call)) ?? [];
      const source = depends_on.nodes
        ?.map((id) => this.#manifest.sources[id])
        .find((it) => it?.source_name === group && it?.name === name);
      return source && this.#tables.get(folded(source.relation_name));
    };
    const table = tableIn(test?.kwargs.model);
    if (!test || !table || !column_name || !/^("[^"]+"|[\w$]+)$/.test(column_name)) return;
    const column = columnOf(table, column_name);
    const { values, quote: areText = true, to, field } = test.kwargs;
    if (test.name === "unique") column.isUnique = true;
    if (test.name === "not_null") column.isNotNull = true;
    if (test.name === "accepted_values" && Array.isArray(values) && values.length > 0) {
      column.values = values.map((value) => (areText ? literal(String(value)) : String(value)));
    }
    const parent = test.name === "relationships" ? tableIn(to) : undefined;
    if (parent && parent !== table && typeof field === "string") {
      columnOf(parent, field).isUnique = true;
      column.references = { table: parent, column: field };
    }
  }

  #named(flag: string, name: string): StandIn {
    const tables = [...this.#tables.values()];
    const spell = ({ source }: StandIn): string => `${source.source_name}.${source.name}`;
    const [found, other] = tables.filter((it) =>
      [spell(it), it.source.name].some((each) => folded(each) === folded(name)),
    );
    if (found && !other) return found;
    throw new Error(
      `${flag} needs one source that has a stand-in, not "${name}". Choose from: ${tables.map(spell).join(", ")}.`,
    );
  }

  /** A reference that would close a cycle is dropped. */
  #inOrder(): StandIn[] {
    const [entered, ordered] = [new Set<StandIn>(), new Set<StandIn>()];
    const visit = (table: StandIn): void => {
      if (entered.has(table)) return;
      entered.add(table);
      for (const column of table.columns.values()) {
        if (column.references) visit(column.references.table);
        if (column.references && !ordered.has(column.references.table)) column.references = undefined;
      }
      ordered.add(table);
    };
    this.#tables.forEach(visit);
    return [...ordered];
  }
}

function isQuery({ resource_type }: Node): boolean {
  return resource_type === "model" || resource_type === "snapshot";
}

function columnOf({ columns }: StandIn, name: string): Column {
  const column = columns.get(folded(name)) ?? { name, type: undefined };
  columns.set(folded(name), column);
  return column;
}

function literal(text: string): string {
  return `'${JSON.stringify(text).slice(1, -1).replaceAll("'", "''")}'`;
}

/** For the loader to read. A second view uses the columns that only the model's configuration names. */
function asViews({ relation_name: name, compiled_code, config }: Node, index: number): string {
  if (!name || !compiled_code) return "";
  const keys = [config.unique_key ?? [], config.updated_at ?? []].flat();
  const uses = keys.length > 0 ? `create view keys_${index} as select ${keys.join(", ")} from ${name};` : "";
  return `create view ${name} as (\n${compiled_code}\n);\n${uses}`;
}

/** That of a column which no model uses and no one declares, or of one that only takes part in a reference. */
function typeOf({ name, type, references }: Column): string {
  if (references) return typeOf(columnOf(references.table, references.column));
  return type ?? (/(^|_)id"?$/i.test(name) ? "int" : /_at"?$/i.test(name) ? "timestamp_ntz" : "string");
}

function definition({ source, columns }: StandIn): string {
  const all = [...columns.values()];
  const key = all.find(({ isUnique, isNotNull }) => isUnique && isNotNull) ?? all.find(({ isUnique }) => isUnique);
  const lines = all.map((column) => {
    const { name, isNotNull, isUnique, references: to } = column;
    const reference = to && `references ${to.table.source.relation_name} (${to.column})`;
    const marks = [isNotNull && "not null", column === key ? "primary key" : isUnique && "unique", reference];
    return `  ${[name, typeOf(column), ...marks].filter(Boolean).join(" ")}`;
  });
  return `create table ${source.relation_name} (\n${lines.join(",\n")}\n);`;
}

/** The loader's feed, with what the manifest and the user say in place of its guesses. `more` is its `set`. */
function traffic({ source, columns, isSnapshotted, rate, rows }: StandIn, options: string, more: string): string {
  const listed = [...columns.values()].flatMap(({ name, values }) => (values ? [{ name, values }] : []));
  const guessed = more
    .replace(/\)$/, ",")
    .split(/\n-- {5}/)
    .slice(1)
    .map((line) => line.replace(/,$/, ""));
  const assignments = [
    ...guessed.filter((line) => !columns.get(folded(line.split(" = ")[0] ?? ""))?.values),
    ...listed.map(
      ({ name, values }) =>
        `${name} = array_construct(${values.join(", ")})[uniform(0, ${values.length - 1}, random())]`,
    ),
  ];
  const rated = rate === undefined ? options : options.replace(/rate = '[^']*'/, () => `rate = ${literal(rate)}`);
  const sample = `initial_rows = ${Math.min(rows ?? 0, SAMPLE_ROWS)}`;
  const sampled = rows === undefined ? rated : rated.replace(/initial_rows = \d+/, sample);
  const updates = isSnapshotted && !options.includes("updates") ? ` updates = ${SNAPSHOT_UPDATES}` : "";
  const distinct = listed.map(({ name, values }) => `${name} = ${values.length}`).join(", ");
  return [
    ...(rows === undefined
      ? []
      : [`-- @size ${source.relation_name} rows = ${rows}${distinct && ` distinct (${distinct})`}`]),
    `-- @feed ${source.relation_name} ${sampled}${updates}`,
    ...(assignments.length > 0 ? [`--   set (\n${assignments.map((line) => `--     ${line}`).join(",\n")})`] : []),
  ].join("\n");
}
