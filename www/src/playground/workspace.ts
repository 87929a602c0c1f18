// Which lesson or script is open in the session: it opens them from the address, links and files, and saves them.

import { readText } from "lagline/worker";
import { MINUTE, messageOf } from "../format.ts";
import type { Session } from "../session/session.ts";
import type { Lesson } from "./lesson.ts";
import { LESSONS } from "./lessons.ts";
import { decodeLink, encodeLink, isLink } from "./link.ts";
import { sortFiles } from "./opened-files.ts";
import { deleteDraft, draftIds, loadDraft, loadSetting, saveDraft, saveSetting, type Draft } from "./storage.ts";
import { fingerprintOf, viewOf, workOf, type Work } from "./work.ts";

const SAVE_INTERVAL = 2000;
const OWN_PREFIX = "script-";
/** The parts of a piece of work that cannot be made again by running it. */
const AUTHORED = ["script", "tables"] as const;

const NEW_SCRIPT = `-- Paste your own Snowflake SQL here, then choose "Restart and run all".
create table orders (id int, amount number(10, 2));

create dynamic table revenue target_lag = '1 minute' warehouse = my_wh as
  select id, sum(amount) as amount from orders group by id;

insert into orders values (1, 19.90);
`;

function findLesson(id: string | undefined): Lesson | undefined {
  return LESSONS.find((lesson) => lesson.id === id);
}

export class Workspace {
  /** A lesson's id, or that of one of the reader's own scripts. */
  id = "";
  /** The reader's own scripts. */
  scripts: { id: string; title: string }[] = [];

  #draft: Draft = { title: "", edited: false, work: { script: "" } };
  #savedRevision = 0;
  #complaint: string | null = null;

  constructor(private readonly session: Session) {}

