//! A scenario's steps, as `lagline test` takes them.

use lagline_syntax::scenario::{self, Step};
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StepData<'a> {
    sql: &'a str,
    lines_before: usize,
    expected: Vec<&'a str>,
    expected_line: usize,
    error: Option<ErrorData<'a>>,
}

#[derive(Serialize)]
struct ErrorData<'a> {
    kind: &'a str,
    code: Option<&'a str>,
    text: &'a str,
}

pub fn steps(text: &str) -> Vec<StepData<'_>> {
    let convert = |step| {
        let error = Step::expected_error(&step).map(|it| ErrorData { kind: it.kind, code: it.code, text: it.text });
        let Step { sql, lines_before, expected, expected_line } = step;
        StepData { sql, lines_before, expected, expected_line, error }
    };
    scenario::steps(text).into_iter().map(convert).collect()
}
