// Counts, lists and durations in words.

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["m", 60_000],
  ["s", 1000],
] as const;

const MOST_LISTED = 5;

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : nouns}`;
}

/** `A, B and C`. A long list ends with a count of the rest. */
export function listed(items: readonly string[], most = MOST_LISTED): string {
  const shown = items.length > most ? [...items.slice(0, most - 1), `${items.length - most + 1} more`] : items;
  return new Intl.ListFormat("en-GB").format(shown);
}

/** Its two largest units, such as `1h 30m`. */
export function duration(millis: number | null): string {
  if (millis === null) return "-";
  const parts = UNITS.map(([unit, length], index) => {
    const within = millis % (UNITS[index - 1]?.[1] ?? Infinity);
    return within >= length ? `${Math.floor(within / length)}${unit}` : "";
  });
  const first = parts.findIndex(Boolean);
  return first < 0
    ? "0s"
    : parts
        .slice(first, first + 2)
        .join(" ")
        .trim();
}
