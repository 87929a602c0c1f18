//! The scenario format: SQL in which `-->` comments give what the statement before them must answer.

const MARK: &str = "-->";
/// The kinds of error that are named before the word `error`. Without one, it is Snowflake's.
const KINDS: [&str; 3] = ["unsupported", "limit", "usage"];

/// Some SQL, then the lines that its last statement must answer.
#[derive(Debug, PartialEq)]
pub struct Step<'a> {
    pub sql: &'a str,
    /// How many lines of the file come before the SQL.
    pub lines_before: usize,
    pub expected: Vec<&'a str>,
    /// Where the first of those stands.
    pub expected_line: usize,
}

#[derive(Debug, PartialEq)]
pub struct ExpectedError<'a> {
    pub kind: &'a str,
    pub code: Option<&'a str>,
    /// A piece of the message, in any letter case.
    pub text: &'a str,
}

/// The last step expects nothing.
pub fn steps(text: &str) -> Vec<Step<'_>> {
    let mut steps: Vec<Step> = Vec::new();
    let (mut start, mut at, mut lines_before) = (0, 0, 0);
    while at < text.len() {
        let end = at + token_length(&text[at..]);
        if let Some(expected) = text[at..end].strip_prefix(MARK).map(str::trim) {
            let sql = &text[start..at];
            let line = lines_before + sql.matches('\n').count();
            match steps.last_mut().filter(|_| sql.trim().is_empty()) {
                Some(step) => step.expected.push(expected),
                None => steps.push(Step { sql, lines_before, expected: vec![expected], expected_line: line + 1 }),
            }
            (start, lines_before) = (end, line);
        }
        at = end;
    }
    steps.push(Step { sql: &text[start..], lines_before, expected: Vec::new(), expected_line: 0 });
    steps
}

impl<'a> Step<'a> {
    /// Absent if the expected lines can only be rows.
    pub fn expected_error(&self) -> Option<ExpectedError<'a>> {
        let [line] = self.expected[..] else { return None };
        let named = line.split_once(' ').filter(|(kind, _)| KINDS.contains(kind));
        let (kind, rest) = named.unwrap_or(("snowflake", line));
        let rest = rest.strip_prefix("error").filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t', ':']))?;
        let word = rest.trim_start().split([' ', '\t', ':']).next().unwrap_or_default();
        let code = word.parse::<i64>().is_ok().then_some(word);
        let text = &rest.trim_start()[code.map_or(0, str::len)..];
        Some(ExpectedError { kind, code, text: text.strip_prefix(':').unwrap_or(text).trim() })
    }
}

/// That of the string, quoted name or comment that the text starts with, and otherwise of its first character. A quote
/// that is never closed is a character like any other, so that a scenario can expect the error that it causes.
fn token_length(text: &str) -> usize {
    let closed_by = |opening: usize, closing: &str| Some(opening + text[opening..].find(closing)? + closing.len());
    let length = match text.as_bytes() {
        [b'-', b'-', ..] | [b'/', b'/', ..] => Some(text.find(['\r', '\n']).unwrap_or(text.len())),
        [b'$', b'$', ..] => closed_by(2, "$$"),
        [b'/', b'*', ..] => closed_by(2, "*/"),
        [b'"', ..] => closed_by(1, "\""),
        [b'\'', rest @ ..] => {
            let mut is_escaped = false;
            let closes = |&byte: &u8| {
                !std::mem::replace(&mut is_escaped, false) && {
                    is_escaped = byte == b'\\';
                    byte == b'\''
                }
            };
            rest.iter().position(closes).map(|inside| inside + 2)
        }
        _ => None,
    };
    length.unwrap_or_else(|| text.chars().next().map_or(1, char::len_utf8))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_is_sql_and_the_answers_after_it() {
        let step = |sql, lines_before, expected: &[&'static str], expected_line| Step {
            sql,
            lines_before,
            expected: expected.to_vec(),
            expected_line,
        };
        assert_eq!(
            steps("select 'é';\r\n--> a | b\r\n  -->c\nselect 2; --> 2\nselect 3"),
            [
                step("select 'é';\r\n", 0, &["a | b", "c"], 2),
                step("\nselect 2; ", 2, &["2"], 4),
                step("\nselect 3", 3, &[], 0)
            ]
        );
    }

    #[test]
    fn a_mark_in_a_string_a_name_or_a_comment_is_text() {
        for sql in
            ["'\n--> x'", "'\\'--> x'", "'\\\\' '--> x'", "\"--> x\"", "$$--> x$$", "/*--> x*/", "-- --> x\n", "'"]
        {
            let text = format!("select {sql}\n--> y");
            assert_eq!(Vec::from_iter(steps(&text).into_iter().flat_map(|step| step.expected)), ["y"], "{sql}");
        }
    }

    #[test]
    fn an_error_has_a_kind_a_code_and_a_piece_of_its_message() {
        for (line, expected) in [
            ("error", Some(("snowflake", None, ""))),
            ("error 002003", Some(("snowflake", Some("002003"), ""))),
            ("error -20001: too: late", Some(("snowflake", Some("-20001"), "too: late"))),
            ("error: 5 rows", Some(("snowflake", None, "5 rows"))),
            ("limit error deep", Some(("limit", None, "deep"))),
            ("errors", None),
            ("human error", None),
            ("error\n--> error", None),
        ] {
            let text = format!("select 1;\n--> {line}");
            assert_eq!(steps(&text)[0].expected_error().map(|it| (it.kind, it.code, it.text)), expected, "{line}");
        }
    }
}
