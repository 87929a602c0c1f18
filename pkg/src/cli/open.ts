// `lagline open`: serves the playground on loopback.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer, type IncomingMessage, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { checkWhole } from "../checks.js";
import { messageOf } from "../errors.js";
import { readSiteFile, SITE } from "../server/site.js";
import { type Command, ExitCode, readFlags, readNumber } from "./command.js";
import { readSource } from "./sources.js";

const FLAGS = { port: { type: "string", default: "0" }, "no-browser": { type: "boolean" } } as const;
const HOST = "127.0.0.1";
const SCRIPT_NAME = "open.sql";
const PLAIN_TEXT = "text/plain; charset=utf-8";
const OPENERS: Record<string, string> = { darwin: "open", win32: "explorer" };

const help = `Usage: lagline open [FILE] [options]

Serves the playground on this machine only, with FILE in its editor, until you press Ctrl+C. The page follows FILE
as you save it, and never writes to it.

  --port N             The port (default: any free one)
  --no-browser         Only prints the address`;

type ReadScript = () => Promise<Answer>;

interface Answer {
  status: number;
  body: string | Uint8Array;
  headers?: Record<string, string>;
}

export const open: Command = {
  help,
  async run(args) {
    const { values: flags, positionals } = readFlags(args, FLAGS);
    const [path, ...others] = positionals;
    if (others.length > 0) throw new Error("open takes one file. To join several: cat *.sql | lagline open -");
    const port = checkWhole("--port", readNumber("--port", flags.port), 0, 65_535);
    const readScript = path === undefined ? undefined : await scriptReader(path);
    if (!existsSync(new URL("index.html", SITE))) throw new Error("The playground is not built. Run npm run build.");

    const server = await listen(port, readScript);
    const address = `http://${HOST}:${(server.address() as AddressInfo).port}/${readScript ? `?src=${SCRIPT_NAME}` : ""}`;
    console.log(`The playground is at ${address}\nPress Ctrl+C to stop.`);
    if (!flags["no-browser"]) openBrowser(address);
    await once(server, "close");
    return ExitCode.success;
  },
};

/** A file is read again for each request, so that the page can pick up edits. */
async function scriptReader(path: string): Promise<ReadScript> {
  const { name, text } = await readSource(path);
  // By this the page names the script, and tells it from another that was served on the same port.
  const headers = { "lagline-path": encodeURIComponent(path === "-" ? name : resolve(path)) };
  return async () => {
    try {
      return { status: 200, body: path === "-" ? text : (await readSource(path)).text, headers };
    } catch (error) {
      return { status: 404, body: messageOf(error), headers };
    }
  };
}

async function listen(port: number, readScript: ReadScript | undefined): Promise<Server> {
  const server = createServer(async (request, response) => {
    const notFound: Answer = { status: 404, body: "Not found" };
    const { status, body, headers } = await answer(request, readScript).catch(() => notFound);
    const always = { "cache-control": "no-cache", "x-content-type-options": "nosniff" };
    response.writeHead(status, { ...always, "content-type": PLAIN_TEXT, ...headers }).end(body);
  });
  try {
    await once(server.listen(port, HOST), "listening");
  } catch (cause) {
    throw new Error(`Cannot serve on port ${port} (${messageOf(cause)}). Choose another with --port.`, { cause });
  }
  return server;
}

async function answer(request: IncomingMessage, readScript: ReadScript | undefined): Promise<Answer> {
  // Another site could point its own name at loopback, and then read the script.
  if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(request.headers.host ?? "")) return { status: 403, body: "Forbidden" };
  // Parsing resolves every `..`, so the path stays inside the site.
  const path = new URL(request.url ?? "/", `http://${HOST}`).pathname.replace(/\/$/, "/index.html");
  if (readScript && path === `/${SCRIPT_NAME}`) return readScript();
  const { body, type } = await readSiteFile(path);
  return { status: 200, body, headers: { "content-type": type } };
}

function openBrowser(address: string): void {
  spawn(OPENERS[process.platform] ?? "xdg-open", [address], { stdio: "ignore", detached: true })
    .on("error", () => console.log("No browser could be started, so open that address yourself."))
    .unref();
}
