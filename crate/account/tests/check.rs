//! Each finding of a check: where it fires, where it must not, and that its fix cures it.

mod support;

use lagline_account::api::{Budgets, Finding, FindingRule, FindingRule::*, Place, Severity};
use support::Simulator;

const SOURCE: &str = "create warehouse wh auto_suspend = 60; create table src (id int, v int);\n";
const STREAM: &str = "create stream s on table src; create table dst (id int, v int); create table other like dst;\n";

struct Checked {
    simulator: Simulator,
    script: String,
}

#[track_caller]
fn after(duration: &str, script: &str) -> Checked {
    scaled(1.0, duration, script)
}

#[track_caller]
fn scaled(scale: f64, duration: &str, script: &str) -> Checked {
    let (mut simulator, script) = (Simulator::new(1), format!("{SOURCE}{script}"));
    simulator.assume("scale", scale);
    simulator.rows(&script);
    simulator.advance(duration);
    Checked { simulator, script }
}

fn table(name: &str, options: &str, query: &str) -> String {
    let lag = if options.contains("target_lag") { "" } else { "target_lag = '1 minute'" };
    format!("create dynamic table {name} {lag} warehouse = wh {options} as {query};\n")
}

fn task(name: &str, body: &str) -> String {
    format!("create task {name} warehouse = wh schedule = '5 minutes' as {body}; alter task {name} resume;\n")
}

impl Checked {
    fn all(&self, rule: FindingRule) -> Vec<Finding> {
        self.simulator.0.check(&Budgets::default()).into_iter().filter(|it| it.rule == rule).collect()
    }

    /// The one finding of the rule, which must point at this text.
    #[track_caller]
    fn fires(&self, rule: FindingRule, at: &str) -> Finding {
        let mut found = self.all(rule);
        assert_eq!(found.len(), 1, "{found:#?} in {}", self.script);
        let Place { statement, start, end } = found[0].place.as_ref().unwrap();
        assert!(self.script.contains(statement) && statement[*start..*end].starts_with(at), "{found:#?}");
        found.remove(0)
    }

    #[track_caller]
    fn is_quiet(&self, rule: FindingRule) {
        assert_eq!(self.all(rule), [], "{}", self.script);
    }

    #[track_caller]
    fn is_cured_by(&mut self, finding: &Finding, duration: &str) {
        self.simulator.rows(finding.sql.as_ref().unwrap());
        self.simulator.advance(duration);
        self.is_quiet(finding.rule);
    }
}

#[test]
fn auto_falling_to_full_names_the_construct_and_what_it_drags() {
    let chain = |first| [table("a", "", first), table("b", "", "select * from a"), table("c", "", "select * from b")];
    let found = after("0s", &chain("select id, random() as r from src").concat()).fires(AutoFull, "random()");
    assert!(found.consequence.ends_with("It drags B and C to FULL too."));
    after("0s", &chain("select id from src").concat()).is_quiet(AutoFull);

    let meant = table("a", "refresh_mode = full", "select id, random() as r from src");
    after("0s", &meant).is_quiet(AutoFull);
    let found = after("0s", &(meant + &table("b", "", "select * from a"))).fires(AutoFull, "b");
    assert!(found.fix.starts_with("Make A incremental"));
}

#[test]
fn a_downstream_table_needs_a_scheduled_reader() {
    let lazy = |name, from| table(name, "target_lag = downstream", &format!("select * from {from}"));
    let chain = lazy("a", "src") + &lazy("b", "a");
    let mut checked = after("0s", &chain);
    let found = checked.fires(NeverRefreshes, "b");
    assert!(found.consequence.starts_with("B and A will never refresh"));
    checked.is_cured_by(&found, "0s");
    after("0s", &(chain.clone() + &table("c", "", "select * from b"))).is_quiet(NeverRefreshes);
    after("0s", &(chain + &task("t", "alter dynamic table b refresh"))).is_quiet(NeverRefreshes);
}

