-- Valid Snowflake. A statement starts in the first column, and its other lines are indented.

-- Queries
select top 3 a, b as "B b", t.*, c d, from db..t where a between 1 and 2 and b not in (1, 2) order by all;
select * exclude (a) replace (b + 1 as b) rename c as d, t.* ilike '%id%' from t;
select distinct a from t qualify row_number() over (partition by a order by b desc nulls last) = 1 limit 5 offset 2;
select a from t order by 1 offset 1 rows fetch next 2 rows only;
select a from t limit null offset '';
select a from t limit :n offset $skip;
select 1 limit, 2 offset, 3 as fetch, 4 value, 5 comment, top, interval, date "Day", text, sort from t at;
select v:a.b[0]::string, v:"odd key":c, v['a'][i + 1].from, json:order, parse_json(s):a, $1:b, t.$2 from t;
select {'a': 1, 'b': null, 'c': case when x then [1, 2] else [] end}, {}, {*}, {t.*}, {* exclude a} from t;
select object_construct(*), count(t.*), count(distinct a, b), hash(* ilike 'a%') from t;
select f.value from t, lateral flatten(input => t.v, outer => true) f, table(split_to_table(s, ',')) as s;
select * from values (1, 'a'), (2, 'b') as v (n, s) left join lateral (select n) l on true;
select * from a natural join b cross join c full outer join d using (k) join e;
select * from a asof join b match_condition (a.t >= b.t) on a.k = b.k;
select * from a inner directed join b on a.k = b.k;
select * from a, b where a.k = b.k(+);
select * from t at (offset => -60) x, u before (statement => $q), identifier($name) i, table('t') j;
select * from t changes (information => append_only) at (stream => 's') end (timestamp => current_timestamp());
select * from t sample (10 rows), u tablesample bernoulli (5) seed (1), (select 1) sample row (50);
select * from t pivot (sum(x) for m in (any order by m) default on null (0)) p;
select * from t unpivot include nulls (x for m in (a, b));
select a, sum(b) from t group by grouping sets ((a), ()), rollup (c), cube (d) having sum(b) > 1;
select a, sum(b) from t group by all;
with recursive r (n) as (select 1 union all select n + 1 from r where n < 3) select * from r;
(select 1) union all by name (select 2) minus select 3 intersect select 4 except select 5;
select ((select 1) union (select 2) limit 1), ((select 1) + 1), exists (select 1), a > all (select 1) from t;
select a like any ('a%', 'b%') escape '!', a like all ('a%'), a not ilike 'x', a rlike 'x', a not regexp 'y' from t;
select like(a, 'x'), rlike(a, 'x'), insert(a, 1, 2, 'x'), left(a, 1), collate(a, 'en'), a collate 'en' from t;
select substr(a, 1, 2), trim(a, ' '), ceil(x, -1), floor(x, n), position('a' in b), position('a', b, 2) from t;
select extract(year from d), extract('dow', d), date_part(epoch_second from d), dateadd(day, 1, d), date(d) from t;
select date '2025-01-01', timestamp_ltz '2025-01-01 10:00', d + interval '1 day, 2 hours', interval '1' day from t;
select x'c0ffee', 1., .5, 1e-3, $$a'b$$, current_date, current_timestamp(3), s.nextval, db.s.f(1), ?, :1, :v;
select a::number(10, 2), a::double precision, a::timestamp with local time zone, a::nchar varying(3), a::array(int),
  a::object(k int), a::map(varchar, int), a::vector(float, 3), try_cast(a as timestamp_tz(9)), a::char(1) "c" from t;
select nth_value(a, 2) from first ignore nulls over (order by b), lag(a ignore nulls) over (order by b),
  listagg(distinct a, ',') within group (order by a) over (partition by c),
  sum(a) over (order by d range between interval '1 day' preceding and current row),
  sum(a) over (order by d rows between unbounded preceding and 1 following) from t;
select filter(a, x -> x > 1), transform(a, x int -> x * 2), reduce(a, 0, (s, x) -> s + x) from t;
select a is not distinct from b, (a, b) in ((1, 2)), not a is null, iff(a != b, -a % 2, +b) from t;
select level, connect_by_root name from t start with boss is null connect by boss = prior id;
select * from directory(@db.s.files), table(generator(rowcount => 3)), table(result_scan(last_query_id()));
show tables ->> select "name" from $1 ->> select $1 from $1 a, $2 b join $1 c;
explain using text select 1;

