create schema if not exists marts;
grant select on future dynamic tables in schema marts to role shop_reader;
