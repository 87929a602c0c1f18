// The queries that make the exports, to be run on Snowflake.

/** Its result, downloaded as CSV, is what `importSizes` takes. */
export const SIZES_QUERY = `select table_catalog, table_schema, table_name, row_count, bytes
from information_schema.tables
where table_type = 'BASE TABLE';`;

/** Its result, downloaded as CSV, is what `calibrate` takes. */
export const HISTORY_QUERY = `select qualified_name, state, refresh_action, refresh_start_time, refresh_end_time, statistics
from table(information_schema.dynamic_table_refresh_history(
  data_timestamp_start => dateadd(day, -6, current_timestamp()), result_limit => 10000))
where state = 'SUCCEEDED' and refresh_action <> 'NO_DATA';`;