-- Rows
insert into t values (1, default), (2, null);
insert overwrite into identifier('db.s.t') (a, b) (select 1, 2);
insert into t (select 1);
insert into t with c as (select 1) select * from c;
insert all into a into b (x) values (y) select 1 y;
insert overwrite first when n > 1 then into a into b when n > 0 then into c else into d select 1 n;
update t x set x.a = 1, b = default from u join v on u.k = v.k, w where x.k = u.k;
delete from t as x using u, (select 1) v where x.k = u.k;
merge into t using (select * from s where metadata$action = 'INSERT') s on t.k = s.k
  when matched and s.gone then delete when matched then update set t.a = s.a
  when not matched and s.k > 0 then insert (t.k, a) values (s.k, s.a);
merge into t as a using s on a.k = s.k when matched then update all by name when not matched then insert all by name;
truncate table if exists t;
truncate t;
copy into t;
copy into t (a, b) from (select $1:a::int, s.$2 as b from @db.s.stage/2025/ (file_format => 'f') s) force = true;
copy into t from '@%t/a b.csv' files = ('a', 'b') pattern = '.*' on_error = skip_file_3
  file_format = (type = csv, skip_header = 1 null_if = ('', 'NULL') field_optionally_enclosed_by = '"');
copy into t from @~ file_format = (format_name = db.s.f) match_by_column_name = case_insensitive;
list @s/path pattern = '.*';
rm @"My stage";

-- Objects
create or replace transient database d data_retention_time_in_days = 0 comment = 'x';
create schema if not exists d.s with managed access;
create schema s clone p at (timestamp => '2025-01-01'::timestamp);
create warehouse w with warehouse_size = x-small, auto_suspend = null initially_suspended = true;
create local temporary table t (
    id number(38, 0) not null autoincrement start 1 increment 1 noorder primary key rely,
    n int identity(1, 2) constraint u unique comment 'n',
    s varchar collate 'en-ci' default 'x' not null with masking policy p using (s, n),
    made timestamp with tag (a = 'b'),
    seen timestamp_ntz(9) default current_timestamp() null,
    k int references p (k) on delete cascade check (k > 0),
    twice int as (k * 2),
    constraint f foreign key (k, n) references p not enforced)
  cluster by linear (to_date(made), k) change_tracking = true with row access policy r on (k) copy grants;
create table t cluster by (a) (a int);
create table t (a, b) comment = 'x' as (select 1, 2);
create or alter table t like u copy grants;
create iceberg table t (a int) catalog = 'SNOWFLAKE' external_volume = v base_location = 'x';
create external table e (d date as (value:d::date)) partition by (d) with location = @s/p file_format = (type = json);
create or replace secure view v (a comment 'x', b with masking policy p) copy grants as select 1, 2;
create materialized view m cluster by (a) as select a from t;
create or alter transient dynamic iceberg table d (a int, b) lag = downstream warehouse = "w" refresh_mode = 'auto'
  initialize = on_schedule immutable where (a < 1) require user execute as user u use secondary roles all as select 1, 2;
create dynamic table d clone e before (offset => -1) target_lag = $lag warehouse = identifier($w);
create stream s copy grants on dynamic table d at (stream => 'p') append_only = true show_initial_rows = false;
create task t warehouse = w schedule = 'USING CRON * * * * * UTC' config = $${"a": 1}$$ after a, b
  when system$stream_has_data('s') and not system$stream_has_data('u') as call p(1, name => 'x');
create task t finalize = root as execute immediate $$ begin return 1; end $$;
create task t as declare n int; begin begin transaction; delete from t; commit; end;
create procedure p(a int, b in varchar default 'x') copy grants returns table (x int) language sql execute as caller
  as begin let r resultset := (select 1); return table(r); end;
create or replace procedure p() returns string not null language python runtime_version = 3.11
  packages = ('snowflake-snowpark-python') handler = 'run' secrets = ('k' = s) as 'def run(s): return 1';
