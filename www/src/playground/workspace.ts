// Which lesson or script is open. It opens them from the address, links and files, one opening at a time.

import { messageOf } from "../format.ts";
import { Session } from "../session/session.ts";
import { findLesson, LESSONS } from "./lessons.ts";
import { decodeLink, isLink } from "./link.ts";
import { OpenDraft } from "./open-draft.ts";
import { sortFiles } from "./opened-files.ts";
import { fetchSource, type Source } from "./source.ts";
import { onChangeElsewhere } from "./storage/database.ts";
import type { Draft } from "./storage/draft.ts";
import { loadSetting, saveSetting } from "./storage/settings.ts";
import { Shelf } from "./storage/shelf.ts";
import { workOf, type Work } from "./work.ts";

const WATCH_INTERVAL = 1000;
const RETRY_INTERVAL = 3000;
const FIRST_LESSON = LESSONS[0]?.id ?? "";

const NEW_SCRIPT = `-- Paste your own Snowflake SQL here, then choose "Restart and run all".
create table orders (id int, amount number(10, 2));

create dynamic table revenue target_lag = '1 minute' warehouse = my_wh as
  select id, sum(amount) as amount from orders group by id;

insert into orders values (1, 19.90);
`;

const WHY_COPIED = {
  conflict: (title: string) => `Another tab has changed “${title}”. That stays as it is`,
  original: (title: string) => `The simulation of “${title}” stays as it was saved`,
};

export class Workspace {
  readonly shelf = new Shelf();
  /** Null until the first has been found. */
  current: OpenDraft | null = null;
  readonly #idle = new Session();
  /** What `?src=` named, as it was last fetched. */
  #source: Source | null = null;
  #queue: Promise<void> = Promise.resolve();
  #openings = 0;
  /** What to tell the reader once the next draft is open. */
  #notice: string | null = null;

  constructor(private readonly changed: () => void) {}

  get session(): Session {
    return this.current?.session ?? this.#idle;
  }

  /** A lesson's id, or that of one of the reader's own scripts. */
  get id(): string {
    return this.current?.draft.head.id ?? "";
  }

  get isOwn(): boolean {
    return !findLesson(this.id);
  }

  get isBusy(): boolean {
    return !this.current || this.#openings > 0 || this.session.jobs.busy || this.current.isSaving;
  }

  async start(): Promise<void> {
    addEventListener("hashchange", () => void this.#switch(() => this.#addressed()));
    addEventListener("beforeunload", (event) => {
      const drafts = [...this.shelf.unsaved, ...(this.current ? [this.current.draft] : [])];
      if (this.current?.isSaving || drafts.some((draft) => draft.hasUnsavedWork)) event.preventDefault();
    });
    onChangeElsewhere(() => {
      this.current?.draft.follow();
      void this.#list();
    });
    setInterval(() => this.shelf.retry(), RETRY_INTERVAL);
    await this.#switch(async () => {
      await this.shelf.start();
      return this.#addressed();
    });
    if (this.#source?.isLocal) void this.#watch();
  }

  open(id: string): Promise<void> {
    return this.#switch(() => this.#find(id));
  }

  create(): Promise<void> {
    return this.#switch(async () => this.shelf.create("My script", { script: NEW_SCRIPT, selected: "revenue" }));
  }

  /** Opens the scripts among the files, and gives back those that hold data. */
  async openFiles(files: File[]): Promise<File[]> {
    const { adopted, data } = await sortFiles(files);
    if (adopted) await this.#switch(() => this.shelf.ofWork(adopted.title, adopted.work));
    return data;
  }

