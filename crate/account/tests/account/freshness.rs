//! Traces and delivered freshness, against what watching the rows shows.

use crate::support::{START, Simulator};
use lagline_account::api::{Action, Fault, Freshness, Trace, Waits};
use lagline_insight as insight;

const CHAIN: &str = "
    create warehouse wh auto_suspend = 60;
    create table events (id int, created_at timestamp_ltz);
    create dynamic table clean target_lag = downstream warehouse = wh as select * from events where id > 0;
    create dynamic table final target_lag = '5 minutes' warehouse = wh as select * from clean;";

const TASK: &str = "
    create warehouse wh auto_suspend = 60;
    create table events (id int, created_at timestamp_ltz);
    create table final like events;
    create stream changes on table events;
    create task load warehouse = wh schedule = '3 minutes' as insert into final select id, created_at from changes;
    alter task load resume;";

fn running(script: &str) -> Simulator {
    let mut simulator = Simulator::new(1);
    simulator.rows(script);
    simulator
}

fn freshness(simulator: &Simulator, table: &str) -> Freshness {
    insight::freshness(&simulator.0, START).into_iter().find(|it| it.name.ends_with(table)).unwrap()
}

fn total(Waits { delivery, schedule, queue, resume, run }: Waits) -> i64 {
    delivery + schedule + queue + resume + run
}

fn short_names(trace: &Trace) -> Vec<&str> {
    trace.hops.iter().map(|hop| hop.name.rsplit('.').next().unwrap()).collect()
}

/// Steps from event to event for half an hour, and notes how old each row is when it first shows in FINAL.
fn watch(simulator: &mut Simulator) -> Vec<i64> {
    let (end, mut ages) = (simulator.0.now() + 1_800_000, Vec::new());
    while let Some(next) = insight::graph(&simulator.0).next_event.filter(|&next| next <= end) {
        simulator.act(Action::Advance { millis: next - simulator.0.now() });
        let sql = format!("select date_part(epoch_millisecond, created_at) from final where id > {}", ages.len());
        ages.extend(simulator.rows(&sql).iter().map(|time| simulator.0.now() - time.parse::<i64>().unwrap()));
    }
    ages.sort();
    ages
}

#[test]
fn the_statistics_are_those_of_the_rows() {
    let staged = "
        create warehouse wh; create table events (id int, created_at timestamp_ltz);
        create table staging like events; create table final like events;
        create stream changes on table events;
        create task load warehouse = wh schedule = '2 minutes' as begin
          begin transaction;
          insert into staging select id, created_at from changes;
          insert into final select * from staging;
          delete from staging;
          commit;
        end;
        alter task load resume;";
    let rebuilt = "
        create warehouse wh; create table events (id int, created_at timestamp_ltz); create table final like events;
        create dynamic table clean target_lag = '2 minutes' warehouse = wh as select * from events;
        create task load warehouse = wh schedule = '7 minutes' as create or replace table final as select * from clean;
        alter task load resume;";
    let through_temporary = TASK.replace(
        "insert into final select id, created_at from changes",
        "begin
           create or replace temporary table batch as select id, created_at from changes;
           insert into final select * from batch;
         end",
    );
    for script in [CHAIN, TASK, staged, rebuilt, &through_temporary] {
        for feed in ["rate = '7/minute'", "rate = '12/minute' batch = '20 seconds' delay = '3 seconds'"] {
            let mut simulator = running(&format!("{script}\n-- @feed events {feed}"));
            let ages = watch(&mut simulator);
            let measured = freshness(&simulator, ".FINAL");
            let percentile = |share: f64| Some(ages[(share * ages.len() as f64).ceil() as usize - 1]);
            assert!(ages.len() > 150, "{script}");
            assert_eq!(
                (measured.changes, measured.median, measured.p95, measured.worst),
                (ages.len() as u64, percentile(0.5), percentile(0.95), percentile(1.0)),
                "{script} {feed}"
            );
            let mean = ages.iter().sum::<i64>() / ages.len() as i64;
            assert!((total(measured.waits.unwrap()) - mean).abs() <= 3);
        }
    }
}

