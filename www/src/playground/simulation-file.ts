// The exported simulation: a save that the library's `restore` takes, with the rest of the work under `playground`.

import { isWork, type Work } from "./work.ts";

interface SavedAction {
  at: number;
  action: { execute?: { sql: string } };
}

export function isSimulationFile(beginning: string): boolean {
  return /"format"\s*:\s*"lagline-save"/.test(beginning);
}

export function writeSimulationFile({ simulation, ...playground }: Work): string {
  if (!simulation) throw new Error("There is no simulation to export. Choose Restart and run all first.");
  return JSON.stringify({ ...JSON.parse(simulation), playground });
}

export function readSimulationFile(text: string, name: string): Work {
  try {
    const { playground, ...save } = JSON.parse(text);
    const work: unknown = playground ?? { script: scriptOf(save.actions) };
    if (isWork(work)) return { ...work, simulation: JSON.stringify(save) };
  } catch {
    // It is not JSON, or its actions are no list.
  }
  throw new Error(`${name} is a damaged simulation; it may have been cut short. Export it again.`);
}

/** A save from the library has no script, but it has all the SQL that was run. */
function scriptOf(actions: SavedAction[] = []): string {
  const texts = actions.flatMap(({ action }) => action.execute?.sql.trim() ?? []);
  const others = actions.some(({ action }) => !["execute", "assume", "advance"].some((kind) => kind in action));
  const ended = (sql: string): string => (sql.endsWith(";") ? sql : `${sql}${/--|\/\//.test(sql) ? "\n" : ""};`);
  return [
    "-- The SQL that this simulation ran, without the waits between its statements.",
    ...(others ? ["-- It also had calls with no SQL, such as insert() or feed(), which a restart leaves out."] : []),
    ...texts.map((sql) => `${ended(sql)}\n`),
  ].join("\n");
}
