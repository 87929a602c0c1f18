// All the drafts that this tab can open: those in the storage, and those that it holds because storing them failed.

import type { Lesson } from "../lesson.ts";
import { findLesson } from "../lessons.ts";
import type { Source } from "../source.ts";
import { fingerprintOf, headOf, partsOf, type Work } from "../work.ts";
import { isUntouched, readHeads, type Head } from "./database.ts";
import { Draft, freeTitle, newId } from "./draft.ts";
import { migrate } from "./migration.ts";
import { recoverAll, setAside } from "./unwritten.ts";

export class Shelf {
  /** The reader's own scripts, oldest first. */
  scripts: Head[] = [];
  #held: Draft[] = [];

  /** Those that closing the tab would lose. */
  get unsaved(): Draft[] {
    return this.#held.filter(({ failures }) => failures.size > 0);
  }

  async start(): Promise<void> {
    this.#held = await migrate();
    await recoverAll(async (unwritten) => {
      const draft = await Draft.recover(unwritten, await this.find(unwritten.head.id));
      if (draft.failures.size > 0) this.hold(draft);
      return draft.failures.size === 0;
    });
    addEventListener("pagehide", () => this.#held.forEach(setAside));
    await this.list();
  }

  /** Keeps a draft at hand while it is open, and for as long after as any of it is not stored. */
  hold(draft: Draft): void {
    this.#held = [...this.unsaved.filter((other) => other !== draft), draft];
  }

  async list(): Promise<void> {
    const stored = await readHeads().catch(() => []);
    const byId = new Map([...stored, ...this.#held.map(({ head }) => head)].map((head) => [head.id, head]));
    const scripts = [...byId.values()].filter(({ id }) => !findLesson(id));
    scripts.sort((one, other) => one.id.localeCompare(other.id));
    const names = (heads: Head[]): string => JSON.stringify(heads.map(({ id, title }) => [id, title]));
    if (names(scripts) !== names(this.scripts)) this.scripts = scripts;
  }

  /** Storage that is turned off has nothing. */
  async find(id: string): Promise<Draft | undefined> {
    return this.unsaved.find(({ head }) => head.id === id) ?? Draft.load(id).catch(() => undefined);
  }

  async delete(draft: Draft): Promise<void> {
    await draft.delete();
    this.#held = this.#held.filter((other) => other !== draft);
  }

  /** Room may have been made since. */
  retry(): void {
    for (const draft of this.unsaved) draft.retry();
  }

  /** A lesson that has been rewritten replaces its old self, unless the reader had worked on that. */
  async ofLesson({ id, title, script, settings }: Lesson): Promise<Draft> {
    const [stored, origin] = [await this.find(id), fingerprintOf([script, settings])];
    if (stored && (stored.head.origin === origin || !isUntouched(stored.head))) return stored;
    await stored?.delete();
    return Draft.create({ id, title, lesson: id, origin, stamps: {} }, { script });
  }

  /** Work from a link or a file. A copy of the same that is still untouched serves again, and nothing is replaced. */
  async ofWork(title: string, work: Work): Promise<Draft> {
    const origin = fingerprintOf(work);
    const copy = (await readHeads().catch(() => [])).find((head) => head.origin === origin && isUntouched(head));
    const draft = copy && (await this.find(copy.id));
    if (draft?.parts.script !== work.script) return this.create(title, work, origin);
    // Looking around is no work, but a link opens at its own moment.
    const { simulation, view } = partsOf(work);
    if (simulation) Object.assign(draft.parts, { simulation, view });
    return draft;
  }

  create(title: string, work: Work, origin = newId()): Draft {
    const head = { ...headOf(work), id: newId(), title: freeTitle(title, this.scripts), origin, stamps: {} };
    return Draft.create(head, partsOf(work));
  }

  /** The draft of a file follows the file. If the reader had written anything of their own in it, that stays as a copy. */
  async ofSource({ id, title, script }: Source): Promise<{ draft: Draft; copy?: Draft }> {
    const [old, origin] = [await this.find(id), fingerprintOf(script)];
    if (old?.head.origin === origin) return { draft: old };
    const { head, parts } = old ?? {};
    let copy;
    if (old && hasOwnSql(old)) {
      const names = { id: newId(), title: freeTitle(title, [old.head, ...this.scripts]) };
      copy = Draft.create({ ...old.head, ...names }, old.parts);
      await copy.settled();
      this.hold(copy);
    }
    if (old) await this.delete(old);
    // The data files, the second version and the view go with the new script.
    const kept = { id, title: head?.title ?? title, origin, stamps: {} };
    return { draft: Draft.create(kept, { ...parts, script, simulation: null }), copy };
  }
}

function hasOwnSql({ head, parts: { script, simulation } }: Draft): boolean {
  const ranLater = simulation?.log?.entries.some(({ time }) => time > (simulation.setup?.end ?? 0));
  return fingerprintOf(script) !== head.origin || (ranLater ?? false);
}
