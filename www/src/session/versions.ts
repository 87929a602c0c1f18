// The two versions that a script offers for comparison.

const MARKED = /^(.*?)(^-- Version 1\b.*?)(^-- Version 2\b.*)$/ms;

/** Comments that start `-- Version 1` and `-- Version 2` split a script in three: what both share, and each one's own. */
export function sectionsOf(script: string): string[] {
  return MARKED.exec(script)?.slice(1) ?? [script];
}

export function versionsOf(script: string): [string, string] {
  const [shared = "", first = "", second = ""] = sectionsOf(script);
  return [shared + first, shared + second];
}
