-- The recipes of Snowflake's page on design patterns.
create table scores (player int, points int);
insert into scores values (1, 10), (2, 20), (3, 30);

-- A controller has no rows, and refreshes its inputs to one timestamp.
create dynamic table low target_lag = '5 minutes' warehouse = wh as select * from scores where points < 25;
create dynamic table high target_lag = '5 minutes' warehouse = wh as select * from scores where points >= 25;
create dynamic table checkpoint target_lag = downstream warehouse = wh as select 1 as flag from low, high limit 0;

-- A leaderboard reads its own rows, and stays bounded.
create dynamic table best (player int, points int, rank int) target_lag = '30 minutes' warehouse = wh refresh using (
  merge into self as t
  using (
    with candidates as (
      select coalesce(ch.player, cur.player) as player, coalesce(ch.points, cur.points) as points
      from self as cur
      full outer join (select player, points from scores changes() where metadata$action = 'INSERT') as ch
        on cur.player = ch.player)
    select *, row_number() over (order by points desc) as place from candidates) as s
  on t.player = s.player
  when matched and s.place <= 2 then update set t.points = s.points, t.rank = s.place
  when matched and s.place > 2 then delete
  when not matched and s.place <= 2 then insert (player, points, rank) values (s.player, s.points, s.place));

-- Snapshots pile up, each under the time of its refresh.
create dynamic table snapshots (player int, points int) target_lag = '1 day' warehouse = wh row_timestamp = true
  refresh using (insert into self select player, points from scores);

-- Changes join a table that is read whole.
create table names (player int, name text);
insert into names values (1, 'Ada');
create dynamic table named (name text, points int) target_lag = '30 minutes' warehouse = wh refresh using (
  insert into self select n.name, s.points from scores changes(information => default) as s
  join names as n on s.player = n.player where s.metadata$action = 'INSERT');

update scores set points = 40 where player = 1;
alter dynamic table checkpoint refresh;
select (select count(*) from low), (select count(*) from high);
--> 1 | 2
alter dynamic table best refresh;
select * from best order by rank;
--> 1 | 40 | 1
--> 3 | 30 | 2
alter dynamic table snapshots refresh;
select count(*), count(distinct metadata$row_last_commit_time) from snapshots;
--> 6 | 2
alter dynamic table named refresh;
select * from named order by points;
--> Ada | 10
--> Ada | 40
