// The page for an <iframe>: one figure, with its script in the fragment and its attributes in the query.

import { messageOf } from "../format.ts";
import { decodeLink, isLink } from "../playground/link.ts";
import { register } from "./element.ts";

/** Anyone can write a link, so it may not choose what code is loaded or where the reader is sent. */
const ALLOWED = ["panels", "autoplay", "speed", "seed", "start", "elapsed", "window", "select", "assume", "theme"];

async function createElement(): Promise<HTMLElement> {
  if (!isLink(location.hash))
    throw new Error("This frame has no script. Copy its address from Share in the playground.");
  const element = document.createElement("lagline-sim");
  for (const [name, value] of new URLSearchParams(location.search)) {
    // Sites add parameters of their own to an address, such as utm_source.
    if (ALLOWED.includes(name)) element.setAttribute(name, value);
  }
  element.setAttribute("height", "100dvh");

  const { script } = await decodeLink(location.hash);
  element.append(Object.assign(document.createElement("pre"), { textContent: script }));
  return element;
}

register(new URL("index.html", location.href).href);
document.body.append(await createElement().catch(messageOf));
