-- A pipe loads each file once, half a minute after it arrives.
create table source (id int, city string);
create table landed (id int, city string, file string);
insert into source values (1, 'Oslo'), (2, 'Lima');
create stage inbox url = 's3://bucket/in/';
copy into @inbox/orders/early from source;
create pipe loading auto_ingest = true error_integration = pager as
  copy into landed from (select $1, $2, metadata$filename from @inbox/orders/) pattern = '.*[.]csv[.]gz';
copy into @inbox/orders/first from source;
copy into @inbox/others/first from source;
copy into @inbox/orders/notes.txt from source single = true;
call system$wait(29);
select count(*), parse_json(system$pipe_status('loading')):pendingFileCount from landed;
--> 0 | 1
call system$wait(2);
select * from landed order by id;
--> 1 | Oslo | orders/first_0_0_0.csv.gz
--> 2 | Lima | orders/first_0_0_0.csv.gz

-- It goes by the name, so a file that has changed is not loaded again, even after TRUNCATE.
truncate landed;
copy into @inbox/orders/first from (select 3, 'Rome') overwrite = true;
call system$wait(60);
select count(*) from landed;
--> 0

-- REFRESH finds the file that was there before the pipe.
alter pipe loading refresh prefix = 'none';
--> (no rows)
alter pipe loading refresh;
--> early_0_0_0.csv.gz | SENT
alter pipe loading refresh;
--> (no rows)
call system$wait(60);

-- A paused pipe queues its files.
alter pipe loading set pipe_execution_paused = true;
copy into @inbox/orders/late from (select 4, 'Kyiv');
copy into @inbox/orders/bad from (select 'five', 'Bern' union all select '6', 'Riga');
call system$wait(600);
select s:executionState::string, s:pendingFileCount, s:lastIngestedFilePath::string
from (select parse_json(system$pipe_status('loading')) as s);
--> PAUSED | 2 | orders/early_0_0_0.csv.gz
alter pipe loading set pipe_execution_paused = false;
call system$wait(1);

-- One bad row skips its whole file, and the integration is told.
select file_name, status, row_count, row_parsed, first_error_line_number, pipe_name, stage_location
from table(information_schema.copy_history(table_name => 'landed', start_time => dateadd(hour, -1, current_timestamp())))
order by 1;
--> orders/bad_0_0_0.csv.gz | Load failed | 0 | 2 | 1 | LOADING | s3://bucket/in/
--> orders/early_0_0_0.csv.gz | Loaded | 2 | 2 | NULL | LOADING | s3://bucket/in/
--> orders/late_0_0_0.csv.gz | Loaded | 1 | 1 | NULL | LOADING | s3://bucket/in/
select message_source, integration_name from table(information_schema.notification_history());
--> SNOWPIPE | PAGER
select pipe_name, files_inserted, bytes_billed from table(information_schema.pipe_usage_history(current_date));
--> LOADING | 3 | 38

-- COPY keeps a memory of its own, so it loads a pipe's file a second time.
copy into landed from (select $1, $2, 'again' from @inbox/orders/late);
select count(*) from landed where id = 4;
--> 2

-- Without its table it keeps its queue, and goes on when the table is back.
drop table landed;
copy into @inbox/orders/orphan from (select 7, 'Baku');
call system$wait(60);
select parse_json(system$pipe_status('loading')):executionState::string;
--> STOPPED_MISSING_TABLE
create table landed (id int, city string, file string);
call system$wait(1);
select city from landed;
--> Baku

show pipes ->> select "name", "error_integration" from $1;
--> LOADING | PAGER
create schema copied clone public;
select parse_json(system$pipe_status('copied.loading')):executionState::string;
--> STOPPED_CLONED
use schema public;
create or replace stage inbox url = 's3://bucket/in/';
select parse_json(system$pipe_status('loading')):executionState::string;
--> STOPPED_STAGE_DROPPED

create pipe refused as copy into landed from @inbox purge = true;
--> error: cannot use PURGE
create pipe refused as copy into landed from @inbox on_error = abort_statement;
--> error: cannot use ON_ERROR = ABORT_STATEMENT
create pipe refused as copy into nowhere from @inbox;
--> error 002003
create or alter pipe loading auto_ingest = true as copy into landed from @inbox;
--> error: cannot change a pipe's COPY
