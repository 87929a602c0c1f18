// `lagline check`: runs a pipeline, and lists what is wrong with it.

import type { Finding } from "../verdict/types.js";
import { checkIn } from "../whatif/check.js";
import type { TextSpan } from "../wire.js";
import { plural } from "../words.js";
import { type Command, readFlags, readNumber } from "./command.js";
import { LOAD_FLAGS, LOAD_HELP, type Ran } from "./load.js";
import { excerpt, place, printable } from "./print.js";
import { readSources, type Source } from "./sources.js";
import { describeVerdict, exitCodeOf } from "./verdict.js";
import { DURATION_FLAGS, DURATION_HELP, Workbench } from "./workbench.js";

const FLAGS = {
  ...DURATION_FLAGS,
  "max-lag": { type: "string" },
  "max-credits": { type: "string" },
  strict: { type: "boolean" },
  json: { type: "boolean" },
  ...LOAD_FLAGS,
} as const;

const help = `Usage: lagline check FILE... [options]

Runs the pipeline on its traffic, and lists each problem with its place, its consequence and a fix. It exits with 1 if
a statement fails, if a finding is an error, as an exceeded budget is, or if the run tried too little to tell.

${DURATION_HELP}
  --max-lag DURATION   The most that any table may fall behind its sources
  --max-credits N      The most credits in the time of --for, or in a day without it
  --strict             Exits with 1 on warnings too
  --json               Prints one JSON document: { verdict, findings }
${LOAD_HELP}`;

interface Located {
  source: Source;
  span: TextSpan;
}

export const check: Command = {
  help,
  async run(args) {
    const { values: flags, positionals } = readFlags(args, FLAGS);
    const bench = new Workbench(flags);
    const options = {
      duration: await bench.duration("--for", flags.for),
      maxLag: await bench.duration("--max-lag", flags["max-lag"]),
      maxCredits: flags["max-credits"] === undefined ? undefined : readNumber("--max-credits", flags["max-credits"]),
      strict: flags.strict,
    };
    const pipeline = bench.pipeline(await readSources(positionals));
    const { verdict, findings } = await bench.watch((onProgress) =>
      checkIn(bench.open, pipeline, { ...options, onProgress }),
    );
    const { statements } = bench;
    const errors = findings.filter(({ severity }) => severity === "error").length;
    if (flags.json) {
      const records = findings.map((finding) => {
        const located = locate(finding, statements);
        return { ...finding, place: located ? { file: located.source.name, span: located.span } : null };
      });
      console.log(JSON.stringify({ verdict, findings: records }));
    } else {
      for (const finding of findings) console.log(`${describeFinding(finding, locate(finding, statements))}\n`);
      const counts = `${plural(errors, "error")}, ${plural(findings.length - errors, "warning")}.`;
      if (findings.length > 0 || verdict.status === "pass")
        console.log(findings.length > 0 ? counts : "No problems found.");
      console.log(describeVerdict(verdict, ({ kind }) => kind === "finding"));
    }
    return exitCodeOf(verdict);
  },
};

function locate({ place }: Finding, statements: Ran[]): Located | undefined {
  const ran = statements.findLast(({ result }) => result.sql === place?.statement);
  if (!ran || !place) return undefined;
  const { source, result } = ran;
  // Where variables were filled in, the statement is no longer as the file has it.
  if (!source.text.startsWith(place.statement, result.span.start)) return { source, span: result.span };
  const [start, end] = [result.span.start + place.start, result.span.start + place.end];
  const lines = source.text.slice(0, start).split("\n");
  return { source, span: { start, end, line: lines.length, column: Number(lines.at(-1)?.length) + 1 } };
}

function describeFinding(finding: Finding, located?: Located): string {
  const { severity, rule, message, consequence, fix, fixChangesRows, sql } = finding;
  return [
    `${located ? `${place(located.source, located.span)}: ` : ""}${severity} ${rule}: ${printable(message)}`,
    ...(located ? excerpt(located.source, located.span.line, located.span) : []),
    `  ${printable(consequence)}`,
    `  ${fixChangesRows ? "advice, which can change rows" : "fix"}: ${printable(fix)}`,
    ...(sql?.split("\n") ?? []).map((line) => `    ${printable(line)}`),
  ].join("\n");
}
