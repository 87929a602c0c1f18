// Scripts that ask for too much, and must end in a `limit` error or in one that Snowflake gives too.

import { BUSY, dynamicTable, list, numbers, RELAYS, task, waitDays } from "./text.mjs";

const MILLION = numbers(1_000_000);
const CENTURY = waitDays(36_500);
const BIG = "repeat('a', 10000000)";

export const EXCESSES = {
  "a long script": "select 1;".repeat(2_000_000),
  "a cross join": `select a.x, b.x from ${MILLION} a, ${MILLION} b`,
  "a counted cross join": `select count(*) from ${MILLION} a, ${MILLION} b`,
  "a join on an inequality": `select count(*) from ${MILLION} a join ${MILLION} b on a.x + b.x < 0`,
  "a join on one key": `select a.x, b.x from ${MILLION} a join ${MILLION} b on a.x * 0 = b.x * 0`,
  "a correlated subquery": `select (select max(b.x) from ${MILLION} b where b.x + a.x > 0) from ${MILLION} a`,
  "a generator": `select * from ${numbers(10 ** 12)}`,
  "many columns of many rows": `select ${list(300, (i) => `x + ${i}`)} from ${numbers(5_000_000)}`,
  "a union of many rows": list(300, () => `select x from ${numbers(5_000_000)}`, " union all "),
  "one long text": "select repeat('abc', 2000000000)",
  "many long texts": `select repeat('a', 10000000 + x) from ${MILLION}`,
  "one long text on many rows": `select ${BIG} from ${MILLION}`,
  "one long text joined to many rows": `create table b as select ${BIG} as s; select s, x from b, ${MILLION}`,
  "many columns of long texts": `select ${list(40, (i) => `repeat('a', 10000000 + x + ${i})`)} from ${numbers(40)}`,
  "a long text as a default": `create table b as select * from ${MILLION}; alter table b add column s text default '${"a".repeat(100_000)}'`,
  "a long text over a window": `select max(iff(x = 0, ${BIG}, '')) over () from ${MILLION}`,
  "REPLACE that squares a text": `select replace(${BIG}, 'a', ${BIG})`,
  "REGEXP_REPLACE that squares a text": `select regexp_replace(${BIG}, 'a', ${BIG})`,
  "a long separator": `select listagg(x, '${"a".repeat(100_000)}') from ${MILLION}`,
  "a long separator of an array": `select array_to_string(array_generate_range(0, 100000), ${BIG})`,
  "many long arguments": `select concat(${list(600, () => "s")}) from (select ${BIG} || x as s from t)`,
  "an array of long texts": `select to_json(array_repeat(${BIG}, 100000))`,
  "an array of arrays": "select array_flatten(array_repeat(array_generate_range(0, 100000), 100000))",
  "a running ARRAY_AGG": `select array_agg(x) over (order by x rows unbounded preceding) from ${MILLION}`,
  "a running ARRAY_UNIQUE_AGG": `select max(array_size(a)) from
    (select array_unique_agg(x % 2) over (order by x) as a from ${numbers(300_000)})`,
  "INITCAP with many delimiters": `select initcap(${BIG}, repeat('b', 5000000))`,
  "FLATTEN with THIS": "select * from table(flatten(array_generate_range(0, 500000)))",
  "FLATTEN of many arrays": `select f.value from ${numbers(100)}, lateral flatten(array_generate_range(x, 500000)) f`,
  "a text split into characters": "select split(repeat(',', 100000000), ',')",
  "a regular expression that multiplies": "select 'a' rlike '(((a{1000}){1000}){1000}){1000}'",
  "a long pattern of LIKE": `select ${BIG} like '%' || repeat('a_', 100000) || 'b%'`,
  "TRANSLATE with a long alphabet": `select translate(${BIG}, repeat('b', 1000000), '')`,
  "TRIM with a long alphabet": `select trim(${BIG}, repeat('é', 1000000) || 'a')`,
  EDITDISTANCE: `select editdistance(${BIG}, ${BIG} || 'b')`,
  "a recursive CTE without end": "with recursive r as (select 1 as n union all select n + 1 from r) select * from r",
  "a recursive CTE that doubles its rows": `with recursive r as
    (select 1 as n union all select n from r, (values (1), (2))) select * from r`,
  "a recursive CTE that doubles a text":
    "with recursive r as (select 'a' as s union all select s || s from r) select * from r",
  "a recursive CTE that grows a text": `with recursive r as
    (select 'a' as s union all select s || repeat('a', 1000) from r) select * from r`,
  "a recursive CTE over a large table": `with recursive r as
    (select 1 as n union all select n + 1 from r join ${MILLION} m on m.x = r.n % 10) select * from r`,
  "CONNECT BY in a cycle": "select x from t start with x = 1 connect by x = prior x",
  "a function that calls itself": `create function f(a int) returns int as 'a';
    create or replace function f(a int) returns int as 'f(a)'; select f(1)`,
  "views of each other": `create view a as select 1 as x; create view b as select * from a;
    create or replace view a as select * from b; select * from a`,
  "a procedure that calls itself": "create procedure p() returns int as begin call p(); end; call p()",
  "EXECUTE IMMEDIATE of itself": "set s = 'execute immediate $s'; execute immediate $s",
  "an empty loop": "begin loop null; end loop; end",
  "a loop of inserts": "create table u (x int); begin loop insert into u values (1); end loop; end",
  "a loop of waits": "begin loop call system$wait(1, 'DAYS'); end loop; end",
  "a loop of large queries": `begin loop select sum(x) from ${MILLION}; end loop; end`,
  "a loop that doubles a text": "declare s text default 'a'; begin loop s := s || s; end loop; end",
  "a loop that doubles an array": "declare a variant; begin loop a := [a, a]; end loop; end",
  "a loop that grows an array": "declare a array default []; begin loop a := array_append(a, 1); end loop; end",
  "a loop that doubles a table":
    "create table u as select 1 as x; begin loop insert into u select * from u; end loop; end",
  "a loop that fills a table with text": `create table u (s text);
    begin loop insert into u select repeat('a', 10000000 + x) from ${numbers(10)}; end loop; end`,
  "a loop that makes tables": `begin for i in 1 to 10000 do
    execute immediate 'create table u' || i || $$ as select repeat('a', 10000000 + x) as s from ${numbers(10)}$$; end for; end`,
  "a loop that rewrites a table": `create table u as select repeat('a', 10000000 + x) as s from ${numbers(10)};
    begin loop update u set s = s || 'a'; end loop; end`,
  "a dynamic table of a cross join": `create table m as select * from ${MILLION};
    ${dynamicTable("d", "select a.x, b.x as y from m a, m b")}`,
  "a century of a busy pipeline": `${BUSY}; ${CENTURY}`,
  "a century of tasks that trigger each other": `${RELAYS}; ${CENTURY}`,
  "a century of a task that executes itself": `create task k warehouse = w as execute task k; execute task k; ${CENTURY}`,
  "a century of a heavy task": `${task("k", "schedule = '1 minute'", `select max(x) from ${MILLION}`)}; ${CENTURY}`,
  "a century of a task that never ends": `${task("k", "schedule = '1 minute' suspend_task_after_num_failures = 0", "begin loop null; end loop; end")}; ${CENTURY}`,
  "a century of a dynamic table that reads the clock": `${dynamicTable("d", "select current_timestamp as at from t")}; ${CENTURY}`,
  "a century of a fast feed": `create table u (x int);
    -- @feed u rate = '10000/second' updates = 0.5 deletes = 0.25
    ${CENTURY}`,
  "a loop of small writes": `create table u (s text);
    begin loop insert into u select repeat('a', 100000); end loop; end`,
  "a wait past the clock's end": "call system$wait(1e30, 'DAYS')",
};
