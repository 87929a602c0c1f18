/*
Dynamic table or task?

Both keep revenue by region, from the same orders. The dynamic table says what the rows are. The task says how to change
them, so updates, deletes and emptied groups are yours to get right.

Choose a dynamic table if the result fits one `SELECT`. Choose a stream and a task if you must write to the table
directly, call a procedure or send an email, or be fresher than a minute. Otherwise the shorter SQL wins.

Try: Choose What if, then Compare. It runs the two versions apart, on the same traffic: the rows agree, the task is fresher, and it takes more SQL.

Try: Select each result, and open Trace. A change mostly waits for the next refresh, or for the trigger's ten seconds.

Try: Stop the orders and let both catch up. No row differs.
  -- @feed orders rate = '0/minute'
  call system$wait(2, 'MINUTES');
  select count(*) as differing
  from revenue full join revenue_by_task t
    using (region, orders, amount)
  where revenue.region is null or t.region is null;
  --> 0

Try: Correct a figure by hand. Only the task's table allows it.
  update revenue_by_task set amount = amount - 10;
  update revenue set amount = amount - 10;
  --> error: Dynamic

@select revenue
@pair revenue revenue_by_task
@speed 10
@advance 5 minutes
@window 5 minutes
*/

create warehouse wh auto_suspend = 60;

create table orders (
  order_id int primary key,
  region string, amount number(10, 2)
);

-- @feed orders rate = '30/minute' updates = 0.2 deletes = 0.1

-- Version 1: a dynamic table.
create dynamic table revenue
  target_lag = '1 minute' warehouse = wh as
select region, count(*) as orders,
  sum(amount) as amount
from orders group by region;

-- Version 2: a stream and a triggered task.
create stream order_changes on table orders
  show_initial_rows = true;

create table revenue_by_task (
  region string, orders int, amount number(22, 2)
);

create task keep_revenue warehouse = wh
  user_task_minimum_trigger_interval_in_seconds = 10
  when system$stream_has_data('order_changes') as
merge into revenue_by_task t
using (
  select region, sum(sign) as orders,
    sum(sign * amount) as amount
  from (
    select *,
      iff(metadata$action = 'INSERT', 1, -1) as sign
    from order_changes
  ) group by region
) c on t.region = c.region
when matched and t.orders + c.orders = 0 then delete
when matched then update set
  orders = t.orders + c.orders,
  amount = t.amount + c.amount
when not matched and c.orders > 0 then insert
  values (c.region, c.orders, c.amount);

alter task keep_revenue resume;
