-- Graph runs under way, to come and complete, and the views of ACCOUNT_USAGE.
create table divisor (n int);
insert into divisor values (0);
create task head warehouse = wh schedule = '10 minutes' as select 1;
create task slow warehouse = wh after head as begin call system$wait(60); select 1 / n from divisor; end;
select system$task_dependents_enable('head');

call system$wait(630);
select state, query_start_time is null from table(information_schema.current_task_graphs());
--> SCHEDULED | TRUE
--> EXECUTING | FALSE
select count(*) from table(information_schema.complete_task_graphs());
--> 0
select name, state from snowflake.account_usage.task_history;
--> HEAD | SUCCEEDED

call system$wait(2, 'MINUTES');
set failed = (select graph_run_group_id from table(information_schema.complete_task_graphs(error_only => true)));
update divisor set n = 1;
call system$wait(10, 'MINUTES');

-- A run that is not the latest is retried by its group.
execute task head retry last;
--> error
execute task head retry graph run group $failed;
call system$wait(2, 'MINUTES');
select attempt_number, state, graph_run_group_id = $failed from table(information_schema.complete_task_graphs());
--> 2 | SUCCEEDED | TRUE
--> 1 | SUCCEEDED | FALSE
--> 1 | FAILED | TRUE

-- The function looks back an hour, and the view further. Resuming a graph that is unchanged keeps its version.
alter task head suspend;
alter task head resume;
call system$wait(12, 'MINUTES');
alter task head suspend;
call system$wait(2, 'HOURS');
select count(*) from table(information_schema.complete_task_graphs());
--> 0
select count(*), max(graph_version) from snowflake.account_usage.complete_task_graphs;
--> 4 | 1

create dynamic table copied target_lag = downstream warehouse = wh as select n from divisor;
create or replace dynamic table copied target_lag = downstream warehouse = wh as select n + 1 as n from divisor;
alter dynamic table copied refresh;
select refresh_trigger, count(*), count(distinct id) from snowflake.account_usage.dynamic_table_refresh_history group by 1 order by 1;
--> CREATION | 2 | 2
--> MANUAL | 1 | 1
