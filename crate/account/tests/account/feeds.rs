//! Feeds: their timing, their values, and how they meet changes to their tables.

use crate::support::Simulator;
use lagline_account::api::{ActivityEvent, NodeState};
use lagline_insight as insight;

const ORDERS: &str = "create table orders (order_id int, status string, amount number(10, 2), created_at timestamp_ltz,
    updated_at timestamp_ltz);";

fn fed(options: &str) -> Simulator {
    let mut simulator = Simulator::new(1);
    simulator.rows(&format!("{ORDERS}\n-- @feed orders {options}"));
    simulator
}

fn count_after(simulator: &mut Simulator, duration: &str) -> u64 {
    simulator.advance(duration);
    simulator.rows("select count(*) from orders")[0].parse().unwrap()
}

fn commits(simulator: &mut Simulator, duration: &str) -> Vec<(u64, u64)> {
    let writes = simulator.advance(duration).events.into_iter().filter_map(|event| match event {
        ActivityEvent::Write { inserted, deleted, .. } => Some((inserted, deleted)),
        _ => None,
    });
    writes.collect()
}

fn reasons(simulator: &Simulator) -> String {
    insight::details(&simulator.0, "feed:orders").unwrap().reasons.into_iter().map(|reason| reason.text).collect()
}

fn state(simulator: &Simulator) -> NodeState {
    insight::details(&simulator.0, "feed:orders").unwrap().node.state
}

#[test]
fn a_rate_gives_an_exact_count() {
    for (rate, count) in
        [("2/second", 1200), ("7/second", 4200), ("12/minute", 120), ("1/5 minutes", 2), ("0.5/s", 300)]
    {
        assert_eq!(count_after(&mut fed(&format!("rate = '{rate}'")), "10 minutes"), count, "{rate}");
    }
}

#[test]
fn a_slow_feed_commits_only_when_it_has_rows_and_a_fast_one_in_batches() {
    assert_eq!(commits(&mut fed("rate = '1/hour'"), "3 hours"), [(1, 0); 3]);
    assert_eq!(commits(&mut fed("rate = '500/second'"), "3 seconds"), [(500, 0); 3]);
    assert_eq!(commits(&mut fed("rate = '5/second' batch = '1 minute'"), "2 minutes"), [(300, 0); 2]);
}

#[test]
fn bursts_multiply_the_rate_and_quiet_hours_stop_it() {
    let hourly = |options: &str, hours| {
        let mut simulator = fed(options);
        simulator.advance(&format!("{hours} hours"));
        simulator
            .rows("select hour(created_at), round(count(*), -1) from orders group by 1 having count(*) > 1 order by 1")
    };
    assert_eq!(hourly("rate = '1/minute' burst = 10 burst_length = '10 minutes'", 2), ["9 | 150", "10 | 150"]);
    assert_eq!(hourly("rate = '1/minute' quiet_hours = '10:30-8'", 25), ["8 | 60", "9 | 120", "10 | 30"]);
}

#[test]
fn a_delayed_row_carries_the_time_of_its_event() {
    let mut simulator = fed("rate = '1/minute' delay = '5 minutes'");
    assert_eq!(count_after(&mut simulator, "359 seconds"), 0);
    assert_eq!(count_after(&mut simulator, "1 second"), 1);
    assert_eq!(simulator.rows("select datediff(second, created_at, current_timestamp) from orders"), ["300"]);
}

#[test]
fn updates_and_deletes_go_by_key() {
    let mut simulator = fed("rate = '10/second' updates = 0.3 deletes = 0.1");
    let commits = commits(&mut simulator, "10 minutes");
    let (inserted, deleted) = commits.iter().fold((0, 0), |sum, commit| (sum.0 + commit.0, sum.1 + commit.1));
    let (updates, deletes) = (inserted + deleted - 6000, 6000 - inserted);
    assert!((1650..1950).contains(&updates) && (500..700).contains(&deletes), "{updates} {deletes}");
    let checks = "select count(*) = count(distinct order_id), count_if(updated_at > created_at) > 500,
        count_if(updated_at < created_at) from orders";
    assert_eq!(simulator.rows(checks), ["TRUE | TRUE | 0"]);
}

#[test]
fn traffic_follows_from_the_seed_and_not_from_the_pipeline() {
    let run = |seed, pipeline: &str| {
        let mut simulator = Simulator::new(seed);
        simulator.rows(&format!("{ORDERS}\n-- @feed orders rate = '3/second' updates = 0.2 deletes = 0.1\n{pipeline}"));
        simulator.advance("5 minutes");
        simulator.rows("select * from orders at(timestamp => '2026-01-05 09:04:00'::timestamp_ltz) order by 1")
    };
    let pipeline = "create dynamic table d target_lag = '1 minute' warehouse = w as select status from orders;
        create table other (id int);\n-- @feed other rate = '1/second'";
    assert_eq!(run(1, ""), run(1, pipeline));
    assert_ne!(run(1, ""), run(2, ""));
}

#[test]
fn a_definition_can_be_run_again() {
    let mut simulator = fed("rate = '2/second' updates = 0.1 delay = '1500 ms' burst = 3 quiet_hours = '1-2' set (\n\
         --   status = case when amount > 50\n\
         --   then 'it''s big' else 'small' end, amount = uniform(1, 99, random()))");
    let first = insight::details(&simulator.0, "feed:orders").unwrap().definition;
    simulator.rows(&format!("create schema elsewhere;\n{first}"));
    let graph = insight::graph(&simulator.0);
    assert_eq!((graph.nodes.len(), graph.edges.len()), (2, 1));
    assert_eq!(insight::details(&simulator.0, &graph.edges[0].from).unwrap().definition, first);
    simulator.advance("1 minute");
    assert_eq!(
        simulator.rows("select distinct status, amount > 50 from public.orders order by 1"),
        ["it's big | TRUE", "small | FALSE"]
    );
}

