//! A source that is rebuilt by CREATE OR REPLACE under an incremental table.

use lagline_syntax::{CreateMode, ObjectKind, StatementKind};

use super::{Advice, Body, opening_of};
use crate::Account;
use crate::api::{Finding, FindingRule, RefreshMode, Severity};
use crate::catalog::ObjectId;
use crate::dynamic::SuspensionCause;
use crate::task::BodyStatement;

impl Account {
    pub(super) fn find_replaced_source(&self, id: ObjectId, tasks: &[Body]) -> Option<Finding> {
        let table = Some(&self.dynamic_tables[&id]).filter(|table| table.mode != RefreshMode::Full)?;
        // Ids count up, so a source that is younger than its reader's query has taken another's place.
        let is_replacement = |source| source > id.max(table.definition.newest_object);
        let paths = table.compiled.sources.iter().map(|source| &source.path);
        let sources = paths.filter_map(|path| self.catalog.at(&self.catalog.place(ObjectKind::Table, path).ok()?));
        // Once tracking has been turned on again, one replacement has done all its harm.
        let was_mended = |source: ObjectId| {
            self.tables[&source].tracked_since.is_some()
                && self.catalog[source].altered_on > self.catalog[source].created_on
        };
        let is_plain = |&source: &ObjectId| self.catalog[source].kind == ObjectKind::Table;
        let (source, task) = sources.filter(is_plain).find_map(|source| {
            let mut statements = tasks.iter().flat_map(|(task, body)| body.iter().map(move |it| (*task, it)));
            let task = statements.find(|(_, statement)| replaces(statement, source));
            (task.is_some() || is_replacement(source) && !was_mended(source)).then_some((source, task))
        })?;

        let (name, own) = (self.label(source), self.label(id));
        let is_tracked = self.tables[&source].tracked_since.is_some();
        let is_stuck = !is_tracked && self.assumptions.replacing_keeps_tracking == 0.0;
        let message = match task {
            Some((task, _)) => {
                format!("The task {} replaces {name}, which {own} reads incrementally.", self.label(task))
            }
            None => format!("{name} was replaced after {own}, which reads it incrementally, was created."),
        };
        let consequence = if is_stuck || !is_replacement(source) {
            format!("A new table starts without change tracking, so the refreshes of {own} fail and it goes stale.")
        } else {
            format!("Each replacement loses the history of changes, so {own} is rebuilt from scratch.")
        };
        let fix = format!("Reload {name} with INSERT OVERWRITE or MERGE, or create {own} with REFRESH_MODE = FULL.");
        let mut sql = format!("ALTER TABLE {} SET CHANGE_TRACKING = TRUE;", self.catalog.full_name(source));
        // Its failures have suspended it, or will have by the time that this is run.
        if table.suspension.is_none_or(|it| it.cause == SuspensionCause::Errors) {
            sql += &format!("\nALTER DYNAMIC TABLE {} RESUME;", self.catalog.full_name(id));
        }
        Some(Finding {
            severity: if is_stuck { Severity::Error } else { Severity::Warning },
            sql: (is_stuck && task.is_none()).then_some(sql),
            place: match task {
                Some((task, it)) => self.place_in(task, &it.source, opening_of(&it.source)),
                None => self.place_of_name(source),
            },
            ..self.finding(FindingRule::ReplacedSource, id, Advice { message, consequence, fix })
        })
    }
}

fn replaces(found: &BodyStatement, table: ObjectId) -> bool {
    let kind = found.statement.as_ref().map(|statement| &statement.kind);
    found.writes.contains(&table) && matches!(kind, Some(StatementKind::Create(it)) if it.mode == CreateMode::OrReplace)
}
