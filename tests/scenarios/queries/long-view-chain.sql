-- A view at the end of a long chain has the right columns, and still may not come to read itself.
create table t (id int, kind text);
insert into t values (1, 'a'), (2, 'b');
create view v0 as select * from t;
create view v1 as select * from v0;
create view v2 as select * from v1;
create view v3 as select * from v2;
create view v4 as select * from v3;
create view v5 as select * from v4;
create view v6 as select * from v5;
create view v7 as select * from v6;
create view v8 as select * from v7;
create view v9 as select * from v8;
create view v10 as select * from v9;
create view v11 as select * from v10;
create view v12 as select * from v11;

create view wide as select * from v12 pivot (sum(id) for kind in (any order by kind));
select * from wide;
--> 1 | 2

create or replace view v0 as select * from v12;
--> error: refers to view being defined
create or replace view v0 as select id * 10 as id, kind from t;
select sum(id) from v12;
--> 30
