/*
A lag that cannot be met

A target lag is a goal, and Snowflake accepts one that it cannot reach. `leaderboard` asks for a minute, but its full
refresh takes longer than that. Each row here stands for 600,000.

A table never refreshes twice at once, so the scheduler doubles its period until a refresh fits. Rows are already old
when they are committed, and the sawtooth never gets under the line.

Try: Nothing has failed. Refreshes only come less often, and the target is missed most of the time.
  select time_within_target_lag_ratio < 0.5
    as mostly_late
  from table(information_schema.dynamic_tables());
  --> TRUE
  select max(period) > 48 as is_slowed from (
    select datediff(second,
      lag(data_timestamp) over (
        order by data_timestamp),
      data_timestamp) as period
    from table(information_schema
      .dynamic_table_refresh_history())
    where state = 'SUCCEEDED');
  --> TRUE

Try: Buy your way out. The target is met, on a warehouse that costs 32 times as much and never sleeps.
  alter warehouse wh set warehouse_size = xxlarge;
  call system$wait(10, 'MINUTES');
  select seconds <= 60 as on_time
  from recent_worst_lag;
  --> TRUE
  select * from recent_worst_lag;

Try: Or do less work. An incremental refresh meets it on the smallest warehouse.
  create or replace dynamic table leaderboard
    target_lag = '1 minute' warehouse = wh
    refresh_mode = incremental as
  select player_id, sum(points) as points
  from scores group by player_id;
  alter warehouse wh set warehouse_size = xsmall;
  call system$wait(10, 'MINUTES');
  select seconds <= 60 as on_time
  from recent_worst_lag;
  --> TRUE
  select * from recent_worst_lag;

@select leaderboard
@speed 30
@advance 12 minutes
@window 30 minutes
@assume scale 600000
*/

create warehouse wh
  warehouse_size = xsmall auto_suspend = 60;

create table scores as
select seq4() as player_id, 10::int as points
from table(generator(rowcount => 2000));

-- @feed scores rate = '3/minute' set (
--   player_id = uniform(0, 1999, random()))

create dynamic table leaderboard
  target_lag = '1 minute' warehouse = wh
  refresh_mode = full as
select player_id, sum(points) as points
from scores group by player_id;

-- Lag peaks just before a refresh commits.
create view recent_worst_lag as
select max(peak) as seconds from (
  select datediff(second,
    lag(data_timestamp) over (
      order by data_timestamp),
    refresh_end_time) as peak
  from table(information_schema
    .dynamic_table_refresh_history(
      data_timestamp_start => dateadd(
        minute, -5, current_timestamp())))
  where state = 'SUCCEEDED');