#[test]
fn a_sample_of_many_changes_gives_nearly_the_same() {
    let mut simulator = running(&format!("{CHAIN}\n-- @feed events rate = '5/second'"));
    simulator.advance("2 hours");
    let Freshness { changes, median, p95, worst, .. } = freshness(&simulator, ".FINAL");
    let worst = worst.unwrap();
    assert!(changes > 30_000);
    // Changes come evenly over a period of 192 seconds, and the oldest of each period is the worst.
    assert!((median.unwrap() - (worst - 96_000)).abs() < 3000, "{median:?} {worst}");
    assert!((p95.unwrap() - (worst - 9600)).abs() < 3000, "{p95:?} {worst}");
}

#[test]
fn a_trace_says_where_the_time_went() {
    let mut simulator = running(CHAIN);
    simulator.assume("resumeMs", 7000.0);
    simulator.advance("10 minutes");
    simulator.rows("insert into events values (1, null)");
    let on_its_way = insight::trace(&simulator.0, "events", None).unwrap();
    assert_eq!(short_names(&on_its_way), ["CLEAN", "FINAL"]);
    assert!(on_its_way.hops.iter().all(|hop| hop.arrived.is_none() && hop.waits.is_none()));

    simulator.advance("5 minutes");
    let trace = insight::trace(&simulator.0, "events", None).unwrap();
    let tick = START + 4 * 192_000;
    let waits = Waits { delivery: 0, schedule: tick + 1200 - trace.time, queue: 0, resume: 7000, run: 2 * 2160 };
    assert_eq!(trace.hops[1].waits, Some(waits));
    assert_eq!(trace.hops[1].arrived, Some(trace.time + total(waits)));
}

#[test]
fn a_task_waits_in_the_queue_of_a_full_warehouse() {
    let hog = "alter warehouse wh set max_concurrency_level = 1;
        create task hog warehouse = wh schedule = '170 seconds' as call system$wait(60);
        alter task hog resume; insert into events values (1, null);";
    let mut simulator = running(&format!("{TASK}{hog}"));
    simulator.advance("5 minutes");
    let trace = insight::trace(&simulator.0, "events", None).unwrap();
    let (hop, waits) = (&trace.hops[0], trace.hops[0].waits.unwrap());
    assert!(hop.task.as_ref().unwrap().ends_with(".LOAD"));
    assert!((50_000..52_000).contains(&waits.queue), "{waits:?}");
    assert_eq!(Some(trace.time + total(waits)), hop.arrived);
}

#[test]
fn a_change_that_is_filtered_out_goes_no_further() {
    let mut simulator = running(&format!("{CHAIN} insert into events values (-1, null);"));
    simulator.advance("5 minutes");
    let trace = insight::trace(&simulator.0, "events", None).unwrap();
    assert_eq!(short_names(&trace), ["CLEAN"]);
    assert!(!trace.hops[0].changed);
    assert_eq!(freshness(&simulator, ".FINAL").worst, None);
}

#[test]
fn a_table_that_has_stopped_does_not_look_fresh() {
    for (script, stopped) in [(CHAIN, "clean"), (TASK, "load")] {
        let mut simulator = running(&format!("{script}\n-- @feed events rate = '1/minute'"));
        simulator.advance("1 hour");
        let fault = Some(Fault { fail: Some("no".into()), delay: None, times: None });
        simulator.act(Action::Inject { name: stopped.into(), fault });
        simulator.advance("5 hours");
        let Freshness { median, worst, waiting, .. } = freshness(&simulator, ".FINAL");
        assert!(median > Some(3_600_000) && worst >= Some(299 * 60_000) && waiting == worst, "{median:?} {worst:?}");
    }
}

#[test]
fn changes_wait_for_a_task_that_has_never_run() {
    let mut simulator = running(&format!("{TASK} alter task load suspend; insert into events values (1, null);"));
    simulator.advance("1 hour");
    let Freshness { changes, median, worst, .. } = freshness(&simulator, ".FINAL");
    assert_eq!((changes, median, worst), (0, None, Some(3_600_000)));
}

#[test]
fn a_task_that_makes_rows_is_a_source() {
    let maker = "create table ids as select 1 as id;
        create task maker warehouse = wh schedule = '1 minute' as insert into events select id, null from ids;
        alter task maker resume;";
    let mut simulator = running(&format!("{CHAIN}{maker}"));
    simulator.advance("1 hour");
    let Freshness { changes, worst, .. } = freshness(&simulator, ".FINAL");
    assert!(changes > 50 && worst < Some(300_000));
}

