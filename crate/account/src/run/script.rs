//! The host's script: runs its statements in turn, and reports each with its place in the text.

use std::rc::Rc;

use lagline_engine::{Error, Result, Span};
use lagline_planner::{place, syntax_error};
use lagline_syntax::{Parsed, parse_script};

use super::{Flow, Frame, Outcome, Output, Run, RunId, bound_values};
use crate::Account;
use crate::account::Goal;
use crate::api::{Bind, ErrorInfo, Notice, StatementResult, StatementSummary, TextSpan};

/// A script is parsed whole, and its trees take many times the room of its text.
const MAX_SCRIPT_BYTES: usize = 16 << 20;

#[derive(Clone)]
pub struct Script {
    text: Rc<str>,
    statements: std::vec::IntoIter<Parsed>,
    continue_on_error: bool,
    /// The statement under way.
    current: Span,
    /// The start of the last statement reported, from which places are counted on.
    cursor: Cursor,
}

/// Where each statement of a script lies, whether or not it can be read.
pub fn statement_spans(text: &str) -> Vec<TextSpan> {
    locate_all(text, &Vec::from_iter(parse_script(text).iter().map(|parsed| place(parsed.span))))
}

/// The spans must be in the order of their starts.
pub fn locate_all(text: &str, spans: &[Span]) -> Vec<TextSpan> {
    let mut cursor = Cursor::START;
    let locate = |&span: &Span| {
        cursor = cursor.moved_to(text, span.start);
        cursor.locate(text, span)
    };
    spans.iter().map(locate).collect()
}

pub fn check_length(sql: &str) -> Result<()> {
    if sql.len() > MAX_SCRIPT_BYTES {
        let error = Error::limit(format!("A script can be at most {} MiB long.", MAX_SCRIPT_BYTES >> 20));
        return Err(error.with_hint("Run it in parts, or load its rows from a stage."));
    }
    Ok(())
}

impl Account {
    pub(crate) fn start_script(
        &mut self,
        id: RunId,
        sql: String,
        continue_on_error: bool,
        binds: &[Bind],
    ) -> Result<()> {
        check_length(&sql)?;
        let statements = parse_script(&sql).into_iter();
        if statements.len() > 1 && !binds.is_empty() {
            return Err(Error::usage(format!(
                "Values can be bound to one statement, but this has {}.",
                statements.len()
            )));
        }
        let script = Script { statements, continue_on_error, ..Script::without_statements(sql) };
        let started = self.with_run(id, |account, run| {
            run.session.locals.bind(bound_values(binds, &run.session.settings)?);
            if id != RunId::USER {
                run.results.clear();
            }
            let flow = account.continue_script(run, script, Ok(None));
            account.follow(run, Ok(flow));
            Ok(())
        });
        started.unwrap_or(Ok(()))
    }

    /// Runs something that the host asks for without SQL, and reports it as a statement.
    pub(crate) fn start_unwritten(&mut self, start: impl FnOnce(&mut Account, &mut Run) -> Result<Flow>) -> Result<()> {
        self.begin_action()?;
        self.goal = Some(Goal::Script(RunId::USER));
        self.with_run(RunId::USER, |account, run| {
            run.frames.push(Frame::Script(Script::without_statements(String::new())));
            let flow = start(account, run);
            account.follow(run, flow);
        });
        Ok(())
    }

    pub(super) fn continue_script(&mut self, run: &mut Run, mut script: Script, mut outcome: Outcome) -> Flow {
        loop {
            let stop = outcome.is_err() && !script.continue_on_error;
            if let Some(outcome) = outcome.transpose() {
                self.report_statement(run, &mut script, outcome);
            }
            let Some(parsed) = script.statements.next().filter(|_| !stop) else {
                run.session.locals = Default::default();
                return Flow::Done(Output::default());
            };
            script.current = place(parsed.span);
            match parsed.statement {
                Ok(statement) => return Flow::Call(Frame::Script(script), statement),
                Err(error) => outcome = Err(syntax_error(error)),
            }
        }
    }

    fn report_statement(&mut self, run: &mut Run, script: &mut Script, outcome: Result<Output>) {
        script.cursor = script.cursor.moved_to(&script.text, script.current.start);
        let error = outcome.as_ref().err().map(|error| ErrorInfo { span: script.locate(error.span), ..error.into() });
        let notices = run.notes.drain(..).map(|note| Notice {
            kind: note.kind,
            message: note.message,
            span: script.locate(Some(note.span)),
            object: note.object.map(|id| self.catalog.full_name(id)),
        });
        let Output { fields, batch } = outcome.unwrap_or_default();
        let summary = StatementSummary {
            sql: script.text.get(script.current.start..script.current.end).unwrap_or_default().into(),
            span: script.locate(None),
            columns: fields.iter().map(Into::into).collect(),
            notices: notices.collect(),
            error,
        };
        run.results.push(StatementResult { summary, batch, settings: run.session.settings.clone() });
    }
}

impl Script {
    fn without_statements(text: String) -> Script {
        Script {
            text: text.into(),
            statements: Vec::new().into_iter(),
            continue_on_error: false,
            current: Span::default(),
            cursor: Cursor::START,
        }
    }

    /// A place that does not start in the current statement comes from other text, so the statement stands in for it.
    fn locate(&self, span: Option<Span>) -> TextSpan {
        let own = |span: &Span| {
            *span != Span::default()
                && (self.current.start..=self.current.end + 1).contains(&span.start)
                && self.text.get(span.start..span.end).is_some()
        };
        self.cursor.locate(&self.text, span.filter(own).unwrap_or(self.current))
    }
}

/// One place in a text, in bytes and as an editor counts.
#[derive(Clone, Copy)]
struct Cursor {
    bytes: usize,
    units: usize,
    line: usize,
    column: usize,
}

impl Cursor {
    const START: Cursor = Cursor { bytes: 0, units: 0, line: 1, column: 1 };

    /// The span must not start before the cursor.
    fn locate(self, text: &str, span: Span) -> TextSpan {
        let start = self.moved_to(text, span.start);
        let end = start.moved_to(text, span.end);
        TextSpan { start: start.units, end: end.units, line: start.line, column: start.column }
    }

    fn moved_to(mut self, text: &str, bytes: usize) -> Cursor {
        for character in text.get(self.bytes..bytes).unwrap_or_default().chars() {
            self.bytes += character.len_utf8();
            self.units += character.len_utf16();
            self.column += character.len_utf16();
            if character == '\n' {
                (self.line, self.column) = (self.line + 1, 1);
            }
        }
        self
    }
}
