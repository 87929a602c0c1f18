create table orders (id int, cents int);
insert into orders values (1, 250), (2, 1000), (3, null);

create function dollars(cents int) returns number(12, 2) as $$ (cents / 100)::number(12, 2) $$;
select id, dollars(cents) from orders order by id;
--> 1 | 2.50
--> 2 | 10.00
--> 3 | NULL

create function total_from(least_id int default 1) returns int as 'select sum(cents) from orders where id >= least_id';
select total_from(), total_from(2), total_from(least_id => 3);
--> 1250 | 1000 | NULL

create function dearer_than(bound int) returns table (id int) as $$ select id from orders where cents > bound $$;
select * from table(dearer_than(500));
--> 2

-- The overload that needs the least conversion is chosen, and DROP names one by its types.
create function kind(x varchar) returns varchar as $$ 'text' $$;
create function kind(x float) returns varchar as $$ 'float' $$;
create function kind(x int, y int) returns varchar as $$ 'pair' $$;
select kind('a'), kind(1), kind(1, 2);
--> text | float | pair

select kind([1]);
--> error 001044

create function kind(other string(5)) returns varchar as $$ 'again' $$;
--> error 002002

drop function kind(double);
select kind(1);
--> text

drop function kind(float);
--> error 002003

-- A body is checked when it is created, and finds names in its own schema.
create function broken(x int) returns int as $$ x + y $$;
--> error 000904

create function broken(x int) returns int as $$ x + $$;
--> error 001003

set home = current_schema();
create schema elsewhere;
select public.total_from(2);
--> 1000

use schema identifier($home);

-- A dynamic table follows its function when that is replaced.
create dynamic table priced target_lag = '1 minute' warehouse = w as select id, dollars(cents) as price from orders;
create or replace function dollars(cents int) returns number(12, 2) as $$ (cents / 10)::number(12, 2) $$;
alter dynamic table priced refresh;
select sum(price) from priced;
--> 125.00

create function endless(x int) returns int as $$ x $$;
create or replace function endless(x int) returns int as $$ endless(x) $$;
select endless(1);
--> limit error

-- Code in another language is never run.
create function shout(x string) returns string language java handler = 'Shout.run' as 'class Shout {}';
select shout('a');
--> unsupported error

create external function lookup(x int) returns variant api_integration = gateway as 'https://example.com/lookup';
create dynamic table looked_up target_lag = '1 minute' warehouse = w as select lookup(id) as found from orders;
--> error

-- In a body, $1 is the first column and not the first parameter.
create function first_column(x int) returns table (a int) as 'select $1 from values (7)';
select * from table(first_column(1));
--> 7
