// Sorts the files that the reader opens or drops: scripts, a saved simulation, and data.

import { readText } from "lagline/worker";
import { isSimulationFile, readSimulationFile } from "./simulation-file.ts";
import type { Work } from "./work.ts";

const LARGEST_FILE = 20_000_000;
const DATA = /\.(csv|tsv|tab|psv|json|jsonl|ndjson|parquet|xls[xm]?|gz)$/i;
const STATEMENT =
  /^\s*(select|with|create|alter|drop|insert|update|delete|merge|copy|call|use|show|set|begin|grant)\s/im;
/** A heading such as "Create date" starts like a statement, but has none of these after it. */
const SQL_MARKS = /;[ \t]*(--.*)?$|\s(from|as|into|table)\s/im;

export const ACCEPTED = ".sql,.txt,.md,.csv,.tsv,.tab,.psv,.json,.jsonl,.ndjson,.parquet,.xlsx,.gz";

export interface Opened {
  /** What to open in place of the present script. */
  adopted: { title: string; work: Work } | undefined;
  data: File[];
}

/** Several scripts become one, since their order does not matter. */
export async function sortFiles(files: File[]): Promise<Opened> {
  const [scripts, data]: [{ name: string; text: string }[], File[]] = [[], []];
  for (const file of files.toSorted((one, other) => one.name.localeCompare(other.name))) {
    const { name, size } = file;
    // It comes before the limit, since it may hold several data files.
    if (/\.json$/i.test(name) && isSimulationFile(await file.slice(0, 200).text())) {
      const work = readSimulationFile(await file.text(), name);
      return { adopted: { title: work.title ?? name, work }, data: [] };
    }
    if (size > LARGEST_FILE) throw new Error(`${name} is over 20 MB. Take a sample of it, or load rows with a feed.`);
    const text = DATA.test(name) ? null : readText(await file.arrayBuffer(), name);
    if (text === null || (/\.txt$/i.test(name) && isTable(text))) data.push(file);
    else scripts.push({ name, text });
  }
  const [first, ...others] = scripts;
  if (!first) return { adopted: undefined, data };
  if (others.length === 0) return { adopted: { title: first.name, work: { script: first.text } }, data };
  const parts = scripts.map(({ name, text }) => `-- ${name}\n${text.trimEnd()}${/;\s*$/.test(text) ? "" : "\n;"}\n`);
  return { adopted: { title: `${first.name} and ${others.length} more`, work: { script: parts.join("\n") } }, data };
}

/** For a .txt file, which may be either. */
function isTable(text: string): boolean {
  const sample = text.slice(0, 10_000).trim();
  const start = sample.search(STATEMENT);
  const isScript = /^(--|\/\*|```)/.test(sample) || (start >= 0 && SQL_MARKS.test(sample.slice(start)));
  return !isScript && sample.includes("\n");
}
