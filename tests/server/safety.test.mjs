// Who may reach a server, and what a bad request does to it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { serve } from "lagline/server";
import { Client, serveFor } from "./support.mjs";

const LOGIN = "/session/v1/login-request";
const QUERY = "/queries/v1/query-request";
const JSON_TYPE = { "content-type": "application/json" };

/** Unlike `fetch`, it sends any header and path just as they are. */
async function send({ settings: { host, port } }, path, headers, body) {
  const sent = request({ host, port, path, headers, method: body === undefined ? "GET" : "POST" }).end(body);
  const [response] = await once(sent, "response");
  return { status: response.statusCode, body: await text(response) };
}

test("a request with a foreign Host or Origin is refused", async (t) => {
  const server = await serveFor(t);
  const calls = { [LOGIN]: '{"data":{}}', "/call": '{"method":"execute","args":["create table t (a int)"]}' };
  for (const [path, body] of Object.entries(calls)) {
    for (const headers of [
      { host: "pages.example" },
      { host: "127.0.0.1.example" },
      { origin: "http://pages.example" },
      { origin: "null" },
      { origin: "http://127.0.0.1:1" },
    ]) {
      assert.equal((await send(server, path, { ...JSON_TYPE, ...headers }, body)).status, 403, JSON.stringify(headers));
    }
  }
  assert.equal((await send(server, "/call", { "content-type": "text/plain" }, calls["/call"])).status, 415);
  assert.deepEqual(server.simulator.catalog(), []);
  assert.equal((await send(server, "/call", { ...JSON_TYPE, origin: server.url }, calls["/call"])).status, 200);
  assert.equal(server.simulator.catalog().length, 1);
});

test("an address other than loopback needs a password, and a password guards the page too", async (t) => {
  await assert.rejects(serve({ host: "0.0.0.0" }), /needs a password/);
  await assert.rejects(serve({ host: "0.0.0.0", password: "" }), /must not be empty/);
  const server = await serveFor(t, { password: "sesame" });
  for (const PASSWORD of [undefined, "", "Sesame"])
    assert.equal((await Client.logIn(server, { PASSWORD })).login.code, "390100");
  assert.deepEqual(await (await Client.logIn(server, { PASSWORD: "sesame" })).rows("select 1"), ["1"]);
  const call = (login) =>
    send(server, "/call", { ...JSON_TYPE, authorization: `Basic ${btoa(login)}` }, '{"method":"graph","args":[]}');
  assert.deepEqual([(await call("me:wrong")).status, (await call("me:sesame")).status], [401, 200]);
});

test("a malformed or oversized request gets an error, and the server goes on", async (t) => {
  const server = await serveFor(t);
  const client = await Client.logIn(server);
  const headers = { authorization: `Snowflake Token="${client.token}"` };
  const zipped = { ...headers, "content-encoding": "gzip" };
  for (const body of ["{", "[]", "null"]) assert.equal((await send(server, QUERY, headers, body)).status, 400);
  assert.equal((await send(server, QUERY, zipped, "not gzip")).status, 400);
  assert.equal((await send(server, QUERY, zipped, gzipSync(Buffer.alloc(65 * 2 ** 20, " ")))).status, 413);
  assert.equal((await send(server, LOGIN, {}, Buffer.alloc(2 * 2 ** 20, " "))).status, 413);
  assert.equal((await send(server, "/queries/elsewhere", headers)).status, 404);
  const odd = [
    { sqlText: 1 },
    { bindings: { 2: {} } },
    { bindings: { 1: { type: "DATE", value: "soon" } } },
    { parameters: "none" },
  ];
  for (const more of odd)
    assert.match((await client.request("select ?", more)).message, /^Lagline: .*(must be|is not)/);
  assert.match((await send(server, "/call", JSON_TYPE, '{"method":"close","args":[]}')).body, /method must be/);
  assert.deepEqual(await client.rows("select 1"), ["1"]);
});

test("a client reaches no file of the server's, and no result without its secret", async (t) => {
  const server = await serveFor(t);
  const client = await Client.logIn(server);
  for (const path of ["/../../package.json", "/%2e%2e/%2e%2e/package.json", "/..%2f..%2fpackage.json"]) {
    assert.equal((await send(server, path)).status, 404, path);
  }
  // The path of a PUT is for the driver to read. The server only hands it back.
  const { data } = await client.request(`put file://${import.meta.filename} @~`);
  assert.deepEqual([data.src_locations, data.stageInfo.endPoint], [[import.meta.filename], new URL(server.url).host]);
  assert.deepEqual(await client.rows("list @~"), []);

  const [{ url }] = (await client.request("select seq4() from table(generator(rowcount => 50000))")).data.chunks;
  assert.equal((await fetch(url)).status, 200);
  assert.equal((await fetch(url.replace(/.\/1$/, "_/1"))).status, 404);
});

test("as the proxy that dbt is given, it passes nothing on", async (t) => {
  const [server, beyond] = [await serveFor(t), await serveFor(t)];
  assert.equal((await send(server, `${beyond.url}${LOGIN}`, {}, '{"data":{}}')).status, 400);
  const { host, port } = server.settings;
  const tunnel = request({ host, port, method: "CONNECT", path: new URL(beyond.url).host }).end();
  await assert.rejects(once(tunnel, "connect"), { code: "ECONNRESET" });
});
