// Finds the SQL in Markdown, as copied from a README or a chat.

const FENCE = /^[ \t\uFEFF]*```+[ \t]*([\w-]*)[^\n`]*$/gm;
/** The text may be prose, so a quote that touches a word on its outside is taken for an apostrophe. */
const STRING = /(?<=^|[\s=(,|[<>+:]|\b(?:as|is|select))'[^'\\]*(?:(?:\\[^]|'')[^'\\]*)*'(?![\w'])/;
const BODY_COMMENT_OR_NAME = /\$\$[^]*?\$\$|\/\*[^]*?\*\/|(?:--|\/\/).*|"[^"\n]*"/;
const FENCE_OR_QUOTED = new RegExp(`(?<fence>${FENCE.source})|${STRING.source}|${BODY_COMMENT_OR_NAME.source}`, "gim");
const SQL_LANGUAGES = /^(|\w*sql|snowflake|jinja)$/i;
const ENDS_STATEMENT = /;[ \t]*(--.*)?$|^--( @| {2}).*$/gm;
/** A sentence would start with one capital. */
const STARTS_STATEMENT = /^\s*(select|with|create|insert|alter|call|SELECT|WITH|CREATE|INSERT|ALTER|CALL)\s/;

/** Turns prose, fences and other languages to spaces, so that every place stays where it was. */
export function withoutProse(text: string): string {
  const first = firstFence(text);
  if (first === undefined) return text;
  let [sql, position] = ["", 0];
  /** That of the block that is open. */
  let language: string | undefined;
  const read = (stretch: string): string =>
    language === undefined ? onlyStatements(stretch) : SQL_LANGUAGES.test(language) ? stretch : blank(stretch);
  for (const { 0: fence, 1: named = "", index } of text.matchAll(FENCE)) {
    if (index < first) continue;
    // The end of a block ends its last statement.
    sql += read(text.slice(position, index)) + (language === undefined ? " " : ";") + blank(fence.slice(1));
    [language, position] = [language === undefined ? named : undefined, index + fence.length];
  }
  return sql + read(text.slice(position));
}

/** A fence inside a body, a comment or a string is only data. */
function firstFence(text: string): number | undefined {
  if (!text.includes("```")) return undefined;
  for (const { groups, index } of text.matchAll(FENCE_OR_QUOTED)) if (groups?.fence) return index;
  return undefined;
}

/** Between blocks, whatever follows the last finished statement is prose. */
function onlyStatements(text: string): string {
  const last = [...text.matchAll(ENDS_STATEMENT)].at(-1);
  const end = last ? last.index + last[0].length : 0;
  return STARTS_STATEMENT.test(text.slice(end)) ? text : text.slice(0, end) + blank(text.slice(end));
}

function blank(text: string): string {
  return text.replace(/[^\n]/g, " ");
}