  get lesson(): Lesson | undefined {
    return findLesson(this.#draft.work.lesson);
  }

  get isOwn(): boolean {
    return this.id.startsWith(OWN_PREFIX);
  }

  async start(): Promise<void> {
    const { session } = this;
    session.on("action", () => {
      this.#draft.copyOf = undefined;
      void this.#save();
    });
    addEventListener("hashchange", () => void this.#follow());
    setInterval(() => {
      if (session.revision !== this.#savedRevision) void this.#save();
    }, SAVE_INTERVAL);
    await this.#follow();
  }

  async open(id: string): Promise<void> {
    const [lesson, saved] = [findLesson(id), loadDraft(id)];
    // A lesson that has been rewritten since replaces the old one, unless the reader had made that their own.
    const draft = lesson && saved && !saved.edited && saved.work.script !== lesson.script ? null : saved;
    if (draft) return this.#load(id, draft, true);
    if (!lesson)
      throw new Error(`There is no lesson or saved script "${id}" in this browser. Choose one from the list.`);
    return this.#load(id, { title: lesson.title, edited: false, work: { script: lesson.script, lesson: id } }, true);
  }

  create(): Promise<void> {
    return this.#adopt("My script", { script: NEW_SCRIPT, selected: "revenue" });
  }

  /** Opens the scripts among the files, and gives back those that hold data. */
  async openFiles(files: File[]): Promise<File[]> {
    const { adopted, data } = await sortFiles(files);
    if (adopted) await this.#adopt(adopted.title, adopted.work);
    return data;
  }

  /** Returns a lesson to how it was written, or deletes a script. */
  async discard(): Promise<void> {
    const id = this.isOwn ? LESSONS[0]?.id : this.id;
    deleteDraft(this.id);
    this.id = "";
    await this.open(id ?? "");
  }

  async link(): Promise<string> {
    const fragment = await encodeLink({ ...(await workOf(this.session)), lesson: this.lesson?.id });
    return new URL(location.pathname + fragment, location.href).href;
  }

  /** Opens what the address names. If it cannot, the reader is told, and gets what they last had open. */
  async #follow(): Promise<void> {
    const source = new URLSearchParams(location.search).get("src");
    const { hash } = location;
    try {
      if (source !== null) await this.#adopt(source, { script: await fetchScript(source) });
      else if (isLink(hash)) await this.#adopt("Shared link", await decodeLink(hash));
      else await (hash.length > 1 ? this.open(hash.slice(1)) : this.#openLast());
    } catch (error) {
      if (!this.id) await this.#openLast();
      history.replaceState(null, "", `${location.pathname}#${this.id}`);
      this.session.complain(messageOf(error));
    }
  }

  #openLast(): Promise<void> {
    const last = loadSetting("open") ?? "";
    return this.open(findLesson(last) || loadDraft(last) ? last : (LESSONS[0]?.id ?? ""));
  }

  /** Work from elsewhere becomes a script of the reader's own. It takes the place only of an untouched copy of itself. */
  #adopt(title: string, work: Work): Promise<void> {
    const taken = draftIds();
    const copyOf = fingerprintOf(work);
    const isFree = (id: string): boolean => {
      const draft = loadDraft(id);
      return !taken.includes(id) || (draft?.edited === false && draft.copyOf === copyOf);
    };
    let number = 1;
    while (!isFree(OWN_PREFIX + number)) number += 1;
    const draft = { title: number > 1 ? `${title} (${number})` : title, edited: false, copyOf, work };
    // A shared moment holds still until the reader plays it.
    return this.#load(OWN_PREFIX + number, draft, !work.simulation);
  }

  async #load(id: string, draft: Draft, play: boolean): Promise<void> {
    const { session } = this;
    this.#store();
    [this.id, this.#draft, this.#savedRevision] = [id, draft, session.revision];
    const { script, tables = {}, simulation, selected, speed, span } = draft.work;
    const settings = this.lesson?.settings;
    session.close();
    session.tables = tables;
    session.select(selected ?? settings?.select ?? null);
    session.setSpan(span && span > 0 ? span : (settings?.window ?? 15 * MINUTE));
    session.player.speed = Number(speed) > 0 ? Number(speed) : (settings?.speed ?? 30);
    history.replaceState(null, "", `${location.pathname}#${id}`);
    saveSetting("open", id);

    const opening = session.open(
      script,
      simulation ? { restore: simulation } : { assumptions: settings?.assumptions, advance: settings?.advance },
    );
    this.#store();
    this.#listScripts();
    const opened = await opening;
    if (id !== this.id) return;
    if (!opened && simulation)
      session.complain(`${session.problem ?? "The replay was cancelled."} The script is here: run it to start afresh.`);
    if (opened && play && !settings?.paused) session.player.autoplay();
  }

  #listScripts(): void {
    const ids = new Set([...draftIds(), this.id].filter((id) => id.startsWith(OWN_PREFIX)));
    this.scripts = [...ids].map((id) => ({ id, title: (id === this.id ? this.#draft : loadDraft(id))?.title ?? id }));
  }

  async #save(): Promise<void> {
    const { session } = this;
    const draft = this.#draft;
    this.#store();
    if (!session.ready || session.revision === this.#savedRevision) return;
    this.#savedRevision = session.revision;
    // A log too long to save leaves the script, which can be run again.
    const simulation = await session.simulator.save().catch(() => undefined);
    if (draft !== this.#draft) return;
    draft.work.simulation = simulation;
    this.#store();
  }

  /** Writes the script at once, with the simulation as it was last fetched. */
  #store(): void {
    if (!this.id) return;
    const draft = this.#draft;
    const view = viewOf(this.session);
    const saved = this.#complaint ? null : loadDraft(this.id);
    const changed = AUTHORED.filter((field) => draft.work[field] !== view[field]);
    const differs = (field: keyof Work): boolean => JSON.stringify(saved?.work[field]) !== JSON.stringify(view[field]);
    // What was done in another tab stands, unless this one has just changed the same thing.
    const theirs = saved?.edited ? AUTHORED.filter((field) => !changed.includes(field) && differs(field)) : [];
    const isBehind = theirs.length > 0 || (saved && draft.copyOf !== undefined && saved.copyOf === undefined);
    if (isBehind && changed.length === 0) return;
    draft.edited ||= changed.length > 0;
    draft.work = { ...draft.work, ...view };
    const kept = Object.fromEntries(theirs.map((field) => [field, saved?.work[field]]));
    const complaint = saveDraft(this.id, { ...draft, work: { ...draft.work, ...kept } });
    if (complaint && complaint !== this.#complaint) this.session.complain(complaint);
    this.#complaint = complaint;
  }
}

async function fetchScript(source: string): Promise<string> {
  const address = new URL(source, location.href);
  if (address.origin !== location.origin)
    throw new Error(
      `The playground opens scripts only from its own site, and ${source} is elsewhere. Download it, and open the file.`,
    );
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${source} could not be loaded (HTTP ${response.status}). Check the address.`);
  return readText(await response.arrayBuffer(), source);
}
