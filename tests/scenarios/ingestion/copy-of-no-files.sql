-- With no file on the stage there is no Parquet to read, so the COPY and its task succeed.
create stage inbox file_format = (type = parquet);
create table landed (id int);
create table done (n int);
create task load schedule = '5 minutes' warehouse = wh as copy into landed from (select $1:id from @inbox);
create task next_step warehouse = wh after load as insert into done values (1);
alter task next_step resume;
alter task load resume;
call system$wait(6, 'MINUTES');
select count(*) from done;
--> 1

-- Nor does any option or transformation need a file.
create stage lake url = 's3://bucket/lake/' storage_integration = lake directory = (enable = true)
  file_format = (type = parquet compression = auto use_logical_type = true binary_as_text = false);
alter stage if exists lake refresh;
create table downloads (timestamp timestamp, tags variant, record_date date);
copy into downloads from (
  select $1:timestamp as timestamp, parse_json(replace($1:tags, '\n', '\\n')) as tags,
    nullif(regexp_replace(metadata$filename, '.*record_date\\=(.*)\/.*', '\\1'), '__HIVE_DEFAULT_PARTITION__') as record_date
  from @lake/downloads
) pattern = '.*downloads/record_date=.*/.*';
--> Copy executed with 0 files processed.
copy into downloads from @lake file_format = (type = avro) match_by_column_name = case_insensitive on_error = continue;
--> Copy executed with 0 files processed.
