//! Each finding of a check: where it fires, where it must not, and that its fix cures it.

use crate::support::Simulator;
use lagline_account::api::{Finding, FindingRule, FindingRule::*, Place, Severity};
use lagline_insight as insight;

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
        insight::check(&self.simulator.0).into_iter().filter(|it| it.rule == rule).collect()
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
        assert!(!finding.fix_changes_rows);
        self.is_cured_by_running(finding.sql.as_ref().unwrap(), finding.rule, duration);
    }

    #[track_caller]
    fn is_cured_by_running(&mut self, sql: &str, rule: FindingRule, duration: &str) {
        self.simulator.rows(sql);
        self.simulator.advance(duration);
        self.is_quiet(rule);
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
    let mut checked = scaled(2e7, "20 minutes", &script);
    let found = checked.fires(UnmetLag, "a");
    assert!(found.fix.starts_with("It mostly executes"));
    assert!(insight::report(&checked.simulator.0).tables[0].time_above_target > 0);
    checked.is_cured_by(&found, "20 minutes");

    let met = after("20 minutes", &script);
    met.is_quiet(UnmetLag);
    assert_eq!(insight::report(&met.simulator.0).tables[0].time_above_target, 0);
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
    for lag in ["1 hour", "5 minutes"] {
        for settings in ["auto_suspend = 1800", "warehouse_size = xlarge", "warehouse_size = large auto_suspend = 600"]
        {
            let script = format!("{}alter warehouse wh set {settings};", hourly.replace("1 hour", lag));
            let mut checked = after("6 hours", &script);
            let found = checked.fires(IdleWarehouse, "wh");
            checked.is_cured_by(&found, "2 hours");
        }
    }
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
    for hidden in [
        format!("begin let r resultset := ({first}); {second}; end"),
        format!("declare r resultset; begin r := ({first}); {second}; end"),
        format!("declare r resultset default ({first}); begin {second}; end"),
    ] {
        with(&format!("create procedure p() returns int language sql as $$ {hidden} $$;"))
            .fires(SharedStream, "insert into other");
    }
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
    // In an hour, its failures have suspended it.
    for duration in ["0s", "2 minutes", "1 hour"] {
        let mut checked = after(duration, &format!("{}{replace};", reader("")));
        let found = checked.fires(ReplacedSource, "src");
        assert_eq!(found.severity, Severity::Error);
        checked.is_quiet(Failing);
        checked.is_cured_by(&found, "2 minutes");
        checked.is_quiet(Failing);
        assert_eq!(checked.simulator.rows("select * from a"), ["1 | 2"]);
    }
    let tracked = replace.replace(" as select", " change_tracking = true as select");
    let checked = after("2 minutes", &format!("{}{tracked};", reader("")));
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
fn a_failure_is_remembered_after_its_history_has_gone() {
    after("9 days", &task("t", "select 1 / 0")).fires(Failing, "t");
}

#[test]
fn a_feed_that_loses_changes() {
    let mut checked = after("1 hour", "-- @feed src rate = '10/minute' set (v = 1 / (id % 7))");
    let found = checked.fires(FeedLoss, "src");
    assert!(found.message.starts_with("The feed of SRC") && found.message.contains("Division by zero"));
    checked.is_cured_by_running("-- @feed src rate = '10/minute'", FeedLoss, "1 hour");
}

/// The advice of each rule that has no statements of its own, followed as a reader would.
#[test]
fn advice_clears_its_finding() {
    let full = table("a", "", "select id, random() as r from src");
    let meant =
        table("a", "refresh_mode = full", "select id, random() as r from src").replace("create", "create or replace");
    let churning = "insert into src select seq4(), 1 from table(generator(rowcount => 2000));\n".to_string()
        + &table("a", "", "select * from src")
        + "-- @feed src rate = '400/minute' updates = 1";
    let (first, second) = ("insert into dst select id, v from s", "insert into other select id, v from s");
    let merge = |source: &str, value: &str| {
        format!("merge into dst using {source} c on dst.id = c.id when matched then update set v = {value}")
    };
    let rewritten = |body: &str| task("t", body).replacen("create", "create or replace", 1);
    let newest = "(select * from src qualify row_number() over (partition by id order by v desc) = 1)";
    let cases = [
        (AutoFull, full, meant.clone()),
        (HighChurn, churning, meant),
        (UnconsumedStream, STREAM.into(), task("t", first)),
        (
            SharedStream,
            format!("{STREAM}{}", task("t", &format!("begin {first}; {second}; end"))),
            rewritten(&format!("begin begin transaction; {first}; {second}; commit; end")),
        ),
        (MergeDuplicates, format!("{STREAM}{}", task("t", &merge("src", "c.v"))), rewritten(&merge(newest, "c.v"))),
        (
            MergeNotRepeatable,
            format!("{STREAM}{}", task("t", &merge("src", "dst.v + 1"))),
            rewritten(&merge("s", "dst.v + 1")),
        ),
        (
            ReplacedSource,
            table("a", "", "select * from src")
                + &task("t", "create or replace table src change_tracking = true as select 1 id, 2 v"),
            rewritten("insert overwrite into src values (1, 2)")
                + "create or replace dynamic table a target_lag = '1 minute' warehouse = wh as select * from src",
        ),
        (Failing, task("t", "select 1 / 0"), rewritten("select 1")),
    ];
    for (rule, script, mended) in cases {
        let mut checked = scaled(1e4, "9 minutes", &script);
        let found = checked.all(rule);
        assert!(found.len() == 1 && found[0].sql.is_none(), "{rule:?}: {found:#?}");
        checked.is_cured_by_running(&mended, rule, "10 minutes");
    }
}

#[test]
fn a_merge_that_keeps_history_is_not_told_to_drop_rows() {
    let merging = |set_up: &str, closing: &str| {
        let merge = format!(
            "merge into history h using (select id, v, metadata$action action, {closing} closing from s) c
             on h.id = c.closing and h.is_current when matched then update set is_current = false
             when not matched and c.action = 'INSERT' then insert values (c.id, c.v, true)"
        );
        after(
            "0s",
            &format!(
                "{STREAM}{set_up} create table history (id int, v int, is_current boolean); {}",
                task("t", &merge)
            ),
        )
    };
    let keyed = "alter table src add primary key (id);";
    for closing in [
        "iff(metadata$action = 'DELETE', id, null)",
        "iff(metadata$action = 'INSERT', null, id)",
        "case when metadata$action <> 'INSERT' then id end",
        "case when metadata$action = 'DELETE' and v > 0 then id end",
    ] {
        merging(keyed, closing).is_quiet(MergeDuplicates);
    }
    for (set_up, closing) in
        [(keyed, "id"), (keyed, "iff(v = 1, null, id)"), ("", "iff(metadata$action = 'DELETE', id, null)")]
    {
        let found = merging(set_up, closing).fires(MergeDuplicates, "merge");
        assert!(found.fix_changes_rows && found.sql.is_none() && !found.fix.contains("QUALIFY"), "{found:#?}");
    }
}

#[test]
fn the_inspector_agrees_on_whether_a_lag_is_met() {
    let script = table("a", "refresh_mode = full", "select * from src")
        + "insert into src select seq4(), 1 from table(generator(rowcount => 100));
           -- @feed src rate = '10/hour' updates = 1";
    let mut checked = scaled(2e7, "0s", &script);
    let mut seen = Vec::new();
    for minute in 0..60 {
        if minute == 30 {
            checked.simulator.rows("alter warehouse wh set warehouse_size = xlarge");
        }
        checked.simulator.advance("1 minute");
        let is_unmet =
            insight::details(&checked.simulator.0, "a").unwrap().reasons[0].text.starts_with("It cannot meet");
        assert_eq!(is_unmet, !checked.all(UnmetLag).is_empty());
        seen.push(is_unmet);
    }
    assert_eq!([seen[29], seen[59]], [true, false]);
}

#[test]
fn a_report_covers_more_than_the_history() {
    let script = table("a", "target_lag = '1 hour'", "select * from src")
        + STREAM
        + "create task t warehouse = wh schedule = '60 minutes' when system$stream_has_data('s')
             as insert into dst select id, v from s;
           alter task t resume;
           -- @feed src rate = '12/day'";
    let mut simulator = after("1 hour", &script).simulator;
    simulator.rows("alter dynamic table a suspend; call system$wait(5, 'HOURS'); alter dynamic table a resume");
    simulator.advance("30 days");
    let report = insight::report(&simulator.0);
    let (table, task) = (&report.tables[0], &report.tasks[0]);
    assert!((358..=364).contains(&table.refreshes.incremental) && table.refreshes.no_data > 470, "{table:?}");
    assert!(table.max_lag > Some(5 * 3_600_000) && table.time_above_target > 4 * 3_600_000, "{table:?}");
    assert_eq!((task.succeeded + task.skipped, task.interval), (726, Some(3_600_000)));
}

#[test]
fn a_cron_has_the_interval_of_its_longest_gap() {
    for (cron, hours) in [("0 */6 * * *", 6), ("0 9 * * MON-FRI", 72), ("0 0 1 * *", 31 * 24), ("0 1,2 * * *", 23)] {
        let script = task("t", "select 1").replace("5 minutes", &format!("USING CRON {cron} UTC"));
        assert_eq!(
            insight::report(&after("0s", &script).simulator.0).tasks[0].interval,
            Some(hours * 3_600_000),
            "{cron}"
        );
    }
}
