-- A feed with a stage makes a file each minute, and its rows reach the table only through what loads that.
create stage inbox file_format = (type = parquet);
create table piped (id int primary key, amount int, file string, loaded_at timestamp_ltz);
create table copied (doc variant);
create pipe loading auto_ingest = true as
  copy into piped from (select $1:id, $1:amount, metadata$filename, metadata$start_scan_time from @inbox)
  pattern = '.*[.]parquet';
create task copying warehouse = w schedule = '5 minutes' as copy into copied from @inbox;
-- @feed piped stage = @inbox/orders rate = '10/minute' initial_rows = 3 set (amount = 7)
-- @feed copied stage = '@inbox' rate = '2/minute'
call system$wait(80);
select count(*) from piped;
--> 3
call system$wait(200);
select count(*), count(distinct id), count_if(file like 'orders/piped_%'), max(amount), (select count(*) from copied) from piped;
--> 43 | 43 | 40 | 7 | 0
alter task copying resume;
call system$wait(310);
select count(*) from copied;
--> 18
select count(*) from table(information_schema.copy_history('copied', dateadd(hour, -1, current_timestamp())));
--> 9

-- @feed piped stage = @inbox rate = '1/minute' updates = 0.5
--> usage error: a file only adds rows
-- @feed piped stage = @nowhere rate = '1/minute'
--> error 002003
