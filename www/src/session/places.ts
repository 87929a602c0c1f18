// Finds a statement that has run in the script as it now stands, however the text around it has been edited.

import type { TextSpan } from "lagline/worker";

/** A statement as it was written. */
export interface Written {
  text: string;
  /** The character after it. With another there, the statement has grown. */
  next: string;
  /** How many equal statements stood before it. */
  nth: number;
}

export interface Range {
  from: number;
  to: number;
}

export function writtenAt(script: string, { start, end }: Pick<TextSpan, "start" | "end">): Written {
  const statement = { text: script.slice(start, end), next: script[end] ?? "\n" };
  return { ...statement, nth: startsOf(script, statement).filter((each) => each < start).length };
}

/** Undefined once the statement itself has been edited. */
export function startOf(script: string, written: Written): number | undefined {
  const starts = startsOf(script, written);
  return starts[written.nth] ?? starts.at(-1);
}

/** How many characters two texts share at their start, and how many more at their end. */
export function sharedEnds(one: string, other: string): { before: number; after: number } {
  const shortest = Math.min(one.length, other.length);
  let [before, after] = [0, 0];
  while (after < shortest && one.at(-1 - after) === other.at(-1 - after)) after++;
  while (before + after < shortest && one[before] === other[before]) before++;
  return { before, after };
}

/** Whether one statement may be the other after an edit. */
export function resembles(one: string, other: string): boolean {
  const { before, after } = sharedEnds(one, other);
  return 2 * (before + after) >= Math.min(one.length, other.length);
}

export function lineAt(script: string, offset: number): number {
  return script.slice(0, offset).split("\n").length;
}

function startsOf(script: string, { text, next }: Omit<Written, "nth">): number[] {
  const starts = [];
  for (let start = text ? script.indexOf(text) : -1; start >= 0; start = script.indexOf(text, start + text.length)) {
    const isCommentedOut = /(--|\/\/) ?$/.test(script.slice(Math.max(0, start - 3), start));
    if (!isCommentedOut && [next, ";"].includes(script[start + text.length] ?? "\n")) starts.push(start);
  }
  return starts;
}
