// `lagline compare`: two versions of a pipeline on the same traffic.

import { compareIn } from "../whatif/compare.js";
import type { Comparison, TableAgreement } from "../whatif/types.js";
import { duration, plural } from "../words.js";
import { type Command, readFlags } from "./command.js";
import { LOAD_FLAGS, LOAD_HELP } from "./load.js";
import { printable, table } from "./print.js";
import { credits } from "./report.js";
import { readSources } from "./sources.js";
import { FRESHNESS_COLUMNS } from "./trace.js";
import { describeVerdict, exitCodeOf } from "./verdict.js";
import { DURATION_FLAGS, DURATION_HELP, Workbench } from "./workbench.js";

const FLAGS = {
  ...DURATION_FLAGS,
  setup: { type: "string", multiple: true },
  pair: { type: "string", multiple: true },
  ignore: { type: "string", multiple: true },
  json: { type: "boolean" },
  ...LOAD_FLAGS,
} as const;

const help = `Usage: lagline compare FIRST SECOND [options]

Runs two versions of a pipeline, each a file or a folder, on the same traffic. It reports their freshness, credits,
failures and lines of SQL, and compares every table, view and column. It exits with 1 if one differs, is in only one
version, or has no rows to compare.

${DURATION_HELP}
  --setup FILE         Runs in both versions, first; may be repeated
  --pair FIRST=SECOND  Pairs a table, view or column with its new name; may be repeated
  --ignore NAME        Leaves out a column, TABLE.COLUMN, table or view; may be repeated
  --json               Prints one JSON document, as compare() returns it
${LOAD_HELP}`;

export const compare: Command = {
  help,
  async run(args) {
    const { values: flags, positionals } = readFlags(args, FLAGS);
    const [first, second, ...rest] = positionals;
    if (first === undefined || second === undefined || rest.length > 0) {
      throw new Error("Name two versions, each a file or a folder. Files that both need go with --setup.");
    }
    const bench = new Workbench(flags);
    const setup = flags.setup ? await readSources(flags.setup) : [];
    const [own, other] = [await readSources([first]), await readSources([second])];
    const shared = [...(flags.stub ? await bench.stubsFor([...setup, ...own, ...other]) : []), ...setup];
    const options = {
      duration: await bench.duration("--for", flags.for),
      tables: flags.pair?.map(readPair),
      ignore: flags.ignore,
    };
    const pipelines = [bench.pipeline([...shared, ...own]), bench.pipeline([...shared, ...other])] as const;
    const comparison = await bench.watch((onProgress) =>
      compareIn(bench.open, [...pipelines], { ...options, onProgress }),
    );
    console.log(flags.json ? JSON.stringify(comparison, withBigints) : describeComparison(comparison, [first, second]));
    return exitCodeOf(comparison.verdict);
  },
};

function readPair(text: string): [string, string] {
  const [, first, second] = /^(.+?)=(.+)$/.exec(text) ?? [];
  if (first === undefined || second === undefined) throw new Error(`--pair needs FIRST=SECOND, not "${text}".`);
  return [first, second];
}

function withBigints(_: string, value: unknown): unknown {
  return typeof value === "bigint" ? String(value) : value;
}

function describeComparison(
  { verdict, duration: millis, versions, tables, notes }: Comparison,
  files: string[],
): string {
  const names = new Set(versions.flatMap(({ freshness }) => freshness.map(({ name }) => name)));
  const freshness = [...names].flatMap((name) =>
    Object.entries(FRESHNESS_COLUMNS).map(([measure, cell]) => [
      `${name}, ${measure.toLowerCase()}`,
      ...versions.map((version) => String(version.freshness.filter((each) => each.name === name).map(cell)[0] ?? "-")),
    ]),
  );
  const rows = [
    ...freshness,
    [`Credits in ${duration(millis)}`, ...versions.map((version) => credits(version.credits))],
    ["Credits in 30 days", ...versions.map(({ monthlyCredits }) => monthlyCredits.toFixed(1))],
    ["Failures", ...versions.map(({ failures }) => String(failures))],
    ["Lines of SQL", ...versions.map(({ lines }) => String(lines))],
  ];
  const remarks = [
    ...tables.flatMap((each) => describeAgreement(each, files)),
    ...notes.map((note) => `note: ${note}`),
  ];
  return [table(["", ...files], rows), remarks.map(printable).join("\n"), describeVerdict(verdict)]
    .filter(Boolean)
    .join("\n\n");
}

function describeAgreement(
  { names, agree, rows, unmatched, examples, differingColumns }: TableAgreement,
  files: string[],
): string[] {
  const subject = [...new Set(names)].join(" and ");
  if (agree) return [`${subject}: the final rows agree (${plural(rows[0], "row")}).`];
  if (!unmatched.some(Boolean)) return [];
  const columns = differingColumns.length > 0 ? `, in ${differingColumns.join(", ")}` : "";
  return [
    `${subject}: the final rows differ${columns}.`,
    ...([0, 1] as const).flatMap((side) => [
      `  Only in ${files[side]}: ${unmatched[side].toLocaleString("en")} of ${plural(rows[side], "row")}`,
      ...examples[side].map((row) => `    ${JSON.stringify(row, withBigints)}`),
    ]),
  ];
}