  /** Returns a lesson, or the draft of a file, to how it was written. Deletes any other script. */
  discard(): Promise<void> {
    return this.#switch(async () => {
      const next = this.isOwn && this.id !== this.#source?.id ? FIRST_LESSON : this.id;
      if (this.current) await this.shelf.delete(this.current.draft);
      this.current?.close();
      return this.#find(next);
    });
  }

  rename(title: string): void {
    this.current?.draft.rename(title);
    this.changed();
    void this.#list();
  }

  /** All that is open, to be taken elsewhere. */
  async work(): Promise<Work> {
    const { head, parts } = this.current?.draft ?? {};
    const secondVersion = parts?.secondVersion ?? undefined;
    return {
      ...(await workOf(this.session)),
      title: head?.title,
      lesson: head?.lesson,
      secondVersion,
      ...parts?.matching,
    };
  }

  async #addressed(): Promise<Draft> {
    const name = new URLSearchParams(location.search).get("src");
    const { hash } = location;
    // An address that names a script still opens it while the file is away.
    const fetching = name === null ? null : fetchSource(name);
    this.#source = await (hash.length > 1 ? (fetching?.catch(() => this.#source) ?? null) : fetching);
    if (isLink(hash)) {
      const work = await decodeLink(hash);
      return this.shelf.ofWork(work.title?.trim().slice(0, 100) || "Shared link", work);
    }
    if (hash.length > 1) return this.#find(hash.slice(1));
    return this.#source ? this.#find(this.#source.id) : this.#last();
  }

  async #find(id: string): Promise<Draft> {
    const lesson = findLesson(id);
    if (lesson) return this.shelf.ofLesson(lesson);
    if (id === this.#source?.id) {
      const { draft, copy } = await this.shelf.ofSource(this.#source);
      if (copy) this.#notice = `${this.#source.title} has changed. What you did here is kept as “${copy.head.title}”.`;
      return draft;
    }
    const draft = await this.shelf.find(id);
    if (!draft)
      throw new Error(`There is no lesson or saved script "${id}" in this browser. Choose one from the list.`);
    return draft;
  }

  #last(): Promise<Draft> {
    return this.#find(loadSetting("open") ?? "").catch(() => this.#find(FIRST_LESSON));
  }

  /** If the next cannot be found, the reader is told, and keeps what they had open. */
  #switch(findNext: () => Promise<Draft>): Promise<void> {
    this.#openings += 1;
    this.changed();
    return (this.#queue = this.#queue.then(async () => {
      try {
        await this.current?.finish();
        this.#show(await findNext());
      } catch (error) {
        if (!this.current) this.#show(await this.#last());
        this.session.complain(messageOf(error));
      }
      this.#openings -= 1;
      this.#setAddress();
      await this.#list();
    }));
  }

  #show(draft: Draft): void {
    const previous = this.current;
    previous?.close();
    if (previous) previous.draft.events = { changed: this.changed, copied: () => void this.#list() };
    const current = (this.current = new OpenDraft(draft, this.changed));
    this.shelf.hold(draft);
    draft.events = {
      changed: () => current.follow(),
      copied: (title, reason) => {
        current.session.notify({ text: `${WHY_COPIED[reason](title)}, and you go on in “${draft.head.title}”.` });
        this.#setAddress();
        void this.#list();
      },
    };
    void current.start();
    if (this.#notice) current.session.notify({ text: this.#notice });
    this.#notice = null;
  }

  #setAddress(): void {
    // The file's own draft needs no name, so that a reload finds whatever file is served then.
    const hash = this.id === this.#source?.id ? "" : `#${this.id}`;
    history.replaceState(null, "", location.pathname + (this.#source ? location.search : "") + hash);
    saveSetting("open", this.id);
  }

  async #list(): Promise<void> {
    await this.shelf.list();
    this.changed();
  }

  /** Follows the file of `lagline open` as it is saved. */
  async #watch(): Promise<void> {
    const name = new URLSearchParams(location.search).get("src") ?? "";
    for (let problem: string | null = null; ;) {
      await new Promise((resume) => setTimeout(resume, WATCH_INTERVAL));
      const before = this.#source;
      try {
        const source = (this.#source = await fetchSource(name));
        if (problem !== null && this.session.problem === problem) this.session.complain(null);
        problem = null;
        if (this.id === before?.id && source.script !== before.script) await this.open(source.id);
      } catch (error) {
        const why = error instanceof TypeError ? "lagline open has stopped." : messageOf(error);
        if (problem !== null || this.id !== before?.id) continue;
        this.session.complain((problem = `${why} This is ${before.title} as it last was.`));
      }
    }
  }
}
