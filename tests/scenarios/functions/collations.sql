-- A collation decides every comparison that a text takes part in, and goes with it through functions and tables.
create table words (id int, word text collate 'en-ci', plain text, french text collate 'fr');
insert into words values (1, 'Tea', 'tea', 'côte'), (2, 'tea', 'TEA', 'coté'), (3, 'milk', 'Milk', 'cote'), (4, 'Zinc', 'x', null);

select id from words where word = plain and word in ('TEA', 'MILK') and word between 'A' and 'U' order by word, id desc;
--> 3
--> 2
--> 1
select min(word), max(word), count(distinct word), upper(mode(word)), listagg(distinct word, ',') within group (order by word) from words;
--> milk | Zinc | 3 | TEA | milk,Tea,Zinc
select count(*) from words a join words b on a.word = b.plain;
--> 5
select count(*) from (select word from words union select plain from words);
--> 4
select count(*) from words where plain in (select word from words);
--> 3
select id, count(*) over (partition by word), rank() over (order by word) from words order by id;
--> 1 | 2 | 2
--> 2 | 2 | 2
--> 3 | 1 | 1
--> 4 | 1 | 4
select greatest(word, 'apple'), decode(word, 'ZINC', 1), nullif(word, 'zinc'), word || '!' = 'zinc!', left(word::text, 1) = 'z'
from words where id = 4;
--> Zinc | 1 | NULL | TRUE | TRUE
select * from (select word, id from words where id < 3) pivot (sum(id) for word in (any));
--> 3

-- COLLATE wins over a column, and a column over none.
select word = french from words;
--> error 002322
select word collate 'en' = plain collate 'de' from words;
--> error 002322
select count_if(word collate 'utf8' = french), count_if(collate(word, '') = plain), count_if(upper(plain collate 'en-ci') = french) from words;
--> 0 | 0 | 0
select collation(word), collation(plain), collation(coalesce(plain, french)), collation(md5(word)), collation(cast(plain as text collate 'EN_us-Trim-ci'))
from words where id = 1;
--> en-ci | NULL | fr | NULL | en_us-trim-ci

-- Letters first, then accents, then case.
select listagg(column1, ' ') within group (order by column1 collate 'en'),
  listagg(column1, ' ') within group (order by column1 collate 'en-fu')
from values ('B'), ('b'), ('á'), ('A'), ('a'), ('ab'), ('+'), ('-'), ('1');
--> - + 1 a A á ab b B | - + 1 A a á ab B b
select listagg(french, ' ') within group (order by french), listagg(french, ' ') within group (order by french collate 'fr_CA') from words;
--> cote coté côte | cote côte coté
select listagg(column1, ' ') within group (order by column1 collate 'es') from values ('piña'), ('Pinta'), ('pint'), ('Pinatubo');
--> Pinatubo pint Pinta piña
select 'E' collate 'fr-ai' = 'É', 'e' collate 'fr-ai' = 'É', 'a' collate 'en-ai' = 'ą', 'a' collate 'pl-ai' = 'ą', 'ä' collate 'sv' > 'z',
  'A-B C' collate 'en-pi' = 'ABC', '  A ' collate 'en-trim' = 'A', '  A ' collate 'ltrim' = 'A';
--> TRUE | FALSE | TRUE | FALSE | TRUE | TRUE | TRUE | FALSE
select 'ı' collate 'upper' = 'i', 'ı' collate 'lower' = 'i', '\u0001' = '' collate 'en-ci', '\u0001' = '' collate 'upper',
  '\u03b9\u0308\u0301' = '\u0390' collate 'en-ci', 'Ａ' = 'a' collate 'en-ci', 'straße' = 'STRASSE' collate 'de-ci';
--> TRUE | FALSE | TRUE | FALSE | TRUE | TRUE | TRUE

select contains('ñ' collate 'en-ci-ai', 'n'), contains('ñ' collate 'es-ci-ai', 'n'), contains('\u03b9\u0308', '\u03b9' collate 'en-ci'),
  startswith(word, 'tE'), endswith(word, 'TE'), position('A' in word), replace(word, 't', 's'), split_part(word, 'E', 2),
  split(word, 'E'), word collate 'upper' like 't_a%'
from words where id = 1;
--> TRUE | FALSE | FALSE | TRUE | FALSE | 3 | sea | a | ["T","a"] | TRUE
select regexp_like(word, 't.*') from words;
--> error
select contains(word collate 'en-pi', 't') from words;
--> error
select 'a' collate 'en-ci-cs';
--> error

-- A dynamic table groups by it, and hands it on.
create dynamic table counted target_lag = downstream warehouse = w refresh_mode = incremental as
  select word, count(*) as n from words group by word;
insert into words (id, word) values (5, 'TEA'), (6, 'MILK');
delete from words where id in (1, 3);
alter dynamic table counted refresh;
select word, n from counted where word <> 'zinc' order by word;
--> MILK | 1
--> tea | 2

merge into words using (select 'ZINC' as word) s on words.word = s.word when matched then delete;
--> 1

create schema insensitive default_ddl_collation = 'en-ci';
create table names (given text, exact text collate '', n int);
alter table names add column family varchar(5);
alter table names alter column family set data type varchar(9) collate 'en-ci';
alter table names alter column family set data type varchar(9) collate 'de';
--> error
describe table names ->> select "type" from $1;
--> VARCHAR(16777216) COLLATE 'en-ci'
--> VARCHAR(16777216)
--> NUMBER(38,0)
--> VARCHAR(9) COLLATE 'en-ci'
