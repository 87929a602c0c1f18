-- An alert is made suspended, and then tries its condition at each tick.
create table readings (level int, at timestamp_ltz default current_timestamp());
create table pages (level int, tag string);
create alert high warehouse = w schedule = '1 minute' config = $${"tag": "ops"}$$ suspend_alert_after_num_failures = 2
  if (exists (
    select level from readings where level > 9
      and at between nvl(snowflake.alert.last_successful_scheduled_time(), at) and snowflake.alert.scheduled_time()))
  then insert into pages
    select level, system$get_alert_config('tag') from table(result_scan(snowflake.alert.get_condition_query_uuid()));
insert into readings (level) values (10), (3);
call system$wait(5, 'MINUTES');
select count(*) from pages;
--> 0
alter alert high resume;
call system$wait(150);
select * from pages;
--> 10 | ops
select state, scheduled_from from table(information_schema.alert_history(alert_name => 'high'));
--> SCHEDULED | SCHEDULE
--> CONDITION_FALSE | SCHEDULE
--> TRIGGERED | SCHEDULE
select sum(credits_used) > 0 from snowflake.account_usage.warehouse_metering_history where warehouse_name = 'W';
--> TRUE

-- Failures in a row suspend it. EXECUTE ALERT runs it even so.
alter alert high modify condition exists (select 1 from missing);
call system$wait(5, 'MINUTES');
select state, sql_error_code, was_auto_suspended from table(information_schema.alert_history(result_limit => 2));
--> CONDITION_FAILED | 2003 | TRUE
--> CONDITION_FAILED | 2003 | FALSE
alter alert high modify condition exists (show tables);
alter alert high modify action begin insert into pages values (0, 'half'); select 1 / 0; end;
execute alert high;
call system$wait(10);
select state, scheduled_from from table(information_schema.alert_history(result_limit => 1));
--> ACTION_FAILED | EXECUTE ALERT
show alerts ->> select "name", "state", "schedule" from $1;
--> HIGH | suspended | 1 minute
select snowflake.alert.scheduled_time();
--> error: only within an alert

-- Without a schedule, its condition sees only the rows that have been inserted since its last run.
truncate pages;
alter table readings set change_tracking = true;
create alert fresh if (exists (select level from readings where level > 9))
  then insert into pages select level, 'new' from table(result_scan(snowflake.alert.get_condition_query_uuid()));
alter alert fresh resume;
update readings set level = 11 where level = 3;
insert into readings (level) values (12), (1);
insert into readings (level) values (13);
call system$wait(60);
select level from pages order by 1;
--> 12
--> 13
select alert_name, credits_used > 0 from table(information_schema.serverless_alert_history());
--> FRESH | TRUE
select count(*) from table(information_schema.serverless_task_history());
--> 0
create alert joined if (exists (select 1 from readings, pages)) then select 1;
--> error: from one table

-- The event table gets what is as severe as the level asks.
select count(*) from snowflake.telemetry.events;
--> 0
create alert failures
  if (exists (select * from snowflake.telemetry.events where value:state = 'FAILED'))
  then call system$send_snowflake_notification(
    snowflake.notification.text_plain('failed'),
    snowflake.notification.email_integration_config('mail', 'Pipeline', array_construct('ops@example.com')));
alter alert failures resume;
alter account set log_event_level = error;
create task good warehouse = w as select 1;
create task bad warehouse = w error_integration = pager as select * from missing;
create table divisors (n int);
create dynamic table inverse target_lag = '1 minute' warehouse = w as select 1 / n as n from divisors;
create dynamic table after target_lag = '1 minute' warehouse = w log_level = warn log_event_level = warn as select n from inverse;
execute task good;
execute task bad;
insert into divisors values (0);
call system$wait(2, 'MINUTES');
select distinct resource_attributes:"snow.executable.name"::string, resource_attributes:"snow.executable.type"::string,
  record:name::string, record:severity_text::string, value:state::string
from snowflake.telemetry.events_view order by 1;
--> AFTER | DYNAMIC_TABLE | refresh.status | WARN | UPSTREAM_FAILURE
--> BAD | TASK | execution.status | ERROR | FAILED
--> INVERSE | DYNAMIC_TABLE | refresh.status | ERROR | FAILED
select distinct message_source, integration_name from table(information_schema.notification_history()) order by 1;
--> STORED_PROCEDURE | MAIL
--> TASK | PAGER

-- A database can have its own.
create event table own_events;
alter database lagline set event_table = own_events;
alter task good set log_event_level = info;
execute task good;
call system$wait(10);
select value:state::string from own_events where resource_attributes:"snow.executable.name" = 'GOOD';
--> SUCCEEDED
call system$send_snowflake_notification('late', 'mail');
--> error: each as JSON