create secure function f(x float) returns float returns null on null input immutable memoizable as $$ x * 2 $$;
create function f() returns int language java imports = ('@s/a.jar') handler = 'A.f';
create external function f(x int) returns variant api_integration = i headers = ('a' = 'b') as 'https://example.com';
create sequence s with start with = -1 increment by 2 order;
create temp stage s url = 's3://bucket/' directory = (enable = true) file_format = f credentials = (aws_key_id = '');
create file format f type = 'CSV' field_delimiter = '|' null_if = () escape = none;
create pipe p auto_ingest = true as copy into t from @s;
copy into @stage from t;
create alert a warehouse = w schedule = '1 minute' if (exists (select 1)) then begin select 1; select 2; end;
create stream s on event table e;
create table t using template (select 1);
alter alert a modify condition exists (show tables);
alter account set log_event_level = error;
alter table if exists t add column if not exists a int default 0 not null, b varchar(3);
alter table t add (tag int, contact varchar);
alter table t drop column if exists a, b;
alter table t rename column a to b;
alter table t alter (column a set data type varchar(9), b drop not null, c comment 'x', d set default s.nextval);
alter table t modify column a set masking policy p force, column b unset tag x, y;
alter table t add constraint k primary key (a) rely;
alter table t alter constraint k norely;
alter table t drop unique (a) cascade;
alter table t swap with u;
alter table t set change_tracking = true, comment = 'x';
alter table t add search optimization on equality(a);
alter view v set secure;
alter dynamic table a, b refresh copy session;
alter dynamic table d unset immutable, comment;
alter dynamic table d set frozen where (a < 1) target_lag = '2 minutes';
alter dynamic table d suspend recluster;
alter dynamic table d cluster by (a);
alter warehouse resume if suspended;
alter task t modify as begin null; end;
alter task t remove after a, b;
alter task t modify when true;
alter sequence s increment by 2;
alter procedure p(int, varchar) rename to q;
alter stage s refresh subpath = 'a';
alter session set timezone = 'UTC' week_start = 1;
alter session unset timezone, week_start;
drop schema if exists s cascade;
drop function f();
undrop dynamic table d;
show terse dynamic tables like 'a%' in schema d.s starts with 'A' limit 3 from 'B';
show tasks in d.s root only;
show tables history in database;
show columns in table t;
show parameters like 'timezone' for session;
desc dynamic table d;
describe procedure p(int);
describe t;

-- The session
use d.s;
use warehouse identifier($w);
set a = (select 1);
set (a, b) = (1, 'x');
set (a, b) = (select 1, 2);
unset (a, b);
begin;
begin transaction name load;
start transaction;
commit work;
rollback;
call system$wait(1, 'SECONDS');
call p(select count(*) from t);
execute task t using config = '{}';
execute task t retry last;
execute immediate $sql using (a, b);

-- Not enforced
use role accountadmin;
use secondary roles all;
grant
  select,
  insert on all tables in schema s to role r with
  grant option;
revoke create table on schema s from role r;
create role if not exists r
  comment = 'x';
create masking policy p as (v string) returns string -> case when true then v else '*' end;
alter user u
  set default_role = r;
drop database role r;
comment on column t.a is 'x';

-- Scripting
declare
    n int default 0;
    name := 'x';
    c cursor for select a from t where a > ?;
    r resultset default (show tables);
    e exception (-20001, 'no');
  begin
    let d cursor for r;
    let m number(3, 1) := :n + 1;
    open c using (n);
    fetch c into n, m;
    close c;
    select max(a), min(a) into :n, :m from t;
    r := (execute immediate 'select ' || n);
    call p() into :n;
    system$log_info('x');
    if (n > 1) then raise e; elseif (n is null) then null; else return; end if;
    case n when 1 then null; when 2 then n := case when m then 1 end; else null; end case;
    case when n > 1 then null; end;
    for i in reverse 1 to (select 3) do continue; end for;
    for x in c do insert into identifier(:name) values (:n); end for;
    for x in (select 1) loop null; end loop;
    while (n < 3) do loop break outer_loop; end loop; end while outer_loop;
    repeat n := n - 1; until (n = 0) end repeat;
    begin begin; rollback; end;
    return table(resultset_from_cursor(c));
  exception
    when e or statement_error continue then return sqlerrm;
    when other then raise;
  end;
select $1 from @stage/a.csv (file_format => 'f') s;
create dynamic table d (a int) target_lag = downstream warehouse = w refresh using (insert into self select 1);
create procedure p(a out int) returns int as begin a := 1; end;
begin async (select 1); await all; end;
