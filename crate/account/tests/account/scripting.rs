//! What scenarios cannot say about scripts: where their errors point, and how they are cancelled.

use crate::support::Simulator;
use lagline_account::api::{Action, Progress};

const BODY: &str = "$$\nbegin\n  select 1;\n  select nope;\nend;\n$$";

#[test]
fn an_error_in_a_string_points_into_it() {
    let error = Simulator::new(1).error(&format!("execute immediate {BODY}"));
    assert_eq!((error.span.line, error.span.column), (4, 10));
    assert!(error.message.starts_with("Uncaught exception of type 'STATEMENT_ERROR' on line 4 at position 2 :"));
}

#[test]
fn an_error_in_a_procedure_points_at_the_call() {
    let mut simulator = Simulator::new(1);
    simulator.rows(&format!("create procedure p() returns int as {BODY}"));
    let error = simulator.error("call p(/* long enough to hold the place that the error has in the body */)");
    assert_eq!((error.span.start, error.code.as_deref()), (0, Some("000904")));
}

#[test]
fn a_cancelled_procedure_runs_no_handler_and_gives_the_session_back() {
    let mut simulator = Simulator::new(1);
    simulator.rows(
        "create table log (entry string);
         create procedure spin() returns int as
         declare hidden int default 1;
         begin loop null; end loop; exception when other then insert into log values ('caught'); end;
         create schema elsewhere;
         set kept = 7;",
    );
    simulator.0.start(Action::execute("call public.spin()", false)).unwrap();
    assert_eq!(simulator.0.step(10), Progress::Running);
    simulator.0.cancel();
    assert_eq!(simulator.0.take_results()[0].summary.error.as_ref().unwrap().message, "SQL execution canceled");

    assert_eq!(simulator.rows("select count(*), $kept, current_schema() from public.log"), ["0 | 7 | ELSEWHERE"]);
    assert_eq!(simulator.error("select :hidden").message, "Bind variable :HIDDEN not set.");
}
