// Fills in the variables of Jinja, SnowSQL, the Snowflake CLI and Flyway, as those tools would before Snowflake saw them.

import type { NamedScript, TemplateVariable } from "../options.js";
import { withoutProse } from "./markdown.js";
import { type Replacement, Rewritten } from "./places.js";

const NAME = String.raw`[A-Za-z_][\w.]*`;
const CONSTANT = String.raw`(?:'[^'\n]*'|"[^"\n]*"|[\w.-]+)`;
const ARGUMENTS = String.raw`\(\s*${CONSTANT}(?:\s*,\s*(?:\w+\s*=\s*)?${CONSTANT})?\s*\)`;
const FILTER = String.raw`\s*\|\s*(?:upper|lower|trim|int|string|as_text|default${ARGUMENTS})`;
const EXPRESSION = String.raw`(?:(?:var|env_var|ref|source)${ARGUMENTS}|${NAME})(?:${FILTER})*`;

/** What is replaced, and what opens or closes a string or a comment. Other tags are left for the engine to point at. */
const MARKS = new RegExp(
  [
    String.raw`\{\{-?\s*(?<jinja>${EXPRESSION})\s*-?\}\}`,
    String.raw`<%\s*(?<cli>${NAME})\s*%>`,
    String.raw`&\{\s*(?<braced>${NAME})\s*\}`,
    String.raw`&(?<bare>[A-Za-z_]\w*)`,
    String.raw`\$\{(?<flyway>${NAME})\}`,
    String.raw`\{%-?\s*set\s+(?<set>\w+)\s*=\s*(?<to>${CONSTANT})\s*-?%\}`,
    String.raw`^[ \t\uFEFF]*!(?<command>define|set|print|variables|spool)\b`,
    String.raw`&&|\{#|#\}|--|//|/\*|\*/|\$\$|\\[\\']|['"\n]`,
  ].join("|"),
  "gm",
);
const MAY_HAVE_MARKS = /\{[{%#]|<%|&|\$\{|^[ \t\uFEFF]*!/m;
const SNOWSQL = /^[ \t\uFEFF]*!(define|set\s+variable_substitution)/im;
const VALUE_COMMENT = /^[ \t\uFEFF]*--[ \t]*@var[ \t]+([\w.]+)[ \t]*=(.*)$/gim;
const CLOSERS: Record<string, string> = {
  "'": "'",
  '"': '"',
  $$: "$$",
  "--": "\n",
  "//": "\n",
  "/*": "*/",
  "{#": "#}",
};
const COMMENT_CLOSERS = ["\n", "*/", "#}"];

export interface Filled {
  name: string | undefined;
  rewritten: Rewritten;
  /** Those in quotes that have no value, and so were left as they are. */
  unfilled: TemplateVariable[];
}

export class Templates {
  /** Each once, where it is first needed. */
  readonly variables = new Map<string, TemplateVariable>();
  /** By lower-case name. These override what the scripts define. */
  readonly #given = new Map<string, string>();
  readonly #defined = new Map<string, string>();
  #isSnowSql: boolean;

  constructor(texts: string[], given: Record<string, string>) {
    const commented = texts.flatMap((text) => [...text.matchAll(VALUE_COMMENT)]);
    for (const [, name = "", value = ""] of commented) this.#given.set(name.toLowerCase(), value.trim());
    for (const [name, value] of Object.entries(given)) this.#given.set(name.toLowerCase(), value);
    this.#isSnowSql = texts.some((text) => SNOWSQL.test(text));
  }

  /** Takes the definitions from text that comes before the scripts, and is not run. */
  passOver(text: string): void {
    this.fill({ text });
    this.variables.clear();
  }

  fill({ name: file, text: written = "" }: Partial<NamedScript>): Filled {
    const text = withoutProse(written);
    const original = new Rewritten(text, []);
    const [replacements, unfilled]: [Replacement[], TemplateVariable[]] = [[], []];
    const marks = new RegExp(MARKS);
    let [closer, openedAt] = ["", 0];
    for (let mark = MAY_HAVE_MARKS.test(text) ? marks.exec(text) : null; mark; mark = marks.exec(text)) {
      const { 0: token, index: start, groups: { jinja, cli, braced, bare, flyway, set, to, command } = {} } = mark;
      const replace = (value: string, from = start): number =>
        replacements.push({ start: from, end: marks.lastIndex, text: value });
      const expression = jinja ?? cli ?? braced ?? bare ?? flyway;
      if (expression !== undefined) {
        this.#isSnowSql ||= bare !== undefined && !closer;
        // In quotes, & and ${ are usually just text: a URL, an HTML entity, JavaScript.
        const isText =
          closer && bare && !this.#isSnowSql && (start !== openedAt + 1 || /[;=]/.test(text[marks.lastIndex] ?? ""));
        if (isText || closer === "#}") continue;
        const { name, value, filtered = value } = this.#evaluate(expression);
        if (filtered !== null) replace(filtered);
        if (name === undefined || COMMENT_CLOSERS.includes(closer) || (closer && flyway && value === null)) continue;
        const variable = { name, value, isRequired: !closer, file, span: original.locate(start, marks.lastIndex) };
        this.#note(variable);
        if (value === null) unfilled.push(variable);
      } else if (token === "&&") {
        if (this.#isSnowSql && closer !== "#}") replace("&");
      } else if (closer) {
        if (token !== closer) continue;
        if (closer === "#}") replace(" ", openedAt);
        closer = "";
      } else if (set && to) {
        this.#defined.set(set.toLowerCase(), unquote(to));
        replace("");
      } else if (command) {
        const line = /.*/y;
        line.lastIndex = marks.lastIndex;
        const [rest = ""] = line.exec(text) ?? [];
        const [, name, value = ""] = /^\s+(\w+)\s*=(.*)/.exec(rest.trimEnd().replace(/;$/, "")) ?? [];
        if (command === "define" && name) this.#defined.set(name.toLowerCase(), unquote(value.trim()));
        marks.lastIndex += rest.length;
        replace("");
      } else {
        [closer, openedAt] = [CLOSERS[token] ?? "", start];
      }
    }
    return { name: file, rewritten: new Rewritten(text, replacements), unfilled };
  }

  #note(variable: TemplateVariable): void {
    const key = variable.name.toLowerCase();
    const known = this.variables.get(key);
    const urgency = ({ value, isRequired }: TemplateVariable): number => (value !== null ? 0 : isRequired ? 2 : 1);
    if (!known || urgency(variable) > urgency(known)) this.variables.set(key, variable);
  }

  /** dbt's `ref` and `source` name tables, and are no variables. */
  #evaluate(expression: string): { name?: string; value: string | null; filtered?: string } {
    const [head = "", ...filters] = expression.match(/(?:'[^']*'|"[^"]*"|[^|'"])+/g)?.map((part) => part.trim()) ?? [];
    const [callee, first = head, second] = readCall(head);
    if (callee === "ref") return { value: second ?? first };
    if (callee === "source") return { value: `${first}.${second}` };
    const key = first.toLowerCase();
    let value = this.#given.get(key) ?? this.#defined.get(key) ?? second;
    let filtered = value;
    for (const filter of filters) {
      if (filter === "upper") filtered = filtered?.toUpperCase();
      else if (filter === "lower") filtered = filtered?.toLowerCase();
      else if (filter === "trim") filtered = filtered?.trim();
      else filtered ??= value = readCall(filter)[1];
    }
    return { name: first, value: value ?? null, filtered };
  }
}

/** The function and its arguments, or nothing if it is no call. */
function readCall(text: string): string[] {
  const [, callee, list] = /^(\w+)\((.*)\)$/s.exec(text) ?? [];
  const values = list?.matchAll(new RegExp(String.raw`(?:\w+\s*=\s*)?(${CONSTANT})`, "g")) ?? [];
  return callee ? [callee, ...Array.from(values, ([, value = ""]) => unquote(value))] : [];
}

function unquote(constant: string): string {
  return constant.replace(/^(['"])(.*)\1$/, "$2");
}
