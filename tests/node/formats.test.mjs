// Data files that are not plain text: gzip, Parquet and workbooks.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { DuckDBInstance } from "@duckdb/node-api";
import { strToU8, zipSync } from "fflate";
import { createSimulator, readTable } from "lagline";
import { CLI, folderWith, node } from "./support.mjs";

/** Through JSON, as the playground stores it. */
async function load(content, { script = "select * from t", ...options } = {}) {
  const file = JSON.parse(JSON.stringify(await readTable(content, { name: "f", ...options })));
  return (await createSimulator()).load(script, { tables: { t: file } });
}

const rowsOf = async (...args) => (await load(...args)).at(-1).text();

async function parquet(context, query, codec = "snappy") {
  const path = join(folderWith(context, {}), "t.parquet");
  const connection = await (await DuckDBInstance.create()).connect();
  await connection.run(`copy (${query}) to '${path}' (compression ${codec}, row_group_size 2048)`);
  return readFileSync(path);
}

const text = (value) => `t="inlineStr"><is><t xml:space="preserve">${value}</t></is>`;
const number = (value) => `><v>${value}</v>`;
const date = (serial) => `s="1"><v>${serial}</v>`;

/** Each sheet is given as its rows by number. */
function workbook(sheets) {
  const names = Object.keys(sheets);
  const row = ([at, cells]) =>
    `<row r="${at}">${cells.map((cell, index) => `<c r="${"ABCDEF"[index]}${at}" ${cell}</c>`).join("")}</row>`;
  const type = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const each = (write) => names.map(write).join("");
  const parts = {
    "xl/workbook.xml": `<workbook xmlns:r="${type}"><sheets>${each((name) => `<sheet name="${name}" r:id="${name}"/>`)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="s" Type="${type}/styles" Target="styles.xml"/>${each((name) => `<Relationship Id="${name}" Type="${type}/worksheet" Target="worksheets/${name}.xml"/>`)}</Relationships>`,
    "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>',
  };
  for (const [name, rows] of Object.entries(sheets)) {
    const data = typeof rows === "string" ? rows : Object.entries(rows).map(row).join("");
    parts[`xl/worksheets/${name}.xml`] = `<worksheet><sheetData>${data}</sheetData></worksheet>`;
  }
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}

test("gzip is read whole, whatever it holds and in however many members", async () => {
  assert.deepEqual(await rowsOf(Buffer.concat([gzipSync("a\n1\n"), gzipSync("2\n")])), [["1"], ["2"]]);
  assert.deepEqual(await rowsOf(gzipSync("1\n2"), { name: "f.json.gz" }), [["1"], ["2"]]);
});

test("gzip that is damaged, cut short or huge is refused", async () => {
  const good = gzipSync("a\n1\n2\n", { level: 0 });
  const flipped = Buffer.from(good).fill("3", good.length - 10, good.length - 9);
  for (const bytes of [
    flipped,
    good.subarray(0, -4),
    good.subarray(0, 17),
    Buffer.concat([good, good.subarray(0, 17)]),
  ])
    await assert.rejects(rowsOf(bytes), /Cannot read f: its gzip is damaged/);
  const bomb = Buffer.concat(Array(5000).fill(gzipSync(Buffer.alloc(2 ** 22))));
  await assert.rejects(rowsOf(bomb), /Cannot read f: it inflates to more than 256 MiB/);
  await assert.rejects(rowsOf(gzipSync("a\n".repeat(6e6))), /Cannot read f: it has more than 5,000,000 rows/);
});

test("Parquet keeps its types and every digit", async (context) => {
  const bytes = await parquet(
    context,
    `select 9007199254740993 as big, -1234567890123456789012.345::decimal(30, 3) as price, 1.50::decimal(4, 2) as small,
       '-inf'::double as ratio, '007' as code, 'NULL' as word, '' as blank, null::int as missing, true as paid,
       date '1969-12-31' as "Sold On", time '01:02:03.5' as clock, '1969-12-31 23:59:59.123456789'::timestamp_ns as wall,
       timestamptz '2026-01-05 17:00:00+00' as instant, '\\x00\\xFF'::blob as bytes,
       {'p': 12345678901234567.89, 'tags': ['a', null]} as doc, [1, 2] as list, map {'k': 1} as pairs`,
  );
  const [result, exact] = (await load(bytes, { script: "select * from t; select date_part(ns, wall) from t" })).slice(
    -2,
  );
  const found = result.columns.map(
    ({ name, type }, at) => `${name} ${type.replace(/\(\d+\)/, "")} ${result.text()[0][at]}`,
  );
  assert.deepEqual(found, [
    "BIG NUMBER(38,0) 9007199254740993",
    "PRICE NUMBER(30,3) -1234567890123456789012.345",
    "SMALL NUMBER(4,2) 1.50",
    "RATIO FLOAT -inf",
    "CODE VARCHAR 007",
    "WORD VARCHAR NULL",
    "BLANK VARCHAR ",
    "MISSING NUMBER(38,0) null",
    "PAID BOOLEAN TRUE",
    "SOLD_ON DATE 1969-12-31",
    "CLOCK TIME 01:02:03",
    "WALL TIMESTAMP_NTZ 1969-12-31 23:59:59.123",
    "INSTANT TIMESTAMP_LTZ 2026-01-05 09:00:00.000 -0800",
    "BYTES BINARY 00FF",
    'DOC OBJECT {"p":12345678901234567.89,"tags":["a",null]}',
    "LIST ARRAY [1,2]",
    'PAIRS OBJECT {"k":1}',
  ]);
  assert.deepEqual(exact.text(), [["123456789"]]);
});

