-- What a dynamic table cannot be, read or take.
create table src (id int);
create dynamic table d target_lag = '1 minute' warehouse = w as select * from src;

update d set id = 1;
--> error 002706

truncate table d;
--> error 002706

create dynamic table x target_lag = '1 minute' as select * from src;
--> error

create dynamic table x target_lag = '1 minute' warehouse = w as select id + 1 from src;
--> error

create dynamic table x target_lag = '1 minute' warehouse = w as merge into src using src s on true when matched then delete;
--> error

create external table ext (id int as (value:id::int)) location = @files file_format = (type = json);
create dynamic table x target_lag = '1 minute' warehouse = w as select id from ext;
--> error

create temporary table scratch (id int);
create dynamic table x target_lag = '1 minute' warehouse = w as select id from scratch;
--> error

create view over_d as select * from d;
create dynamic table x target_lag = '1 minute' warehouse = w as select id from over_d;
--> error

set floor = 1;
create dynamic table x target_lag = '1 minute' warehouse = w as select id from src where id > $floor;
--> error
-- An incremental table can read a full one only if that has a key.
create dynamic table plain target_lag = '1 minute' warehouse = w refresh_mode = full as select id from src;
create dynamic table keyed target_lag = '1 minute' warehouse = w refresh_mode = full as select id, count(*) as n from src group by id;
create dynamic table x target_lag = '1 minute' warehouse = w refresh_mode = incremental as select * from plain;
--> error

create dynamic table x target_lag = '1 minute' warehouse = w refresh_mode = incremental as select * from keyed;
--> Dynamic table X successfully created.

-- Iceberg tables are sources and targets like any other.
create iceberg table lake (id int) catalog = 'SNOWFLAKE' external_volume = 'v' base_location = 'lake';
create dynamic iceberg table pond target_lag = '1 minute' warehouse = w catalog = 'SNOWFLAKE' external_volume = 'v'
  base_location = 'pond' as select * from lake;
insert into lake values (1);
call system$wait(1, 'MINUTES');
show dynamic tables like 'pond' ->> select "is_iceberg"::boolean, "rows" from $1;
--> TRUE | 1
