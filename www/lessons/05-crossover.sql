/*
The 5% crossover

An incremental refresh pays more for each row than a full one, and wins by touching few. Snowflake's advice is that it
stops paying when more than about 5% of the rows change. Nothing fails there: the refresh just gets slower.

Here one query is kept three ways, and each row stands for 100,000. A changed row makes Snowflake read and rewrite
the micro-partition around it, so a few percent of the rows can reach most of the table. The durations are a model's.

Try: Change 1% of the rows. Incremental wins easily.
  update accounts set balance = balance + 1
  where account_id % 100 = 0;
  call system$wait(10, 'MINUTES');
  select min_by(name, seconds) as fastest
  from last_refreshes where name <> 'ADAPTIVE';
  --> INCREMENTAL
  select * from last_refreshes;

Try: Change 10%. Now the full refresh is the quicker.
  update accounts set balance = balance + 1
  where account_id % 10 = 0;
  call system$wait(10, 'MINUTES');
  select min_by(name, seconds) as fastest
  from last_refreshes where name <> 'ADAPTIVE';
  --> FULL_REBUILD
  select * from last_refreshes;

Try: Change half. INCREMENTAL plods on regardless; ADAPTIVE starts again from nothing.
  update accounts set balance = balance + 1
  where account_id % 2 = 0;
  call system$wait(15, 'MINUTES');
  select name, refresh_action from last_refreshes
  order by name;
  --> ADAPTIVE | REINITIALIZE
  --> FULL_REBUILD | FULL
  --> INCREMENTAL | INCREMENTAL

@select incremental
@paused
@window 1 hour
@assume scale 100000
*/

create warehouse wh auto_suspend = 60;

create table accounts as
select seq4() as account_id,
  floor(account_id / 2) as customer_id,
  1000::int as balance
from table(generator(rowcount => 1000));

create dynamic table incremental
  target_lag = '10 minutes' warehouse = wh
  refresh_mode = incremental as
select customer_id, sum(balance) as balance
from accounts group by customer_id;

create dynamic table full_rebuild
  target_lag = '10 minutes' warehouse = wh
  refresh_mode = full as
select customer_id, sum(balance) as balance
from accounts group by customer_id;

create dynamic table adaptive
  target_lag = '10 minutes' warehouse = wh
  refresh_mode = adaptive as
select customer_id, sum(balance) as balance
from accounts group by customer_id;

-- The last refresh of each that had work to do.
create view last_refreshes as
select name, refresh_action, datediff(second,
  refresh_start_time, refresh_end_time) as seconds
from table(information_schema
  .dynamic_table_refresh_history())
where state = 'SUCCEEDED'
  and refresh_action <> 'NO_DATA'
qualify row_number() over (partition by name
  order by data_timestamp desc) = 1;
