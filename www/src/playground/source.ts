// The script that the address names with `?src=`: a file on this site, or the one that `lagline open` serves.

import { readText } from "lagline/worker";
import { fingerprintOf } from "./work.ts";

/** `lagline open` sends the file's full path in this header. */
const PATH_HEADER = "lagline-path";

export interface Source {
  /** That of its draft. */
  id: string;
  title: string;
  script: string;
  /** Whether it is a file on this machine, which is worth watching. */
  isLocal: boolean;
}

export async function fetchSource(name: string): Promise<Source> {
  const address = new URL(name, location.href);
  if (address.origin !== location.origin)
    throw new Error(
      `The playground opens scripts only from its own site, and ${name} is elsewhere. Download it, and open the file.`,
    );
  const response = await fetch(address, { cache: "no-cache" });
  const header = response.headers.get(PATH_HEADER);
  const path = header === null ? name : decodeURIComponent(header);
  if (!response.ok && header !== null) throw new Error(await response.text());
  if (!response.ok) throw new Error(`${name} could not be loaded (HTTP ${response.status}). Check the address.`);
  return {
    id: `file-${fingerprintOf(header ?? address.href)}`,
    title: path.split(/[\\/]/).at(-1) || name,
    script: readText(await response.arrayBuffer(), path),
    isLocal: header !== null,
  };
}
