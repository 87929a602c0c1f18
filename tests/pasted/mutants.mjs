// Small changes to a pipeline's meaning, made by rule at every place where one applies.

const TOKEN = /--.*|\/\/.*|\/\*[^]*?\*\/|\{[{%#][^]*?[}%#]\}|'(?:[^'\\]|\\.|'')*'|"[^"]*"|[\w$]+|<=|>=|<>|!=|=>|->|\S/g;
const CLAUSE_ENDS = /^(where|group|having|qualify|order|limit|union|except|intersect|minus|rows|range|;|\$\$|`)$/;
const REVERSED = { "<": ">", "<=": ">=", ">": "<", ">=": "<=" };
const OTHER_STRICTNESS = { "<": "<=", "<=": "<", ">": ">=", ">=": ">" };

/** Each as `{ kind, line, change, text }`. In Markdown, only the SQL blocks change. */
export function mutantsOf(script) {
  const code = script.includes("```sql")
    ? script.replace(/(?<=^|\n```\n)[^]*?(?:```sql|$)/g, (prose) => " ".repeat(prose.length))
    : script;
  const tokens = [...code.matchAll(TOKEN)]
    .filter(([text]) => !/^(--|\/\/|\/\*)/.test(text))
    .map(({ 0: text, index }) => ({ word: text.toLowerCase(), start: index, end: index + text.length }));
  const textOf = (span) => script.slice(span[0].start, span.at(-1).end);
  const mutants = [];
  const add = (kind, span, replacement) => {
    const before = script.slice(0, span[0].start);
    const change = `${textOf(span)} → ${replacement}`.replace(/\s+/g, " ");
    const text = before + replacement + script.slice(span.at(-1).end);
    mutants.push({ kind, line: before.split("\n").length, change, text });
  };

  for (const [index, token] of tokens.entries()) {
    const { word } = token;
    if (word in REVERSED) {
      add("direction", [token], REVERSED[word]);
      add("boundary", [token], OTHER_STRICTNESS[word]);
    } else if (word === "between" && !/^(rows|range|not)$/.test(tokens[index - 1].word)) {
      add("direction", [token], "not between");
    } else if (word === "order" && tokens[index + 1].word === "by") {
      const [key] = split(clauseFrom(tokens, index + 2), ",");
      const direction = key.filter((each) => /^(asc|desc)$/.test(each.word));
      if (direction.length > 0) add("order", direction, direction[0].word === "desc" ? "asc" : "desc");
      else add("order", key, `${textOf(key)} desc`);
    } else if (word === "join") {
      const kind = tokens.slice(index - 2, index).filter((each) => /^(inner|left|right|full|outer)$/.test(each.word));
      const isOuter = kind.some((each) => each.word !== "inner");
      if (!/^(cross|asof)$/.test(tokens[index - 1].word)) add("join", [...kind, token], isOuter ? "join" : "left join");
    } else if (/^(where|having|qualify)$/.test(word)) {
      for (const condition of split(clauseFrom(tokens, index + 1), "and")) {
        // QUALIFY needs a window function.
        add("filter", condition, word === "qualify" ? `(${textOf(condition)} or true)` : "true");
        const [tested, bounds] = split(condition, "between");
        if (!bounds || tested.at(-1).word === "not") continue;
        const [value, low, high] = [tested, ...split(bounds, "and")].map(textOf);
        add("boundary", condition, `${value} > ${low} and ${value} <= ${high}`);
        add("boundary", condition, `${value} >= ${low} and ${value} < ${high}`);
      }
    }
  }
  return mutants;
}

function depthChange({ word }) {
  return Number(word === "(" || word === "case") - Number(word === ")" || word === "end");
}

function clauseFrom(tokens, start) {
  let [end, depth] = [start, 0];
  for (; end < tokens.length; end++) {
    depth += depthChange(tokens[end]);
    if (depth < 0 || (depth === 0 && CLAUSE_ENDS.test(tokens[end].word))) break;
  }
  return tokens.slice(start, end);
}

/** At each `separator` outside parentheses, except the AND of a BETWEEN. */
function split(tokens, separator) {
  const parts = [[]];
  let [depth, isInBetween] = [0, false];
  for (const token of tokens) {
    depth += depthChange(token);
    if (depth === 0 && token.word === separator && !isInBetween) parts.push([]);
    else parts.at(-1).push(token);
    if (depth === 0 && /^(between|and)$/.test(token.word)) isInBetween = token.word === "between";
  }
  return parts;
}