#[test]
fn a_lag_cannot_be_met_if_refreshes_are_slow() {
    let script = table("a", "refresh_mode = full", "select * from src")
        + "insert into src select seq4(), 1 from table(generator(rowcount => 100));
           -- @feed src rate = '6/minute' updates = 1";
    let mut checked = scaled(2e6, "20 minutes", &script);
    let found = checked.fires(UnmetLag, "a");
    assert!(found.fix.starts_with("It mostly executes"));
    assert!(checked.simulator.0.report().tables[0].time_above_target > 0);
    checked.is_cured_by(&found, "20 minutes");

    let met = after("20 minutes", &script);
    met.is_quiet(UnmetLag);
    assert_eq!(met.simulator.0.report().tables[0].time_above_target, 0);
}

#[test]
fn a_long_chain_cannot_meet_a_minute_even_before_it_has_run() {
    let chain = |length: usize| -> String {
        let link = |n: usize| {
            let options = if n < length { "target_lag = downstream" } else { "" };
            table(&format!("t{n}"), options, &format!("select * from t{}", n - 1))
        };
        (1..=length).map(link).fold("create table t0 (id int);".to_string(), |script, link| script + &link)
    };
    after("0s", &chain(6)).fires(UnmetLag, "t6");
    after("0s", &chain(3)).is_quiet(UnmetLag);
}

#[test]
fn churn_counts_only_past_the_break_even() {
    let churning = |mode: &str, feed: &str| {
        let rows = "insert into src select seq4(), 1 from table(generator(rowcount => 2000));\n";
        let script = format!("{rows}{}-- @feed src {feed}", table("a", mode, "select * from src"));
        scaled(1e4, "10 minutes", &script)
    };
    let found = churning("refresh_mode = incremental", "rate = '400/minute' updates = 1").fires(HighChurn, "a");
    assert!(found.consequence.contains("where a full refresh would have taken"));
    churning("refresh_mode = incremental", "rate = '40/minute' updates = 1").is_quiet(HighChurn);
    churning("refresh_mode = incremental", "rate = '400/minute'").is_quiet(HighChurn);
    churning("refresh_mode = full", "rate = '400/minute' updates = 1").is_quiet(HighChurn);
}

#[test]
fn a_warehouse_that_mostly_idles() {
    let hourly = table("a", "target_lag = '1 hour'", "select * from src") + "-- @feed src rate = '1/minute'\n";
    let sleepless = format!("{hourly}alter warehouse wh set auto_suspend = 1800;");
    let found = after("6 hours", &sleepless).fires(IdleWarehouse, "wh");
    assert_eq!(found.sql.as_deref(), Some("ALTER WAREHOUSE WH SET AUTO_SUSPEND = 60;"));
    after("6 hours", &hourly).is_quiet(IdleWarehouse);
    after("6 hours", &task("busy", "call system$wait(280)")).is_quiet(IdleWarehouse);
    after(
        "1 hour",
        &format!("{}-- @feed src rate = '1/minute'", table("a", "", "select * from src").replace("wh", "other")),
    )
    .fires(IdleWarehouse, "a");
    // It only initialized the table.
    after("40 minutes", &format!("alter warehouse wh set auto_suspend = 600; {}", table("a", "", "select * from src")))
        .is_quiet(IdleWarehouse);
}

#[test]
fn a_task_left_suspended() {
    let graph = "create task root warehouse = wh schedule = '5 minutes' as select 1;
        create task child warehouse = wh after root as insert into src values (1, 1);";
    let mut checked = after("0s", &format!("{graph} alter task root resume;"));
    let found = checked.fires(SuspendedTask, "child");
    assert!(found.consequence.contains("SRC will not be kept up to date"));
    checked.is_cured_by(&found, "6 minutes");
    assert_eq!(checked.simulator.rows("select count(*) from src"), ["1"]);
    after("0s", &format!("{graph} alter task child resume;")).fires(SuspendedTask, "root");
    after("0s", "create task on_demand warehouse = wh as select 1;").is_quiet(SuspendedTask);
}

