-- An OUT argument carries a value back to the caller's variable.
create procedure split_total(total int, half out int, rest output int) returns text language sql as
  $$ begin half := floor(total / 2); rest := total - half; return 'split'; end $$;
declare
  a int default 0;
  b int default 0;
begin
  call split_total(7, :a, rest => :b);
  return a || '+' || b;
end;
--> 3+4

call split_total(7, 1, 2);
--> error
create function no_out(n out int) returns int as 'n';
--> error

-- A child job sees its variables as they were at ASYNC. One that is cancelled, or never awaited, does nothing.
create table done (n int);
begin
  for i in 1 to 3 do
    async (insert into done values (:i));
  end for;
  let unwanted resultset := async (insert into done values (10));
  cancel unwanted;
  await all;
  async (insert into done values (100));
end;
select sum(n) from done;
--> 6

declare
  counted resultset;
begin
  counted := async (select count(*) from done);
  await counted;
  return table(counted);
end;
--> 3

-- A job's failure is raised where it is awaited.
declare
  stage text default 'started';
begin
  async (select 1 / 0);
  stage := 'awaiting';
  await all;
exception when other then return stage;
end;
--> awaiting
