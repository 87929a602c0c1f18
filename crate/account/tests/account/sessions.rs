//! Several sessions in one account: their transactions, locks and temporary objects, and how the host drives them.

use crate::support::{Simulator, lines};
use lagline_account::api::{Action, Bind, BindType, ErrorKind, Progress, SessionState, StatementResult};
use lagline_insight as insight;

const MINUTE: i64 = 60_000;

/// With sessions 1 and 2, and a table of one row.
fn two_sessions() -> Simulator {
    let mut simulator = Simulator::new(1);
    simulator.rows("create table t as select 1 as id, 10 as n");
    (1..=2).for_each(|session| simulator.act(Action::OpenSession { session }));
    simulator
}

fn bind(data_type: BindType, value: &str) -> Bind {
    Bind { data_type, value: Some(value.into()) }
}

impl Simulator {
    fn execute_in(&mut self, session: u32, sql: &str, binds: Vec<Bind>) -> Vec<StatementResult> {
        self.act(Action::Execute {
            sql: sql.into(),
            continue_on_error: false,
            session: Some(session),
            binds: Some(binds),
        });
        self.0.take_results_of(session).unwrap()
    }

    /// The last statement's rows, or its error's message.
    fn answer(&mut self, session: u32, sql: &str) -> Vec<String> {
        outcome(self.execute_in(session, sql, Vec::new()))
    }

    fn submit(&mut self, session: u32, sql: &str) {
        self.act(Action::Submit { session, sql: sql.into(), continue_on_error: false, binds: None });
    }

    fn wait(&mut self, sessions: &[u32], millis: i64) -> Progress {
        self.0.start(Action::Wait { sessions: sessions.into(), horizon: Some(self.0.now() + millis) }).unwrap();
        self.0.step(u32::MAX)
    }

    fn poll(&mut self, session: u32) -> Vec<String> {
        outcome(self.0.take_results_of(session).unwrap())
    }

    fn state(&self, session: u32) -> SessionState {
        self.0.session_status(session).unwrap().state
    }
}

fn outcome(mut results: Vec<StatementResult>) -> Vec<String> {
    let last = results.pop().expect("a statement should have ended");
    last.summary.error.as_ref().map_or_else(|| lines(&last), |error| vec![error.message.clone()])
}

#[test]
fn each_session_has_its_own_context_and_variables() {
    let mut simulator = two_sessions();
    simulator.answer(1, "create schema mine; set x = 1");
    simulator.answer(2, "set x = 2");
    assert_eq!(simulator.answer(1, "select current_schema(), $x"), ["MINE | 1"]);
    assert_eq!(simulator.answer(2, "select current_schema(), $x"), ["PUBLIC | 2"]);
    assert_eq!(simulator.error("select $x").code.as_deref(), Some("002211"));
}

#[test]
fn a_transaction_is_seen_by_others_once_it_commits() {
    let mut simulator = two_sessions();
    assert_eq!(simulator.answer(1, "begin; insert into t values (2, 20); select count(*) from t"), ["2"]);
    assert_eq!(simulator.answer(2, "select count(*) from t"), ["1"]);
    assert_eq!(simulator.answer(2, "show transactions").len(), 1);
    simulator.answer(1, "commit");
    assert_eq!(simulator.answer(2, "select count(*) from t"), ["2"]);
    assert!(simulator.answer(2, "show transactions").is_empty());
}

#[test]
fn a_session_that_waits_for_a_lock_holds_up_no_other() {
    let mut simulator = two_sessions();
    simulator.answer(1, "begin; update t set n = n + 1");
    simulator.submit(2, "update t set n = n * 2");
    let before = simulator.0.now();
    assert_eq!(simulator.wait(&[2], MINUTE), Progress::Blocked);
    assert_eq!(simulator.0.now(), before);
    assert_eq!(simulator.0.session_status(2).unwrap().waiting_for.as_deref(), Some("LAGLINE.PUBLIC.T"));
    assert_eq!(simulator.rows("select n from t"), ["10"]);

    simulator.answer(1, "commit");
    assert_eq!(simulator.wait(&[2], MINUTE), Progress::Done);
    assert_eq!(simulator.poll(2), ["1 | 0"]);
    assert_eq!(simulator.rows("select n from t"), ["22"]);
}

