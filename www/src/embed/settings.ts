// The attributes of <lagline-sim>, checked.

import type { Beginning } from "../session/session.ts";

export const PANELS = ["clock", "dag", "inspector", "timeline", "editor", "results"] as const;

export type PanelName = (typeof PANELS)[number];

export interface Settings {
  panels: PanelName[];
  autoplay: boolean;
  speed: number;
  /** A duration, which only the engine can read. */
  span: string;
  select: string | null;
  height: string | null;
  theme: string | null;
  beginning: Beginning;
  engine: { wasm?: string; worker?: string; sandbox?: string; jinja?: string };
}

export function readSettings(element: Element): Settings {
  const given = (name: string): string | undefined => element.getAttribute(name) ?? undefined;
  /** `parse` gives NaN or false for a value that it cannot take. */
  const read = <Value>(name: string, expected: string, parse: (text: string) => Value | false): Value | undefined => {
    const text = given(name);
    const value = text === undefined ? undefined : parse(text.trim());
    if (value === false || Number.isNaN(value))
      throw new Error(`${name}="${text}" is not understood. Use ${expected}.`);
    return value;
  };
  return {
    panels: read("panels", `some of: ${PANELS.join(" ")}`, readPanels) ?? ["clock", "dag", "timeline"],
    autoplay:
      read("autoplay", "it with no value, or leave it out", (text) => ["", "true", "autoplay"].includes(text)) ?? false,
    speed:
      read("speed", 'a number from 1 up, or "max"', (text) =>
        text === "max" ? Infinity : Number(text) >= 1 && Number(text),
      ) ?? 30,
    span: given("window") ?? "15 minutes",
    select: given("select") ?? null,
    height: read("height", 'a CSS length such as "480px"', readHeight) ?? null,
    theme:
      read("theme", '"light", "dark" or "auto"', (text) => ["light", "dark", "auto"].includes(text) && text) ?? null,
    beginning: {
      setup: given("setup"),
      seed: read("seed", "a whole number", (text) => /^\d{1,15}$/.test(text) && Number(text)),
      start: given("start"),
      advance: given("elapsed"),
      assumptions: read("assume", 'pairs such as "scale=1000"', readAssumptions),
    },
    engine: { wasm: given("wasm"), worker: given("worker"), sandbox: given("sandbox"), jinja: given("jinja") },
  };
}

function readPanels(text: string): PanelName[] | false {
  const names = text.split(/[\s,]+/);
  return names.every((name): name is PanelName => PANELS.some((panel) => panel === name)) && names;
}

function readHeight(text: string): string | false {
  const length = /^\d+$/.test(text) ? `${text}px` : text;
  return CSS.supports("height", length) && length;
}

function readAssumptions(text: string): Record<string, number> | false {
  const pairs = text.split(/[\s,]+/).map((pair) => pair.split("="));
  const figures = pairs.map(([name = "", value = ""]) => [name, parseFloat(value)] as const);
  return figures.every(([, value]) => value >= 0) && Object.fromEntries(figures);
}
