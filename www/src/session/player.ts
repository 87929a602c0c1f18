// Turns real time into virtual time while the clock plays.

import { DAY } from "../format.ts";

/** Virtual seconds per second. */
export const SPEEDS = [1, 5, 10, 30, 60, 300, 1800, 7200, Infinity];

const FRAME_MILLIS = 30;
/** A longer gap between frames means that the tab was hidden, and the clock should not leap. */
const LONGEST_GAP = 250;

export class Player {
  /** Whether the clock started by itself. The time that passes is then none of the reader's work. */
  isAutoplay = false;
  #speed = 30;
  #run: symbol | null = null;

  constructor(
    private readonly tick: (millis: number) => Promise<void>,
    private readonly changed: () => void,
  ) {}

  get playing(): boolean {
    return this.#run !== null;
  }

  get speed(): number {
    return this.#speed;
  }

  set speed(speed: number) {
    this.#speed = speed;
    this.changed();
  }

  play(isAutoplay = false): void {
    this.isAutoplay = isAutoplay;
    if (!this.playing) void this.#loop();
    this.changed();
  }

  /** Plays, unless the reader has asked for less motion. */
  autoplay(): void {
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) this.play(true);
  }

  pause(): void {
    this.#run = null;
    this.changed();
  }

  /** Pauses, and gives the way to go on as before. */
  hold(): () => void {
    const { playing, isAutoplay } = this;
    this.pause();
    return () => playing && this.play(isAutoplay);
  }

  toggle(): void {
    if (this.playing) this.pause();
    else this.play();
  }

  async #loop(): Promise<void> {
    const run = (this.#run = Symbol());
    let last = await nextFrame();
    while (this.#run === run) {
      const time = await nextFrame();
      if (time - last < FRAME_MILLIS || this.#run !== run) continue;
      const millis = Math.min(DAY, Math.round(Math.min(time - last, LONGEST_GAP) * this.#speed));
      last = time;
      await this.tick(millis);
    }
  }
}

function nextFrame(): Promise<number> {
  return new Promise((resolve) => requestAnimationFrame(resolve));
}
