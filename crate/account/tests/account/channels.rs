//! Snowpipe Streaming channels.

use std::ops::Range;

use crate::support::Simulator;
use lagline_account::api::{Action, ChannelStatus, InputColumn};
use lagline_engine::{Column, DataType, Random, Result, Value};

fn opened() -> Simulator {
    let mut simulator = Simulator::new(1);
    simulator.rows("create table t (n number(4))");
    open(&mut simulator);
    simulator
}

fn open(simulator: &mut Simulator) {
    simulator.act(Action::OpenChannel { table: "t".into(), channel: "c".into() });
}

fn status(simulator: &Simulator) -> ChannelStatus {
    simulator.0.channel_status("t", "C").unwrap()
}

/// The token is the number after the last. Gives the message of a refusal of the rows.
fn append(simulator: &mut Simulator, numbers: Range<i64>) -> Result<Option<String>> {
    let values = Column::from_values(DataType::INTEGER, &Vec::from_iter(numbers.clone().map(Value::from)))?;
    let (rows, column) = (values.len(), InputColumn { name: "n".into(), values, absent: Vec::new() });
    simulator.0.start_append("t", "c", vec![column], rows, Some(numbers.end.to_string()))?;
    simulator.finish();
    Ok(simulator.0.take_results().remove(0).summary.error.map(|error| error.message))
}

#[test]
fn rows_commit_in_order_after_the_latency() {
    let mut simulator = opened();
    append(&mut simulator, 0..2).unwrap();
    simulator.advance("2 seconds");
    simulator.assume("streamingLatencyMs", 1.0);
    append(&mut simulator, 2..3).unwrap();
    simulator.advance("2999 ms");
    assert_eq!((status(&simulator).offset_token, status(&simulator).pending_rows), (None, 3));
    simulator.advance("1 ms");
    assert_eq!(simulator.rows("select * from t"), ["0", "1", "2"]);
    assert_eq!(status(&simulator).offset_token.as_deref(), Some("3"));
}

#[test]
fn a_client_that_resumes_after_its_token_delivers_exactly_once() {
    let (mut simulator, mut random) = (opened(), Random::new(1, "client"));
    let (mut next, mut resent) = (0, 0);
    while next < 500 {
        append(&mut simulator, next..next + 5).unwrap();
        next += 5;
        simulator.advance(&format!("{} ms", random.below(4000)));
        if random.below(6) == 0 {
            open(&mut simulator);
            let committed = status(&simulator).offset_token.map_or(0, |token| token.parse().unwrap());
            resent += std::mem::replace(&mut next, committed) - committed;
        }
    }
    simulator.advance("5 seconds");
    assert!(resent > 50);
    assert_eq!(simulator.rows("select * from t"), Vec::from_iter((0..500).map(|n| n.to_string())));
}

#[test]
fn a_token_does_not_deduplicate_and_a_bad_row_appends_nothing() {
    let mut simulator = opened();
    append(&mut simulator, 0..1).unwrap();
    append(&mut simulator, 0..1).unwrap();
    assert!(append(&mut simulator, 9999..10_001).unwrap().unwrap().contains("column N"));
    simulator.advance("5 seconds");
    assert_eq!(simulator.rows("select * from t"), ["0", "0"]);
    assert_eq!(status(&simulator).offset_token.as_deref(), Some("1"));
}

#[test]
fn a_change_of_columns_invalidates_a_channel_until_it_is_reopened() {
    let mut simulator = opened();
    append(&mut simulator, 0..1).unwrap();
    simulator.rows("alter table t add column m int");
    simulator.advance("5 seconds");
    assert!(append(&mut simulator, 1..2).unwrap_err().message.contains("columns changed"));
    open(&mut simulator);
    assert_eq!(status(&simulator).offset_token, None);
    append(&mut simulator, 0..1).unwrap();
    simulator.advance("5 seconds");
    assert_eq!(simulator.rows("select * from t"), ["0 | NULL"]);
}

#[test]
fn a_channel_goes_with_its_table_or_after_thirty_idle_days() {
    for loss in ["create or replace table t (n int)", "call system$wait(31, 'DAYS')"] {
        let mut simulator = opened();
        append(&mut simulator, 0..1).unwrap();
        simulator.advance("5 seconds");
        simulator.rows(loss);
        assert!(append(&mut simulator, 1..2).unwrap_err().message.contains("has no channel"));
        open(&mut simulator);
        assert_eq!(status(&simulator).offset_token, None);
    }
}
