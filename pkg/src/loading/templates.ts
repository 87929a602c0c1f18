// Fills in the variables of Jinja, SnowSQL, the Snowflake CLI and Flyway, as those tools would before Snowflake saw them.

import { SqlError } from "../errors.js";
import type { NamedScript, Project, TemplateVariable } from "../options.js";
import { JinjaError, type Lookups, render, type Rendered } from "./jinja.js";
import { withoutProse } from "./markdown.js";
import { type Replacement, Rewritten } from "./places.js";

const NAME = String.raw`[A-Za-z_][\w.]*`;
const CONSTANT = String.raw`(?:'[^'\n]*'|"[^"\n]*"|[\w.-]+)`;
const ARGUMENTS = String.raw`\(\s*${CONSTANT}(?:\s*,\s*(?:\w+\s*=\s*)?${CONSTANT})?\s*\)`;
const FILTER = String.raw`\s*\|\s*(?:upper|lower|trim|int|string|as_text|default${ARGUMENTS})`;
const EXPRESSION = String.raw`(?:(?:var|env_var|ref|source)${ARGUMENTS}|${NAME})(?:${FILTER})*`;

/** Tags that take more than a replacement. SQL's own text, such as LIKE '{%' or '{{1,2}}', is none of them. */
const BLOCK_TAG =
  /\{%[-+]?\s*(?:if|for|macro|set|import|from|include|call|filter|with|do|raw)\b|\{\{[-+]?\s*(?:[\w.]+|'[^'\n]*'|"[^"\n]*")\s*(?:[|([~+*]|if\b)/;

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
    `(?<tag>${BLOCK_TAG.source}|\\{\\{)`,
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
  variables = new Map<string, TemplateVariable>();
  /** By lower-case name. These override what the scripts define. */
  readonly #given = new Map<string, string>();
  #defined = new Map<string, string>();
  #isSnowSql: boolean;

  /** `jinja` is the address of its wasm. */
  constructor(
    texts: string[],
    given: Record<string, string>,
    private readonly jinja: string,
  ) {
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

  /** Plain replacements keep every place exact, and fetch nothing. Only a script that needs more is rendered. */
  fill({ name: file, text: written = "", project = {} }: Partial<NamedScript>): Filled {
    const text = withoutProse(written);
    const [variables, defined] = [new Map(this.variables), new Map(this.#defined)];
    const { filled, hasTags } = this.#replace(file, text, project);
    if (!hasTags) return filled;
    // What the first reading took for variables may be a loop's own names.
    [this.variables, this.#defined] = [variables, defined];
    const template = new Rewritten(text, []);
    const { text: rendered, origin } = this.#render(file, template, project);
    return this.#replace(file, rendered, project, { template, origin }).filled;
  }

  #render(file: string | undefined, template: Rewritten, project: Project): Rendered {
    let isLacking = false;
    const note = (name: string, start = 0, value = this.#valueOf(name, project)): void => {
      isLacking ||= value === undefined;
      const span = template.locate(start, start + name.length);
      this.#note({ name, value: value === undefined ? null : asText(value), isRequired: true, file, span });
    };
    const named = (find: (name: string) => unknown) => (name: unknown, otherwise?: unknown) => {
      const value = find(String(name)) ?? (otherwise instanceof Map ? otherwise.get("default") : otherwise);
      note(String(name), Math.max(0, template.text.indexOf(String(name))), value ?? undefined);
      return value ?? "";
    };
    const variable = (name: string): unknown => {
      const given = this.#given.get(name.toLowerCase());
      return given === undefined ? this.#valueOf(name, project) : typed(given);
    };
    const functions: Lookups["functions"] = {
      env_var: named((name) => this.#given.get(name.toLowerCase()) ?? fromEnvironment(name, project)),
      var: named(variable),
      ref: (...names) => names.at(-1),
      source: (...names) => names.join("."),
    };
    const { macros = "", modules = {} } = project;
    try {
      return render(this.jinja, { text: template.text, macros, modules }, { variable, functions, note });
    } catch (error) {
      if (!(error instanceof JinjaError)) throw error;
      // The want of a value is the cause, and is reported with the others.
      if (isLacking) return { text: "", origin: () => 0 };
      const start = template.text
        .split("\n", Math.max(0, error.line - 1))
        .reduce((sum, line) => sum + line.length + 1, 0);
      const span = error.line > 0 ? template.locate(start, start + template.text.slice(start).search(/$/m)) : undefined;
      const hint = /\bconfig\b/.test(error.message)
        ? "This is a dbt model. Name its project's folder instead."
        : undefined;
      throw new SqlError({
        kind: "usage",
        message: `Cannot render the Jinja template: ${error.message}.`,
        hint,
        span,
        file,
      });
    }
  }

  /** What is given overrides what a script defines, and that overrides the project's value. */
  #valueOf(name: string, { variables }: Project): unknown {
    const member = (holder: unknown, key: string): unknown =>
      Object.entries(holder ?? {}).find(([own]) => own.toLowerCase() === key)?.[1];
    const key = name.toLowerCase();
    return this.#given.get(key) ?? this.#defined.get(key) ?? key.split(".").reduce(member, variables) ?? undefined;
  }

  #replace(
    file: string | undefined,
    text: string,
    project: Project,
    rendering?: ConstructorParameters<typeof Rewritten>[2],
  ): { filled: Filled; hasTags: boolean } {
    const original = new Rewritten(text, [], rendering);
    let hasTags = false;
    const [replacements, unfilled]: [Replacement[], TemplateVariable[]] = [[], []];
    const marks = new RegExp(MARKS);
    let [closer, openedAt] = ["", 0];
    for (let mark = MAY_HAVE_MARKS.test(text) ? marks.exec(text) : null; mark; mark = marks.exec(text)) {
      const { 0: token, index: start, groups: { jinja, cli, braced, bare, flyway, set, to, command, tag } = {} } = mark;
      const replace = (value: string, from = start): number =>
        replacements.push({ start: from, end: marks.lastIndex, text: value });
      const expression = jinja ?? cli ?? braced ?? bare ?? flyway;
      // What Jinja has written, as from a raw block, is not its to read again.
      if (rendering && (jinja ?? set ?? tag ?? (token === "{#" || undefined))) continue;
      if (tag) {
        // A project's tool renders every script, whatever stands in its quotes.
        const isRendered = (project.modules ?? project.macros) !== undefined && !COMMENT_CLOSERS.includes(closer);
        hasTags ||=
          isRendered ||
          !closer ||
          (tag !== "{{" && closer !== "#}" && (tag.startsWith("{%") || !COMMENT_CLOSERS.includes(closer)));
      } else if (expression !== undefined) {
        this.#isSnowSql ||= bare !== undefined && !closer;
        // In quotes, & and ${ are usually just text: a URL, an HTML entity, JavaScript.
        const isText =
          closer && bare && !this.#isSnowSql && (start !== openedAt + 1 || /[;=]/.test(text[marks.lastIndex] ?? ""));
        if (isText || closer === "#}") continue;
        const { name, value, filtered = value } = this.#evaluate(expression, project);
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
    return { filled: { name: file, rewritten: new Rewritten(text, replacements, rendering), unfilled }, hasTags };
  }

  #note(variable: TemplateVariable): void {
    const key = variable.name.toLowerCase();
    const known = this.variables.get(key);
    const urgency = ({ value, isRequired }: TemplateVariable): number => (value !== null ? 0 : isRequired ? 2 : 1);
    if (!known || urgency(variable) > urgency(known)) this.variables.set(key, variable);
  }

  /** dbt's `ref` and `source` name tables, and are no variables. */
  #evaluate(expression: string, project: Project): { name?: string; value: string | null; filtered?: string } {
    const [head = "", ...filters] = expression.match(/(?:'[^']*'|"[^"]*"|[^|'"])+/g)?.map((part) => part.trim()) ?? [];
    const [callee, first = head, second] = readCall(head);
    if (callee === "ref") return { value: second ?? first };
    if (callee === "source") return { value: `${first}.${second}` };
    const found =
      callee === "env_var"
        ? (this.#given.get(first.toLowerCase()) ?? fromEnvironment(first, project))
        : this.#valueOf(first, project);
    let value = found === undefined ? second : asText(found);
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

/** A report may be posted where others read it, so what looks like a secret does not get into the SQL. */
export function fromEnvironment(name: string, { environment = {} }: Project): string | undefined {
  if (!Object.hasOwn(environment, name)) return undefined;
  return /pass(wo?r?d|phrase)|secret|token|credential|(private|api|access)_?key/i.test(name)
    ? "hidden"
    : environment[name];
}

function asText(value: unknown): string {
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** A value that was given as text, for conditions and loops: `false`, `3` and `["a"]` are read as JSON. */
function typed(text: string): unknown {
  try {
    return /^(true|false|0|-?[1-9]\d{0,14}|[[{].*)$/s.test(text) ? JSON.parse(text) : text;
  } catch {
    return text;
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
