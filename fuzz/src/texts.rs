//! The targets whose input is text for one of our parsers.

use lagline_engine::json::{documents, parse, to_text};
use lagline_engine::{ErrorKind, Settings};
use lagline_syntax::{parse_expression, parse_name, parse_script, parse_stage_path};

use super::sandbox::{Sandbox, literal};

/// Statements are found in order, and every span can be cut from the text.
pub fn statements(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    let (script, mut start) = (parse_script(&text), 0);
    for parsed in &script {
        assert!(start <= parsed.span.start && text.get(parsed.span.start..parsed.span.end).is_some(), "{parsed:?}");
        start = parsed.span.start;
        if let Err(error) = &parsed.statement {
            assert!(text.get(error.span.start..error.span.end).is_some(), "{error:?}");
        }
    }
    let _ = (parse_expression(&text), parse_name(&text), parse_stage_path(&text));
    script.iter().all(|parsed| parsed.statement.is_ok())
}

/// A whole script, with its blocks, procedures, tasks and feeds, runs and can be looked at.
pub fn scripts(input: &[u8]) -> bool {
    let mut sandbox = Sandbox::new();
    sandbox.run(&String::from_utf8_lossy(input));
    sandbox.run("call system$wait(2, 'MINUTES')");
    sandbox.look() > 0
}

/// No run is overdue by more than the moment that it takes to start.
pub fn cron(input: &[u8]) -> bool {
    let mut sandbox = Sandbox::new();
    let schedule = literal(&String::from_utf8_lossy(input));
    let started = sandbox.run(&format!("create task k schedule = {schedule} as select 1; alter task k resume"));
    let overdue = "call system$wait(70); select count(*) from table(information_schema.task_history())
        where state = 'SCHEDULED' and scheduled_time < dateadd(second, -5, current_timestamp)";
    assert_eq!(sandbox.run(overdue).unwrap(), ["0"]);
    started.is_some()
}

/// The first line is a format: of numbers, of dates and times, or of a file. The rest is read in that format.
pub fn formats(input: &[u8]) -> bool {
    let (format, content) = input.split_at(input.iter().position(|&byte| byte == b'\n').unwrap_or(input.len()));
    let (format, content) = (String::from_utf8_lossy(format), content.get(1..).unwrap_or_default());
    if format.contains('=') { load(&format, content) } else { convert(&format, &String::from_utf8_lossy(content)) }
}

fn convert(format: &str, text: &str) -> bool {
    const PRINTED: [&str; 8] = [
        "0",
        "-1234.567",
        "99999999999999999999999999999999999999",
        "1e-300::float",
        "'0001-01-01'::date",
        "'23:59:59.999999999'::time",
        "'9999-12-31 23:59:59 -12:00'::timestamp_tz",
        "current_timestamp",
    ];
    let (format, text, mut sandbox) = (literal(format), literal(text), Sandbox::new());
    let read = ["number", "double", "date", "time", "timestamp_ltz", "timestamp_tz"]
        .map(|target| format!("select to_{target}({text}, {format})"));
    let printed = PRINTED.map(|value| format!("select to_char({value}, {format})"));
    read.iter().chain(&printed).filter_map(|sql| sandbox.run(sql)).count() > 0
}

fn load(options: &str, content: &[u8]) -> bool {
    let mut sandbox = Sandbox::new();
    let setup = format!(
        "create stage s; create table t (n number(6, 2), s varchar(9), d timestamp); create table v (v variant);
        create file format f {options}"
    );
    if sandbox.run(&setup).is_none() {
        return false;
    }
    sandbox.put("@s/file", content);
    let copies = [
        "t from @s on_error = continue",
        "t from @s validation_mode = return_errors",
        "t from @s force = true match_by_column_name = case_insensitive",
        "v from @s",
    ];
    copies.iter().filter_map(|copy| sandbox.run(&format!("copy into {copy} file_format = f"))).count() > 0
}

/// What was read and written reads again, and then writes the same, but for the rounding of doubles.
pub fn json(input: &[u8]) -> bool {
    let (text, settings) = (String::from_utf8_lossy(input), Settings::default());
    for (document, range) in documents(&text, true) {
        assert!(text.get(range).is_some() && !document.is_err_and(|error| error.kind == ErrorKind::Internal));
    }
    let Ok(value) = parse(&text) else { return false };
    let written = to_text(&value, &settings);
    let again = to_text(&parse(&written).unwrap(), &settings);
    let [before, after] =
        [&written, &again].map(|text| Vec::from_iter(text.split_inclusive([',', ':', '[', ']', '}'])));
    let is_same = |(a, b): (&&str, &&str)| a == b || is_rewritten_double(a, b);
    assert!(before.len() == after.len() && before.iter().zip(&after).all(is_same), "{written} became {again}");
    true
}

/// A double is written with 16 digits, and the double nearest to those may be written with others.
fn is_rewritten_double(before: &str, after: &str) -> bool {
    let read = |text: &str| text.trim_end_matches([',', ']', '}']).parse::<f64>().ok();
    let rewritten = read(before).and_then(|double| read(&format!("{double:.15e}")));
    before.contains('e') && rewritten.is_some() && rewritten == read(after)
}
