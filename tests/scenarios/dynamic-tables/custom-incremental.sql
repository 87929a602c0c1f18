-- The first refresh sees every row as an insert, and each later one only what has changed.
create table scores (player int, points int);
insert into scores values (1, 10), (1, 5), (2, 7);
create dynamic table totals (player int, points int) target_lag = '1 minute' warehouse = wh refresh using (
  merge into self as t
  using (select player, sum(points) as points from scores changes(information => append_only) group by player) s
  on t.player = s.player
  when matched then update set t.points = t.points + s.points
  when not matched then insert (player, points) values (s.player, s.points));
create dynamic table removed (player int, points int) target_lag = '1 minute' warehouse = wh refresh using (
  insert into self select * exclude (metadata$action, metadata$isupdate) from scores changes()
  where metadata$action = 'DELETE' and not metadata$isupdate and player not in (select player from self));
create dynamic table leaders target_lag = '1 minute' warehouse = wh refresh_mode = incremental as
  select player from totals where points > 10;

insert into scores values (2, 4), (3, 1);
delete from scores where points = 10;
call system$wait(5, 'MINUTES');
select * from totals order by player;
--> 1 | 15
--> 2 | 11
--> 3 | 1
select * from removed;
--> 1 | 10
select count(*) from leaders;
--> 2
select refresh_action, count(*) from table(information_schema.dynamic_table_refresh_history(name => 'totals'))
where refresh_action <> 'NO_DATA' group by 1;
--> CUSTOM_INCREMENTAL | 2

-- After a backfill, it goes on from where a stream had got to.
create table log (player int);
insert into log values (0);
create stream handed_over on table scores;
insert into scores values (4, 1);
create dynamic table seen (player int) target_lag = '1 minute' warehouse = wh
  backfill from log start at (stream => 'handed_over') refresh using (insert into self select player from scores changes());
select * from seen order by 1;
--> 0
--> 4

-- A new statement takes over without a rebuild, and a replaced source stops it.
create or alter dynamic table seen (player int) target_lag = '1 minute' warehouse = wh
  refresh using (insert into self select -player from scores changes());
insert into scores values (5, 1);
alter dynamic table seen refresh;
select * from seen order by 1;
--> -5
--> 0
--> 4
create or replace table scores (player int, points int) change_tracking = true;
alter dynamic table seen refresh;
--> error 091930

create dynamic table x target_lag = downstream warehouse = wh refresh using (insert into self select player from log changes());
--> error
create dynamic table x (player int) target_lag = downstream warehouse = wh refresh using (insert into log select 1);
--> error
create dynamic table x (player int) target_lag = downstream warehouse = wh refresh using (insert into self select player from self changes());
--> error
create dynamic table x (player int) target_lag = downstream warehouse = wh refresh_mode = custom_incremental as select player from log;
--> error
select * from log changes(information => default);
--> error 001003
