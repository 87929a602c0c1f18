//! The model's durations and credits against published observations and Snowflake's billing rules.

use crate::support::Simulator;
use lagline_account::api::{Action, ActivityEvent, Fault, Refresh, RefreshAction, RefreshState, WarehouseReport};
use lagline_insight as insight;

fn with_rows(rows: usize) -> Simulator {
    let mut simulator = Simulator::new(1);
    simulator.rows(&format!(
        "create table src as select seq4() as id, 1::int as n from table(generator(rowcount => {rows}))"
    ));
    simulator
}

fn create(simulator: &mut Simulator, name: &str, options: &str, query: &str) {
    simulator.rows(&format!("create dynamic table {name} warehouse = w {options} as {query}"));
}

fn latest(simulator: &Simulator, name: &str) -> Refresh {
    insight::details(&simulator.0, name).unwrap().refreshes.remove(0)
}

fn refresh(simulator: &mut Simulator, name: &str) -> Refresh {
    simulator.rows(&format!("alter dynamic table {name} refresh"));
    latest(simulator, name)
}

fn duration(refresh: &Refresh) -> i64 {
    refresh.end.unwrap() - refresh.start
}

fn warehouse(simulator: &Simulator) -> WarehouseReport {
    insight::report(&simulator.0).warehouses.remove(0)
}

#[test]
fn an_idle_one_minute_table_matches_the_observed_history() {
    let mut simulator = with_rows(1);
    create(&mut simulator, "d", "target_lag = '1 minute'", "select * from src");
    assert_eq!(simulator.advance("1 day").no_data_refreshes, 1799);
    let idle = latest(&simulator, "d");
    assert!((1000..=1400).contains(&(idle.start - idle.data_timestamp)));
    assert_eq!(duration(&idle), 400);
    assert!((25_000..26_000).contains(&insight::report(&simulator.0).tables[0].mean_lag.unwrap()));
    assert_eq!(warehouse(&simulator).resumes, 1);
}

#[test]
fn each_lag_gets_the_longest_period_that_meets_it() {
    for (lag, seconds) in
        [("1 minute", 48), ("2 minutes", 96), ("5 minutes", 192), ("20 minutes", 768), ("1 day", 49_152)]
    {
        let mut simulator = with_rows(1);
        create(&mut simulator, "d", &format!("target_lag = '{lag}'"), "select * from src");
        assert_eq!(
            insight::graph(&simulator.0).nodes[1].next_run,
            Some(crate::support::START + seconds * 1000),
            "{lag}"
        );
    }
}

#[test]
fn on_a_small_table_incremental_is_about_three_times_slower_than_full() {
    let mut simulator = with_rows(10_000);
    for mode in ["full", "incremental"] {
        let options = format!("target_lag = downstream refresh_mode = {mode}");
        create(&mut simulator, &format!("d_{mode}"), &options, "select id % 50 as k, sum(n) as n from src group by 1");
        assert!((747..=986).contains(&duration(&latest(&simulator, &format!("d_{mode}")))));
    }
    simulator.rows("insert into src select id % 43, 1 from src where id < 100");
    assert!((650..=720).contains(&duration(&refresh(&mut simulator, "d_full"))));
    let incremental = refresh(&mut simulator, "d_incremental");
    assert!((2004..=2370).contains(&duration(&incremental)));
    assert_eq!((incremental.inserted, incremental.deleted), (43, 43));
}

#[test]
fn on_a_large_table_incremental_stops_paying_at_about_five_percent() {
    for query in ["select id, n * 2 as n from src", "select floor(id / 4) as k, sum(n) as n from src group by 1"] {
        let mut simulator = with_rows(2000);
        simulator.assume("scale", 2e5);
        for mode in ["full", "incremental"] {
            create(
                &mut simulator,
                &format!("d_{mode}"),
                &format!("target_lag = downstream refresh_mode = {mode}"),
                query,
            );
        }
        for (percent, pays) in [(1, true), (3, true), (7, false), (20, false)] {
            simulator.rows(&format!("update src set n = n + 1 where id % 100 < {percent}"));
            let [full, incremental] = ["d_full", "d_incremental"].map(|name| duration(&refresh(&mut simulator, name)));
            assert_eq!(incremental < full, pays, "{percent}% of {query}");
        }
    }
}

#[test]
fn adaptive_reinitializes_after_a_bulk_change_to_a_large_table_only() {
    for (scale, after_bulk) in [(1.0, RefreshAction::Incremental), (1e6, RefreshAction::Reinitialize)] {
        let mut simulator = with_rows(1000);
        simulator.assume("scale", scale);
        create(&mut simulator, "d", "target_lag = downstream", "select id, sum(n) as n from src group by id");
        simulator.rows("update src set n = 2");
        assert_eq!(refresh(&mut simulator, "d").action, Some(after_bulk));
        simulator.rows("update src set n = 3 where id < 10");
        assert_eq!(refresh(&mut simulator, "d").action, Some(RefreshAction::Incremental));
        assert_eq!(simulator.rows("select sum(n) from d"), ["2010"]);
    }
}

