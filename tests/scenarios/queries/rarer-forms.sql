-- Forms that Snowflake takes, and that few other databases do.
create table t (id int, parent int, name text, day date);
insert into t values (1, null, 'a', '2024-01-31'), (2, 1, 'b', '2024-02-01'), (3, 2, 'c', '2024-02-05');
set (table_name, column_name, function_name) = ('t', 'name', 'upper');

select * from dual;
--> NULL

select identifier($function_name)(t.identifier($column_name)), identifier('t').id, identifier('sum')(id) over ()
from table($table_name) at (offset => 0) sample (100) where id = 2;
--> B | 2 | 2
select identifier($table_name).* exclude (day, parent) from t where id = 1;
--> 1 | a

select object_construct(t.* exclude (day, parent)), {t.* ilike 'n%'}, count(t.* exclude parent) over () from t where id = 1;
--> {"ID":1,"NAME":"a"} | {"NAME":"a"} | 1

select id, greatest(** [1, 7], id), [0, ** ['x']] from t where id in (** [1, 2], 9) and id not in (** []) order by id;
--> 1 | 7 | [0,"x"]
--> 2 | 7 | [0,"x"]

select id, 10 * connect_by_root id + level from t start with parent is null connect by parent = prior id
where id in (select id from t start with id = 1 connect by parent = prior id where level > 1) order by id limit 5;
--> 2 | 12
--> 3 | 13

with r (n) as ((select 1 union all select n + 1 from r where n < 3)), select sum(n) from r;
--> 6

select a.id from t a inner directed join t b on a.id = b.parent first (b) where b.id = 3;
--> 2

select id, count(*) over (order by day range between 1 preceding and current row), count(*) over (partition by (id, name))
from t order by id;
--> 1 | 1 | 1
--> 2 | 2 | 1
--> 3 | 1 | 1

select trunc(day, month), 1.5::number(), 12::varchar(), '2024-01-01'::timestamp(3) with local time zone::date from t where id = 3;
--> 2024-02-01 | 2 | 12 | 2024-01-01

create function twice(n int) returns table (m int) as 'select n union all select n';
select sum(m) from t, table(twice(id) over (partition by parent order by id));
--> 12
select sum(value) from t, lateral table(flatten([id, 1]));
--> 9
select count(*) from table(flatten(select array_agg(id) from t));
--> 3

select kind, n from t unpivot (n for kind in (t.id as own, parent "Up")) where name = 'b' order by n;
--> Up | 1
--> OWN | 2
select * from t unpivot (n for kind in (id, name));
--> error

update t set (name, parent) = ('z', default), day = null where id = 3;
select * from t where id = 3;
--> 3 | NULL | z | NULL

-- ASOF and MATCH_CONDITION are aliases only after AS.
select asof.x, match_condition.x from (select 1 x) as asof, (select 2 x) as match_condition;
--> 1 | 2
