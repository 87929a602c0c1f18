// Reads a CSV file. It is loaded on demand, with its parser.

import Papa from "papaparse";
import type { Records } from "../options.js";
import { isDatum, type Line, readGrid, refusal, SAMPLED_LINES, usualWidth } from "./grid.js";

const SEPARATORS = [",", ";", "\t", "|"];
/** Without quotes, as databases export it. */
const NULL = /^(NULL|\\N)$/;

interface CsvLine extends Line {
  /** Whether each field is in quotes. */
  quoted: boolean[];
  fault: string | undefined;
}

export function readCsv(text: string, name: string): Records {
  const declared = /^"?sep=(.)"?(?=[\r\n])/i.exec(text);
  const body = (text.includes("\n") ? text : text.replaceAll("\r", "\n")).slice(declared?.[0].length);
  const separator = declared?.[1] ?? findSeparator(body);
  const { header, rows, used, notes } = readGrid(parse(body, separator), name);
  const broken = [header, ...rows].find(({ fault }) => fault);
  if (broken) throw refusal(name, broken, `${broken.fault}. Write a quote inside a quoted field as two quotes.`);

  const width = header.cells.findLastIndex(Boolean) + 1;
  for (const row of rows) {
    if (row.cells.length >= width && !row.cells.slice(header.cells.length).some(Boolean)) continue;
    const cure =
      row.cells.length < width ? "Complete the line, or remove it" : "Put quotes around a value that holds one";
    const counts = `the header has ${width} fields and this line has ${row.cells.length}`;
    throw refusal(name, row, `${counts}, with ${JSON.stringify(separator)} as the separator. ${cure}.`);
  }

  // A writer that quotes every field has no other way to leave one empty.
  const quotesAll = rows.every(({ quoted }) => quoted.every(Boolean));
  const cell = ({ cells, quoted }: CsvLine, at: number): string | null =>
    cells[at] || (cells[at] === "" && quoted[at] && !quotesAll ? "" : null);
  const columns = used.map((at) => ({ name: header.cells[at] ?? "", cells: rows.map((row) => cell(row, at)) }));
  return { separator, columns, places: rows.map(({ place }) => place), notes };
}

function parse(text: string, delimiter: string, preview = 0): CsvLine[] {
  const lines: CsvLine[] = [];
  let [number, position] = [1, 0];
  Papa.parse<string[]>(text, {
    delimiter,
    newline: "\n",
    preview,
    step({ data, errors, meta }) {
      const line: CsvLine = { place: `line ${number}`, cells: [], quoted: [], fault: errors[0]?.message };
      // The parser does not say which fields had quotes, so each is found again in the text.
      let start = position;
      for (const field of data) {
        const hasQuotes = text[start] === '"';
        const length = hasQuotes ? field.length + field.split('"').length + 1 : field.length;
        start = text.indexOf(delimiter, start + length) + 1;
        const bare = field.trim();
        // A space after the separator hides a field's quotes from the parser.
        const inner = hasQuotes ? field : /^"((?:[^"]|"")*)"$/.exec(bare)?.[1]?.replaceAll('""', '"');
        line.cells.push(inner ?? (NULL.test(bare) ? null : bare));
        line.quoted.push(inner !== undefined);
      }
      // How a row of one empty field is told from an empty line.
      if (line.quoted[0] && line.cells.join() === "") line.cells = [null];
      lines.push(line);
      for (; position < meta.cursor; position++) number += text[position] === "\n" ? 1 : 0;
    },
  });
  return lines;
}

/** The one under which most lines agree on their width. The parser's own guess is misled by titles and decimal commas. */
function findSeparator(text: string): string {
  const scored = SEPARATORS.map((separator) => {
    const lines = parse(text, separator, SAMPLED_LINES).filter(({ cells, fault }) => !fault && cells.some(Boolean));
    const width = usualWidth(lines);
    const first = lines.find(({ cells }) => cells.length > 1);
    const agreeing = lines.filter(({ cells }) => cells.length === width).length;
    const hasNames = first !== undefined && !first.cells.some(isDatum);
    return { separator, score: width > 1 ? agreeing + (hasNames ? 0.5 : 0) : 0, width };
  });
  return scored.toSorted((one, other) => other.score - one.score || other.width - one.width)[0]?.separator ?? ",";
}
