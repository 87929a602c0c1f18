// Inflates gzip. It is loaded on demand, with its library.

import { Inflate } from "pako";
import { checkInflated } from "./limit.js";

/** Stops as soon as the limit is passed, whatever size the file declares. */
export function gunzip(bytes: Uint8Array): Uint8Array {
  const inflater = new Inflate();
  const keep = inflater.onData.bind(inflater);
  let length = 0;
  inflater.onData = (chunk) => {
    checkInflated((length += chunk.length));
    keep(chunk);
  };
  inflater.push(bytes, true);
  if (inflater.err || !inflater.result) throw new Error(`its gzip is damaged or cut short (${inflater.msg})`);
  return inflater.result;
}
