// HTML that puts a script in another page, as an element or as a frame, and what would keep it from running there.

import { createWorkerSimulator, type WorkerOptions } from "lagline/worker";
import { messageOf } from "../format.ts";
import type { Session } from "../session/session.ts";
import { encodeLink } from "./link.ts";

const LOADER = "embed/lagline.js";
const DEFAULTS = { seed: 1, start: "2026-01-05T17:00:00.000Z" };

export interface Snippets {
  element: string;
  frame: string;
  warnings: string[];
}

function escape(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");
}

export async function snippetsOf(session: Session, signal: AbortSignal): Promise<Snippets> {
  const { script, player, headStart, tables } = session;
  const conditions = await session.conditions();
  const { seed = DEFAULTS.seed, start = DEFAULTS.start, assumptions = {} } = conditions;
  const [{ failure, lacking }, hosting] = await Promise.all([
    rehearse(script, { ...conditions, signal }),
    hostingWarning(),
  ]);
  const figures = Object.entries(assumptions).map(([name, value]) => `${name}=${value}`);
  const settings = new URLSearchParams({ speed: player.speed === Infinity ? "max" : String(player.speed) });
  if (seed !== DEFAULTS.seed) settings.set("seed", String(seed));
  if (new Date(start).toISOString() !== DEFAULTS.start) settings.set("start", new Date(start).toISOString());
  if (headStart) settings.set("elapsed", typeof headStart === "number" ? `${headStart / 1000} seconds` : headStart);
  if (figures.length > 0) settings.set("assume", figures.join(" "));
  // Without that panel, a figure refuses a script that fails.
  if (failure) settings.set("panels", "clock dag timeline results");
  const attributes = Array.from(settings, ([name, value]) => `${name}="${escape(value)}"`).join(" ");
  const address = (path: string): string => escape(new URL(path, location.href).href);
  const frame = address(`frame.html?autoplay&${settings.toString()}${await encodeLink({ script })}`);
  const warnings = [
    lacking && `A figure will not run until the script has a line "-- @var ${lacking} = VALUE".`,
    Object.keys(tables).length > 0 && "A figure leaves out the data files. Put their tables and rows in the script.",
    failure && `A statement fails, and the figure will show its error. ${failure}`,
    hosting,
  ];
  return {
    element: `<script type="module" src="${address(LOADER)}"></script>
<lagline-sim autoplay ${attributes}><pre><code>${escape(script)}</code></pre></lagline-sim>`,
    frame: `<iframe title="A simulated pipeline" src="${frame}" width="100%" height="720" style="border: 0"></iframe>`,
    warnings: warnings.filter((warning) => typeof warning === "string"),
  };
}

/** The script may have been edited since it last ran, and a figure has no data files. */
async function rehearse(script: string, conditions: WorkerOptions): Promise<{ failure?: string; lacking?: string }> {
  const simulator = await createWorkerSimulator({ ...conditions, record: false });
  try {
    const { variables } = await simulator.needs(script);
    const lacking = variables.find(({ value, isRequired }) => isRequired && value === null)?.name;
    if (lacking) return { lacking };
    const results = await simulator.load(script, { onError: "continue", maxRows: 0, signal: conditions.signal });
    const error = results.find((result) => result.error)?.error;
    return error ? { failure: `Line ${error.span.line}: ${error.message}` } : {};
  } catch (error) {
    return { failure: messageOf(error) };
  } finally {
    simulator.close();
  }
}

async function hostingWarning(): Promise<string | undefined> {
  const response = await fetch(LOADER, { method: "HEAD" }).catch(() => undefined);
  const isShared = response?.ok && response.headers.has("access-control-allow-origin");
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
  const facts = [
    isLocal && "This playground is served from your own machine, so nobody else can load its links or figures.",
    !isShared &&
      "This site sends no Access-Control-Allow-Origin header, so the element works only in its own pages. Elsewhere, use the frame.",
  ];
  return facts.filter(Boolean).join(" ") || undefined;
}
