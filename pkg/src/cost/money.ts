// Credits as money, with the range in which the model's error leaves it, and what they went on.

import type { Cost } from "../whatif/types.js";
import type { Range, Report, TimeSpent } from "../wire.js";
import { listed } from "../words.js";

interface Spent {
  credits: number;
  creditRange: Range;
}

/** What was spent since an earlier report, if there is one, at so many dollars a credit. */
export function costOf(now: Spent, earlier: Spent | null | undefined, price: number): Cost {
  const estimate = (now.credits - (earlier?.credits ?? 0)) * price;
  const end = (side: keyof Range): number => (now.creditRange[side] - (earlier?.creditRange[side] ?? 0)) * price;
  return { estimate, low: Math.max(0, Math.min(end("low"), estimate)), high: Math.max(end("high"), estimate) };
}

/** Such as `$1,100 ($800 to $1,600)`. A range that rounding hides is left out. */
export function describeCost({ estimate, low, high }: Cost): string {
  const [middle = "", ...ends] = [estimate, low, high].map(dollars);
  return ends.every((end) => end === middle) ? middle : `${middle} (${ends.join(" to ")})`;
}

function dollars(amount: number): string {
  const digits = amount < 10 ? {} : { maximumSignificantDigits: amount < 100 ? 2 : 3 };
  return amount.toLocaleString("en", { style: "currency", currency: "USD", ...digits });
}

/** A sentence on the setting or assumption that moves the estimate most. */
export function mainInfluence({ credits, warehouses, tables }: Report): string {
  const idle = warehouses.reduce((sum, { idleCredits }) => sum + idleCredits, 0);
  if (idle >= credits / 2) return "Most is idle time, which AUTO_SUSPEND decides.";
  const spent = tables.map(({ timeSpent }) => timeSpent);
  const fixed = spent.reduce((sum, time) => sum + time.fixed, 0);
  const growing = spent.reduce((sum, it) => sum + it.scanning + it.joining + it.grouping + it.sorting + it.writing, 0);
  return `The assumption that moves it most is ${fixed > growing ? "executionMs" : "rowsPerSecond"}.`;
}

/** Its largest parts, such as `writing 70% and scanning 21%`. */
export function describeTime(spent: TimeSpent): string {
  const parts = Object.entries(spent).toSorted(([, a], [, b]) => b - a);
  const total = parts.reduce((sum, [, millis]) => sum + millis, 0);
  const notable = parts.filter(([, millis]) => millis > total / 10).slice(0, 3);
  return listed(notable.map(([activity, millis]) => `${activity} ${Math.round((100 * millis) / total)}%`));
}
