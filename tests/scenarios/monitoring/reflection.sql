-- Tools reflect a schema through these.
create table customers (id int primary key, email string constraint one_email unique);
create table orders (id int, customer_id int references customers);
create sequence numbers start 5;

show unique keys in schema ->> select "table_name", "column_name", "constraint_name" from $1;
--> CUSTOMERS | EMAIL | ONE_EMAIL
show imported keys in table orders ->> select "pk_table_name", "pk_column_name", "fk_column_name", "key_sequence" from $1;
--> CUSTOMERS | ID | CUSTOMER_ID | 1
select sequence_name, start_value from information_schema.sequences;
--> NUMBERS | 5

-- dbt's catalog reads these sizes.
insert into orders values (1, 1);
create view latest as select * from orders;
show objects ->> select "name", "rows", "bytes" from $1;
--> CUSTOMERS | 0 | 0
--> LATEST | 0 | 0
--> ORDERS | 1 | 1024

alter session set use_cached_result = false;
show parameters like 'use_cached%' ->> select "key", lower("value"), "level" from $1;
--> USE_CACHED_RESULT | false | SESSION
