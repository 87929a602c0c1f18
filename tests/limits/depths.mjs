// Scripts that nest or chain something `n` times. The table `t` has a number `x` and a VARIANT `v`.

import { dynamicTable, list, nest, script } from "./text.mjs";

const select = (expression) => `select ${expression} from t`;
const chain = (n, term, operator) => list(n, () => term, ` ${operator} `);
const joins = (n, kind) => `select t.x from t ${list(n, (i) => `${kind} t t${i} on t${i}.x = t.x`, " ")}`;
const views = (n, query) =>
  `create view v0 as select x from t; ${script(n, (i) => `create view v${i + 1} as ${query(`v${i}`)}`)}`;
const functions = (n, body) => `create function f0(a int) returns int as 'a';
  ${script(n, (i) => `create function f${i + 1}(a int) returns int as '${body(`f${i}`)}'`)}; ${select(`f${n}(x)`)}`;
const ctes = (n, query) =>
  `with c0 as (select x from t), ${list(n, (i) => `c${i + 1} as (${query(`c${i}`)})`)} select * from c${n}`;
const aliases = (n, next) => select(`x as a0, ${list(n, (i) => `${next(`a${i}`)} as a${i + 1}`)}`);
const maintained = (query) =>
  `${dynamicTable("d", query)}; update t set x = 2; alter dynamic table d refresh; call system$wait(2, 'MINUTES')`;

