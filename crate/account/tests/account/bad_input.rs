//! Errors have the right kind and place, and leave the account as it was.

use crate::support::Simulator;
use lagline_account::api::{Action, ErrorKind, NoticeKind, Progress};
use lagline_insight as insight;

/// The text that an error underlines, found as an editor would: by UTF-16 offsets.
fn underlined(sql: &str, span: lagline_account::api::TextSpan) -> String {
    String::from_utf16(&Vec::from_iter(sql.encode_utf16())[span.start..span.end]).unwrap()
}

#[test]
fn an_error_has_its_kind_and_underlines_its_cause() {
    let mut simulator = Simulator::new(1);
    simulator.rows(
        "create table t (id int, day date); insert into t values (0, null); create view v as select 1 / id as x from t",
    );
    let cases = [
        ("select '😀',\r\n nope from t", ErrorKind::Snowflake, "nope"),
        ("select * from missing", ErrorKind::Snowflake, "missing"),
        ("select id from t where day * 2 > 1", ErrorKind::Snowflake, "day * 2"),
        ("select x from v", ErrorKind::Snowflake, "v"),
        ("select id form t t", ErrorKind::Snowflake, "t"),
        ("select st_distance(id, id) from t", ErrorKind::Unsupported, "st_distance"),
        ("create warehouse w auto_suspnd = 60", ErrorKind::Snowflake, "auto_suspnd"),
        ("create dynamic table d lag = 'soon' warehouse = w as select id from t", ErrorKind::Snowflake, "lag = 'soon'"),
        ("call system$wait(9999999, 'DAYS')", ErrorKind::Limit, "system$wait"),
    ];
    let before = insight::digest(&simulator.0);
    for (sql, kind, cause) in cases {
        let error = simulator.error(sql);
        assert_eq!(error.kind, kind, "{sql}");
        assert!(underlined(sql, error.span).starts_with(cause), "{sql}: {}", underlined(sql, error.span));
    }
    assert_eq!(insight::digest(&simulator.0), before);
}

#[test]
fn a_syntax_error_costs_one_statement() {
    let results = Simulator::new(1).execute("select 1;\nselec 2;\nselect ';'");
    let lines = results.iter().map(|result| result.summary.error.as_ref().map(|error| error.span.line));
    assert_eq!(Vec::from_iter(lines), [None, Some(2), None]);
}

#[test]
fn notices_say_what_was_made_ignored_or_is_pending() {
    let script = "create table t (id int) with tag (owner = 'me');
        create dynamic table d target_lag = '1 minute' warehouse = w as select id from t limit 5;
        select * from d; insert into t values (1); select * from d";
    let results = Simulator::new(1).execute(script);
    let kinds = results.iter().map(|result| Vec::from_iter(result.summary.notices.iter().map(|notice| notice.kind)));
    use NoticeKind::*;
    assert_eq!(Vec::from_iter(kinds), [vec![Unenforced], vec![Refresh, Created], vec![], vec![], vec![Pending]]);
}

#[test]
fn cancelling_a_creation_at_any_step_leaves_a_whole_table() {
    let replace =
        "create or replace dynamic table d target_lag = '1 minute' warehouse = w as select 2 as version from a";
    for steps in 0.. {
        let mut simulator = Simulator::new(1);
        simulator.rows(
            "create table t as select 1 as id;
             create dynamic table a target_lag = downstream warehouse = w as select * from t;
             create dynamic table d target_lag = '1 minute' warehouse = w as select 1 as version from t;
             update t set id = 2",
        );
        simulator.0.start(Action::execute(replace, true)).unwrap();
        let done = simulator.0.step(steps) == Progress::Done;
        simulator.0.cancel();
        simulator.0.take_results();
        assert_eq!(simulator.rows("call system$wait(1, 'HOURS'); select count(*) from d"), ["1"]);
        assert!(insight::report(&simulator.0).warehouses.iter().all(|warehouse| !warehouse.running));
        if done {
            return assert_eq!(simulator.rows("select version from d"), ["2"]);
        }
    }
}
