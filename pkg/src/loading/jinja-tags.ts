// Reads a Jinja template's tags, as far as is needed to know its variables and to find places in what it renders.

const TAG =
  /\{#[^]*?#\}|\{%[-+]?\s*raw\s*[-+]?%\}[^]*?\{%[-+]?\s*endraw\s*[-+]?%\}|(?<code>\{\{[^]*?\}\}(?!\})|\{%[^]*?%\})/g;
/** A string, a member, a filter, a test, a keyword argument, or else a name. */
const TOKEN =
  /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(?:[.|]|\bis\s+(?:not\b)?|^\{%[-+]?)\s*\w+|\w+\s*(?:=(?!=)|\()|\d\w*|(?<name>\w+)/gs;
const BINDING =
  /^\{%[-+]?\s*(?:for(.*?)\bin\b|set([^=]*)|(?:macro|call)(.*)|with(.*)|(?:import|from)\s*(?:'[^']*'|"[^"]*")(.*)|filter(.*))/s;
const GUARD = /^\s*(?:is\s+(?:not\s+)?(?:un)?defined\b|\|\s*(?:default|d)\b)/;
const KEYWORDS =
  /^(and|or|not|in|is|if|else|as|recursive|with|without|context|ignore|missing|true|false|none|loop|caller|varargs|kwargs|self)$/i;

/** A variable that the template reads and does not set. */
export interface Use {
  name: string;
  start: number;
  /** Whether the template provides for its having no value. */
  isGuarded: boolean;
}

export interface Outline {
  /** The stretches between tags, from the first character that is no space. */
  texts: { start: number; end: number }[];
  uses: Use[];
}

export function outlineOf(template: string): Outline {
  const tags = [...template.matchAll(TAG)];
  const bound = new Set(
    tags.flatMap(
      ({ groups }) =>
        BINDING.exec(groups?.code ?? "")
          ?.slice(1)
          .join(" ")
          .match(/\w+/g) ?? [],
    ),
  );
  const outline: Outline = { texts: [], uses: [] };
  let position = 0;
  for (const { 0: tag, index, groups } of [...tags, { 0: "", index: template.length, groups: undefined }]) {
    const offset = template.slice(position, index).search(/\S/);
    if (offset >= 0) outline.texts.push({ start: position + offset, end: index });
    position = index + tag.length;
    for (const token of groups?.code?.matchAll(TOKEN) ?? []) {
      const name = token.groups?.name;
      if (name === undefined || KEYWORDS.test(name)) continue;
      const isGuarded = bound.has(name) || GUARD.test(tag.slice(token.index + name.length));
      outline.uses.push({ name, start: index + token.index, isGuarded });
    }
  }
  return outline;
}
