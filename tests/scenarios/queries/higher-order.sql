-- Lambda expressions read the row's columns, nest, and raise no error for a row that does not reach them.
create table t as
  select 1 as id, [1, 2, 3] as items, 10 as extra union all select 2, [], 0 union all select 3, null, 5
  union all select 4, [4, null], null;

select id, transform(items, v int -> v + extra), filter(items, v -> v >= 2), reduce(items, 0, (sum, v int) -> sum + v)
from t order by id;
--> 1 | [11,12,13] | [2,3] | 6
--> 2 | [] | [] | 0
--> 3 | NULL | NULL | NULL
--> 4 | [undefined,undefined] | [4] | NULL

select transform([1, 2], a int -> transform([10, 20], b int -> iff(b > 10, (a * b)::text::int + extra, a))) from t where id = 1;
--> [[1,30],[2,50]]

select transform([1, 2], id int -> transform([5], id int -> id)), id from t where id = 1;
--> [[5],[5]] | 1

select iff(extra > 0, transform([20], v int -> (v / extra)::int), []) from t where id < 3 order by id;
--> [2]
--> []

select reduce(['a', 'b'], '', (text, v) -> text || v), reduce([1, 2, 3], [], (all_, v) -> array_prepend(all_, v)),
  reduce([1.5, 2], 0, (sum, v) -> sum + v), reduce([1, null, 2], 0, (sum, v) -> sum + zeroifnull(v));
--> ab | [3,2,1] | 3.5 | 3

select filter([{'n': 1}, {'n': 7}], item -> item:n > 5), filter([1], null);
--> [{"n":7}] | NULL

select transform(array_agg(id) within group (order by id), v int -> v * max(id)) from t;
--> [4,8,12,16]

select filter([1], (a, b) -> true);
--> error
select transform([1], 2);
--> error
select transform([1, 0], v int -> 1 / v);
--> error 100051

create dynamic table large target_lag = downstream warehouse = w refresh_mode = incremental as
  select id, filter(items, v -> v > extra / 10) as items from t;
update t set extra = 20 where id = 1;
alter dynamic table large refresh;
select items from large where id = 1;
--> [3]
