-- Once any WHEN asks how tasks ended, every task of the graph is scheduled, and decides for itself.
create table divisor (n int);
insert into divisor values (0);
create task head warehouse = wh as select 1;
create task risky warehouse = wh after head as select 1 / n from divisor;
create task safe warehouse = wh after head as call system$set_return_value('fine');
create task publish warehouse = wh after risky, safe as select 1;
create task alarm warehouse = wh after risky, safe when system$predecessors_state('AT_LEAST_ONE_FAILED') as select 1;
create task all_lost warehouse = wh after risky, safe when system$predecessors_state('ALL_FAILED') as select 1;
create task fallback warehouse = wh after publish
  when system$task_completion_state('PUBLISH') = 'SKIPPED' and system$get_predecessor_return_value('SAFE') in ('fine') as select 1;
create task mourn warehouse = wh finalize = head when system$task_completion_state('RISKY') = 'FAILED' as select 1;
alter task risky resume;
alter task safe resume;
alter task publish resume;
alter task alarm resume;
alter task all_lost resume;
alter task fallback resume;
alter task mourn resume;

execute task head;
call system$wait(1, 'MINUTES');
select name, state from table(information_schema.task_history()) order by 1;
--> ALARM | SUCCEEDED
--> ALL_LOST | SKIPPED
--> FALLBACK | SUCCEEDED
--> HEAD | SUCCEEDED
--> MOURN | SUCCEEDED
--> PUBLISH | SKIPPED
--> RISKY | FAILED
--> SAFE | SUCCEEDED

-- A retry starts from the failed task, and all below it decide again.
update divisor set n = 1;
execute task head retry last;
call system$wait(1, 'MINUTES');
select name, state from table(information_schema.task_history()) where attempt_number = 2 order by 1;
--> ALARM | SKIPPED
--> ALL_LOST | SKIPPED
--> FALLBACK | SKIPPED
--> MOURN | SKIPPED
--> PUBLISH | SUCCEEDED
--> RISKY | SUCCEEDED

select attempt_number, state, scheduled_from, first_error_task_name, first_error_code
from table(information_schema.complete_task_graphs(root_task_name => 'head'));
--> 2 | SUCCEEDED | MANUAL RETRY | NULL | NULL
--> 1 | FAILED | EXECUTE TASK | RISKY | 100051

-- A root has no predecessors to ask about, and a body may not ask.
create task alone warehouse = wh schedule = '1 minute' when system$predecessors_state('ALL_DONE') as select 1;
alter task alone resume;
--> error
select system$task_completion_state('RISKY');
--> error 091430

create task top warehouse = wh as select 1;
create task typo warehouse = wh after top when system$predecessors_state('ALL_FINE') as select 1;
create task lower_case warehouse = wh after top when system$task_completion_state('top') = 'FAILED' as select 1;
create task in_body warehouse = wh after top as select system$predecessors_state('ALL_DONE');
alter task typo resume;
alter task lower_case resume;
alter task in_body resume;
execute task top;
call system$wait(1, 'MINUTES');
select count(*) from table(information_schema.task_history(error_only => true)) where name <> 'RISKY';
--> 3

create task parses warehouse = wh after top when parse_json(system$get_predecessor_return_value()):ok as select 1;
--> error 091464
