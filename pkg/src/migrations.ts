// What a script's name says, where it follows Flyway or schemachange.

export interface Migration {
  /** A versioned script runs once, a repeatable one whenever it has changed, and the last kind at every deploy. */
  kind: "versioned" | "repeatable" | "always";
  /** The parts of a version such as 1.10 or 2_1. */
  version: string[];
  /** Without its folders, which do not count. */
  name: string;
}

export function migrationOf(path: string): Migration | undefined {
  const name = path.replace(/^.*[\\/:]/s, "");
  const version = /^V(\d.*?)__/is.exec(name)?.[1];
  if (version !== undefined) return { kind: "versioned", version: version.split(/[._]/), name };
  if (/^R__/i.test(name)) return { kind: "repeatable", version: [], name };
  return /^A__/i.test(name) ? { kind: "always", version: [], name } : undefined;
}
