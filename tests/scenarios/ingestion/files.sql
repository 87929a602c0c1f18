-- What is unloaded loads back as it was, in each format.
create stage s;
create table t (id int, note string, price number(8, 2), ratio float, at timestamp_ntz, tags variant, raw binary);
insert into t select 1, 'a,b\\c\n"d"', 9.50, 0.1, '2026-01-02 03:04:05.123', parse_json('{"k":[1,"x"]}'), to_binary('ff00');
insert into t (id) values (2);
create table back like t;

copy into @s/bare/ from t;
copy into back from @s/bare/;
copy into @s/quoted/ from t file_format = (field_optionally_enclosed_by = '"' compression = none) header;
copy into back from @s/quoted/ file_format = (field_optionally_enclosed_by = '"' skip_header = 1);
copy into @s/parquet/ from t file_format = (type = parquet) header = true;
copy into back from @s/parquet/ file_format = (type = parquet binary_as_text = false) match_by_column_name = case_insensitive;
select count(*), (select count(*) from (select * from back minus select * from t)) from back;
--> 6 | 0
list @s ->> select "name" from $1;
--> s/bare/data_0_0_0.csv.gz
--> s/parquet/data_0_0_0.snappy.parquet
--> s/quoted/data_0_0_0.csv
copy into @s/bare/ from t;
--> error: Files already existing
copy into @s/empty/ from (select '');
--> error: empty string
copy into @s/json/ from t file_format = (type = json);
--> error: takes one column
copy into back from @s/bare/ file_format = (type = parquet) match_by_column_name = case_insensitive force = true;
--> error: File 'bare/data_0_0_0.csv.gz'
copy into @s/parts from (select id from t) partition by 'id=' || id detailed_output = true
  ->> select split_part(file_name, '/', 2), row_count from $1;
--> id=1 | 1
--> id=2 | 1

-- A query reads staged files. A field that no file has is NULL.
create file format as_json type = json;
create file format as_parquet type = parquet binary_as_text = false;
create file format with_header parse_header = true field_optionally_enclosed_by = '"' error_on_column_count_mismatch = false;
select f.$1, $3, $9, metadata$filename, metadata$file_row_number from @s/bare f order by 1;
--> 1 | 9.50 | NULL | bare/data_0_0_0.csv.gz | 1
--> 2 | NULL | NULL | bare/data_0_0_0.csv.gz | 2
select $1:PRICE::float, typeof($1:AT) from '@s' (file_format => 'as_parquet', pattern => '.*parquet') where $1:ID = 1;
--> 9.5 | TIMESTAMP_NTZ
select $1 from @s/bare (file_format => as_json);
--> error: File 'bare/data_0_0_0.csv.gz', line 1

-- INFER_SCHEMA, and a table made from it.
select column_name, type, expression from table(infer_schema(location => '@s/quoted', file_format => 'with_header'))
where order_id in (0, 1, 2, 4);
--> ID | NUMBER(1, 0) | $1::NUMBER(1, 0)
--> NOTE | TEXT | $2::TEXT
--> PRICE | NUMBER(3, 2) | $3::NUMBER(3, 2)
--> AT | TIMESTAMP_NTZ | $5::TIMESTAMP_NTZ
create table made using template (
  select array_agg(object_construct(*)) within group (order by order_id)
  from table(infer_schema(location => '@s/parquet', file_format => 'as_parquet')));
describe table made ->> select listagg("name", ' ') from $1;
--> ID NOTE PRICE RATIO AT TAGS RAW
create table none using template (
  select array_agg(object_construct(*)) from table(infer_schema(location => '@s/none', file_format => 'as_parquet')));
--> error: Invalid template

-- Schema evolution adds columns and drops NOT NULL, unless the COPY fails.
create table grown (id int, kept string not null, file string) enable_schema_evolution = true;
copy into @s/bad/ from (select parse_json('{"id": "x", "never": 1}')) file_format = as_json;
copy into grown from @s/bad/ file_format = as_json match_by_column_name = case_insensitive;
--> error 100071
copy into @s/new/ from (select parse_json('{"id": 1, "score": 1.5, "Seen": "2026-01-02"}')) file_format = as_json;
begin;
insert into grown values (0, 'first', null);
copy into grown from @s/new/ file_format = (format_name = as_json strip_null_values = true)
  match_by_column_name = case_insensitive include_metadata = (file = metadata$filename);
commit;
select * from grown order by id;
--> 0 | first | NULL | NULL | NULL
--> 1 | NULL | new/data_0_0_0.json.gz | 2026-01-02 | 1.5

-- A stream on a directory table sees files at each refresh.
create stage d directory = (enable = true);
copy into @d/old from (select 1) single = true;
create stream arrivals on stage d;
copy into @d/new from (select 2) single = true;
select count(*) from arrivals;
--> 0
remove @d/old;
alter stage d refresh;
select relative_path, metadata$action from arrivals order by 1;
--> new | INSERT
--> old | DELETE
create table seen (path string);
create task noting warehouse = w when system$stream_has_data('arrivals') as
  insert into seen select relative_path from arrivals where metadata$action = 'INSERT';
alter task noting resume;
alter stage d set directory = (enable = true auto_refresh = true);
copy into @d/later from (select 3) single = true;
call system$wait(2, 'MINUTES');
select * from seen order by 1;
--> later
--> new
show tables like 'd';
--> (no rows)
create stream refused on stage s;
--> error: DIRECTORY not enabled

-- Unloading consumes a stream.
create stream changes on table t show_initial_rows = true;
copy into @s/changes/ from (select id from changes);
--> 2 | 4 | 4
select count(*) from changes;
--> 0
