//! The host's script: runs its statements in turn, and reports each with its place in the text.

use std::rc::Rc;

use lagline_engine::{Error, Result, Span};
use lagline_planner::{place, syntax_error};
use lagline_syntax::{Parsed, parse_script};

use super::run::{Flow, Frame, Outcome, Run};
use crate::api::{Bind, ErrorInfo, Notice, StatementResult, StatementSummary, TextSpan};
use crate::catalog::Catalog;
use crate::id::SessionId;
use crate::output::Output;
use crate::session::bound_values;
use crate::text::{Position, check_length};

#[derive(Clone)]
pub struct Script {
    text: Rc<str>,
    statements: std::vec::IntoIter<Parsed>,
    continue_on_error: bool,
    /// The statement under way.
    current: Span,
    /// The start of the last statement reported, from which places are counted on.
    cursor: Position,
}

/// Gives an idle run a script. If this fails, nothing has changed.
pub fn open_script(
    catalog: &Catalog,
    run: &mut Run,
    sql: String,
    continue_on_error: bool,
    binds: &[Bind],
) -> Result<Flow> {
    check_length(&sql)?;
    let statements = parse_script(&sql).into_iter();
    if statements.len() > 1 && !binds.is_empty() {
        return Err(Error::usage(format!("Values can be bound to one statement, but this has {}.", statements.len())));
    }
    run.session.locals.bind(bound_values(binds, &run.session.settings)?);
    if run.id != SessionId::DEFAULT {
        run.results.clear();
        run.client_request = None;
    }
    let script = Script { statements, continue_on_error, ..Script::without_statements(sql) };
    Ok(continue_script(catalog, run, script, Ok(None)))
}

pub fn continue_script(catalog: &Catalog, run: &mut Run, mut script: Script, mut outcome: Outcome) -> Flow {
    loop {
        let stop = outcome.is_err() && !script.continue_on_error;
        if let Some(outcome) = outcome.transpose() {
            report_statement(catalog, run, &mut script, outcome);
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

fn report_statement(catalog: &Catalog, run: &mut Run, script: &mut Script, outcome: Result<Output>) {
    script.cursor = script.cursor.moved_to(&script.text, script.current.start);
    let error = outcome.as_ref().err().map(|error| ErrorInfo { span: script.locate(error.span), ..error.into() });
    let notices = run.notes.drain(..).map(|note| Notice {
        kind: note.kind,
        message: note.message,
        span: script.locate(Some(note.span)),
        object: note.object.map(|id| catalog.full_name(id)),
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

impl Script {
    pub(super) fn of_statements(text: String, statements: Vec<Parsed>) -> Script {
        Script { statements: statements.into_iter(), ..Script::without_statements(text) }
    }

    pub(crate) fn without_statements(text: String) -> Script {
        Script {
            text: text.into(),
            statements: Vec::new().into_iter(),
            continue_on_error: false,
            current: Span::default(),
            cursor: Position::START,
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
