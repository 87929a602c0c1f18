/*
Sizing a pipeline

`orders` holds a few thousand rows here, but a comment says that it stands for two billion. Queries see the sample,
while durations, histories and the bill follow the real size.

Three tables total the same orders, each on its own warehouse. The costs show what each would take in a month, with
the range in which the model's error leaves that.

Try: See both sizes.
  show tables like 'orders' ->>
  select "rows" > 2000000000 as is_large,
    (select count(*) from orders) < 5000
      as is_small_here
  from $1;
  --> TRUE | TRUE

Try: Rank the refreshes. A top-level GROUP BY builds on its stored totals. Under a join it must find every order of each touched store again, and a full refresh reads them all.
  select min_by(name, seconds) as fastest,
    max(seconds) > 4 * min(seconds) as by_far
  from last_refreshes;
  --> TOTALS | TRUE
  select * from last_refreshes;

Try: Make the table ten times as large. Only the refreshes that read all of it slow down.
  -- @size orders rows = 20000000000
  call system$wait(1, 'HOURS');
  select name, seconds > 60 as is_slow
  from last_refreshes order by name;
  --> JOINED | TRUE
  --> REBUILT | TRUE
  --> TOTALS | FALSE

@select totals
@speed 300
@advance 2 hours
@window 1 hour
*/

create warehouse totals_wh auto_suspend = 60;
create warehouse joined_wh auto_suspend = 60;
create warehouse rebuilt_wh auto_suspend = 60;

create table stores as
select seq4() + 1 as store_id,
  'store ' || store_id as name
from table(generator(rowcount => 200));

create table orders (
  order_id int primary key, store_id int,
  amount number(10, 2)
);

-- @size orders rows = 2000000000
-- @feed orders rate = '20000000/day'
--   initial_rows = 3000 batch = '1 minute'

create dynamic table totals
  target_lag = '15 minutes' warehouse = totals_wh
  refresh_mode = incremental as
select store_id, sum(amount) as revenue
from orders group by store_id;

create dynamic table joined
  target_lag = '15 minutes' warehouse = joined_wh
  refresh_mode = incremental as
select name, revenue
from (select store_id, sum(amount) as revenue
      from orders group by store_id)
join stores using (store_id);

create dynamic table rebuilt
  target_lag = '15 minutes' warehouse = rebuilt_wh
  refresh_mode = full as
select store_id, sum(amount) as revenue
from orders group by store_id;

-- The last refresh of each that had work to do.
create view last_refreshes as
select name, datediff(millisecond,
  refresh_start_time, refresh_end_time)
  / 1000 as seconds
from table(information_schema
  .dynamic_table_refresh_history())
where state = 'SUCCEEDED'
  and refresh_action <> 'NO_DATA'
qualify row_number() over (partition by name
  order by data_timestamp desc) = 1;
