-- SEARCH, with each analyzer and mode.
create table lines (id int, play text, line text, notes variant);
insert into lines select 1, 'Love''s Labour', 'blue, red, green', {'by': 'Kent'};
insert into lines select 2, 'Winter''s Tale', '-Blue,red,green; [sky] 10.2.3', null;
insert into lines select 3, null, null, null;

select id, search(line, 'RED yellow'), search(line, 'red yellow', search_mode => 'AND'),
  search(line, 'blue red', search_mode => 'phrase'), search(line, 'red blue', search_mode => 'PHRASE'),
  search(line, 'blue,red,green', search_mode => 'EXACT'), search(line, 'lue,red', search_mode => 'EXACT')
from lines order by id;
--> 1 | TRUE | FALSE | TRUE | FALSE | FALSE | FALSE
--> 2 | TRUE | FALSE | TRUE | FALSE | TRUE | FALSE
--> 3 | NULL | NULL | NULL | NULL | NULL | NULL

select search(play, 'love''s'), search(play, 'love''s', analyzer => 'UNICODE_ANALYZER'),
  search(line, '10', analyzer => 'UNICODE_ANALYZER'), search(line, '10.2.3', analyzer => 'UNICODE_ANALYZER'),
  search(play, 'Winter''s Tale', analyzer => 'NO_OP_ANALYZER'), search(play, 'Tale', analyzer => 'NO_OP_ANALYZER')
from lines where id = 2;
--> TRUE | FALSE | FALSE | TRUE | TRUE | FALSE

select search((id, play, line), 'labour'), search((play, line), 'labour blue', search_mode => 'AND'), search((*), 'kent'),
  search((l.*), 'green'), search((* exclude notes), 'kent'), search((l.* ilike 'p%'), 'green'), search(notes:by, 'kent')
from lines l where id = 1;
--> TRUE | FALSE | TRUE | TRUE | FALSE | FALSE | TRUE

select search(id, 'one') from lines;
--> error 001173
select search(line, 5) from lines;
--> error 001045
select search(line, play) from lines;
--> error 001015
select search('a', 'b', '@');
--> error 001881
