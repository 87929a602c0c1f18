//! Calls to users' functions.
//!
//! The engine cannot pause, and never calls the host back. So when it needs a handler's values, the read fails and
//! leaves a [`Question`]; the host answers; and the read is made again, this time finding the [`Answer`].

use std::collections::BTreeSet;

use lagline_engine::{Batch, Column, Error, Expr, Result, Span, Value, Volatility};
use lagline_planner::{self as planner, Namespace, SqlFunction};
use lagline_syntax::ObjectKind;

use super::handler::returned_value;
use super::{Body, Returns};
use crate::Account;
use crate::api::{HandlerReply, HandlerRequestKind};
use crate::catalog::ObjectId;
use crate::read::{External, Reader, Referenced};
use crate::run::{Output, Run};

/// Each answer makes the statement start again, so the work grows with the square of their number.
const MAX_ANSWERS: usize = 500;

#[derive(Clone)]
pub struct Question {
    function: ObjectId,
    arguments: Batch,
}

#[derive(Clone)]
pub struct Answer {
    question: Question,
    values: Result<Column>,
}

/// What a reader keeps about its calls to users' functions.
#[derive(Default)]
pub struct FunctionCalls {
    /// A function that is being defined, which the next look-up finds.
    pub(super) draft: Option<SqlFunction>,
    pub question: Option<Question>,
    used_answers: BTreeSet<usize>,
}

impl Reader<'_> {
    pub fn user_function(
        &mut self,
        namespace: &Namespace,
        name: &[String],
        arguments: &[Expr],
    ) -> Result<Option<planner::Routine>> {
        if let Some(draft) = self.functions.draft.take() {
            return Ok(Some(planner::Routine::Sql(draft)));
        }
        let account = self.account;
        let passed: Vec<_> = arguments.iter().map(|argument| (None, argument.data_type)).collect();
        let Some(id) = account.choose_routine(self.session.owner, namespace, ObjectKind::Function, name, &passed)?
        else {
            return Ok(None);
        };
        self.effects.references.push(Referenced::new(id, Span::default()));
        let routine = &account.routines[&id];
        Ok(Some(match (&routine.body, &routine.returns) {
            (Body::SqlFunction(body), _) => planner::Routine::Sql(SqlFunction {
                name: account.catalog[id].name().into(),
                parameters: routine.parameters.clone(),
                body: body.clone(),
                namespace: account.catalog.namespace_of(id),
            }),
            (_, Returns::Table(_)) => return Err(Error::unsupported("A table function that is not written in SQL")),
            _ if arguments.len() < routine.parameters.len()
                && routine.parameters[arguments.len()].default.is_some() =>
            {
                return Err(Error::unsupported("Leaving out an argument of a function that is not written in SQL"));
            }
            (_, &Returns::Value(returns)) => planner::Routine::External {
                function: self.add_external(External::Handler(id)),
                parameters: routine.parameters.iter().map(|parameter| parameter.field.data_type).collect(),
                returns,
                volatility: Volatility::Random,
            },
        }))
    }

    /// Each answer serves one call, since a handler may give other values for the same arguments.
    pub fn handler_values(&mut self, function: ObjectId, arguments: &[Column], rows: usize) -> Result<Column> {
        let question = Question { function, arguments: Batch::new(arguments.to_vec(), rows) };
        let mut unused =
            self.session.answers.iter().enumerate().filter(|(index, _)| !self.functions.used_answers.contains(index));
        if let Some((index, answer)) = unused.find(|(_, answer)| answer.question.is_same(&question)) {
            self.functions.used_answers.insert(index);
            return answer.values.clone();
        }
        let name = self.account.catalog.full_name(function);
        if self.session.answers.len() >= MAX_ANSWERS {
            return Err(Error::limit(format!(
                "One statement called {name} for more than {MAX_ANSWERS} separate batches."
            )));
        }
        self.functions.question = Some(question);
        Err(Error::unsupported(format_args!("Calling the handler of {name} from here")))
    }
}

impl Question {
    fn is_same(&self, other: &Question) -> bool {
        let equal =
            |(one, other): (&Column, &Column)| one.values().zip(other.values()).all(|(a, b)| a.compare(&b).is_eq());
        (self.function, self.arguments.rows) == (other.function, other.arguments.rows)
            && self.arguments.columns.iter().zip(&other.arguments.columns).all(equal)
    }
}

impl Account {
    /// If the latest read failed for want of a handler's values, asks for them. The run is woken once they are there.
    pub(crate) fn ask_open_question(&mut self, run: &mut Run) -> Result<bool> {
        let Some(question) = run.question.clone().filter(|_| !run.is_aborting) else { return Ok(false) };
        let fields = self.routines[&question.function].parameters.iter().map(|it| it.field.clone()).collect();
        let batch = question.arguments.take(&self.rows_to_ask(&question))?;
        self.ask(run, HandlerRequestKind::Function, question.function, None, Ok(Output { fields, batch }));
        Ok(true)
    }

    pub(super) fn answer(&mut self, run: &mut Run, question: Question, reply: HandlerReply) {
        let values = self.answered_column(run, &question, reply);
        run.session.answers.push(Answer { question, values });
    }

    /// A STRICT function is NULL for a NULL argument, without being called.
    fn rows_to_ask(&self, Question { function, arguments }: &Question) -> Vec<u32> {
        let is_strict = self.catalog[*function].properties.boolean("STRICT") == Some(true);
        let has_null = |row: u32| arguments.columns.iter().any(|column| column.is_null(row as usize));
        (0..arguments.rows as u32).filter(|&row| !(is_strict && has_null(row))).collect()
    }

    fn answered_column(&self, run: &Run, question: &Question, reply: HandlerReply) -> Result<Column> {
        let rows = self.rows_to_ask(question);
        let (Value::Array(answers), &Returns::Value(data_type)) =
            (self.returned_json(question.function, reply)?, &self.routines[&question.function].returns)
        else {
            return Err(Error::internal("A function's handler must answer with an array."));
        };
        if answers.len() != rows.len() {
            return Err(Error::internal(format!("A handler gave {} values for {} rows.", answers.len(), rows.len())));
        }
        let mut values = vec![Value::Null; question.arguments.rows];
        for (row, answer) in rows.into_iter().zip(answers.iter()) {
            values[row as usize] = returned_value(answer, data_type, &run.session.settings)?;
        }
        Column::from_values(data_type, &values)
    }
}