test("Parquet is read under each codec, across row groups, and refused when damaged", async (context) => {
  const script = "select count(*), sum(id), count(distinct word) from t";
  let bytes;
  for (const codec of ["uncompressed", "snappy", "gzip", "zstd", "brotli", "lz4"]) {
    bytes = await parquet(context, "select range as id, 'w' || range % 7 as word from range(5000)", codec);
    assert.deepEqual(await rowsOf(bytes, { script }), [["5000", "12497500", "7"]], codec);
  }
  await assert.rejects(rowsOf(bytes.subarray(0, -9)), /Cannot read f: its Parquet is damaged/);
  assert.deepEqual(await rowsOf(await parquet(context, "select 1 as a limit 0")), []);
});

test("Parquet fills a table of other types, or its only VARIANT column", async (context) => {
  const bytes = await parquet(context, "select 7 as id, '31.01.2026' as day, 1.25 as price");
  const script = "create table t (id string, day date, price float); select * from t";
  assert.deepEqual(await rowsOf(bytes, { script }), [["7", "2026-01-31", "1.25"]]);
  assert.deepEqual(await rowsOf(bytes, { script: "create table t (v variant); select * from t" }), [
    ['{"day":"31.01.2026","id":7,"price":1.25}'],
  ]);
});

const BOOK = workbook({
  Empty: {},
  Cover: { 1: [text("Exported today")] },
  Orders: {
    1: [text("Sales")],
    3: ["id", "code", "price", "day", "at", "clock"].map(text),
    4: [number(1), text(" 007 "), number("19.989999999999998"), date(46053), date(46053.5), date(0.25)],
    5: [text(2), text("NULL"), number("1E-3"), date(46054), date(46054), date(0.75)],
  },
  People: { 1: [text("name")], 2: [text("Null")] },
});

test("a workbook's cells are what Excel shows, and what is left out gets a notice", async () => {
  const results = await load(BOOK);
  assert.deepEqual(results.at(-1).text(), [
    ["1", " 007 ", "19.990", "2026-01-31", "2026-01-31 12:00:00.000", "06:00:00"],
    ["2", "NULL", "0.001", "2026-02-01", "2026-02-01 00:00:00.000", "18:00:00"],
  ]);
  assert.deepEqual(
    results.flatMap(({ notices }) => notices.map(({ message }) => message)),
    [
      "The header of f is on row 3. What stands above it was left out.",
      "f has the sheets Cover, Orders, People. Only Orders was read.",
    ],
  );
});

test("a sheet can be named", async (context) => {
  await assert.rejects(rowsOf(BOOK, { sheet: "x" }), /Its sheets are: Cover, Orders, People/);
  const cwd = folderWith(context, { "a.sql": "select * from t", "b.xlsx": BOOK });
  assert.match(node([CLI, "run", "a.sql", "--table", "t=b.xlsx#people"], { cwd }).stdout, /^Null$/m);
});

test("a workbook that is damaged, old or huge is refused", async () => {
  for (const bytes of [BOOK.subarray(0, 300), zipSync({ "a.csv": strToU8("a\n1") })])
    await assert.rejects(rowsOf(bytes), /Cannot read f: it is damaged, or is no \.xlsx/);
  await assert.rejects(rowsOf(Buffer.from("d0cf11e0a1b11ae1", "hex")), /Save it as plain \.xlsx/);
  const far = workbook({ Far: '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>' });
  await assert.rejects(rowsOf(far), /more than 20,000,000 cells/);
  const inflating = Buffer.from(zipSync({ "a.xml": randomBytes(2 ** 19) }));
  inflating.writeUInt32LE(2 ** 28 + 1, inflating.lastIndexOf("PK\x01\x02") + 24);
  await assert.rejects(rowsOf(inflating), /inflates to more than 256 MiB/);
});
