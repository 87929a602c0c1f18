// Starts servers, and speaks the drivers' protocol to them without a driver.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { serve } from "lagline/server";
import { CLI } from "../node/support.mjs";

/** Its clock stands still, unless the options say otherwise. */
export async function serveFor(context, options) {
  const server = await serve({ speed: 0, ...options });
  context.after(() => server.close());
  return server;
}

/** `lagline serve` in a process of its own. */
export async function spawnServer(context, args, options) {
  const child = spawn(process.execPath, [CLI, "serve", "--port", "0", ...args], options);
  const exited = once(child, "exit");
  context.after(() => child.kill("SIGKILL"));
  let printed = "";
  child.stderr.on("data", (text) => (printed += text));
  const ready = new Promise((resolve) =>
    child.stdout.on("data", (text) => (printed += text).includes("threads") && resolve()),
  );
  await Promise.race([ready, exited.then(() => assert.fail(printed))]);
  const stop = (signal) => (child.kill(signal), exited);
  return { url: /http:\S+\d/.exec(printed)[0], printed, stop };
}

export async function until(isDone) {
  while (!(await isDone())) await setTimeout(10);
}

export class Client {
  static async logIn({ url }, { query = {}, ...data } = {}) {
    const client = Object.assign(new Client(), { url });
    client.login = await client.call(`/session/v1/login-request?${new URLSearchParams(query)}`, { data });
    client.token = client.login.data.token;
    return client;
  }

  /** Without a body, it is a GET. */
  async call(path, body, token = this.token) {
    const headers = { authorization: `Snowflake Token="${token}"` };
    return (
      await fetch(this.url + path, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) })
    ).json();
  }

  request(sqlText, more = {}, requestId = crypto.randomUUID()) {
    return this.call(`/queries/v1/query-request?requestId=${requestId}`, { sqlText, ...more });
  }

  /** Each as its values with bars between. */
  async rows(sql, more) {
    const { success, message, data } = await this.request(sql, more);
    assert.ok(success, message);
    return data.rowset.map((row) => row.join(" | "));
  }

  async script(sql) {
    await this.rows(sql, { parameters: { MULTI_STATEMENT_COUNT: 0 } });
  }

  async start(sql) {
    return (await this.request(sql, { asyncExec: true })).data.queryId;
  }

  async status(id) {
    return (await this.call(`/monitoring/queries/${id}`)).data.queries[0].status;
  }

  result(id) {
    return this.call(`/queries/${id}/result`);
  }

  logOut() {
    return this.call("/session?delete=true", {});
  }
}
