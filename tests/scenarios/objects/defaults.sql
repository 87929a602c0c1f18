-- A default's names mean what they meant to the session that wrote it.
create schema other;
create sequence other.ids start = 1000 order;
create schema home;
create sequence ids order;
create table other.t (id int default ids.nextval, x int);
insert into other.t (x) values (1);
select id from other.t;
--> 1

-- A cloned table shares its sequence, unless that is cloned with it.
create table own (id int default ids.nextval, x int);
create table other.shared clone own;
create schema twin clone home;
insert into other.shared (x) values (1);
insert into home.own (x) values (1);
insert into twin.own (x) values (1);
select (select id from other.shared), (select id from home.own), (select id from twin.own);
--> 2 | 3 | 2
alter schema twin rename to moved;
insert into moved.own (x) values (2);
select max(id) from moved.own;
--> 3

-- Once the sequence is gone, only a statement that needs the default fails.
drop sequence home.ids;
insert into other.t (x) values (2);
--> error 002003
insert into other.t values (8, 2), (9, 3);
update other.t set x = 0;
delete from other.t where id = 8;
--> 1
truncate table if exists other.t;
select count(*) from other.t;
--> 0
