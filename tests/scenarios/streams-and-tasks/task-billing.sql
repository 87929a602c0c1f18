-- A task whose WHEN is false wakes no warehouse. One that runs each minute keeps its warehouse from suspending.
create warehouse quiet;
create warehouse busy auto_suspend = 120;
create table t (k int);
create stream s on table t;
create task guarded warehouse = quiet schedule = '1 minute' when system$stream_has_data('s') as delete from t;
create task eager warehouse = busy schedule = '1 minute' as delete from t;
alter task guarded resume;
alter task eager resume;
call system$wait(61, 'MINUTES');
select warehouse_name, round(sum(credits_used), 2) from snowflake.account_usage.warehouse_metering_history group by 1;
--> BUSY | 1.35

-- Serverless time is billed at 0.9 of a warehouse's rate, with no minimum: first on a Medium, then on what suffices.
create task serverless as call system$wait(100);
execute task serverless await;
select task_name, credits_used from table(information_schema.serverless_task_history());
--> SERVERLESS | 0.100000000

execute task serverless await;
drop task serverless;
select task_name, sum(credits_used) from snowflake.account_usage.serverless_task_history group by 1;
--> SERVERLESS | 0.125000000

-- Statements queue for a warehouse's slots, and a task that waits for a refresh holds none.
create warehouse narrow max_concurrency_level = 1;
create dynamic table d target_lag = downstream warehouse = narrow as select count(*) n from t;
create task first warehouse = narrow as call system$wait(100);
create task second warehouse = narrow as begin insert into t values (1); alter dynamic table d refresh; end;
alter task eager suspend;
alter task guarded suspend;
call system$wait(10);
execute task first;
execute task second;
call system$wait(90);
select count(*) from t;
--> 0

call system$wait(30);
select n from d;
--> 1
