-- AT and BEFORE, within the retention time.
create table t (id int);
insert into t values (1);
call system$wait(1, 'HOURS');
set earlier = current_timestamp();
insert into t values (2);
set statement = last_query_id();

select (select count(*) from t at(timestamp => $earlier)), (select count(*) from t at(offset => -60)),
       (select count(*) from t before(statement => $statement)), (select count(*) from t at(statement => $statement));
--> 1 | 1 | 1 | 2

create table old clone t at(offset => -60);
select * from old;
--> 1

select * from t at(offset => -7200);
--> error 000707

call system$wait(25, 'HOURS');
insert into t values (3);
select * from t at(timestamp => $earlier);
--> error 000707

select count(*) from t at(offset => -86000);
--> 2

-- What has no past of its own refuses the clause. A view that is read in the past may hold a CTE.
create table lately (a int);
create view through_cte as with c as (select * from lately) select * from c;
call system$wait(120);
insert into lately values (1);
with c as (select * from lately) select count(*) from c at (offset => -60);
--> error
select * from lately ->> select count(*) from $1 at (offset => -60);
--> error
select count(*) from through_cte at (offset => -60);
--> 0
