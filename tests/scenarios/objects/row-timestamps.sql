-- Rows that were there before ROW_TIMESTAMP have no time, and those of one transaction share one.
create table events (id int);
insert into events values (1);
select metadata$row_last_commit_time from events;
--> error 000904
alter table events set row_timestamp = true;
begin;
insert into events values (2);
call system$wait(5);
insert into events values (3);
commit;
select count(*), count(metadata$row_last_commit_time), count(distinct metadata$row_last_commit_time) from events;
--> 3 | 2 | 1

-- An update that changes no value still commits the row anew, and a dynamic table has times of its own.
create dynamic table seen target_lag = '1 minute' warehouse = wh refresh_mode = incremental row_timestamp = true as
  select id, metadata$row_last_commit_time as at_source from events;
call system$wait(10, 'MINUTES');
update events set id = id where id = 2;
call system$wait(2, 'MINUTES');
select id, datediff(second, at_source, metadata$row_last_commit_time) < 60 from seen order by at_source nulls first;
--> 1 | NULL
--> 3 | TRUE
--> 2 | TRUE

-- The times outlast the table's history, and a clone has them too.
call system$wait(20, 'DAYS');
insert into events values (4);
create table twin clone events;
select id, datediff(day, metadata$row_last_commit_time, current_timestamp()) from twin order by id;
--> 1 | NULL
--> 2 | 20
--> 3 | 20
--> 4 | 0

alter table events set row_timestamp = false;
alter table events set row_timestamp = true;
select count(metadata$row_last_commit_time) from events;
--> 0

create schema stamped row_timestamp_default = true;
create table made as select 1 as id;
select count(metadata$row_last_commit_time) from made;
--> 1