#[test]
fn a_wait_for_a_lock_times_out_as_the_clock_advances() {
    let mut simulator = two_sessions();
    simulator.answer(1, "begin; delete from t");
    simulator.submit(2, "alter session set lock_timeout = 90; delete from t");
    simulator.advance("1 minute");
    assert_eq!(simulator.state(2), SessionState::Blocked);
    simulator.advance("1 minute");
    assert!(simulator.poll(2)[0].contains("did not release it within 1 minute, 30 seconds"));
}

#[test]
fn the_session_that_would_close_a_deadlock_fails() {
    let mut simulator = two_sessions();
    simulator.rows("create table u as select 1 as id");
    simulator.answer(1, "begin; delete from t");
    simulator.answer(2, "begin; delete from u");
    simulator.submit(1, "delete from u");
    assert!(simulator.answer(2, "delete from t")[0].starts_with("Deadlock detected"));
    assert_eq!(simulator.state(1), SessionState::Blocked);
}

#[test]
fn a_wait_ends_with_the_first_session_and_never_passes_its_horizon() {
    let mut simulator = two_sessions();
    simulator.rows("create dynamic table d target_lag = '1 minute' warehouse = w as select * from t");
    simulator.submit(1, "call system$wait(1, 'hours')");
    simulator.submit(2, "call system$wait(10, 'minutes')");
    let start = simulator.0.now();
    assert_eq!(simulator.wait(&[1, 2], 5 * MINUTE), Progress::Blocked);
    assert!((start + 4 * MINUTE..=start + 5 * MINUTE).contains(&simulator.0.now()));
    assert_eq!(simulator.wait(&[1, 2], 120 * MINUTE), Progress::Done);
    assert_eq!(simulator.0.now(), start + 10 * MINUTE);
    assert_eq!([1, 2].map(|session| simulator.state(session)), [SessionState::Running, SessionState::Idle]);

    simulator.act(Action::CancelStatement { session: 1 });
    assert_eq!(simulator.poll(1), ["SQL execution canceled"]);
    assert_eq!(simulator.answer(1, "select 1"), ["1"]);
}

#[test]
fn closing_a_session_rolls_back_and_frees_its_locks() {
    let mut simulator = two_sessions();
    let procedure = "create procedure p() returns int as $$ begin begin transaction; call system$wait(600); end $$";
    simulator.answer(1, &format!("{procedure}; begin; delete from t"));
    simulator.submit(1, "call p()");
    simulator.submit(2, "update t set n = 5");
    assert_eq!(simulator.wait(&[1, 2], MINUTE), Progress::Blocked);
    simulator.act(Action::CloseSession { session: 1 });
    assert_eq!(simulator.wait(&[2], MINUTE), Progress::Done);
    assert_eq!(simulator.rows("select n from t"), ["5"]);
    assert!(simulator.rows("show transactions").is_empty());
}

#[test]
fn temporary_objects_belong_to_one_session_and_end_with_it() {
    let mut simulator = two_sessions();
    simulator.rows("create function f() returns int as '1'; create function f(x int) returns int as 'x'");
    simulator.rows("create stage s; create file format ff type = csv");
    simulator.act(Action::Put { location: "@s/a.csv".into(), content: b"1".into(), decoded: None });
    simulator
        .answer(1, "create or replace temporary function f() returns int as '2'; create or replace temporary stage s");
    simulator.answer(1, "create temporary table t as select 7 as n; create temporary table own (n int)");
    simulator.answer(1, "create temporary file format ff type = json");

    let (query, tables) = ("select f(), f(3), n from t", "select count(*) from information_schema.tables");
    assert_eq!(simulator.answer(1, query), ["2 | 3 | 7"]);
    assert_eq!(simulator.answer(2, query), ["1 | 3 | 10"]);
    assert_eq!([1, 2].map(|session| simulator.answer(session, "list @s").len()), [0, 1]);
    assert_eq!([1, 2].map(|session| simulator.answer(session, tables)), [["3"], ["1"]]);
    assert_eq!(insight::graph(&simulator.0).nodes.len(), 1);

    simulator.act(Action::CloseSession { session: 1 });
    simulator.act(Action::OpenSession { session: 1 });
    assert_eq!(simulator.answer(1, query), ["1 | 3 | 10"]);
    assert_eq!(simulator.answer(1, "list @s").len(), 1);
    assert_eq!(simulator.answer(1, "show file formats").len(), 1);
}

