// A script as Snowflake would be given it.

import { jinjaAddress } from "../opening.js";
import { checkText } from "../checks.js";
import { Templates } from "./templates.js";

/** Puts in the values that the script gives its template variables. `unfilled` names those that need one and lack it. */
export function fillVariables(script: string): { sql: string; unfilled: string[] } {
  const templates = new Templates([checkText("script", script)], {}, jinjaAddress());
  const sql = templates.fill({ text: script }).rewritten.text;
  const lacking = [...templates.variables.values()].filter(({ value, isRequired }) => isRequired && value === null);
  return { sql, unfilled: lacking.map(({ name }) => name) };
}
