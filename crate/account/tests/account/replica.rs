//! A replica that a stream and a MERGE task keep must equal its source, whatever fails on the way.

use crate::support::Simulator;
use lagline_account::api::{Action, Fault};
use lagline_engine::Random;

const KEYS: u64 = 12;

/// One row for each key, an INSERT if there is one, so that a deleted and reinserted key is no duplicate.
const MERGE: &str = "
    merge into replica r
    using (select k, v, metadata$action op from changes qualify row_number() over (partition by k order by op desc) = 1) c
    on r.k = c.k
    when matched and c.op = 'DELETE' then delete
    when matched then update set v = c.v
    when not matched and c.op = 'INSERT' then insert values (c.k, c.v)";

/// Every change is also added up, with its sign. A change that is lost or doubled leaves that sum wrong for good.
const LEDGER: &str = "insert into ledger select k, v, iff(metadata$action = 'INSERT', 1, -1) from changes";

fn pipeline(seed: u64) -> Simulator {
    let source = ["table source", "view joined", "dynamic table totals"][(seed % 3) as usize];
    let schedule = ["", "schedule = '20 seconds'", "schedule = '10 seconds' overlap_policy = allow_all_overlap"];
    let schedule = schedule[(seed / 3 % 3) as usize];
    let mut simulator = Simulator::new(seed);
    simulator.rows(&format!(
        "create table source (k int, v int);
         create table keys as select seq4() k from table(generator(rowcount => {KEYS}));
         create view joined as select k, v from source join keys using (k);
         create dynamic table totals target_lag = '1 minute' warehouse = w refresh_mode = incremental
           as select k, sum(v) v from source group by k;
         create table replica (k int, v int);
         create table ledger (k int, v int, sign int);
         create stream changes on {source};
         create task copy warehouse = w {schedule} user_task_timeout_ms = 25000 suspend_task_after_num_failures = 0
           task_auto_retry_attempts = {retries} when system$stream_has_data('changes')
           as begin begin transaction; {LEDGER}; {MERGE}; commit; end;
         alter task copy resume;",
        retries = seed % 2,
    ));
    simulator
}

/// Keys stay unique.
fn change(random: &mut Random) -> String {
    let (key, other, value) = (random.below(KEYS), random.below(KEYS), random.below(5));
    match random.below(12) {
        0..=3 => format!("delete from source where k = {key}; insert into source values ({key}, {value})"),
        4..=6 => format!("update source set v = v + {value} where k between {key} and {other}"),
        7 | 8 => format!("delete from source where k = {key}"),
        9 | 10 => format!("delete from source where k = {other}; update source set k = {other} where k = {key}"),
        _ => "insert overwrite into source select * from source".into(),
    }
}

fn inject(simulator: &mut Simulator, fault: Option<Fault>) {
    simulator.act(Action::Inject { name: "copy".into(), fault });
}

fn disturb(simulator: &mut Simulator, random: &mut Random) {
    let (wait, times) = (random.below(40_000), Some(1 + random.below(3) as u32));
    match random.below(14) {
        0 => inject(simulator, Some(Fault { fail: Some("injected".into()), delay: None, times })),
        // A long delay runs into the task's time limit.
        1 => inject(simulator, Some(Fault { fail: None, delay: Some(wait as i64), times })),
        2 => drop(simulator.rows("select system$user_task_cancel_ongoing_executions('copy')")),
        3 => drop(simulator.rows("execute task copy")),
        4 => {
            let end = ["commit", "rollback"][random.below(2) as usize];
            let (first, second) = (change(random), change(random));
            simulator.rows(&format!("begin; {first}; call system$wait({wait}, 'milliseconds'); {second}; {end}"));
        }
        5 => drop(
            simulator.rows(&format!("begin; delete from replica; call system$wait({wait}, 'milliseconds'); rollback")),
        ),
        6..=8 => simulator.act(Action::Advance { millis: (wait >> random.below(5)) as i64 }),
        _ => drop(simulator.rows(&change(random))),
    }
}

#[test]
fn a_replica_equals_its_source_through_changes_and_failures() {
    let mut endings = Vec::new();
    for seed in 0..27 {
        let (mut simulator, mut random) = (pipeline(seed), Random::new(seed, "replica"));
        for round in 0..3 {
            (0..40).for_each(|_| disturb(&mut simulator, &mut random));
            inject(&mut simulator, None);
            simulator.advance("5 minutes");
            let source = simulator.rows("select k, v, 1 from source order by k");
            assert_eq!(simulator.rows("select k, v, 1 from replica order by k"), source, "seed {seed}, round {round}");
            let summed = simulator.rows("select k, v, sum(sign) n from ledger group by k, v having n <> 0 order by k");
            assert_eq!(summed, source, "seed {seed}, round {round}");
        }
        endings.extend(simulator.rows(
            "select distinct state, error_code from table(information_schema.task_history(result_limit => 10000))",
        ));
    }
    for ending in ["SUCCEEDED | NULL", "FAILED | NULL", "FAILED | 000630", "CANCELLED | 000604"] {
        assert!(endings.iter().any(|it| it == ending), "no run ended as {ending}");
    }
}