#[test]
fn a_table_without_changes_of_its_own_has_no_trace() {
    let simulator = running(CHAIN);
    assert!(insight::trace(&simulator.0, "final", None).unwrap_err().message.starts_with("No change has entered"));
}

#[test]
fn paused_feeds_deliver_what_has_happened_and_start_again_together() {
    let rows_after = |set_up: &str| {
        let mut simulator = Simulator::new(1);
        simulator.act(Action::PauseFeeds(true));
        simulator.rows(&format!("{set_up}\n-- @feed events rate = '1/second' delay = '30 seconds'"));
        simulator.act(Action::Advance { millis: START + 60_000 - simulator.0.now() });
        simulator.act(Action::PauseFeeds(false));
        simulator.advance("100 seconds");
        simulator.act(Action::PauseFeeds(true));
        simulator.advance("1 hour");
        simulator.rows("select * from events order by id")
    };
    assert_eq!(rows_after(CHAIN).len(), 100);
    assert_eq!(rows_after(CHAIN), rows_after(TASK));
}

#[test]
fn a_feeds_initial_rows_are_old_only_by_their_dates() {
    let mut simulator = running(&format!("{CHAIN}\n-- @feed events rate = '1/minute' initial_rows = 500"));
    simulator.advance("10 minutes");
    let Freshness { changes, worst, .. } = freshness(&simulator, ".FINAL");
    assert!(changes > 500 && worst < Some(300_000));
}

#[test]
fn what_a_table_is_first_built_from_does_not_count() {
    let simulator = running(
        "create table events as select 1 as id; insert into events values (2);
         create dynamic table final target_lag = '1 minute' warehouse = wh as select * from events;",
    );
    assert_eq!(freshness(&simulator, ".FINAL").changes, 0);
}

const FED: &str = "create table events (id int); create table final (n int);\n-- @feed events rate = '2/minute'\n";
const MINUTE: i64 = 60_000;

#[test]
fn a_table_that_a_task_builds_and_moves_into_place_is_followed() {
    for replacement in [
        "alter table staged swap with final; drop table staged;",
        "alter table final swap with staged;",
        "drop table final; alter table staged rename to final;",
    ] {
        let mut simulator = running(&format!(
            "{FED} create task rebuild schedule = '60 minutes' as begin
               create or replace table staged as select count(*) as n from events; {replacement}
             end;
             alter task rebuild resume;"
        ));
        simulator.advance("190 minutes");
        let worst = freshness(&simulator, "FINAL").worst.unwrap();
        assert!((59 * MINUTE..62 * MINUTE).contains(&worst), "{replacement} {worst}");
    }
}

#[test]
fn a_writer_that_changes_course_leaves_nothing_waiting_on_the_old_one() {
    let table = |from| {
        format!("create or alter dynamic table d target_lag = '2 minutes' warehouse = wh as select * from {from};")
    };
    let task = "create table d (id int);
        create task t schedule = '1 minute' as insert overwrite into d select * from events; alter task t resume;";
    let rewrite = "alter task t suspend; alter task t modify as insert overwrite into d select * from others;
        alter task t resume;";
    for (writer, change, name) in [
        (table("events"), table("others"), ".D"),
        (table("events"), "alter dynamic table d rename to e".into(), ".E"),
        (task.into(), rewrite.into(), ".D"),
    ] {
        let others = "create table others (id int);\n-- @feed others rate = '2/minute'\n";
        let mut simulator = running(&format!("{FED}{others}{writer}"));
        simulator.advance("1 hour");
        simulator.rows(&change);
        simulator.advance("1 hour");
        let Freshness { worst, changes, .. } = freshness(&simulator, name);
        assert!(worst.unwrap() < 2 * MINUTE && changes > 100, "{change} {worst:?} {changes}");
    }
}

#[test]
fn a_deletion_does_not_wait_on_an_append_only_stream() {
    let mut simulator = running(
        "create table events (id int); create table final like events;
         create stream added on table events append_only = true;
         create task load schedule = '1 minute' when system$stream_has_data('added') as
           insert into final select id from added;
         alter task load resume;",
    );
    for statement in ["insert into events values (1)", "delete from events", "insert into events values (2)"] {
        simulator.rows(statement);
        simulator.advance("1 hour");
        let worst = freshness(&simulator, "FINAL").worst.unwrap();
        assert!(worst < 2 * MINUTE, "{statement} {worst}");
    }
}
