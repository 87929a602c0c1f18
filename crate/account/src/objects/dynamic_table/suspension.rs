//! Suspension, which spreads downstream, and the record of each table's place in the graph over time.

use std::rc::Rc;

use lagline_engine::{Error, Result};

use super::config::Config;
use super::plan::{Compiled, Definition};
use super::schedule::linked_tables;
use crate::id::ObjectId;
use crate::journal::HISTORY_KEPT;
use crate::objects::Objects;

pub const FAILURES_BEFORE_SUSPENSION: u32 = 5;
const MAX_REVISIONS: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Suspension {
    pub cause: SuspensionCause,
    pub since: i64,
    /// The table that was suspended itself.
    pub table: ObjectId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SuspensionCause {
    User,
    Errors,
    Cloned,
}

impl Suspension {
    /// As Snowflake reports it for the table `of`.
    pub fn reason_code(self, of: ObjectId) -> String {
        let code = match self.cause {
            SuspensionCause::User => "USER_SUSPENDED",
            SuspensionCause::Errors => "SUSPENDED_DUE_TO_ERRORS",
            SuspensionCause::Cloned => "CLONED_AUTO_SUSPENDED",
        };
        format!("{}{code}", if self.table == of { "" } else { "UPSTREAM_" })
    }
}

/// A table's description from a time on.
#[derive(Clone)]
pub struct Revision {
    pub valid_from: i64,
    pub triggers: Vec<AlterTrigger>,
    pub config: Config,
    pub target_lag: Option<i64>,
    pub suspension: Option<Suspension>,
    pub definition: Rc<Definition>,
    pub compiled: Rc<Compiled>,
}

/// What opened a revision.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AlterTrigger {
    Create,
    TargetLag,
    Warehouse,
    Suspend,
    Resume,
    Definition,
}

impl AlterTrigger {
    pub fn keyword(self) -> &'static str {
        match self {
            AlterTrigger::Create => "CREATE_DYNAMIC_TABLE",
            AlterTrigger::TargetLag => "ALTER_TARGET_LAG",
            AlterTrigger::Warehouse => "ALTER_WAREHOUSE",
            AlterTrigger::Suspend => "SUSPEND",
            AlterTrigger::Resume => "RESUME",
            AlterTrigger::Definition => "NONE",
        }
    }
}

pub fn suspend_dynamic_table(objects: &mut Objects, now: i64, id: ObjectId) {
    objects.dynamic_table_mut(id).suspension = Some(Suspension { cause: SuspensionCause::User, since: now, table: id });
}

/// Also resumes the tables downstream, but for those that a user suspended. It starts no refresh.
pub fn resume_dynamic_table(objects: &mut Objects, id: ObjectId) -> Result<()> {
    let upstream = &objects.dynamic_table(id).schedule.upstream;
    if let Some(suspension) = upstream.iter().find_map(|input| objects.dynamic_table(*input).schedule.suspension) {
        let name = objects.catalog.full_name(suspension.table);
        return Err(Error::snowflake(format!(
            "The table cannot be resumed while {name}, which is upstream, is suspended."
        )));
    }
    for reached in linked_tables(objects, &[id], |table| &table.schedule.consumers) {
        let table = objects.dynamic_table_mut(reached);
        if table.suspension.take_if(|it| reached == id || it.cause != SuspensionCause::User).is_some() {
            table.failures = 0;
        }
    }
    Ok(())
}

/// Opens a new revision if the table differs from its latest.
pub fn note_revision(objects: &mut Objects, now: i64, id: ObjectId) {
    let table = objects.dynamic_table_mut(id);
    let (config, schedule) = (&table.config, &table.schedule);
    let triggers = table.revisions.back().map_or(vec![AlterTrigger::Create], |last| {
        let changes = [
            (AlterTrigger::TargetLag, (last.config.lag, last.target_lag) != (config.lag, schedule.target_lag)),
            (AlterTrigger::Warehouse, last.config.warehouse != config.warehouse),
            (AlterTrigger::Suspend, schedule.suspension.is_some() && last.suspension != schedule.suspension),
            (AlterTrigger::Resume, schedule.suspension.is_none() && last.suspension.is_some()),
            (AlterTrigger::Definition, !Rc::ptr_eq(&last.definition, &table.definition)),
        ];
        changes.into_iter().filter(|&(_, changed)| changed).map(|(trigger, _)| trigger).collect()
    });
    if triggers.is_empty() {
        return;
    }
    table.revisions.push_back(Revision {
        valid_from: now,
        triggers,
        config: config.clone(),
        target_lag: schedule.target_lag,
        suspension: schedule.suspension,
        definition: table.definition.clone(),
        compiled: table.compiled.clone(),
    });
    while table.revisions.len() > MAX_REVISIONS
        || table.revisions.get(1).is_some_and(|it| it.valid_from < now - HISTORY_KEPT)
    {
        table.revisions.pop_front();
    }
}
