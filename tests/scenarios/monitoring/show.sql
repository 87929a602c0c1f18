-- SHOW lists objects with Snowflake's columns, in the order of their names.

create database shop comment = 'The shop';
create transient schema staging;
create table staging.raw (v variant);
use schema public;
create table orders (id int, day date) cluster by (day) data_retention_time_in_days = 3 change_tracking = true;
insert into orders values (1, '2026-01-01'), (2, '2026-01-02');
create temporary table order_notes (note text);
create table orderly (id int);
create secure view big as select id from orders where id > 1;
create materialized view days as select day, count(*) n from orders group by day;
create sequence ids start 10 increment 5;

show tables ->> select "name", "kind", "rows", "cluster_by", "retention_time", "change_tracking" from $1;
--> ORDERLY | TABLE | 0 |  | 1 | OFF
--> ORDERS | TABLE | 2 | LINEAR(day) | 3 | ON
--> ORDER_NOTES | TEMPORARY | 0 |  | 1 | OFF

-- Scopes.
show tables in staging ->> select "database_name", "schema_name", "name", "kind" from $1;
--> SHOP | STAGING | RAW | TRANSIENT
show tables in database ->> select count(*) from $1;
--> 4
show tables in database lagline;
--> (no rows)
show tables in schema nowhere;
--> error 002003

-- LIKE ignores case, STARTS WITH does not, and FROM is a cursor.
show tables like 'order\\_%' ->> select "name" from $1;
--> ORDER_NOTES
show tables starts with 'order';
--> (no rows)
show terse tables starts with 'ORDER' limit 1 from 'ORDERLY' ->> select * exclude "created_on" from $1;
--> ORDERS | TABLE | SHOP | PUBLIC

-- HISTORY shows what UNDROP could bring back.
drop table orderly;
show tables history like 'orderly' ->> select "name", "dropped_on" is not null from $1;
--> ORDERLY | TRUE
call system$wait(25, 'HOURS');
show tables history like 'orderly';
--> (no rows)

show sequences history;
--> unsupported error

show databases ->> select "name", "is_current", "comment" from $1;
--> LAGLINE | N |
--> SHOP | Y | The shop
show schemas ->> select "name", "is_current", "options" from $1;
--> PUBLIC | Y |
--> STAGING | N | TRANSIENT
show views ->> select "name", "is_secure", "is_materialized" from $1;
--> BIG | true | false
--> DAYS | false | true
show objects ->> select "name", "kind" from $1 where "name" in ('BIG', 'ORDERS');
--> BIG | VIEW
--> ORDERS | TABLE

show materialized views ->> select "rows", "source_table_name", "invalid" from $1;
--> 2 | ORDERS | false
alter table orders drop clustering key;
alter table orders rename column day to placed;
show materialized views ->> select "rows", "invalid" from $1;
--> NULL | true

select ids.nextval;
show sequences ->> select "name", "next_value", "interval" from $1;
--> IDS | 15 | 5

create iceberg table lake (id int) catalog = 'SNOWFLAKE' external_volume = 'vol' base_location = 'lake/';
show iceberg tables ->> select "name", "external_volume_name", "base_location" from $1;
--> LAKE | vol | lake/

create warehouse etl warehouse_size = 'MEDIUM' auto_suspend = 0 max_cluster_count = 3;
show warehouses ->> select "name", "state", "size", "auto_suspend", "max_cluster_count", "is_current" from $1;
--> COMPUTE_WH | SUSPENDED | X-Small | 600 | 1 | N
--> ETL | SUSPENDED | Medium | NULL | 3 | Y

alter session set week_start = 7;
show parameters like 'week%' ->> select "key", "value", "default", "level", "type" from $1;
--> WEEK_OF_YEAR_POLICY | 0 | 0 |  | NUMBER
--> WEEK_START | 7 | 0 | SESSION | NUMBER
set (answer, word) = (42, 'hi');
show variables ->> select "name", "value", "type" from $1;
--> ANSWER | 42 | fixed
--> WORD | hi | text
