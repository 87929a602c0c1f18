-- Two runs at once each have their own temporary table, under one name.
create table log (id int);
create task one warehouse = w as
begin
  create or replace temporary table scratch as select 1 id;
  call system$wait(10);
  insert into log select id from scratch;
end;
create task two warehouse = w as
begin
  create or replace temporary table scratch as select 2 id;
  call system$wait(10);
  insert into log select id from scratch;
end;
execute task one;
execute task two;
call system$wait(8);
select * from scratch;
--> error 002003
show tables like 'scratch' ->> select count(*) from $1;
--> 0
call system$wait(30);
select id from log order by id;
--> 1
--> 2

-- The user's temporary table hides a permanent one from the user, but not from tasks or refreshes.
create dynamic table total target_lag = '1 minute' warehouse = w as select sum(id) n from log;
create temporary table log (id int);
execute task two await;
call system$wait(1, 'MINUTES');
select (select count(*) from log), n from total;
--> 0 | 5

-- Nor does it hide a stream from a task's condition, or take a feed from its table.
create table fed (id int);
create stream news on table fed;
create task polls warehouse = w when system$stream_has_data('news') as select 1;
-- @feed fed rate = '1/second'
create temporary table news (id int);
create temporary table fed (id int);
call system$wait(10);
execute task polls;
call system$wait(20);
select state from table(information_schema.task_history(task_name => 'polls'));
--> SUCCEEDED
select count(*) from fed;
--> 0
