// A report as headings, tables and lists, which can be written for a terminal or as Markdown.

import { printable, table } from "./print.js";

/** A comment on a pull request holds 65,536 characters. */
const MOST_MARKDOWN_ROWS = 40;
const MOST_MARKDOWN_CHARACTERS = 400;
const MOST_MARKDOWN = 60_000;

/** A name or a value, which Markdown sets as code. */
export interface Code {
  code: string;
}

export type Text = string | Code | (string | Code)[];

export type Block = { heading: string } | { paragraph: Text } | { list: Text[] } | { header: Text[]; rows: Text[][] };

export const code = (text: string): Code => ({ code: text });

/** Nothing, if it would be empty. */
export function section(heading: string, blocks: Block[]): Block[] {
  const filled = blocks.filter(
    (block) => ("rows" in block ? block.rows : "list" in block ? block.list : [block]).length > 0,
  );
  return filled.length > 0 ? [{ heading }, ...filled] : [];
}

export function asText(blocks: Block[]): string {
  const plain = (text: Text): string =>
    [text]
      .flat()
      .map((part) => (typeof part === "string" ? part : part.code))
      .join("");
  const written = blocks.map((block) => {
    if ("heading" in block) return `${block.heading}:\n`;
    if ("paragraph" in block) return `${printable(plain(block.paragraph))}\n\n`;
    if ("list" in block) return `${block.list.map((item) => `  ${printable(plain(item))}`).join("\n")}\n\n`;
    return `${table(
      block.header.map(plain),
      block.rows.map((row) => row.map(plain)),
    )}\n\n`;
  });
  return written.join("").trimEnd();
}

export function asMarkdown(blocks: Block[]): string {
  const row = (cells: Text[]): string => `| ${cells.map((cell) => marked(cell, true)).join(" | ")} |`;
  const some = (lines: string[]): string =>
    lines.slice(0, MOST_MARKDOWN_ROWS).join("\n") +
    (lines.length > MOST_MARKDOWN_ROWS ? `\n\nAnd ${lines.length - MOST_MARKDOWN_ROWS} more.` : "");
  const written = blocks.map((block, index) => {
    if ("heading" in block) return `${index === 0 ? "##" : "###"} ${block.heading}`;
    if ("paragraph" in block) return marked(block.paragraph);
    if ("list" in block) return some(block.list.map((item) => `- ${marked(item)}`));
    return `${row(block.header)}\n|${"---|".repeat(block.header.length)}\n${some(block.rows.map(row))}`;
  });
  const whole = written.join("\n\n");
  if (whole.length <= MOST_MARKDOWN) return whole;
  return `${whole.slice(0, whole.lastIndexOf("\n", MOST_MARKDOWN))}\n\nThe rest is too long for a comment. The other formats have all of it.`;
}

function marked(text: Text, isCell = false): string {
  const parts = [text].flat().map((part) => {
    const whole = printable(typeof part === "string" ? part : part.code);
    const shown = whole.length > MOST_MARKDOWN_CHARACTERS ? `${whole.slice(0, MOST_MARKDOWN_CHARACTERS)}...` : whole;
    return typeof part === "string" ? escaped(shown) : fenced(isCell ? shown.replaceAll("|", "\\|") : shown);
  });
  return parts.join("");
}

/** A space of no width keeps a forge from making a mention, a reference or a link of the text. */
function escaped(text: string): string {
  return text
    .replaceAll(/[\\`*[\]<>|~&$!]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])/g, "\\$&")
    .replaceAll(/[@#]|:(?=\S)|www(?=\.)/gi, "$&&#8203;");
}

function fenced(text: string): string {
  const fence = "`".repeat(1 + Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length)));
  return fence.length > 1 ? `${fence} ${text} ${fence}` : `\`${text || " "}\``;
}
