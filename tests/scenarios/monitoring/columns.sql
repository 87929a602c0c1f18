-- DESCRIBE, SHOW COLUMNS and INFORMATION_SCHEMA agree on a table's columns.

create table items (
  shop int not null,
  id int autoincrement start 5 increment 2,
  sku varchar(8) unique comment 'As printed',
  price number(10, 2) default 1.5,
  seen timestamp_ltz(3),
  constraint items_key primary key (id, shop) rely
) comment = 'For sale';
insert into items (shop) values (1);
create view cheap (item) as select id from items where price < 2;

describe table items ->> select "name", "type", "null?", "default", "primary key", "unique key", "comment" from $1;
--> SHOP | NUMBER(38,0) | N | NULL | Y | N | NULL
--> ID | NUMBER(38,0) | N | IDENTITY START 5 INCREMENT 2 NOORDER | Y | N | NULL
--> SKU | VARCHAR(8) | Y | NULL | N | Y | As printed
--> PRICE | NUMBER(10,2) | Y | 1.5 | N | N | NULL
--> SEEN | TIMESTAMP_LTZ(3) | Y | NULL | N | N | NULL
desc table cheap ->> select "name", "type" from $1;
--> ITEM | NUMBER(38,0)
desc dynamic table items;
--> error
desc table missing;
--> error 002003
describe schema public ->> select "name", "kind" from $1;
--> CHEAP | VIEW
--> ITEMS | TABLE

show columns like 's%' in items ->> select "column_name", "data_type" from $1;
--> SHOP | {"type":"FIXED","precision":38,"scale":0,"nullable":false}
--> SKU | {"type":"TEXT","length":8,"byteLength":32,"nullable":true,"fixed":false}
--> SEEN | {"type":"TIMESTAMP_LTZ","precision":0,"scale":3,"nullable":true}
show primary keys in table items ->> select "column_name", "key_sequence", "constraint_name", "rely" from $1;
--> ID | 1 | ITEMS_KEY | true
--> SHOP | 2 | ITEMS_KEY | true

select ordinal_position, data_type, character_maximum_length, numeric_scale, is_nullable, identity_start
from information_schema.columns where table_name = 'ITEMS' and ordinal_position between 2 and 4 order by 1;
--> 2 | NUMBER | NULL | 0 | NO | 5
--> 3 | TEXT | 8 | NULL | YES | NULL
--> 4 | NUMBER | NULL | 2 | YES | NULL

-- A write moves LAST_ALTERED, and only DDL moves LAST_DDL.
select table_name, table_type, row_count, comment, last_altered > created, last_ddl > created
from lagline.information_schema.tables order by 1;
--> CHEAP | VIEW | NULL | NULL | FALSE | FALSE
--> ITEMS | BASE TABLE | 1 | For sale | TRUE | FALSE
alter table items set comment = 'Sold';
select last_ddl > created from information_schema.tables where table_name = 'ITEMS';
--> TRUE
select table_name, view_definition like '%where price < 2;' from information_schema.views;
--> CHEAP | TRUE

-- Each database has its own.
create database other;
select catalog_name, schema_name, (select count(*) from information_schema.tables) from information_schema.schemata;
--> OTHER | PUBLIC | 0
select * from nowhere.information_schema.tables;
--> error 002003

select * from information_schema.replication_databases;
--> unsupported error
select * from snowflake.account_usage.login_history;
--> unsupported error
select * from snowflake_sample_data.tpch_sf1.orders;
--> unsupported error
select * from table(information_schema.login_history());
--> unsupported error
