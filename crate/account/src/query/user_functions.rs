//! Calls to users' functions.
//!
//! The engine cannot pause, and never calls the host back. So when it needs a handler's values, the read fails and
//! leaves a [`Question`]; the host answers; and the read is made again, this time finding the [`Answer`].

use std::collections::BTreeSet;

use lagline_engine::{Batch, Column, Error, Expr, Result, Span, Volatility};
use lagline_planner::{Namespace, SqlFunction};
use lagline_syntax::ObjectKind;

use super::{Reader, Referenced};
use crate::id::ObjectId;
use crate::objects::routine::{Body, External, Returns, choose_routine};
use crate::session::Question;
use ::lagline_planner as planner;

/// Each answer makes the statement start again, so the work grows with the square of their number.
const MAX_ANSWERS: usize = 500;

/// What a reader keeps about its calls to users' functions.
#[derive(Default)]
pub struct FunctionCalls {
    /// A function that is being defined, which the next look-up finds.
    pub draft: Option<SqlFunction>,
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
        let world = self.world;
        let passed: Vec<_> = arguments.iter().map(|argument| (None, argument.data_type)).collect();
        let Some(id) =
            choose_routine(&world.objects, self.session.owner, namespace, ObjectKind::Function, name, &passed)?
        else {
            return Ok(None);
        };
        self.effects.references.push(Referenced::new(id, Span::default()));
        let routine = world.objects.routine(id);
        Ok(Some(match (&routine.body, &routine.returns) {
            (Body::SqlFunction(body), _) => planner::Routine::Sql(SqlFunction {
                name: world.objects.catalog[id].name().into(),
                parameters: routine.parameters.clone(),
                body: body.clone(),
                namespace: world.objects.catalog.namespace_of(id),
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
        let name = self.world.objects.catalog.full_name(function);
        if self.session.answers.len() >= MAX_ANSWERS {
            return Err(Error::limit(format!(
                "One statement called {name} for more than {MAX_ANSWERS} separate batches."
            )));
        }
        self.functions.question = Some(question);
        Err(Error::unsupported(format_args!("Calling the handler of {name} from here")))
    }
}
