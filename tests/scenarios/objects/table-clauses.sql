-- What the pages on CREATE TABLE and ALTER TABLE rule out.
create table t (a text autoincrement);
--> error: numeric
create table t (current_role text);
--> error: reserved
create table t (a int) copy = (comments);
--> error: OR REPLACE
create function hosted() returns float language javascript as 'return 1';
create table t (a float default hosted());
--> error: in SQL
create secure function hidden() returns int as '1';
create table t (a int default hidden());
--> error: secure

create table t (a int, b int) cluster by (a);
alter table t rename column a to c;
--> error
alter table t rename column b to c;
alter table t add column if not exists d int default 1;
alter table t add column if not exists d int;
alter table t add column if not exists d int default 1;
--> error: IF NOT EXISTS
create temporary read only table frozen clone t;
--> unsupported error


create or alter table copied as select 1 a;
--> error: list of columns
create or alter table kept (a int default 1, b timestamp default current_timestamp);
create or alter table kept (a int default 1, b timestamp default CURRENT_TIMESTAMP());
create or alter table kept (a int default 2, b timestamp default current_timestamp);
--> error: default

create sequence ids noorder;
alter sequence ids set order;
--> error: NOORDER
alter sequence ids set increment = 0;
--> error: INCREMENT
alter schema public enable managed access;
alter schema public set iceberg_version_default = 3 base_location_prefix = 'lake';
