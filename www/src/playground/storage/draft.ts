// One lesson or script as this tab holds it. No write of it replaces what the tab has not seen: where another tab got
// there first, the draft goes on as a copy, and both are kept.

import { PARTS, read, readHeads, remove, stampOf, write, type Head, type Part, type Parts } from "./database.ts";

const BLANK: Parts = { script: "", secondVersion: null, matching: null, view: {}, tables: {}, simulation: null };
/** What a tab takes over from the others as they write it. Each tab runs a simulation of its own. */
const SHARED: Part[] = ["script", "secondVersion", "matching", "tables"];
const TEXTS = ["script", "secondVersion"] as const;

export interface DraftEvents {
  /** It was saved, or could not be, or took parts from another tab. */
  changed(): void;
  /** It has a new id and title, and this was its title before. */
  copied(title: string, reason: "conflict" | "original"): void;
}

/** The reader's text that a closing tab had yet to store, and what that tab had seen. */
export interface Unwritten {
  head: Head;
  lastStamp?: string;
  texts: Partial<Pick<Parts, (typeof TEXTS)[number]>>;
}

/** Later ones sort later. */
export function newId(): string {
  const [random = 0] = crypto.getRandomValues(new Uint32Array(1));
  return `script-${Date.now().toString(36)}${random.toString(36)}`;
}

export function freeTitle(wanted: string, others: { title: string }[]): string {
  const stem = wanted.replace(/ \(\d+\)$/, "");
  let title = wanted;
  for (let number = 2; others.some((other) => other.title === title); number++) title = `${stem} (${number})`;
  return title;
}

export class Draft {
  readonly parts: Parts;
  events: DraftEvents | undefined;
  /** Why parts that should be stored are not. */
  readonly failures = new Map<Part, unknown>();
  /** The parts that wait to be written. What happened by itself is no work, and gives way to another tab's. */
  readonly #changes = new Map<Part, { isWork: boolean }>();
  #queue: Promise<unknown> = Promise.resolve();
  #wasStored: boolean;
  #keepsSimulation = false;
  #newTitle: string | undefined;
  /** The stamp of the latest write, which may have been made though it has not been answered. */
  #lastStamp: string | undefined;

  private constructor(
    public head: Head,
    parts: Partial<Parts>,
    wasStored: boolean,
  ) {
    this.parts = { ...BLANK, ...parts };
    this.#wasStored = wasStored;
  }

  static create(head: Head, parts: Partial<Parts>): Draft {
    const draft = new Draft(head, parts, false);
    for (const part of PARTS.filter((each) => each in parts)) draft.#change(part, false);
    return draft;
  }

  static async load(id: string): Promise<Draft | undefined> {
    const stored = await read(id, () => true);
    return stored && new Draft(stored.head, stored.parts, true);
  }

  /** Writes the text as its tab would have. */
  static async recover({ head, lastStamp, texts }: Unwritten, stored: Draft | undefined): Promise<Draft> {
    const draft = stored ?? Draft.create(head, {});
    for (const part of TEXTS.filter((each) => each in texts && texts[each] !== draft.parts[each])) {
      if (stampOf(draft.head, part) !== lastStamp) draft.#stamp(part, stampOf(head, part));
      draft.set(part, texts[part] ?? null, true);
    }
    await draft.settled();
    return draft;
  }

