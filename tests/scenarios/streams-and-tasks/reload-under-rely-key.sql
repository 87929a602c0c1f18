-- A RELY key makes a row that is deleted and inserted again the same row, but not to an append-only stream.
create table depots (id int primary key rely, town text);
insert into depots values (1, 'Aston'), (2, 'Brill'), (3, 'Crewe');
create stream net on table depots;
create stream appended on table depots append_only = true;

insert overwrite into depots values (1, 'Aston'), (2, 'Bury'), (3, 'Crewe');
delete from depots where id = 3;
insert into depots values (3, 'Crewe'), (3, 'Twin');
begin;
delete from depots where id = 1;
insert into depots values (1, 'Aston');
commit;

select id, town, metadata$action, metadata$isupdate from net order by 1, 2;
--> 2 | Brill | DELETE | TRUE
--> 2 | Bury | INSERT | TRUE
--> 3 | Twin | INSERT | FALSE
select count(*) from appended;
--> 6
