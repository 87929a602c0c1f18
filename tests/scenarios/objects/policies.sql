-- Row access policies and masking policies are evaluated for the current role.
create table territories (role_name text, region text);
insert into territories values ('NORTH_SALES', 'north');
create row access policy own_region as (area text) returns boolean ->
  current_role() = 'ACCOUNTADMIN' or exists (select 1 from territories t where t.role_name = current_role() and t.region = area);
create masking policy hide as (val text) returns text -> iff(is_role_in_session('SUPPORT'), val, '***');
create table customers (id int, region text, email text with masking policy hide) with row access policy own_region on (region);
insert into customers values (1, 'north', 'a@example.com'), (2, 'south', 'b@example.com');
create view emails as select email from customers;
create stream changed on table customers show_initial_rows = true;

select id, email from customers order by id;
--> 1 | ***
--> 2 | ***
select count(*) from emails where email like '%@%';
--> 0

create role support;
create role north_sales;
grant role support to role north_sales;
use role north_sales;
select id, email from customers;
--> 1 | a@example.com
select id from changed;
--> 1

-- DML changes only the rows that it can see, and a task runs in its owner's role.
update customers set id = id + 10;
--> 1 | 0
create table copied (id int);
create task copy_ids warehouse = wh as insert into copied select id from customers;
use role accountadmin;
execute task copy_ids await;
select id from copied;
--> 11

-- A policy that is in use stays, and keeps its column.
drop masking policy hide;
--> error
alter table customers drop column region;
--> error
alter table customers alter column id set masking policy hide;
--> error
create or alter masking policy hide as (other text) returns text -> other;
--> error: signature
create table contacts (email text with masking policy hide) with row access policy own_region on (email);
--> error: EXEMPT_OTHER_POLICIES
alter table customers rename column email to mail;
alter table customers drop row access policy own_region;

-- So does a dynamic table, incrementally. A change of the policy rebuilds it.
create dynamic table mails target_lag = '1 minute' warehouse = wh refresh_mode = incremental as select id, mail from customers;
use role support;
insert into customers values (3, 'east', 'c@example.com');
alter dynamic table mails refresh;
select distinct mail from mails;
--> ***
alter masking policy hide set body -> left(val, 1);
alter dynamic table mails refresh;
select mail from mails order by 1;
--> a
--> b
--> c
alter table customers modify column mail unset masking policy;
alter dynamic table mails refresh;
select count(*) from mails where mail like '%@%';
--> 3

-- One that the script never created hides nothing.
alter view emails add row access policy elsewhere on (email);

alter row access policy elsewhere set body -> true;
drop row access policy elsewhere;
