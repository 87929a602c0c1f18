// Marks which file of a dbt project each part of a pipeline came from, and follows those marks back.

import { existsSync, readFileSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import type { NamedScript } from "../options.js";
import type { TextSpan } from "../wire.js";

export const HEADING = "-- Written by lagline dbt, from the statements that dbt sent.";
const START = "-- From the dbt file ";
const END = "-- End of that file.";
/** A shorter line, such as a bracket, could be anywhere. */
const SHORTEST_CLUE = 4;

/** `file` is relative to the pipeline's folder. */
export function marked(file: string, sql: string): string {
  return `${START}${file.replaceAll(/[\r\n]/g, " ")}\n${sql}\n${END}\n`;
}

/** The same place in the model's own file, if this is a pipeline from dbt. Where Jinja made the line, it is the first. */
export function inModelFile(source: NamedScript, span: TextSpan): { source: NamedScript; span: TextSpan } {
  const { name, text } = source;
  const start = text.startsWith(HEADING) && span.line > 0 ? text.lastIndexOf(`\n${START}`, span.start) : -1;
  if (start < 0 || text.lastIndexOf(`\n${END}`, span.start) > start) return { source, span };
  const file = text.slice(start + 1 + START.length, text.indexOf("\n", start + 1)).trimEnd();
  const path = join(dirname(name), file);
  if (isAbsolute(file) || !/\.(sql|csv|py|ya?ml)$/.test(path) || !existsSync(path)) return { source, span };
  const model = { name: path, text: readFileSync(path, "utf8") };
  const lineStart = span.start - (span.column - 1);
  const line = text.slice(lineStart, text.indexOf("\n", span.start));
  const [before, rest] = [line.slice(0, span.column - 1).trimStart(), line.slice(span.column - 1).trimEnd()];
  const offset = find(model.text, before, rest);
  if (offset === undefined) return { source: model, span: { start: 0, end: 0, line: 1, column: 1 } };
  const lines = model.text.slice(0, offset).split("\n");
  const end = offset + Math.min(span.end - span.start, rest.length);
  return { source: model, span: { start: offset, end, line: lines.length, column: Number(lines.at(-1)?.length) + 1 } };
}

/** Where `rest` stands after `before`, or failing that on its own, provided that it is the only such place. */
function find(text: string, before: string, rest: string): number | undefined {
  for (const lead of [before, ""]) {
    const index = text.indexOf(lead + rest);
    const isOnly = index >= 0 && index === text.lastIndexOf(lead + rest);
    if (isOnly && (lead + rest).length >= SHORTEST_CLUE) return index + lead.length;
  }
  return undefined;
}
