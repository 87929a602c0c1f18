// The error that a statement, or the engine, gives.

import type { ErrorInfo, ErrorKind, TextSpan } from "./wire.js";

/** @internal The span of an error that has no place in a script. */
export const NOWHERE: TextSpan = { start: 0, end: 0, line: 0, column: 0 };

export class SqlError extends Error {
  override readonly name = "SqlError";
  /**
   * `snowflake`: Snowflake refuses this too. `unsupported`: valid there, not simulated here. `limit`: past a bound on
   * size, depth or work. `usage`: a mistake in a directive or an option of Lagline's own. `internal`: a fault in Lagline.
   */
  readonly kind: ErrorKind;
  /** Snowflake's six digits, where they are known. */
  readonly code: string | undefined;
  readonly sqlState: string | undefined;
  /** The place in the script. All zero if the call had no script. */
  readonly span: TextSpan;
  /** The name of that script, if it was given one for `load`. */
  readonly file: string | undefined;
  /** What to try instead. */
  readonly hint: string | undefined;

  constructor(info: Pick<ErrorInfo, "kind" | "message"> & Partial<ErrorInfo> & { file?: string }) {
    super(info.message);
    this.kind = info.kind;
    this.code = info.code ?? undefined;
    this.sqlState = info.sqlState ?? undefined;
    this.span = info.span ?? { ...NOWHERE };
    this.file = info.file;
    this.hint = info.hint ?? undefined;
  }
}

/** @internal */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** @internal */
export function closedError(): Error {
  return new Error("This simulator is closed. Create another; results taken before close() still work.");
}
