-- Definitions that Snowflake refuses, beside their neighbours that it takes.
create sequence first_ids;
create sequence later_ids;
create table parcels (id int default first_ids.nextval, state text default 'new', scan variant, day date) cluster by (day);
insert into parcels (scan) select parse_json('{}');

alter table parcels alter id set default later_ids.nextval;
alter table parcels alter state set default 'sent';
--> error
alter table parcels alter state drop default;
alter table parcels add column weight int default 0;
alter table parcels alter weight drop default;
--> error
alter table parcels alter scan set not null;
--> error

alter table parcels drop column day;
--> error
alter table parcels cluster by (scan);
--> error
alter table parcels cluster by (scan:depot::int, day);
create table misspelt (id int) cluster by (idd);
--> error 000904

create transient table staging (id int) data_retention_time_in_days = 7;
--> error
create or alter table tagged (id int with tag (cost_centre = 'post'));
--> error 001506
create view plain as select id from parcels;
create view twin clone plain;
--> error
alter iceberg table parcels add column depot int;
--> error
create task nightly warehouse = wh search_path = '$current' as select 1;
--> error

create dynamic iceberg table if not exists lake target_lag = downstream warehouse = wh as select id from parcels;
--> error 001003
create dynamic iceberg table lake target_lag = downstream warehouse = wh catalog = 'glue' as select id from parcels;
--> error
create dynamic iceberg table lake target_lag = downstream warehouse = wh base_location = 'lake' as select id from parcels;
create dynamic iceberg table lake_copy clone lake base_location = 'other';
--> error
create iceberg table lake_now clone lake;
create or alter dynamic iceberg table lake target_lag = downstream warehouse = wh base_location = 'moved' as select id from parcels;
--> error

-- A frozen region may only grow with the clock.
create dynamic table aged target_lag = downstream warehouse = wh frozen where (datediff(day, day, current_date()) > 30) as select day from parcels;
alter dynamic table aged set frozen where (not day >= dateadd(day, -30, current_date));
alter dynamic table aged set frozen where (day = current_date());
--> error
alter dynamic table aged set frozen where (current_date() - day < 30);
--> error

-- A view's CHANGE_TRACKING reaches its tables.
alter view plain set change_tracking = true;
show tables like 'parcels' ->> select "change_tracking" from $1;
--> ON

create procedure no_autocommit() returns text language sql execute as caller as
  $$ begin alter session set autocommit = false; return 'ok'; end $$;
call no_autocommit();
--> error

-- A schema that is cloned at a timestamp leaves its tasks behind.
create schema live;
create task sweep warehouse = wh as select 1;
call system$wait(1);
create schema earlier clone live at (timestamp => current_timestamp());
show tasks in schema earlier;
--> (no rows)
