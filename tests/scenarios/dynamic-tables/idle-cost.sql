-- Checks that find no data never wake the warehouse; one change costs a billed minute or so.
create warehouse w warehouse_size = large generation = '1' auto_suspend = 60 initially_suspended = true;
create table src (id int);
create dynamic table d target_lag = '1 minute' warehouse = w as select * from src;
call system$wait(1, 'DAYS');

-- A first-generation LARGE is 8 credits an hour. One wake-up lasts 60 to 100 seconds.
select sum(credits_used_compute) between 0.133 and 0.223
from snowflake.account_usage.warehouse_metering_history where warehouse_name = 'W';
--> TRUE

insert into src values (1);
call system$wait(1, 'DAYS');

select sum(credits_used_compute) between 0.266 and 0.445
from snowflake.account_usage.warehouse_metering_history where warehouse_name = 'W';
--> TRUE
