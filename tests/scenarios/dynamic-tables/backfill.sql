-- The frozen region comes from the backfill table, and the rest from the query.
create table orders (id int, amount int);
create table archive (id int, amount int);
insert into orders values (1, 11), (2, 22), (7, 77);
insert into archive values (1, 10), (6, 60);
update archive set amount = 0;
set wiped = last_query_id();

create dynamic table kept target_lag = '1 minute' warehouse = wh refresh_mode = incremental frozen where (id < 5)
  backfill from archive before (statement => $wiped) as select id, amount from orders;
select * from kept order by id;
--> 1 | 10
--> 7 | 77

update orders set amount = amount + 1;
delete from orders where id = 2;
call system$wait(2, 'MINUTES');
select * from kept order by id;
--> 1 | 10
--> 7 | 78

create dynamic table narrow target_lag = '1 minute' warehouse = wh frozen where (id < 5) backfill from archive as select id from orders;
--> error
create dynamic table clustered target_lag = '1 minute' warehouse = wh cluster by (id) frozen where (id < 5) backfill from archive as select * from orders;
--> error
create view archive_view as select * from archive;
create dynamic table viewed target_lag = '1 minute' warehouse = wh frozen where (id < 5) backfill from archive_view as select * from orders;
--> error
create or alter dynamic table kept target_lag = '1 minute' warehouse = wh frozen where (id < 5) backfill from orders as select id, amount from orders;
--> error
