// Well-formed statements in a random order: every verb on every kind of object, under so few names that they collide.

import { lookAt, survives } from "./survival.mjs";

const OPENING = `create table a (id int autoincrement, v int); insert into a (v) values (1), (2);
  create dynamic table b target_lag = '1 minute' warehouse = w as select * from a;
  create stream c on table a;
  create task a schedule = '1 minute' as insert into a (v) select count(*) from c;
  alter task a resume;`;

function statements({ pick, below }) {
  const short = () => pick(["a", "b", "c", "d"]);
  const name = () => (below(6) ? short() : `${pick(["public", "a", "b.public"])}.${short()}`);
  const maybe = (text) => (below(3) ? "" : text);
  const past = () => maybe(pick(["at (offset => -5)", "before (statement => last_query_id())", "at (stream => 'c')"]));
  const lag = () => `target_lag = ${pick(["'1 minute'", "'5 minutes'", "downstream"])}`;
  const query = () =>
    pick([
      `select * from ${name()}`,
      `select id, v from ${name()} where v > 0`,
      `select max(id) as id, v from ${name()} group by v`,
      `select x.id, y.v from ${name()} x left join ${name()} y on x.id = y.id`,
      `select id, v from ${name()} union all select id, v from ${name()}`,
      `select id, ${short()}(v) as v from ${name()}`,
      "select 1 as id, 2 as v",
    ]);
  const definitions = {
    table: () => pick([`(id int default ${name()}.nextval, v int)`, "(id int autoincrement, v int)", `as ${query()}`]),
    "temporary table": () => pick(["(id int, v int)", `like ${name()}`]),
    "dynamic table": () =>
      `${lag()} warehouse = ${pick(["w", short()])} ${maybe("refresh_mode = full")} ${maybe("initialize = on_schedule")}
       ${maybe("immutable where (id < 2)")} as ${query()}`,
    view: () => `as ${query()}`,
    "materialized view": () => `as ${query()}`,
    stream: () => `on ${pick(["table", "view", "dynamic table"])} ${name()} ${maybe("append_only = true")} ${past()}`,
    task: () =>
      `${maybe(`warehouse = ${short()}`)} ${pick(["schedule = '1 minute'", `after ${name()}`, `finalize = ${name()}`, ""])}
       ${maybe(`when system$stream_has_data('${name()}')`)} as ${body()}`,
    procedure: () => `() returns int as ${body()}`,
    function: () => "(x int) returns int as 'x + 1'",
    sequence: () => "",
    stage: () => "",
    "file format": () => "type = csv",
    schema: () => "",
    database: () => "",
    warehouse: () => "",
  };
  const kind = () => pick([...Object.keys(definitions), "table", "table", "dynamic table", "dynamic table", "task"]);
  const named = (it) => (/schema|database|warehouse/.test(it) ? pick([short(), short(), "public", "w"]) : name());
  const object = (it) =>
    `${it.replace("temporary ", "")} ${named(it)}${{ procedure: "()", function: "(int)" }[it] ?? ""}`;
  const create = (it) => `create ${pick(["", "or replace", "or replace", "or alter"])} ${it} ${named(it)}`;
  const forms = [
    (it) => `${create(it)} ${definitions[it]()}`,
    (it) => `${create(it)} ${definitions[it]()}`,
    (it) => `${create(it)} ${definitions[it]()}`,
    (it) => `${create(it)} clone ${named(it)} ${past()}`,
    (it) => `${pick(["drop", "undrop", "describe"])} ${object(it)}`,
    (it) => `alter ${object(it)} ${pick(["rename to", "swap with"])} ${named(it)}`,
    (it) => `alter ${object(it)} ${pick(["suspend", "resume", "resume", "refresh", `set ${lag()}`])}`,
    (it) => `alter ${object(it)} set ${pick(["change_tracking = false", "data_retention_time_in_days = 0"])}`,
    (it) => `show ${it.replace("temporary ", "")}s ${maybe("in account")}`,
    (it) => `select get_ddl('${it}', '${named(it)}')`,
    () => `alter table ${name()} ${pick(["add column n int default 3", "drop column v", "rename column v to n"])}`,
    () => `alter table ${name()} add ${pick(["primary key (id) rely", "check (v < 3)"])}`,
    () => `insert ${maybe("overwrite")} into ${name()} (id, v) ${pick([query(), "values (1, 3)"])}`,
    () => pick([`update ${name()} set v = v + 1`, `delete from ${name()} where id = 1`, `truncate table ${name()}`]),
    () => `select * from ${name()} ${maybe("changes (information => default)")} ${past()}`,
    () => pick([`execute task ${name()}`, `call ${name()}()`, `use schema ${short()}`, "use schema lagline.public"]),
    () => pick(["begin transaction", "commit", "rollback"]),
    () => `select * from information_schema.${pick(["tables", "columns", "views", "schemata", "sequences"])}`,
    () => `select * from table(information_schema.${pick(["task_history", "dynamic_table_graph_history"])}())`,
    () => `call system$wait(${pick([1, 20, 100])})`,
  ];
  const statement = () => pick(forms)(kind());
  const body = () => `begin ${statement()}; ${statement()}; end`;
  // A session that stays in an empty schema finds nothing to act on.
  const returning = (text) => (/schema|database/.test(text) && below(4) ? `${text}; use schema lagline.public` : text);
  return () => (below(30) ? `${returning(statement())};` : `-- @feed ${name()} rate = '6/minute' updates = 0.3\n`);
}

export function objects(random) {
  const parts = [OPENING, ...random.times(6, () => random.times(12, statements(random)).join("\n"))];
  return survives(parts.join("\n"), (sim) =>
    parts.flatMap((part) => {
      lookAt(sim);
      return sim.execute(part, { onError: "continue" });
    }),
  );
}
