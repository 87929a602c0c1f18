// A check's findings as SARIF 2.1.0, which code scanning shows on the lines of a pull request.

import { isAbsolute, relative } from "node:path";
import type { Finding } from "../verdict/types.js";
import type { TextSpan } from "../wire.js";
import type { Source } from "./sources.js";

export interface Located {
  source: Source;
  span: TextSpan;
}

export interface SarifEntry extends Pick<Finding, "severity" | "message"> {
  rule: string;
  located: Located | undefined;
}

/** Code scanning refuses a result without a file, so one that has no place is put at the top of `first`. */
export function asSarif(entries: SarifEntry[], first: Source | undefined): string {
  const rules = [...new Set(entries.map(({ rule }) => rule))].map((id) => ({ id }));
  const results = entries.map(({ rule, severity, message, located }) => {
    // A name in angle brackets, as that of the stand-ins, is no file.
    const placed = located && !located.source.name.startsWith("<") && located.span.line > 0 ? located : undefined;
    const artifactLocation = { uri: uriOf((placed?.source ?? first)?.name ?? "") };
    const physicalLocation = { artifactLocation, region: placed ? regionOf(placed) : { startLine: 1 } };
    // Brackets would make a link, and braces a placeholder.
    const text = message.replaceAll(/[[\]\\]/g, "\\$&").replaceAll(/[{}]/g, "$&$&");
    return { ruleId: rule, level: severity, message: { text }, locations: [{ physicalLocation }] };
  });
  const run = { tool: { driver: { name: "Lagline", rules } }, columnKind: "utf16CodeUnits", results };
  return JSON.stringify({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] });
}

function uriOf(path: string): string {
  return (isAbsolute(path) ? relative(".", path) : path)
    .split(/[\\/]/)
    .filter((part) => part !== ".")
    .map(encodeURIComponent)
    .join("/");
}

function regionOf({ source, span }: Located): object {
  const lines = source.text.slice(span.start, span.end).split("\n");
  const endColumn = Number(lines.at(-1)?.length) + (lines.length > 1 ? 1 : span.column);
  return { startLine: span.line, startColumn: span.column, endLine: span.line + lines.length - 1, endColumn };
}