#[test]
fn a_stream_that_nothing_consumes() {
    let with = |rest: &str| after("0s", &format!("{STREAM}{rest}"));
    with("").fires(UnconsumedStream, "s");
    let found = with(&task("peek", "select count(*) from s")).fires(UnconsumedStream, "s");
    assert!(found.message.contains("Only reading it, as in PEEK"));
    with(&task("t", "insert into dst select id, v from s")).is_quiet(UnconsumedStream);
    with(&("create view w as select id, v from s;".to_string() + &task("t", "insert into dst select * from w")))
        .is_quiet(UnconsumedStream);
    with("insert into dst select id, v from s;").is_quiet(UnconsumedStream);
    with("create procedure p() returns int language python as $$ sql('insert into dst select id, v from s') $$;")
        .is_quiet(UnconsumedStream);
    with("create procedure p() returns int language python as $$ sql('insert into dst select id, v from s_2') $$;")
        .fires(UnconsumedStream, "s");
}

#[test]
fn a_stream_that_two_statements_share() {
    let (first, second) = ("insert into dst select id, v from s", "insert into other select id, v from s");
    let with = |rest: &str| after("0s", &format!("{STREAM}{rest}"));
    with(&(task("a", first) + &task("b", second))).fires(SharedStream, "insert into other");
    let apart = format!("begin {first}; {second}; end");
    with(&task("a", &apart)).fires(SharedStream, "insert into other");
    with(&format!("create procedure p() returns int language sql as $$ {apart} $$; {}", task("a", "call p()")))
        .fires(SharedStream, "insert into other");
    with(&format!("create procedure p() returns int language sql as $$ {apart} $$;"))
        .fires(SharedStream, "insert into other");
    with(&task("a", &format!("begin begin transaction; {first}; {second}; commit; end"))).is_quiet(SharedStream);
    with(&task("a", &format!("begin if (true) then {first}; else {second}; end if; end"))).is_quiet(SharedStream);
    with(&(task("a", first) + &task("b", "select * from s"))).is_quiet(SharedStream);
}

#[test]
fn a_merge_whose_source_can_repeat_a_key() {
    let merging = |set_up: &str, source: &str, guard: &str| {
        let merge = format!(
            "merge into dst using {source} c on dst.id = c.id when matched {guard} then update set v = c.v
             when not matched then insert values (c.id, c.v)"
        );
        after("0s", &format!("{STREAM}{set_up}{}", task("t", &merge)))
    };
    let keyed = "alter table src add primary key (id);";
    let fires = |set_up, source| merging(set_up, source, "").fires(MergeDuplicates, "merge into dst");
    assert_eq!(fires("", "src").severity, Severity::Warning);
    assert!(fires(keyed, "s").message.contains("A stream gives two for an update"));
    assert!(fires("", "(select * from s where metadata$action = 'INSERT')").fix.contains("PRIMARY KEY"));
    fires("", "(select * from src where v > :since)");
    fires("", "(select id, v from src group by id, v)");
    fires(keyed, "(select src.id, other.v from src join other on src.id = other.id)");
    for (set_up, source) in [
        (keyed, "src"),
        (keyed, "(select * from s where metadata$action = 'INSERT')"),
        ("", "(select id, max(v) as v from s group by id)"),
        ("", "(select * from s qualify row_number() over (partition by id order by metadata$action desc) = 1)"),
        ("", "(select * from (select *, row_number() over (partition by id order by v) as n from src) where n = 1)"),
        ("", "(select id + 1 as id, any_value(v) as v from src group by id + 1)"),
        ("", "(select 1 as id, 2 as v)"),
        (keyed, "(select a.id, b.v from src a join src b on a.v = b.id)"),
    ] {
        merging(set_up, source, "").is_quiet(MergeDuplicates);
    }
    merging(&table("d", "", "select id, v from src group by id, v"), "d", "").fires(MergeDuplicates, "merge into dst");
    merging(&table("d", "", "select max(v) as v, id from src group by id"), "d", "").is_quiet(MergeDuplicates);
    merging(keyed, "s", "and c.metadata$action = 'INSERT'").is_quiet(MergeDuplicates);

    let mut failing = merging("insert into dst values (1, 1); insert into src values (1, 2), (1, 3);", "src", "");
    failing.simulator.advance("6 minutes");
    assert_eq!(failing.fires(MergeDuplicates, "merge").severity, Severity::Error);
    failing.is_quiet(Failing);
    failing.simulator.rows("delete from src where v = 3");
    failing.simulator.advance("6 minutes");
    assert_eq!(failing.fires(MergeDuplicates, "merge").severity, Severity::Warning);
}

