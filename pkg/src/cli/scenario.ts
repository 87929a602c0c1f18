// The scenario format: SQL in which `-->` comments give what the statement before them must answer.

const MARK = "-->";
const ERROR = /^(?:(\w+) )?error(?: (-?\d+))?(?::\s*|\s+|$)(.*)$/s;
const OTHER_KINDS = ["unsupported", "limit", "usage"];
/** Within a statement, a mark is text if it stands in a string, a quoted name or another comment. */
const TEXT_OR_COMMENT = /\$\$[^]*?\$\$|'(?:[^'\\]|\\[^])*'|"[^"]*"|\/\*[^]*?\*\/|(?:--|\/\/).*/g;

/** Some SQL, then the lines that its last statement must answer. */
export interface Step {
  sql: string;
  /** How many lines of the file come before the SQL. */
  linesBefore: number;
  expected: string[];
  /** Where the first of those stands. */
  expectedLine: number;
}

export interface ExpectedError {
  kind: string;
  code: string | undefined;
  /** A piece of the message. */
  text: string;
}

/** The last step may expect nothing. */
export function readSteps(text: string): Step[] {
  const steps: Step[] = [];
  let [start, line] = [0, 0];
  for (const { 0: comment, index } of text.matchAll(TEXT_OR_COMMENT)) {
    if (!comment.startsWith(MARK)) continue;
    const [sql, last] = [text.slice(start, index), steps.at(-1)];
    const expected = comment.slice(MARK.length).trim();
    const breaks = sql.split("\n").length - 1;
    if (last && sql.trim() === "") last.expected.push(expected);
    else steps.push({ sql, linesBefore: line, expected: [expected], expectedLine: line + breaks + 1 });
    [start, line] = [index + comment.length, line + breaks];
  }
  return [...steps, { sql: text.slice(start), linesBefore: line, expected: [], expectedLine: 0 }];
}

/** Undefined if the lines can only be rows. */
export function readError([line = "", ...others]: string[]): ExpectedError | undefined {
  const [, kind, code, text] = ERROR.exec(line) ?? [];
  if (text === undefined || others.length > 0 || (kind !== undefined && !OTHER_KINDS.includes(kind))) return undefined;
  return { kind: kind ?? "snowflake", code, text };
}
