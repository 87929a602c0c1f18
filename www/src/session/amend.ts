// Puts a fix, or a sweep's pick, into the script, so that a restart and What if have it too.

import { sectionsOf } from "./versions.ts";
import type { Session } from "./session.ts";

/** The object that a statement alters or creates, without its database and schema. */
const SUBJECT = /\b(?:table|task|stream|view|warehouse)\s+(?:if\s+(?:not\s+)?exists\s+)?(?:\S+\.)?"?([\w$]+)/i;

/** Adds the statements to the script under a comment, runs them, and offers to take them out again. */
export async function amend(session: Session, heading: string, sql: string): Promise<void> {
  if (!session.ready) return session.complain("The engine is not running. Choose Restart and run all first.");
  const before = session.script;
  const sections = sectionsOf(before);
  const statementsOf = async (text: string): Promise<string[]> =>
    (await session.simulator.statements(text)).map(({ start, end }) => text.slice(start, end));
  // Each version must still run without the other, so a statement goes with the object that it is about.
  const homeOf = (statement: string): number => {
    const name = SUBJECT.exec(statement)?.[1]?.toLowerCase() ?? "";
    const home = sections.findIndex((section) =>
      section
        .toLowerCase()
        .split(/[^\w$]+/)
        .includes(name),
    );
    return home < 0 ? sections.length - 1 : home;
  };
  const statements = await statementsOf(sql);
  const added: string[] = [];
  let script = "";
  for (const [index, section] of sections.entries()) {
    const own = statements.filter((statement) => homeOf(statement) === index);
    if (own.length === 0) {
      script += section;
      continue;
    }
    const block = `-- ${heading.replace(/\s+/g, " ")}\n${own.map((statement) => `${statement};\n`).join("")}`;
    script += `${await finished(session, section)}\n\n${block}${index < sections.length - 1 ? "\n" : ""}`;
    added.push(block);
  }
  session.edit(script);
  for (const block of added) {
    const from = script.lastIndexOf(block);
    await session.runPart(from, from + block.length);
    session.reveal({ from, to: from + block.length });
  }
  const undo = (): void => {
    session.edit(session.script === script ? before : added.reduce((text, it) => text.replace(it, ""), session.script));
    session.notify({
      text: "It is out of the script again. The simulation keeps it until you restart.",
      offer: { label: "Restart", accept: () => session.restart() },
    });
  };
  session.notify({ text: "Added to the script, and run.", offer: { label: "Undo", accept: undo } });
}

/** With a semicolon after its last statement, which a script may leave out. */
async function finished(session: Session, text: string): Promise<string> {
  const last = (await session.simulator.statements(text)).at(-1);
  const isOpen = last && !text.startsWith("--", last.start) && !/;|```/.test(text.slice(last.end - 1));
  return (isOpen ? `${text.slice(0, last.end)};${text.slice(last.end)}` : text).trimEnd();
}