#[test]
fn a_merge_that_is_not_safe_to_repeat() {
    let merging = |source: &str, clauses: &str| {
        after("0s", &format!("{STREAM}merge into dst using {source} c on dst.id = c.id {clauses};"))
    };
    let adding = "when matched then update set v = coalesce(dst.v, 0) + c.v";
    assert!(merging("src", adding).fires(MergeNotRepeatable, "when matched").message.contains("old value of V"));
    merging("src", "when not matched then insert (v) values (c.v)").fires(MergeNotRepeatable, "when not matched");
    merging("s", adding).is_quiet(MergeNotRepeatable);
    merging("src", "when matched and c.v > dst.v then update set v = dst.v + 1").is_quiet(MergeNotRepeatable);
    merging(
        "src",
        "when matched then update set v = greatest(dst.v, c.v + 1) when not matched then insert values (id, v)",
    )
    .is_quiet(MergeNotRepeatable);
}

#[test]
fn a_source_that_is_replaced_under_an_incremental_table() {
    let replace = "create or replace table src as select 1 as id, 2 as v";
    let reader = |mode| table("a", mode, "select * from src");
    after("0s", &(reader("") + &task("dbt", replace))).fires(ReplacedSource, "create or replace table src");
    let mut checked = after("2 minutes", &format!("{}{replace};", reader("")));
    let found = checked.fires(ReplacedSource, "src");
    assert_eq!(found.severity, Severity::Error);
    checked.is_quiet(Failing);
    checked.simulator.rows(found.sql.as_ref().unwrap());
    checked.simulator.advance("2 minutes");
    assert_eq!(checked.simulator.rows("select * from a"), ["1 | 2"]);
    assert_eq!(checked.fires(ReplacedSource, "src").severity, Severity::Warning);

    after("0s", &(reader("refresh_mode = full") + &task("dbt", replace))).is_quiet(ReplacedSource);
    after("0s", &(reader("") + &task("dbt", "insert overwrite into src values (1, 2)"))).is_quiet(ReplacedSource);
    after("0s", &format!("{replace};{}", reader(""))).is_quiet(ReplacedSource);
    after("0s", &(reader("") + "drop table src; create view src as select 1 id, 2 v;")).is_quiet(ReplacedSource);
    let repointed = table("a", "", "select * from later").replacen("create", "create or alter", 1);
    after("0s", &(reader("") + "create table later like src;" + &repointed)).is_quiet(ReplacedSource);
}

#[test]
fn whatever_else_is_failing() {
    let dividing = table("a", "", "select 1 / v as ratio from src") + &table("b", "", "select * from a");
    let found = after("2 minutes", &format!("{dividing} insert into src values (1, 0);")).fires(Failing, "a");
    assert!(found.message.contains("Division by zero") && found.consequence.contains("A and B"));
    after("2 minutes", &format!("{dividing} insert into src values (1, 1);")).is_quiet(Failing);
    after("6 minutes", &task("t", "select 1 / 0")).fires(Failing, "t");
    after("15 days", STREAM).fires(Failing, "s");
}

#[test]
fn budgets() {
    let script = table("a", "target_lag = '5 minutes'", "select * from src")
        + STREAM
        + "create task t warehouse = wh schedule = '20 minutes' as insert into dst select id, v from s;
           alter task t resume;
           -- @feed src rate = '1/minute'";
    let account = after("2 hours", &script).simulator.0;
    let over = |max_lag, max_credits| -> Vec<_> {
        let errors =
            account.check(&Budgets { max_lag, max_credits }).into_iter().filter(|it| it.severity == Severity::Error);
        errors.map(|it| (it.rule, it.name.map(|name| name.rsplit('.').next().unwrap().to_string()))).collect()
    };
    let credits = account.report().credits;
    assert_eq!(over(Some(21 * 60_000), Some(credits)), []);
    assert_eq!(over(Some(10 * 60_000), None), [(LagBudget, Some("DST".into()))]);
    assert_eq!(over(Some(60_000), None).len(), 2);
    assert_eq!(over(None, Some(0.99 * credits)), [(CreditBudget, None)]);
}
