-- ADD PRIMARY KEY leaves a column nullable, so a key may hold the NULLs of a ROLLUP.
create table sales (region text, shop text, amount int);
insert into sales values ('north', 'a', 1);
create dynamic table totals target_lag = '1 minute' warehouse = wh as
  select region, shop, sum(amount) as amount from sales group by rollup (region, shop);
alter table totals add primary key (region, shop) rely;
insert into sales values ('south', 'b', 2);
alter dynamic table totals refresh;
select count(*), count(shop) from totals;
--> 5 | 2
