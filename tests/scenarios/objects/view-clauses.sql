-- The clauses of CREATE VIEW that govern it and change no rows.
create table t (a int, b int);
create or replace secure local temporary view v1 (a comment 'x', b) copy grants copy tags comment = 'y' as select * from t;
create view v2 with aggregation policy p entity key (a) with join policy j allowed join keys (a) as select * from t;
create view v3 (a with projection policy p with tag (k = 'v'), b) with contact (steward = c) as select * from t;
create view v4 with data metric function (snowflake.core.null_count on (a)) as select * from t;

-- Context functions name the view's schema, not the session's.
create view here as select current_schema() as name;
create schema other;
select name from public.here;
--> PUBLIC

create stream s on table public.t;
alter stream if exists s set comment = 'c';
alter stream s unset comment;
alter stream s set append_only = true;
--> error

create table parent (id int primary key);
create table child (id int references parent (id));
drop table parent restrict;
--> error
drop table parent;


create or replace force view forced as select * from public.t;
create or alter view ordered as select a, b from public.t;
create or alter view ordered as select b, a from public.t;
--> error: reorder


alter view ordered set secure;
select is_secure from information_schema.views where table_name = 'ORDERED';
--> YES
alter view ordered unset secure;
select is_secure from information_schema.views where table_name = 'ORDERED';
--> NO
alter view ordered modify column a set tag pii = 'no';
drop view ordered;
undrop view ordered;
--> error: cannot be undropped
