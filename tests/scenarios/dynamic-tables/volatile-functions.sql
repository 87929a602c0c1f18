-- A volatile function is incremental in the select list alone, however its value gets anywhere else.
create table t (id int, n int);
create function loose(n int) returns int volatile as 'n % 2';
create function firm(n int) returns int immutable as 'n % 2';

create dynamic table a_selected target_lag = downstream warehouse = w as select id, sum(loose(n)) as s from t group by id;
create dynamic table b_immutable target_lag = downstream warehouse = w as select id from t where firm(n) = 0;
create dynamic table c_by_alias target_lag = downstream warehouse = w as select loose(n) as odd from t where odd = 0;
create dynamic table d_by_position target_lag = downstream warehouse = w as select loose(n) as odd, count(*) as c from t group by 1;
create dynamic table e_by_all target_lag = downstream warehouse = w as select loose(n) as odd, count(*) as c from t group by all;
show dynamic tables ->> select "name", "refresh_mode" from $1 order by 1;
--> A_SELECTED | ADAPTIVE
--> B_IMMUTABLE | ADAPTIVE
--> C_BY_ALIAS | FULL
--> D_BY_POSITION | FULL
--> E_BY_ALL | FULL

create dynamic table pinned target_lag = downstream warehouse = w refresh_mode = incremental as select id from t where loose(n) = 0;
--> error: outside the select list
