-- Tools reflect a schema's keys through these.
create table customers (id int primary key, email string constraint one_email unique);
create table orders (id int, customer_id int references customers);
create sequence numbers start 5;

show unique keys in schema ->> select "table_name", "column_name", "constraint_name" from $1;
--> CUSTOMERS | EMAIL | ONE_EMAIL
show imported keys in table orders ->> select "pk_table_name", "pk_column_name", "fk_column_name", "key_sequence" from $1;
--> CUSTOMERS | ID | CUSTOMER_ID | 1
select sequence_name, start_value from information_schema.sequences;
--> NUMBERS | 5
