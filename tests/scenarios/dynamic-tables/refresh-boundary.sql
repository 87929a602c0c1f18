-- Across a boundary there is no shared schedule, no rule on lags, and no spread of failures or suspensions.
create table prices (id int, price text);
create table sales (id int);
insert into prices values (1, '10');
insert into sales values (1);
create dynamic table lookup target_lag = '1 day' warehouse = wh as select id, price::int as price from prices;
create view cheap as select * from lookup where price < 100;
create dynamic table priced target_lag = '1 minute' warehouse = wh refresh_mode = incremental as
  select s.id, p.price from sales s join dynamic_table_refresh_boundary(cheap) p on s.id = p.id;

update prices set price = '20';
insert into sales values (1);
call system$wait(2, 'MINUTES');
alter dynamic table priced refresh;
select count(*), sum(price) from priced;
--> 2 | 20

alter dynamic table lookup refresh;
alter dynamic table lookup suspend;
call system$wait(2, 'MINUTES');
select count(*), sum(price) from priced;
--> 2 | 40

select i.value:name::text, i.value:insideRefreshBoundary
from table(information_schema.dynamic_table_graph_history()) g, lateral flatten(g.inputs) i where g.name = 'PRICED' order by 1;
--> LAGLINE.PUBLIC.CHEAP | true
--> LAGLINE.PUBLIC.SALES | NULL

-- A reader behind a boundary is no consumer.
create dynamic table lazy target_lag = downstream warehouse = wh as select id from sales;
create dynamic table eager target_lag = '1 minute' warehouse = wh as select id from dynamic_table_refresh_boundary(lazy);
insert into sales values (2);
call system$wait(5, 'MINUTES');
select count(*) from eager;
--> 2

create dynamic table mixed target_lag = '1 day' warehouse = wh as
  select id from lazy union all select id from dynamic_table_refresh_boundary(lazy);
--> error