#[test]
fn a_feed_is_replaced_and_stopped() {
    let mut simulator = fed("rate = '1/second'");
    simulator.advance("10 seconds");
    simulator.rows("-- @feed orders rate = '5/second'");
    assert_eq!(count_after(&mut simulator, "10 seconds"), 60);
    simulator.rows("-- @feed orders rate = 0");
    assert_eq!(count_after(&mut simulator, "1 day"), 60);
    assert_eq!((state(&simulator), insight::graph(&simulator.0).next_event), (NodeState::Suspended, None));
}

#[test]
fn a_feed_outlives_changes_to_its_table() {
    let mut simulator = fed("rate = '1/second' set (status = 'x')");
    simulator.rows("alter table orders add column email string; alter table orders drop column status");
    simulator.advance("5 seconds");
    assert_eq!(simulator.rows("select count(email) from orders"), ["5"]);
    assert!(reasons(&simulator).contains("STATUS is not used"));

    simulator.rows("create or replace table orders (id int, status string)");
    simulator.advance("3 seconds");
    assert_eq!(simulator.rows("select * from orders order by 1"), ["1 | x", "2 | x", "3 | x"]);

    simulator.rows("alter table orders rename to sales");
    simulator.advance("2 seconds");
    assert_eq!(simulator.rows("alter table sales rename to orders; select count(*) from orders"), ["5"]);
}

#[test]
fn a_feed_without_a_table_says_so_and_waits_for_one() {
    let mut simulator = fed("rate = '1/second'");
    simulator.rows("drop table orders");
    let events = simulator.advance("30 days").events;
    assert!(matches!(&events[..], [ActivityEvent::Suspension { reason, .. }] if reason.contains("does not exist")));
    assert!(reasons(&simulator).contains("It has lost 5 changes"));
    simulator.rows(ORDERS);
    assert_eq!(count_after(&mut simulator, "10500 ms"), 10);
    assert_eq!(state(&simulator), NodeState::Idle);
}

#[test]
fn a_batch_that_fails_is_lost_and_the_feed_goes_on() {
    let mut simulator = fed("rate = '1/second' set (amount = 1 / (order_id - 3))");
    assert_eq!(count_after(&mut simulator, "3 seconds"), 2);
    assert_eq!(state(&simulator), NodeState::Failed);
    assert!(reasons(&simulator).contains("column AMOUNT with error: Division by zero"));
    assert_eq!(count_after(&mut simulator, "3 seconds"), 5);
}

#[test]
fn a_mistake_is_named_and_makes_no_feed() {
    let mut simulator = Simulator::new(1);
    simulator.rows("create table t (id int, a int, b int); create view v as select * from t");
    for (feed, message) in [
        ("nowhere rate = '1/second'", "does not exist"),
        ("v rate = '1/second'", "A feed cannot write to the view V"),
        ("t", "rate must be such as"),
        ("t rate = 5", "rate must be such as"),
        ("t rate = 'nan/second'", "rate must be such as"),
        ("t rate = '1e30/second'", "at most 1000000000/second"),
        ("t rate = '1e6/second'", "at most 100000/second"),
        ("t rate = '1e-30/second'", "at least 1/31 days"),
        ("t rate = '1/second' rate = '2/second'", "gives rate twice"),
        ("t rate = '1/second' speed = 2", "no option speed"),
        ("t rate = '1/second' updates = 10", "a share, from 0 to 1"),
        ("t rate = '1/second' updates = 0.7 deletes = 0.7", "the share that its updates leave"),
        ("t rate = '1/second' delay = 'soon'", "not a duration"),
        ("t rate = '1/second' burst_every = '1 hour'", "burst must be"),
        ("t rate = '1/second' quiet_hours = '0-24'", "two different times of day"),
        ("t rate = '1/second' set (c = 1)", "invalid identifier 'C'"),
        ("t rate = '1/second' set (a = 1, a = 2)", "sets A twice"),
        ("t rate = '1/second' set (a = b, b = a)", "wait for each other"),
        ("t rate = '1/second' set (a = 'many')", "'many' is not recognized"),
    ] {
        let error = simulator.error(&format!("-- @feed {feed}"));
        assert!(error.message.contains(message), "{feed}: {}", error.message);
    }
    assert_eq!(insight::graph(&simulator.0).next_event, None);
}

#[test]
fn updates_wait_for_a_lock_and_inserts_do_not() {
    for (options, count_while_locked, state_while_locked) in
        [("", 70, NodeState::Idle), ("updates = 0.5 deletes = 0.1", 0, NodeState::Waiting)]
    {
        let run = |interruption: &str| {
            let mut simulator = fed(&format!("rate = '1/second' {options}"));
            simulator.advance("10 seconds");
            simulator.rows(interruption);
            simulator.advance("1 minute");
            simulator
        };
        let (mut free, mut locked) = (run("select 1"), run("begin; update orders set status = status"));
        assert_eq!(state(&locked), state_while_locked);
        let recent = "select iff(max(updated_at) > dateadd(second, -30, current_timestamp), count(*), 0) from orders";
        assert_eq!(locked.rows(recent), [count_while_locked.to_string()]);
        locked.rows("rollback");
        locked.advance("1 ms");
        assert_eq!(locked.rows("select * from orders order by 1"), free.rows("select * from orders order by 1"));
    }
}