  get unwritten(): Unwritten | undefined {
    const parts = TEXTS.filter((part) => this.#changes.get(part)?.isWork);
    const texts = Object.fromEntries(parts.map((part) => [part, this.parts[part]]));
    return parts.length > 0 ? { head: this.head, lastStamp: this.#lastStamp, texts } : undefined;
  }

  /** Whether closing the tab now would lose any of the reader's work. */
  get hasUnsavedWork(): boolean {
    return [...this.#changes.values()].some(({ isWork }) => isWork);
  }

  /** Resolves when all that has been set is stored, or has failed to be. */
  async settled(): Promise<void> {
    for (let queue; queue !== this.#queue; await queue) queue = this.#queue;
  }

  set<Name extends Part>(part: Name, value: Parts[Name], isWork: boolean): void {
    const isKept = part === "simulation" && this.#keepsSimulation;
    if (isKept && !isWork) return;
    this.parts[part] = value;
    this.#change(part, isWork);
  }

  /** Leaves the stored simulation as it is from now on. Work on the simulation then goes to a copy of the draft. */
  keepSimulation(): void {
    this.#keepsSimulation = true;
  }

  retry(): void {
    for (const part of this.failures.keys()) this.#enqueue(() => this.#write(part));
  }

  /** It is stored with the script, and is work as that is. */
  rename(title: string): void {
    this.head = { ...this.head, title };
    this.#newTitle = title;
    this.#change("script", true);
  }

  async delete(): Promise<void> {
    this.#changes.clear();
    this.failures.clear();
    await this.settled();
    // What could never be stored needs no deleting, and storage that is turned off would refuse.
    if (this.#wasStored) await remove(this.head.id);
  }

  /** Takes what other tabs have written, except where this one has something of its own to write. */
  follow(): void {
    const isNews = (part: Part, stored: Head): boolean =>
      SHARED.includes(part) && !this.#changes.has(part) && stampOf(stored, part) !== stampOf(this.head, part);
    this.#enqueue(async () => {
      const stored = await read(this.head.id, isNews).catch(() => undefined);
      if (!stored) return;
      this.head = { ...this.head, title: this.#newTitle ?? stored.head.title };
      for (const part of PARTS.filter((each) => each in stored.parts && isNews(each, stored.head))) {
        Object.assign(this.parts, { [part]: stored.parts[part] });
        this.#stamp(part, stampOf(stored.head, part));
      }
    });
  }

  #change(part: Part, isWork: boolean): void {
    this.#changes.set(part, { isWork: isWork || (this.#changes.get(part)?.isWork ?? false) });
    this.#enqueue(() => this.#write(part));
  }

  #enqueue(step: () => Promise<void>): void {
    this.#queue = this.#queue.then(step).then(() => this.events?.changed());
  }

  #stamp(part: Part, stamp: string): void {
    this.head = { ...this.head, stamps: { ...this.head.stamps, [part]: stamp } };
  }

  async #write(part: Part): Promise<void> {
    const change = this.#changes.get(part);
    if (!change) return;
    const { isWork } = change;
    const isKept = isWork && part === "simulation" && this.#keepsSimulation;
    try {
      // A draft with no script would open empty.
      if (!this.#wasStored && part !== "script" && this.failures.has("script")) throw this.failures.get("script");
      const outcome = isKept ? "refused" : await this.#store(part, isWork);
      if (outcome === "refused" && isWork) return await this.#becomeCopy(isKept ? "original" : "conflict");
      if (outcome === "deleted" && isWork) return this.#storeAgain();
      if (this.#changes.get(part) === change) this.#changes.delete(part);
      this.failures.delete(part);
    } catch (error) {
      this.failures.set(part, error);
    }
  }

  async #store(part: Part, isWork: boolean): Promise<"stored" | "refused" | "deleted"> {
    const stamp = (this.#lastStamp = isWork ? newId() : undefined);
    const title = part === "script" ? this.#newTitle : undefined;
    const end = part === "simulation" ? this.parts.simulation?.end : undefined;
    let isDeleted = false;
    const isWritten = await write(this.head.id, { [part]: this.parts[part] }, (stored) => {
      isDeleted = !stored && this.#wasStored;
      const head = stored ?? this.head;
      const isBehind = stampOf(head, part) !== stampOf(this.head, part);
      // Two tabs may be playing the same simulation by themselves, and the one that is further on counts.
      if (isDeleted || isBehind || (!isWork && end !== undefined && end < (head.end ?? 0))) return undefined;
      const stamps = stamp ? { ...head.stamps, [part]: stamp } : head.stamps;
      return { ...head, title: title ?? head.title, end: end ?? head.end, stamps };
    });
    if (!isWritten) return isDeleted ? "deleted" : "refused";
    this.#wasStored = true;
    if (title === this.#newTitle) this.#newTitle = undefined;
    if (stamp) this.#stamp(part, stamp);
    return "stored";
  }

  /** Another tab has deleted it, but this one is still at work on it. */
  #storeAgain(): void {
    this.#wasStored = false;
    this.head = { ...this.head, end: undefined };
    for (const part of PARTS) this.#change(part, false);
  }

  async #becomeCopy(reason: "conflict" | "original"): Promise<void> {
    const { title } = this.head;
    this.head = { ...this.head, id: newId(), title: freeTitle(title, [this.head, ...(await readHeads())]) };
    this.#keepsSimulation = false;
    this.#newTitle = undefined;
    this.#storeAgain();
    this.events?.copied(title, reason);
  }
}
