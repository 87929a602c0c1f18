// Renders a template with MiniJinja. It runs in a wasm of its own, which is fetched when a script first needs it.

import { Environment, initSync } from "minijinja-js/dist/web/minijinja_js.js";
import { messageOf } from "../errors.js";
import { readAddress } from "../fetch-now.js";
import { outlineOf } from "./jinja-tags.js";
import { countWhile, type Replacement, Rewritten } from "./places.js";

/** A template may come from a stranger's link. This many steps take about a second. */
const FUEL = 20_000_000;
const MAIN = "script";
/** Characters for private use, around the number of a stretch of the template's text. */
const MARKER = /\ue000(\d+)\ue001/g;

export interface Template {
  text: string;
  /** Macros that it may call without an import. */
  macros: string;
  /** What it may import or include, by path. */
  modules: Record<string, string>;
}

export interface Lookups {
  /** Undefined if the variable has no value. */
  variable(name: string): unknown;
  /** The functions that it may call, such as `env_var`. They must not throw. */
  functions: Record<string, (...values: unknown[]) => unknown>;
  /** Told of each variable that is read. `start` is its place, if that is in the template itself. */
  note(name: string, start: number | undefined): void;
}

export interface Rendered {
  text: string;
  /** From an offset in the text to one in the template. */
  origin: (offset: number) => number;
}

/** `line` counts from 1, and is 0 if it is not known. */
export class JinjaError extends Error {
  constructor(
    message: string,
    readonly line: number,
  ) {
    super(message);
  }
}

let isLoaded = false;

export function render(address: string, template: Template, lookups: Lookups): Rendered {
  load(address);
  const text = run(template, lookups, false);
  // A second rendering marks where each stretch of text came from. A filter or a test may trip over the marks.
  const marked = ((): string => {
    try {
      return run(template, lookups, true);
    } catch {
      return "";
    }
  })();
  const { texts } = outlineOf(template.text);
  const anchors: { at: number; start: number; end: number }[] = [];
  let removed = 0;
  for (const { 0: marker, 1: number, index } of marked.replaceAll(MARKER, "") === text ? marked.matchAll(MARKER) : []) {
    anchors.push({ at: index - removed, start: 0, end: 0, ...texts[Number(number)] });
    removed += marker.length;
  }
  const origin = (offset: number): number => {
    const anchor = anchors[countWhile(anchors, ({ at }) => at <= offset) - 1];
    return anchor ? Math.min(anchor.start + offset - anchor.at, anchor.end) : 0;
  };
  return { text, origin };
}

function load(address: string): void {
  try {
    if (!isLoaded) initSync({ module: readAddress(address) });
    isLoaded = true;
  } catch (cause) {
    const cure = "Serve the package's lagline.jinja.wasm, and pass its address as `jinja`.";
    throw new Error(`Could not load Jinja from ${address}: ${messageOf(cause)}\n${cure}`, { cause });
  }
}

function run({ text, macros, modules }: Template, lookups: Lookups, marks: boolean): string {
  const environment = new Environment();
  const context: Record<string, unknown> = {};
  /** A variable without a value becomes a call, so that it is missed only where it is really read. */
  const prepared = (source: string, isMain: boolean): string => {
    const { texts, uses } = outlineOf(source);
    const replacements: Replacement[] =
      isMain && marks ? texts.map(({ start }, number) => ({ start, end: start, text: `\ue000${number}\ue001` })) : [];
    for (const { name, start, isGuarded } of uses) {
      const value = lookups.variable(name);
      if (value !== undefined) context[name] = value;
      if (value !== undefined && isMain) lookups.note(name, start);
      if (value === undefined && !isGuarded)
        replacements.push({ start, end: start + name.length, text: `_missing("${name}", ${isMain ? start : -1})` });
    }
    return new Rewritten(
      source,
      replacements.sort((a, b) => a.start - b.start),
    ).text;
  };
  const prefix = macros ? `{% if true %}${prepared(macros, false)}{% endif -%}` : "";
  try {
    Object.assign(environment, { undefinedBehavior: "strict", keepTrailingNewline: true, fuel: FUEL });
    environment.enablePyCompat();
    environment.addGlobal(
      "_missing",
      (name: string, start: number) => (lookups.note(name, start < 0 ? undefined : start), ""),
    );
    for (const [name, call] of Object.entries(lookups.functions)) environment.addGlobal(name, call);
    for (const [name, source] of Object.entries(modules)) environment.addTemplate(name, prepared(source, false));
    const main = prefix + prepared(text, true);
    // An imported macro sees globals, and not the context.
    for (const [name, value] of Object.entries(context)) environment.addGlobal(name, value);
    const rendered = environment.renderNamedStr(MAIN, main, {});
    environment.free();
    return rendered;
  } catch (thrown) {
    const [whole = ""] = messageOf(thrown).split("\n");
    const [, message = whole, line = 0] = new RegExp(`^(.*) \\(in ${MAIN}:(\\d+)\\)$`).exec(whole) ?? [];
    const isTrap = thrown instanceof WebAssembly.RuntimeError || thrown instanceof RangeError;
    const cause = isTrap ? "it needs too much memory" : message.replace(/.*ran out of fuel/, "it takes too many steps");
    throw new JinjaError(cause, Math.max(0, Number(line) - prefix.split("\n").length + 1));
  }
}
