//! Runs `tests/scenarios` natively, which is quicker to rebuild than the wasm. SCENARIO=text picks files by path.

use std::path::Path;
use std::{env, fs};

use crate::support::{Simulator, lines, scenario_files};
use lagline_account::api::{ErrorKind, StatementResult};

#[test]
fn scenarios_give_their_answers() {
    let wanted = env::var("SCENARIO").unwrap_or_default();
    let mut files = scenario_files();
    files.retain(|file| file.to_string_lossy().contains(&wanted));
    assert!(!files.is_empty(), "no scenario was found");
    let faults: Vec<_> = files.iter().flat_map(|file| check(file)).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

fn check(file: &Path) -> Vec<String> {
    let text = fs::read_to_string(file).unwrap();
    let numbered: Vec<_> = (1..).zip(text.lines()).collect();
    let is_answer = |(_, line): &(usize, &str)| line.trim_start().starts_with("-->");
    let mut simulator = Simulator::new(1);
    let mut faults = Vec::new();
    // A step is some SQL, then the lines that its last statement must answer.
    for step in numbered.chunk_by(|line, next| !is_answer(line) || is_answer(next)) {
        let (sql, answers) = step.split_at(step.partition_point(|line| !is_answer(line)));
        let mut results = simulator.execute(&sql.iter().map(|(_, line)| *line).collect::<Vec<_>>().join("\n"));
        let mut fault =
            |line, text: String| faults.push(format!("{}:{line}: {text}", file.file_name().unwrap().display()));
        if let Some((line, _)) = answers.first() {
            let expected: Vec<_> = answers.iter().map(|(_, line)| line.trim()[3..].trim()).collect();
            let last = results.pop().expect("an answer needs a statement");
            let actual = answer(&last, expected[0] != "error");
            if actual.iter().map(|line| line.trim()).ne(expected.iter().copied()) {
                let message = last.summary.error.map(|error| error.message).unwrap_or_default();
                fault(*line, format!("expected {expected:?}\n  got {actual:?} {message}"));
            }
        }
        for error in results.into_iter().filter_map(|result| result.summary.error) {
            fault(step[0].0 + error.span.line - 1, error.message);
        }
    }
    faults
}

fn answer(result: &StatementResult, with_code: bool) -> Vec<String> {
    match &result.summary.error {
        None if result.batch.is_empty() => vec!["(no rows)".into()],
        None => lines(result),
        Some(error) if error.kind != ErrorKind::Snowflake => vec![format!("{:?} error", error.kind).to_lowercase()],
        Some(error) if with_code => vec![format!("error {}", error.code.as_deref().unwrap_or("without a code"))],
        Some(_) => vec!["error".into()],
    }
}
