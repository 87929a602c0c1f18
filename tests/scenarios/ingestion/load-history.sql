-- LOAD_HISTORY has a row for each file that a COPY has read since the table's last TRUNCATE, and none for a pipe's.
create stage inbox;
create table copied (id int);
create table piped (id int);
create pipe loading auto_ingest = true as copy into piped from @inbox;
copy into @inbox/good from (select 1);
copy into @inbox/mixed from (select '2' union all select 'two');
copy into copied from @inbox on_error = continue;
call system$wait(1, 'MINUTES');
select schema_name, table_name, file_name, status, row_count, error_count from information_schema.load_history order by 3;
--> PUBLIC | COPIED | inbox/good_0_0_0.csv.gz | LOADED | 1 | 0
--> PUBLIC | COPIED | inbox/mixed_0_0_0.csv.gz | PARTIALLY LOADED | 1 | 1

truncate table copied;
select count(*) from information_schema.load_history;
--> 0
