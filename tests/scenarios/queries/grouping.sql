-- GROUP BY in all its forms, DISTINCT, and windows over groups.
create table sales (region string, item string, n int);
insert into sales values ('east', 'a', 1), ('east', 'b', 2), ('west', 'a', 4), (null, 'a', 8);

select upper(region) as r, sum(n) as total from sales group by r having total < 5 order by 1;
--> EAST | 3
--> WEST | 4
select item, 'all', sum(n) + 1 from sales group by all order by sum(n);
--> b | all | 3
--> a | all | 14
select length(item) + 1 from sales group by length(item);
--> 2
select region, n from sales group by 1;
--> error 001104
select item from sales where sum(n) > 1;
--> error
select sum(max(n)) from sales;
--> error
select count(*), sum(n) from sales where n > 100;
--> 0 | NULL
select * from (select count(*) as c from sales) where 1 = 0;
--> (no rows)

select region, item, sum(n), grouping(region, item) from sales group by rollup (region, item) order by 4, 1, 2;
--> east | a | 1 | 0
--> east | b | 2 | 0
--> west | a | 4 | 0
--> NULL | a | 8 | 0
--> east | NULL | 3 | 1
--> west | NULL | 4 | 1
--> NULL | NULL | 8 | 1
--> NULL | NULL | 15 | 3
select count(*) from (select 1 from sales group by cube (region, item));
--> 10
select item, sum(n) from sales where region = 'east' group by region, grouping sets ((item), ()) having item is null;
--> NULL | 3
select count(*) from sales where false group by rollup (item);
--> 0

-- Equal keys that are held differently make one group, which shows a value that was there.
select column1::timestamp_tz, count(*) from values ('2026-01-01 12:00 +0200'), ('2026-01-01 12:00 +0200') group by 1;
--> 2026-01-01 12:00:00.000 +0200 | 2
select count(*) from (select distinct column1::timestamp_tz from values ('2026-01-01 12:00 +0200'), ('2026-01-01 11:00 +0100'));
--> 1

select distinct item from sales order by item desc;
--> b
--> a
select distinct item from sales order by n;
--> error

select item, sum(sum(n)) over (order by item) from sales group by item order by 1;
--> a | 13
--> b | 15
select item, n, count(*) over (partition by item) from sales
qualify row_number() over (partition by item order by n desc) = 1 order by item;
--> a | 8 | 3
--> b | 2 | 1
select n, position from (select *, row_number() over (order by n) as position from sales) where position = 1 and n > 1;
--> (no rows)
select n from sales qualify n = 1;
--> error
select n, sum(n) over w, sum(n) over (w rows 1 preceding) from sales window w as (order by n) order by n desc limit 1;
--> 8 | 15 | 12
select n, sum(n) over (order by n desc range between 2 preceding and current row) from sales order by n;
--> 1 | 3
--> 2 | 6
--> 4 | 4
--> 8 | 8
select count(*) over (order by column1::date range between interval '1 day' preceding and current row)
from values ('2026-01-01'), ('2026-01-02'), ('2026-01-04') order by column1;
--> 1
--> 2
--> 1

select * from sales pivot (sum(n) for item in ('a', 'b' as second) default on null (0)) order by region;
--> east | 1 | 2
--> west | 4 | 0
--> NULL | 8 | 0
select "'b'" from (select region, item from sales) pivot (count(*) for item in (any)) where region = 'east';
--> 1
select "'a_TOTAL'", again from (select n, item, item as again from sales) pivot (sum(n) as total for item in ('a'))
order by again;
--> 13 | a
--> NULL | b
select * from (select 7 as id, 1 as jan, null::int as feb, 3 as mar) unpivot (n for month in (jan, feb, mar as march)) order by n;
--> 7 | JAN | 1
--> 7 | MARCH | 3
select count(*) from (select 1 as jan, null::int as feb) unpivot include nulls (n for month in (jan, feb));
--> 2

select date_trunc(month, column1::date) from values ('2026-01-05'), ('2026-01-09') group by date_trunc('MONTH', column1::date);
--> 2026-01-01

-- A key may be the start of a longer chain of its own operator.
select a || b as k, k || '!', k || c || '?' from values ('a', 'b', 'c') as v (a, b, c) group by k, k || c;
--> ab | ab! | abc?
select x > 0 and x < 9 as ok, count(*) from values (1), (2), (10), (11) as v (x) group by ok having count(*) > 1 and ok;
--> TRUE | 2
select a || b || c from values ('a', 'b', 'c') as v (a, b, c) group by a || b;
--> error 001104

-- PIVOT takes aggregates that rank their rows, and hides other values' rows from ANY_VALUE.
create table cells as select * from values (1, 'a', 'x'), (1, 'a', 'y'), (1, 'b', 'z') as v (id, k, v);
select * from cells pivot (max(v) for k in ('a', 'b', 'c'));
--> 1 | y | z | NULL
select * from (select * from cells where v <> 'y') pivot (any_value(v) for k in ('a', 'b'));
--> 1 | x | z
