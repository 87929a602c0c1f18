/*
From files to an alert

This is change data capture as many teams write it. A connector drops gzipped JSON in a bucket, and a pipe loads each
file about half a minute later. A stream on the landing table wakes a task, whose JavaScript procedure merges the
changes into `orders`. An alert looks every five minutes for files that the pipe has skipped.

Here a feed stands for the connector, and makes a file each minute. Freshness counts from the moment of each change, so
the Trace tab of `landing` shows the wait for the file as well as the wait for the task.

Try: Drop a file of your own in the bucket, by unloading a row. It passes through the pipe, the stream and the task.
  copy into @bucket/orders/mine from (
    select {'id': 900001, 'status': 'paid', 'at': 1});
  call system$wait(2, 'MINUTES');
  select status from orders where id = 900001;
  --> paid

Try: Correct that file. A pipe goes by the name, so it never loads the new one, and nothing reports that.
  copy into @bucket/orders/mine from (
    select {'id': 900001, 'status': 'void', 'at': 2})
    overwrite = true;
  call system$wait(2, 'MINUTES');
  select status from orders where id = 900001;
  --> paid

Try: Send a file with one bad row. The pipe skips all of it and goes on, and only the alert notices.
  copy into @bucket/orders/bad from (
    select {'id': 900002, 'at': 3} union all
    select {'id': 'n/a', 'at': 4});
  call system$wait(6, 'MINUTES');
  select file from skipped_files;
  --> orders/bad_0_0_0.json.gz

@select orders
@speed 30
@advance 12 minutes
*/

create warehouse wh auto_suspend = 60;

create stage bucket url = 's3://acme/cdc/'
  file_format = (type = json compression = gzip);

create table landing (
  id int, status string, at int, file string
);
create table orders (id int, status string);
create table skipped_files (file string);

create pipe load_orders auto_ingest = true as
copy into landing from (
  select $1:id, $1:status, $1:at, metadata$filename
  from @bucket/orders/);

create sequence log_position;
-- @feed landing stage = @bucket/orders/
--   rate = '20/minute' set (
--   id = uniform(1, 500, random()),
--   at = log_position.nextval)

create stream landed on table landing
  append_only = true;

create procedure apply_changes() returns string
  language javascript as $$
  const result = snowflake.execute({ sqlText: `
    merge into orders o using (
      select id, status from landed
      qualify row_number() over (
        partition by id order by at desc) = 1
    ) c on o.id = c.id
    when matched then update set status = c.status
    when not matched then
      insert values (c.id, c.status)` });
  return result.getNumRowsAffected() + " orders";
$$;

create task merge_orders warehouse = wh
  when system$stream_has_data('landed') as
call apply_changes();

-- With no warehouse, an alert is serverless.
create alert watch_loads schedule = '5 minutes'
if (exists (
  select file_name
  from table(information_schema.copy_history(
    table_name => 'landing',
    start_time => dateadd(day, -1, current_timestamp())))
  where status = 'Load failed'
    and file_name not in (select file from skipped_files)
)) then begin
  insert into skipped_files select file_name
  from table(result_scan(
    snowflake.alert.get_condition_query_uuid()));
  call system$send_email('ops', 'ops@example.com',
    'A pipe skipped a file', 'See skipped_files.');
end;

alter task merge_orders resume;
alter alert watch_loads resume;