#[test]
fn a_resume_bills_at_least_a_minute_and_then_by_the_second() {
    for (seconds, credits) in [(5, "0.267"), (60, "0.267"), (61, "0.271")] {
        let mut simulator = Simulator::new(1);
        simulator.rows("create warehouse w warehouse_size = xlarge generation = '1'; alter warehouse w resume");
        simulator
            .rows(&format!("call system$wait({seconds}); alter warehouse w suspend; call system$wait(1, 'HOURS')"));
        let bill = warehouse(&simulator);
        assert_eq!((format!("{:.3}", bill.credits), bill.idle_credits), (credits.into(), bill.credits));
    }
}

#[test]
fn sizing_up_bills_a_minute_of_the_added_capacity() {
    let mut simulator = Simulator::new(1);
    simulator.rows("create warehouse w generation = '1'; alter warehouse w resume; call system$wait(120)");
    simulator.rows("alter warehouse w set warehouse_size = 'MEDIUM'; alter warehouse w suspend");
    assert_eq!((warehouse(&simulator).credits * 3600.0).round(), 120.0 + 3.0 * 60.0);
}

#[test]
fn idle_time_dominates_a_day_of_small_refreshes() {
    for (lag, auto_suspend, credits) in
        [("5 minutes", 600, 23.9..24.1), ("5 minutes", 60, 7.8..11.5), ("1 hour", 60, 0.48..0.75)]
    {
        let mut simulator = with_rows(1);
        simulator.rows(&format!("create warehouse w generation = '1' auto_suspend = {auto_suspend}"));
        create(&mut simulator, "d", &format!("target_lag = '{lag}'"), "select * from src");
        for _ in 0..480 {
            simulator.rows("update src set n = n + 1; call system$wait(3, 'MINUTES')");
        }
        let (bill, table) = (warehouse(&simulator), insight::report(&simulator.0).tables.remove(0));
        assert!(credits.contains(&bill.credits), "{lag}: {bill:?}");
        assert!((bill.credits - bill.idle_credits - table.credits).abs() < 1e-9 && table.credits < bill.credits / 20.0);
    }
}

#[test]
fn refreshes_past_the_concurrency_level_queue() {
    let mut simulator = with_rows(1);
    simulator.rows("create warehouse w max_concurrency_level = 2");
    let names = ["a", "b", "c"];
    names.iter().for_each(|name| create(&mut simulator, name, "target_lag = downstream", "select * from src"));
    simulator.rows("update src set n = 2; alter dynamic table a, b, c refresh");
    let queued = names.map(|name| {
        insight::refresh_details(&simulator.0, name, latest(&simulator, name).data_timestamp).unwrap().queued
    });
    assert_eq!(queued, [0, 0, 360]);
}

#[test]
fn a_refresh_that_outlasts_its_period_skips_ticks_and_misses_the_lag() {
    let mut simulator = with_rows(1);
    create(&mut simulator, "slow", "target_lag = '1 minute'", "select * from src");
    create(&mut simulator, "reader", "target_lag = '1 minute'", "select * from slow");
    let fault = Fault { fail: None, delay: Some(100_000), times: Some(1) };
    simulator.act(Action::Inject { name: "slow".into(), fault: Some(fault) });
    simulator.rows("update src set n = 2");
    let skipped = simulator
        .advance("5 minutes")
        .events
        .into_iter()
        .filter(|event| matches!(event, ActivityEvent::Refresh(Refresh { state: RefreshState::Skipped, .. })));
    assert_eq!(skipped.count(), 4);
    for table in insight::report(&simulator.0).tables {
        assert!(table.max_lag.unwrap() > 150_000 && table.time_above_target > 90_000 && table.lag.unwrap() < 60_000);
    }
    assert_eq!(simulator.rows("select n from reader"), ["2"]);
}

#[test]
fn a_century_of_idle_time_takes_a_few_steps() {
    let mut simulator = with_rows(1);
    create(&mut simulator, "d", "target_lag = '1 minute'", "select * from src");
    simulator.0.start(Action::Advance { millis: 36_500 * 86_400_000 }).unwrap();
    assert_eq!(simulator.0.step(50), lagline_account::api::Progress::Done);
    let report = insight::report(&simulator.0);
    assert_eq!(
        report.tables[0].refreshes.no_data as i64,
        (report.to - report.from) / 48_000 - 1,
        "the last tick has not ended"
    );
}
