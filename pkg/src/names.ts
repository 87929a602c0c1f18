// Spells names for SQL, and matches one as a caller writes it, qualified or not, against the engine's full names.

/** For comparing: in upper case, and without the quotes that change nothing but whether it may be a keyword. */
export function foldName(name: string): string {
  return name.replace(/"[^"]*"|[^"]+/g, (part) =>
    part.startsWith('"') ? part.replace(/^"([A-Z_][A-Z0-9_$]*)"$/, "$1") : part.toUpperCase(),
  );
}

export function hasName(fullName: string, folded: string): boolean {
  return `.${foldName(fullName)}`.endsWith(`.${folded}`);
}

/** One part of a name, in quotes, so that it may be a keyword too. */
export function quoteName(part: string): string {
  return `"${part.replaceAll('"', '""')}"`;
}

/** One part of a name, as the engine spells it. */
export function spellName(part: string): string {
  return /^[A-Z_][A-Z0-9_$]*$/.test(part) ? part : quoteName(part);
}
