// A text made from another by replacements, and the way back from a place in it to the original.

import type { TextSpan } from "../wire.js";

export interface Replacement {
  start: number;
  end: number;
  text: string;
}

export class Rewritten {
  readonly text: string;
  readonly #original: string;
  /** Each with where its text starts in the result. */
  readonly #replacements: (Replacement & { at: number })[] = [];
  #lineStarts: number[] | undefined;

  /**
   * The replacements are in order, and do not overlap. If the original was itself rendered from a template, `rendering`
   * leads back to that.
   */
  constructor(
    original: string,
    replacements: Replacement[],
    private readonly rendering?: { template: Rewritten; origin: (offset: number) => number },
  ) {
    let [text, position] = ["", 0];
    for (const replacement of replacements) {
      text += original.slice(position, replacement.start);
      this.#replacements.push({ ...replacement, at: text.length });
      text += replacement.text;
      position = replacement.end;
    }
    this.text = text + original.slice(position);
    this.#original = original;
  }

  /** A stretch that reaches into a replacement takes in all that was replaced. */
  traceBack(start: number, end: number): TextSpan {
    const from = this.#origin(start, "start");
    return this.locate(from, Math.max(from, this.#origin(end, "end")));
  }

  /** For offsets in the original. */
  locate(start: number, end: number): TextSpan {
    if (this.rendering) {
      const { template, origin } = this.rendering;
      return template.locate(origin(start), Math.max(origin(start), origin(Math.max(start, end - 1)) + 1));
    }
    this.#lineStarts ??= [0, ...Array.from(this.#original.matchAll(/\n/g), ({ index }) => index + 1)];
    const line = countWhile(this.#lineStarts, (lineStart) => lineStart <= start);
    return { start, end, line, column: start - (this.#lineStarts[line - 1] ?? 0) + 1 };
  }

  #origin(offset: number, edge: "start" | "end"): number {
    const count = countWhile(this.#replacements, ({ at }) => (edge === "start" ? at <= offset : at < offset));
    const last = this.#replacements[count - 1];
    if (!last) return offset;
    const past = offset - last.at - last.text.length;
    return past < 0 ? last[edge] : last.end + past;
  }
}

/** By bisection: the items that pass stand first. */
export function countWhile<T>(items: T[], passes: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}
