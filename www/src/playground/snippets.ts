// HTML that puts a script in another page, as an element or as a frame.

import type { Session } from "../session/session.ts";
import { encodeLink } from "./link.ts";

const DEFAULT_SEED = 1;

export interface Snippets {
  element: string;
  frame: string;
}

function escape(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");
}

export async function snippetsOf(session: Session): Promise<Snippets> {
  const { script, player } = session;
  const { seed = DEFAULT_SEED, assumptions = {} } = await session.conditions();
  const figures = Object.entries(assumptions).map(([name, value]) => `${name}=${value}`);
  const settings = new URLSearchParams({ speed: player.speed === Infinity ? "max" : String(player.speed) });
  if (seed !== DEFAULT_SEED) settings.set("seed", String(seed));
  if (figures.length > 0) settings.set("assume", figures.join(" "));
  const attributes = Array.from(settings, ([name, value]) => `${name}="${escape(value)}"`).join(" ");
  const address = (path: string): string => escape(new URL(path, location.href).href);
  const frame = address(`frame.html?autoplay&${settings.toString()}${await encodeLink({ script })}`);
  return {
    element: `<script type="module" src="${address("embed/lagline.js")}"></script>
<lagline-sim autoplay ${attributes}><pre><code>${escape(script)}</code></pre></lagline-sim>`,
    frame: `<iframe title="A simulated pipeline" src="${frame}" width="100%" height="720" style="border: 0"></iframe>`,
  };
}