#[test]
fn a_bound_value_is_never_read_as_sql() {
    let mut simulator = two_sessions();
    simulator.answer(1, "alter session set date_input_format = 'DD/MM/YYYY'");
    let binds = vec![
        bind(BindType::Text, "'; drop table t; --"),
        bind(BindType::Number, "12345678901234567890.25"),
        bind(BindType::Date, "2026-02-03"),
        bind(BindType::Variant, r#"{"a": [1]}"#),
        bind(BindType::Binary, "00ff"),
        Bind { data_type: BindType::Null, value: None },
    ];
    let rows = outcome(simulator.execute_in(1, "select ?, ?, ?, get_path(?, 'a[0]'), ?, ?", binds));
    assert_eq!(rows, ["'; drop table t; -- | 12345678901234567890.25 | 2026-02-03 | 1 | 00FF | NULL"]);
    assert_eq!(simulator.answer(1, "select ?"), ["Bind variable :1 not set."]);
}

#[test]
fn describing_gives_the_columns_of_a_run_and_changes_nothing() {
    let mut simulator = two_sessions();
    simulator.rows("create procedure p(x int) returns varchar(3) as $$ begin delete from t; return 'a'; end $$");
    for sql in [
        "select id, n / 2 as half, ? as given from t",
        "insert into t values (?, 1)",
        "update t set n = ?",
        "merge into t using (select ? as id) s on t.id = s.id when matched then delete",
        "delete from t where id = ?",
        "show tables",
        "describe table t",
        "explain select 1",
        "call p(?)",
        "create table u (id int)",
    ] {
        let (binds, digest) = (vec![bind(BindType::Number, "5")], insight::digest(&simulator.0));
        assert!(simulator.0.describe(1, sql, &[]).is_ok(), "{sql}");
        let described = simulator.0.describe(1, sql, &binds).unwrap().columns;
        assert_eq!(insight::digest(&simulator.0), digest);
        assert_eq!(described, Some(simulator.execute_in(1, sql, binds).remove(0).summary.columns), "{sql}");
    }
    assert_eq!(simulator.0.describe(1, "begin return 1; end", &[]).unwrap().columns, None);
    assert!(simulator.0.describe(1, "select nope from t", &[]).is_err());
}

#[test]
fn a_mistake_in_our_own_options_is_a_usage_error() {
    let mut simulator = two_sessions();
    simulator.submit(1, "call system$wait(5)");
    let submit =
        |session, sql: &str, binds| Action::Submit { session, sql: sql.into(), continue_on_error: false, binds };
    for action in [
        Action::OpenSession { session: 2 },
        Action::CloseSession { session: 0 },
        Action::CloseSession { session: 3 },
        Action::Wait { sessions: Vec::new(), horizon: None },
        submit(0, "select 1", None),
        submit(1, "select 1", None),
        submit(2, "select ?", Some(vec![bind(BindType::Number, "many")])),
        submit(2, "select ?; select ?", Some(vec![bind(BindType::Number, "1")])),
        Action::Assume([("speed".to_string(), 1.0)].into()),
    ] {
        assert_eq!(simulator.0.start(action.clone()).unwrap_err().kind, lagline_engine::ErrorKind::Usage, "{action:?}");
    }
    for directive in ["-- @feed t rate = 'fast'", "-- @feed t speed = 1", "-- @feed t rate = 0 ("] {
        assert_eq!(simulator.error(directive).kind, ErrorKind::Usage, "{directive}");
    }
}
