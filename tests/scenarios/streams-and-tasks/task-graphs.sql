-- A child starts when all its resumed predecessors have succeeded.
create table log (step string);
create view runs as select * from table(information_schema.task_history()) where state <> 'SCHEDULED';
create task root warehouse = w schedule = '1 hour' config = '{"env": "dev", "limits": {"rows": 5, "days": 2}}'
  as call system$set_return_value('from root');
create task quick warehouse = w after root as select system$set_return_value(system$get_predecessor_return_value() || '!');
create task slow warehouse = w after root as call system$wait(60);
create task joined warehouse = w after quick, slow as
  insert into log select concat_ws(' ', system$get_predecessor_return_value('QUICK'), system$get_task_graph_config('env'),
    system$get_task_graph_config('limits.rows'), system$task_runtime_info('current_root_task_name'));
create task never warehouse = w after root when system$get_predecessor_return_value() = 'other' as select 1;
create task below_never warehouse = w after never, quick as select 1;
create task tidy warehouse = w finalize = root as insert into log select system$current_user_task_name();

-- Suspended children are left out, and EXECUTE TASK leaves the root suspended.
execute task root await ->> select message, status from $1;
--> Task graph 'LAGLINE.PUBLIC.ROOT' completed. | SUCCEEDED

select name, state, return_value, scheduled_from from runs;
--> ROOT | SUCCEEDED | from root | EXECUTE TASK

execute task quick;
--> error

select system$task_dependents_enable('root');
call system$wait(3630);
select count(*) from log;
--> 0

-- A run in progress finishes after SUSPEND, on the graph as it was.
alter task root suspend;
alter task joined modify as select 1;
call system$wait(60);
select step from log;
--> from root! dev 5 LAGLINE.PUBLIC.ROOT
--> LAGLINE.PUBLIC.TIDY

select listagg(name || ' ' || state, ', ') within group (order by completed_time), count(distinct graph_run_group_id)
  from runs where scheduled_from = 'SCHEDULE' and name <> 'ROOT';
--> NEVER SKIPPED, QUICK SUCCEEDED, SLOW SUCCEEDED, JOINED SUCCEEDED, TIDY SUCCEEDED | 1

-- A suspended predecessor is not waited for. EXECUTE TASK can override fields of the configuration.
alter task slow suspend;
alter task joined modify as insert into log select system$get_task_graph_config('limits');
delete from log;
execute task root using config = '{"limits": {"rows": 9}}' await;
select step from log;
--> {"days":2,"rows":9}
--> LAGLINE.PUBLIC.TIDY

-- Nothing in a graph can change while its root is started.
alter task root resume;
create task late warehouse = w after quick as select 1;
--> error 091421

drop task quick;
--> error 091421

alter task root suspend;
create task bad schedule = '1 minute' after root as select 1;
--> error

create task bad after missing as select 1;
--> error

create task bad after tidy as select 1;
--> error

create task bad finalize = root as select 1;
--> error

-- A cycle or a second root is accepted, until the root is resumed.
alter task quick add after joined;
alter task root resume;
--> error

alter task quick remove after joined;
create task second_root schedule = '1 hour' as select 1;
alter task quick add after second_root;
alter task root resume;
--> error

drop task second_root;

select listagg(name, ' ') from table(information_schema.task_dependents(task_name => 'root', recursive => false));
--> ROOT QUICK SLOW NEVER TIDY

-- A cloned schema has its own graph, suspended.
create schema twin clone public;
show tasks like 'joined' in schema twin ->> select "state", "predecessors" from $1;
--> suspended | ["LAGLINE.TWIN.QUICK","LAGLINE.TWIN.SLOW"]

-- A child that loses its last predecessor becomes a suspended root.
use schema public;
drop task root;
describe task quick ->> select "state", "predecessors", "last_suspended_reason" from $1;
--> suspended | [] | CHILD_BECAME_ROOT

select system$get_task_graph_config();
--> error
