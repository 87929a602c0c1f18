//! ASYNC, AWAIT and CANCEL. A child job runs when it is awaited, with its variables as they were at ASYNC. That is one
//! of the orders that Snowflake may take, and a job that nothing awaits is cancelled there too.

use std::rc::Rc;

use lagline_engine::Result;
use lagline_syntax::{Identifier, Statement};

use super::interpreter::{Destination, Machine, Next};
use crate::api::NoticeKind;
use crate::session::{Locals, Slot, wrong_kind};

#[derive(Clone)]
pub struct ChildJob {
    statement: Rc<Statement>,
    result_set: Option<Identifier>,
    variables: Locals,
}

impl ChildJob {
    fn fills(&self, name: &Identifier) -> bool {
        self.result_set.as_ref().is_some_and(|own| own.text == name.text)
    }
}

impl Machine<'_> {
    pub(super) fn start_job(&mut self, statement: &Rc<Statement>, result_set: Option<&Identifier>) -> Result<Next> {
        if let Some(name) = result_set {
            self.result_set(name)?.take();
        }
        let variables = self.locals().clone();
        self.script.jobs.push_back(ChildJob {
            statement: statement.clone(),
            result_set: result_set.cloned(),
            variables,
        });
        Ok(Next::Step)
    }

    /// Runs one job, and takes the same step again while there are more.
    pub(super) fn await_jobs(&mut self, result_set: Option<&Identifier>) -> Result<Next> {
        if let Some(name) = result_set {
            self.result_set(name)?;
        }
        let position = self.script.jobs.iter().position(|job| result_set.is_none_or(|name| job.fills(name)));
        let Some(job) = position.and_then(|position| self.script.jobs.remove(position)) else { return Ok(Next::Step) };
        if let Some(level) = self.script.levels.last_mut() {
            level.next -= 1;
        }
        let in_scope = job.result_set.filter(|name| self.result_set(name).is_ok());
        self.script.job_variables = job.variables;
        Ok(Next::execute(&job.statement, in_scope.map_or(Destination::Nowhere, Destination::Rows)))
    }

    pub(super) fn cancel_job(&mut self, result_set: &Identifier) -> Result<()> {
        self.result_set(result_set)?;
        self.script.jobs.retain(|job| !job.fills(result_set));
        Ok(())
    }

    pub(super) fn note_abandoned_jobs(&mut self) {
        if !self.script.jobs.is_empty() {
            let message = "A child job was never awaited, so it was cancelled. On Snowflake it may have ended first.";
            self.run.note(NoticeKind::Unenforced, message.into(), self.script.place, None);
        }
    }

    fn result_set(&mut self, name: &Identifier) -> Result<&mut Option<crate::output::Output>> {
        match self.locals().slot(name)? {
            Slot::ResultSet(rows) => Ok(rows),
            _ => Err(wrong_kind(name, "a result set")),
        }
    }
}
