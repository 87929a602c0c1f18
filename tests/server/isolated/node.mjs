// Snowflake's driver for Node, used as an application would use it.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { gunzipSync } from "node:zlib";
import { folderWith } from "../../node/support.mjs";
import { snowflake } from "../sdk/index.mjs";
import { serveFor } from "../support.mjs";

snowflake.configure({ logLevel: "OFF" });

async function connect(server) {
  const connection = snowflake.createConnection({
    account: "lagline",
    username: "lagline",
    password: "lagline",
    accessUrl: server.url,
  });
  await promisify(connection.connect.bind(connection))();
  const start = (sqlText, options) => {
    let statement;
    const ended = new Promise((resolve, reject) => {
      statement = connection.execute({
        sqlText,
        ...options,
        complete: (error, it, rows) => (error ? reject(error) : resolve({ statement: it, rows })),
      });
    });
    return Object.assign(ended, { cancel: () => promisify(statement.cancel)() });
  };
  return { connection, start, rows: async (...args) => (await start(...args)).rows };
}

test("values, bound arrays, counts and errors", async (t) => {
  const { rows, start } = await connect(await serveFor(t));
  await rows("create table t (id int, price number(6, 2), name string, ok boolean)");
  const { statement } = await start("insert into t values (?, ?, ?, ?)", {
    binds: [
      [1, 2.5, "é", true],
      [2, null, null, false],
    ],
  });
  assert.equal(statement.getNumUpdatedRows(), 2);
  assert.deepEqual(await rows("select * from t where id = :1", { binds: [1] }), [
    { ID: 1, PRICE: 2.5, NAME: "é", OK: true },
  ]);
  const [row] = await rows(`select '2026-07-01 12:00:00.5 +05:30'::timestamp_tz tz, '1969-12-31'::date d,
    '1969-12-31 23:59:59.25'::timestamp_ntz ntz, '01:02:03'::time t, x'00FF' b, parse_json('{"a":[1]}') v, 'inf'::float f`);
  assert.deepEqual(
    [row.TZ.toJSON(), row.D.toJSON(), row.NTZ.getTime(), String(row.T), [...row.B], row.V, row.F],
    ["2026-07-01 12:00:00.500 +0530", "1969-12-31", -750, "01:02:03", [0, 255], { a: [1] }, Infinity],
  );
  await assert.rejects(rows("select * from nothing"), { code: "002003", sqlState: "42S02" });
});

test("chunks, asynchronous queries and cancelling", async (t) => {
  const server = await serveFor(t);
  const [one, other] = [await connect(server), await connect(server)];
  const many = await one.rows("select seq4() n, 'row ' || n s from table(generator(rowcount => 40000)) order by n");
  assert.ok(many.length === 40_000 && many.every(({ N, S }, index) => N === index && S === `row ${index}`));

  const queryId = (await one.start("select 7 n", { asyncExec: true })).statement.getQueryId();
  assert.deepEqual(await (await other.connection.getResultsFromQueryId({ queryId })).streamRows().toArray(), [
    { N: 7 },
  ]);

  for (const sql of ["create table t as select 1 a", "begin", "delete from t"]) await one.rows(sql);
  const blocked = other.start("update t set a = 2");
  const refused = assert.rejects(blocked, { code: "000604" });
  // Until the statement has reached the server, there is nothing to cancel.
  while (
    await blocked.cancel().then(
      () => false,
      () => true,
    )
  );
  await refused;
});

test("PUT and GET", async (t) => {
  const folder = folderWith(t, { "orders.csv": "1,tea\n" });
  const { rows } = await connect(await serveFor(t));
  mkdirSync(join(folder, "out"));
  const [sent] = await rows(`put file://${folder}/orders.csv @~/in`);
  assert.deepEqual([sent.target, sent.status], ["orders.csv.gz", "UPLOADED"]);
  await rows(`get @~/in file://${folder}/out`);
  assert.equal(String(gunzipSync(readFileSync(join(folder, "out/orders.csv.gz")))), "1,tea\n");
});
