// What Compare pairs and ignores, as the reader types it.

import type { CompareOptions } from "lagline/worker";

export interface Matching {
  /** Such as `revenue = revenue_by_task, amount = total`. */
  pair: string;
  /** Such as `loaded_at, orders.note`. */
  ignore: string;
}

export function optionsOf({ pair, ignore }: Matching): Pick<CompareOptions, "tables" | "ignore"> {
  const tables = split(pair, ",").map((text): [string, string] => {
    const [first, second, ...rest] = split(text, "=");
    if (!first || !second || rest.length > 0) throw new Error(`Cannot pair ${text}. Write each pair as OLD = NEW.`);
    return [first, second];
  });
  return { tables, ignore: split(ignore, ",") };
}

export function adding(matching: Matching, field: keyof Matching, item: string): Matching {
  return { ...matching, [field]: [...split(matching[field], ","), item].join(", ") };
}

/** A separator inside a quoted name is part of the name. */
function split(text: string, separator: string): string[] {
  const parts = text.match(new RegExp(`(?:"[^"]*"|[^${separator}])+`, "g")) ?? [];
  return parts.map((part) => part.trim()).filter(Boolean);
}
