// Requests and replies, and the rules on who may send them.

import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { BlockList, isIP } from "node:net";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { checkObject } from "../checks.js";
import { messageOf } from "../errors.js";

/** Before inflating and after. A script may have 16 MiB, and bound values come on top. */
export const MAX_REQUEST_BYTES = 64 * 2 ** 20;

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

export interface Reply {
  status?: number;
  type?: string;
  headers?: Record<string, string>;
  body: string | Uint8Array;
}

/** A request that is refused as HTTP, before it means anything to the account. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers?: Record<string, string>,
  ) {
    super(message);
  }
}

export function json(value: unknown): Reply {
  return { type: "application/json", body: JSON.stringify(value) };
}

export function send(response: ServerResponse, { status = 200, type, headers, body }: Reply): void {
  response.writeHead(status, {
    "content-type": type ?? "application/octet-stream",
    "content-length": Buffer.byteLength(body),
    "cache-control": "no-cache",
    "x-content-type-options": "nosniff",
    // In another site's frame, a click could be steered onto a button that runs SQL.
    "content-security-policy": "frame-ancestors 'none'",
    ...headers,
  });
  response.end(body);
}

export function isLoopback(host: string): boolean {
  const address = host.replace(/^\[(.*)\]$/, "$1");
  return host === "localhost" || (isIP(address) > 0 && LOOPBACK.check(address, isIP(address) === 6 ? "ipv6" : "ipv4"));
}

/**
 * The request's address. A web page can send requests to loopback, and can point a name of its own there. The first
 * shows in Origin, and the second in Host.
 */
export function admit(request: IncomingMessage, acceptsAnyHost: boolean): URL {
  const { host = "", origin } = request.headers;
  const address = `http://${host}${request.url}`;
  if (!/^[\w.:[\]-]+$/.test(host) || !request.url?.startsWith("/") || !URL.canParse(address)) {
    throw new HttpError(400, "The request needs a Host header and a path.");
  }
  const url = new URL(address);
  if (!acceptsAnyHost && !isLoopback(url.hostname)) {
    throw new HttpError(403, `The host ${url.hostname} is refused. Connect to 127.0.0.1 or localhost.`);
  }
  if (origin !== undefined && origin !== url.origin) throw new HttpError(403, "A page of another origin is refused.");
  return url;
}

export function isPassword(given: unknown, password: string | undefined): boolean {
  const hash = (text: string): Buffer => createHash("sha256").update(text).digest();
  return password === undefined || (typeof given === "string" && timingSafeEqual(hash(given), hash(password)));
}

/** What passes the limit is read and dropped, since a client that is still sending would not hear the refusal. */
export async function readBytes(request: IncomingMessage, limit: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    length += chunk.length;
    if (length <= limit) chunks.push(chunk);
  }
  if (length > limit) throw tooLarge(limit);
  return Buffer.concat(chunks);
}

export async function readJson(request: IncomingMessage, limit = MAX_REQUEST_BYTES): Promise<Record<string, unknown>> {
  const sent = await readBytes(request, limit);
  try {
    const isZipped = request.headers["content-encoding"] === "gzip" && sent.length > 0;
    const bytes = isZipped ? await promisify(gunzip)(sent, { maxOutputLength: limit }) : sent;
    return bytes.length === 0 ? {} : checkObject("The body", JSON.parse(bytes.toString()) as Record<string, unknown>);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE") throw tooLarge(limit);
    throw new HttpError(400, `The request's body cannot be read. ${messageOf(error)}`);
  }
}

function tooLarge(limit: number): HttpError {
  return new HttpError(413, `This request can be at most ${limit / 2 ** 20} MiB, after inflating too.`);
}
