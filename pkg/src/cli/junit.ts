// The outcome of `lagline test` as JUnit XML, which CI systems list test by test.

import { printable } from "./print.js";

export interface TestCase {
  name: string;
  expectations: number;
  faults: string[];
  /** Why it shows nothing. */
  gaps: string[];
}

/** A file that shows nothing is a failure, since a skipped test would leave a build green. */
export function asJUnit(cases: TestCase[]): string {
  const problemsOf = ({ faults, gaps }: TestCase): string[] => [...faults, ...gaps];
  const counts = `tests="${cases.length}" failures="${cases.filter((each) => problemsOf(each).length > 0).length}" errors="0"`;
  const elements = cases.map((each) => {
    const [name, problems] = [escaped(each.name), problemsOf(each)];
    const opening = `    <testcase classname="lagline" name="${name}" file="${name}" assertions="${each.expectations}"`;
    if (problems.length === 0) return `${opening}/>`;
    const [type, lines] = [
      each.faults.length > 0 ? "fail" : "not shown",
      problems.join("\n\n").split("\n").map(escaped),
    ];
    return `${opening}>\n      <failure type="${type}" message="${lines[0]}">${lines.join("\n")}</failure>\n    </testcase>`;
  });
  const suite = [`  <testsuite name="lagline" ${counts}>`, ...elements, "  </testsuite>"];
  return ['<?xml version="1.0" encoding="UTF-8"?>', `<testsuites ${counts}>`, ...suite, "</testsuites>"].join("\n");
}

function escaped(text: string): string {
  const legal = printable(text).replaceAll(/[\ufffe\uffff]/g, "\ufffd");
  return legal.replaceAll(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
