//! SQL that stands in a string of other SQL.

use std::rc::Rc;

use lagline_engine::{Code, Error, Result, Span};
use lagline_planner::{place, syntax_error};
use lagline_syntax::{Source, Statement, StatementKind, parse_script};

const STATEMENT_COUNT: Code = Code::new(8, "0A000");

/// Where the string's text stands in the statement around it, if it stands there letter for letter.
#[derive(Clone, Copy, Default)]
pub struct Embedding(Option<usize>);

impl Embedding {
    pub fn of(text: &str, outer: &Source) -> Embedding {
        Embedding(outer.text().rfind(text).map(|offset| outer.span().start + offset))
    }

    /// No place, where there is none in the outer text.
    pub fn move_span(self, span: Span) -> Span {
        let offset = self.0.filter(|_| span != Span::default());
        offset.map_or_else(Span::default, |offset| Span { start: span.start + offset, end: span.end + offset })
    }

    pub fn move_error(self, error: Error) -> Error {
        let span = self.move_span(error.span.unwrap_or_default());
        error.moved_to(span)
    }
}

pub fn parse_one(text: &str) -> Result<Rc<Statement>> {
    let parsed = parse_script(text).into_iter().map(|parsed| parsed.statement.map_err(syntax_error));
    let mut statements = parsed.collect::<Result<Vec<_>>>()?;
    // A directive is a comment to Snowflake, and means something only in a script of its own.
    statements.retain(|statement| !matches!(statement.kind, StatementKind::Directive(_)));
    if let [only] = statements.as_slice() {
        return Ok(only.clone());
    }
    let message = format!("Actual statement count {} did not match the desired statement count 1.", statements.len());
    let error = Error::coded(STATEMENT_COUNT, message).with_hint("Put several statements between BEGIN and END.");
    Err(error.at(statements.get(1).map(|second| place(second.span())).unwrap_or_default()))
}
