//! Runs `tests/scenarios` natively, which is quicker to rebuild than the wasm. SCENARIO=text picks files by path.

use std::path::Path;
use std::{env, fs};

use lagline_account::api::StatementResult;
use lagline_syntax::scenario::{self, Step};

use crate::support::{Simulator, lines, scenario_files};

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
    let mut simulator = Simulator::new(1);
    let mut faults = Vec::new();
    let mut fault = |line, text: String| faults.push(format!("{}:{line}: {text}", file.file_name().unwrap().display()));
    for step in scenario::steps(&text) {
        let mut results = simulator.execute(step.sql);
        if !step.expected.is_empty()
            && let Err(actual) = answers(&results.pop().expect("an answer needs a statement"), &step)
        {
            fault(step.expected_line, format!("expected {:?}\n  got {actual}", step.expected));
        }
        for error in results.into_iter().filter_map(|result| result.summary.error) {
            fault(step.lines_before + error.span.line, error.message);
        }
    }
    faults
}

/// Gives the answer if it is not the one that the step expects.
fn answers(result: &StatementResult, step: &Step) -> Result<(), String> {
    let Some(error) = &result.summary.error else {
        let rows = if result.batch.is_empty() { "(no rows)".into() } else { lines(result).join("\n") };
        let actual = Vec::from_iter(rows.split('\n').map(str::trim));
        return if actual == step.expected { Ok(()) } else { Err(format!("{actual:?}")) };
    };
    let (kind, code) = (format!("{:?}", error.kind).to_lowercase(), error.code.as_deref());
    let is_expected = step.expected_error().is_some_and(|wanted| {
        let has_text = error.message.to_lowercase().contains(&wanted.text.to_lowercase());
        wanted.kind == kind && wanted.code.or(code) == code && has_text
    });
    if is_expected {
        Ok(())
    } else {
        Err(format!("{kind} error {}: {}", code.unwrap_or("without a code"), error.message))
    }
}
