-- Roles, grants and comments are remembered, and never enforced.
create role reader comment = 'reports';
create table orders (id int);
grant select, insert on table orders to role reader;
revoke insert on orders from reader;
show grants on orders ->> select "privilege", "granted_on", "grantee_name" from $1;
--> OWNERSHIP | TABLE | ACCOUNTADMIN
--> SELECT | TABLE | READER

-- A replacement keeps them only under COPY GRANTS.
create or replace table orders copy grants as select 1 id;
show grants to role reader ->> select "privilege", "name" from $1;
--> SELECT | LAGLINE.PUBLIC.ORDERS
create or replace table orders (id int);
show grants to role reader ->> select count(*) from $1;
--> 0

grant select on all tables in schema public to role reader;
grant select on future views in database lagline to role reader with grant option;
create view big (id comment 'the key') as select id from orders;
show grants to role reader ->> select "granted_on", "name", "grant_option" from $1;
--> TABLE | LAGLINE.PUBLIC.ORDERS | false
--> VIEW | LAGLINE.PUBLIC.BIG | true
show future grants in database lagline ->> select "name" from $1;
--> LAGLINE.<VIEW>

grant ownership on table orders to role sysadmin copy current grants;
grant role reader to role sysadmin;
show grants of role reader ->> select "granted_to", "grantee_name" from $1;
--> ROLE | SYSADMIN
show roles like 'read%' ->> select "name", "granted_to_roles", "comment" from $1;
--> READER | 1 | reports
drop role reader;
show grants on orders ->> select "privilege", "grantee_name" from $1;
--> OWNERSHIP | SYSADMIN

comment on table orders is 'One row for each order';
comment on column orders.id is 'From the shop';
select table_name, comment from information_schema.tables where table_name = 'ORDERS';
--> ORDERS | One row for each order
select table_name, comment from information_schema.columns order by 1;
--> BIG | the key
--> ORDERS | From the shop
alter view big modify column id comment 'changed';
describe view big ->> select "comment" from $1;
--> changed

-- A script may name what only its real account has.
grant usage on warehouse elsewhere to role analysts;
grant monitor usage on account to role analysts;
comment on table missing is 'ignored';
use role analysts;
select current_role();
--> ANALYSTS

alter session set query_tag = 'nightly';
select 1 / 0;
--> error: Division by zero
select query_text, execution_status, error_code, role_name from table(information_schema.query_history()) where query_tag = 'nightly' and query_type = 'SELECT';
--> select 1 / 0 | FAILED_WITH_ERROR | 100051 | ANALYSTS

put file:///tmp/orders.csv @~;
--> unsupported error