export const DEPTHS = {
  parentheses: (n) => select(nest(n, "(", "x", ")")),
  calls: (n) => select(nest(n, "abs(", "x", ")")),
  "calls that cast": (n) => select(nest(n, "length(", "x", ")")),
  lambdas: (n) => select(nest(n, "transform([x], x -> ", "x", ")")),
  reductions: (n) => select(nest(n, "reduce([x], 0, (a, x) -> a + ", "x::int", ")")),
  "CASE in THEN": (n) => select(nest(n, "case when x = 1 then ", "x", " end")),
  "CASE in its operand": (n) => select(nest(n, "case ", "x", " when 1 then 1 when 2 then 2 end")),
  "arms of CASE": (n) => select(`case x ${list(n, (i) => `when ${i + 2} then ${i}`, " ")} end`),
  COALESCE: (n) => select(nest(n, "coalesce(", "x", ", 0)")),
  NULLIF: (n) => select(nest(n, "nullif(", "x", ", 0)")),
  DIV0: (n) => select(nest(n, "div0null(x::float, ", "x", ")")),
  BETWEEN: (n) => select(nest(n, "(", "x = 1", " between false and true)")),
  "IN lists": (n) => select(nest(n, "(", "x = 1", " in (x = 1, x = 2))")),
  "LIKE ANY": (n) => select(nest(n, "(", "x", " like any ('a', 'b'))::text")),
  NOT: (n) => select(nest(n, "not ", "x = 1", "")),
  "minus signs": (n) => select(nest(n, "- ", "x", "")),
  "array literals": (n) => select(nest(n, "[", "x", "]")),
  "object literals": (n) => select(nest(n, "{'a': ", "x", "}")),
  "terms of +": (n) => select(chain(n, "x", "+")),
  "terms of ||": (n) => select(chain(n, "x", "||")),
  "terms of OR": (n) => `select x from t where ${list(n, (i) => `x = ${i}`, " or ")}`,
  "terms of AND": (n) => `select x from t where ${list(n, (i) => `x / ${i + 1} > 0`, " and ")}`,
  "keys of a join": (n) => `select a.x from t a join t b on ${list(n, (i) => `a.x + ${i} = b.x + ${i}`, " and ")}`,
  "terms of an aggregate": (n) => `select ${chain(n, "sum(x)", "+")} from t group by ${chain(n, "x", "+")}`,
  casts: (n) => select(`x${"::text::int".repeat(n)}`),
  intervals: (n) => select(`current_date${" + interval '1 day, 1 hour, 1 minute, 1 second'".repeat(n)}`),
  "steps of a path": (n) => select(`v:a${".a[0]".repeat(n)}`),
  "items of IN": (n) => `select x from t where x in (${list(n, String)})`,
  "rows of IN": (n) => `select x from t where (x, x) in (${list(n, (i) => `(${i}, ${i})`)})`,
  "patterns of LIKE ANY": (n) => `select x from t where x like any (${list(n, (i) => `'a${i}%'`)})`,
  "arguments of CONCAT": (n) => select(`concat(${chain(n, "x", ",")}), greatest(${chain(n, "x", ",")})`),
  "arguments of DECODE": (n) => select(`decode(x, ${list(n, (i) => `${i + 2}, ${i}`)})`),
  columns: (n) => `create table wide as ${select(list(n, (i) => `x + ${i} as c${i}`))}; select distinct * from wide`,
  "aliases of aliases": (n) => aliases(n, (last) => `${last} + 1`),
  "aliases used twice": (n) => aliases(n, (last) => `greatest(${last}, ${last})`),
  "different windows": (n) => select(list(n, (i) => `sum(x) over (partition by x + ${i})`)),
  "subqueries in FROM": (n) => nest(n, "select x + 1 as x from (", "select x from t", ") where x > 0"),
  "grouped subqueries": (n) => maintained(nest(n, "select x from (", "select x from t", ") group by x")),
  "scalar subqueries": (n) => select(nest(n, "(select ", "t.x", ")")),
  "EXISTS in EXISTS": (n) =>
    `select x from t o where ${nest(n, "exists (select 1 from t where x >= o.x and ", "true", ")")}`,
  "IN in IN": (n) => nest(n, "select x from t where x in (", "select x from t", ")"),
  "subqueries side by side": (n) => select(list(n, (i) => `(select max(x) + ${i} from t)`)),
  "arms of UNION ALL": (n) => maintained(chain(n, "select x from t", "union all")),
  "arms of UNION": (n) => chain(n, "select x from t", "union"),
  "arms of EXCEPT": (n) => chain(n, "select x from t", "except"),
  "arms of INTERSECT": (n) => chain(n, "select x from t", "intersect"),
  "inner joins": (n) => maintained(joins(n, "join")),
  "full joins": (n) => maintained(joins(n, "full join")),
  "comma joins": (n) => `select t.x from t, ${list(n, (i) => `t t${i}`)}`,
  "joins with USING": (n) => `select x from t ${list(n, (i) => `full join t t${i} using (x)`, " ")}`,
  "joins in parentheses": (n) => `select 1 from ${list(n, (i) => `t t${i} cross join (`, "")}t${")".repeat(n)}`,
  FLATTENs: (n) => maintained(`select x from t, ${list(n, (i) => `lateral flatten(v) f${i}`)}`),
  "chain of CTEs": (n) => ctes(n, (last) => `select x + 1 as x from ${last}`),
  "CTEs used twice": (n) => ctes(n, (last) => `select a.x from ${last} a join ${last} b on a.x = b.x`),
  "maintained CTEs": (n) => maintained(ctes(n, (last) => `select x + 1 as x from ${last} where x > 0`)),
  "CTEs that join their own totals": (n) =>
    maintained(
      ctes(n, (last) => `select p.x from ${last} p left join (select x from ${last} group by x) g on g.x = p.x`),
    ),
  "CTEs of windows": (n) => ctes(n, (last) => `select max(x) over (partition by x) as x from ${last}`),
  "CTEs in a correlated subquery": (n) =>
    select(`(${ctes(n, (last) => `select x + v[0] as x from ${last}`).replace("from t", "")})`),
  "CTEs read by subqueries": (n) => ctes(n, (last) => `select x from t where x in (select x from ${last})`),
  "views of CTEs": (n) =>
    `${views(n, (last) => ctes(3, (cte) => `select x + 1 as x from ${cte} where x > 0`).replace("from t", `from ${last}`))};
    ${maintained(`select x from v${n}`)}`,
  "columns of a surrogate key": (n) =>
    maintained(select(`md5(${list(n, (i) => `coalesce(cast(x + ${i} as text), '_null_') || '-'`, " || ")}) as id`)),
  "casts between ||": (n) => select(chain(n, "v[0]::int::text", "||")),
  "CTEs that use a column twice": (n) => `${ctes(n, (last) => `select greatest(x, x) as x from ${last}`)} where x > 0`,
  "CTEs of long sums": (n) => `${ctes(n, (last) => `select x${" + 1".repeat(100)} as x from ${last}`)} where x > 0`,
  "chain of views": (n) => `${views(n, (last) => `select x from ${last}`)}; create stream s on view v${n};
    ${maintained(`select x from v${n}`)}; select * from s`,
  "views used twice": (n) => views(n, (last) => `select x from ${last} union all select x from ${last}`),
  "views of nested calls": (n) => views(n, (last) => `select ${nest(40, "abs(", "x", ")")} as x from ${last}`),
  "views of subqueries": (n) => views(n, (last) => `select ${nest(40, "abs(", `(select x from ${last})`, ")")} as x`),
  "views of joins": (n) =>
    views(n, (last) => `select a.x from ${last} a ${list(50, (i) => `left join t t${i} on t${i}.x = a.x`, " ")}`),
  "long sums under joins": (n) =>
    maintained(`select t.x from (select ${chain(450, "x", "+")} as x from t) t ${list(n, (i) => `, t t${i}`, "")}`),
  "long sums in subqueries": (n) => nest(n, "select (", select(chain(Math.max(1, 480 - 11 * n), "x", "+")), ") from t"),
  "functions of calls that cast": (n) => functions(n, (last) => nest(40, "length(", `${last}(a)`, ")")),
  "functions of rewritten calls": (n) => functions(n, (last) => nest(40, "zeroifnull(", `${last}(a)`, ")")),
  "tests of tests": (n) => select(`x${" is not null".repeat(n)}`),
  "stars used twice": (n) => ctes(n, (last) => `select *, * from ${last}`),
  "columns of a table": (n) => `create table wide (${list(n, (i) => `c${i} int`)}); insert into wide (c0) values (1)`,
  "clauses of MERGE": (n) =>
    `merge into t using t s on t.x = s.x ${list(n, (i) => `when matched and s.x = ${i} then delete`, " ")}`,
  "targets of INSERT": (n) => `insert first ${list(n, (i) => `when x = ${i} then into t`, " ")} select * from t`,
  "keys of GROUP BY and ORDER BY": (n) =>
    `select 1 from t group by ${list(n, (i) => `x + ${i}`)} order by ${list(n, (i) => `x + ${i}`)}`,
  UNPIVOTs: (n) =>
    `select * from (select x as c0 from t) ${list(n, (i) => `unpivot (c${i + 1} for n${i} in (c${i}))`, " ")}`,
  "chain of functions": (n) => functions(n, (last) => `${last}(a) + 1`),
  "functions used twice": (n) => functions(n, (last) => `${last}(${last}(a + 1))`),
  "functions of nested calls": (n) => functions(n, (last) => nest(40, "abs(", `${last}(a)`, ")")),
  "functions of long arguments": (n) => functions(n, (last) => `${last}(a${" + 1".repeat(300)})`),
  "chain of dynamic tables": (n) => `create table d0 as select x from t;
    ${script(n, (i) => `create dynamic table d${i + 1} target_lag = downstream warehouse = w initialize = on_schedule as select x from d${i}`)};
    alter dynamic table d${n} refresh; alter dynamic table d1 suspend; alter dynamic table d1 resume`,
  "chain of statements": (n) => `select x from t${" ->> select x from $1".repeat(n)}`,
  blocks: (n) => nest(n, "begin ", `${select(nest(40, "abs(", "x", ")"))};`, " end;"),
  "IF in IF": (n) => `begin ${nest(n, "if (true) then ", "return 1;", " end if;")} end`,
  "arms of ELSEIF": (n) => `begin if (false) then null; ${"elseif (false) then null; ".repeat(n)} end if; end`,
  "procedure calls": (n) => `create procedure p(n int) returns int as
    begin if (n > 0) then call p(:n - 1); end if; end; call p(${n})`,
  "JSON text": (n) => `insert into t select 1, parse_json('${nest(n, '[{"a":', "1", "}]")}');
    select distinct v, to_json(v), hash(v) from t, lateral flatten(v, recursive => true) order by 1 limit 1`,
  "JSON built in a loop": (n) => `declare a variant; begin for i in 1 to ${n} do a := [a]; end for; return a; end`,
  "groups of a regular expression": (n) => select(`x rlike '${nest(n, "(", "1", ")*")}'`),
  "wildcards of LIKE": (n) => `select repeat('a', ${n}) like '${"%a_".repeat(n)}b'`,
};
