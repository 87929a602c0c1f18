// SQL as deep as tools generate it gives the right rows, in a query and through incremental refreshes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { createSimulator } from "lagline";
import { list, script } from "./text.mjs";

const ctes = (count, step, first = "t") =>
  `with c0 as (select id, x from ${first}), ${list(count, (i) => `c${i + 1} as (${step(`c${i}`)})`)}
  select id, x from c${count}`;
const addOne = (last) => `select id, x + 1 as x from ${last} where x > 0`;
const addOwnCount = (last) =>
  `select p.id, p.x + g.n as x from ${last} p join (select id, count(*) as n from ${last} group by id) g on g.id = p.id`;
const split = (last) =>
  `select id, x + 1 as x from ${last} where id < 2 union all select id, x + 1 from ${last} where id >= 2`;
const views = (count, query) =>
  `create view v0 as select * from t; ${script(count, (i) => `create view v${i + 1} as ${query(`v${i}`)}`)}`;

/** Each has its set-up, its query, and a shallow query that gives the same rows. */
const CASES = {
  "1,000 chained CTEs": ["", ctes(1000, addOne), "select id, x + 1000 as x from t where x > 0"],
  "300 CTEs that each join the last twice": ["", ctes(300, addOwnCount), "select id, x + 300 as x from t"],
  "100 views of four CTEs": [
    views(100, (last) => ctes(3, addOne, last)),
    "select id, x from v100",
    "select id, x + 300 as x from t where x > 0",
  ],
  "60 views that each read the last twice": [
    views(60, split),
    "select id, x from v60",
    "select id, x + 60 as x from t",
  ],
  "a surrogate key over 1,000 columns": [
    `create view wide as select id, ${list(1000, (i) => `x as c${i}`)} from t`,
    `select id, md5(${list(1000, (i) => `coalesce(cast(c${i} as text), '_null_') || '-'`, " || ")}) as x from wide`,
    "select id, md5(repeat(coalesce(x::text, '_null_') || '-', 1000)) as x from t",
  ],
};

for (const [name, [setUp, deep, shallow]] of Object.entries(CASES)) {
  test(name, async () => {
    const sim = await createSimulator({ record: false });
    const rows = (query) => sim.query(`select * from (${query}) order by id`);
    sim.execute(`create table t (id int, x int); insert into t values (1, 10), (2, 0), (3, null), (4, 40); ${setUp}`);
    assert.deepEqual(rows(deep), rows(shallow));

    sim.execute(`create dynamic table d target_lag = downstream warehouse = w refresh_mode = incremental as ${deep}`);
    for (const change of ["update t set x = 5 - x", "insert into t values (5, 50)", "delete from t where id < 3"]) {
      sim.execute(`${change}; alter dynamic table d refresh`);
      assert.deepEqual(rows("select * from d"), rows(shallow), change);
    }
    sim.close();
  });
}
