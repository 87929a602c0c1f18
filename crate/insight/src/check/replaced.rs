//! A source that is rebuilt by CREATE OR REPLACE under an incremental table.

use lagline_account::api::{Finding, FindingRule, RefreshMode, Severity};
use lagline_account::id::ObjectId;
use lagline_account::objects::Objects;
use lagline_account::objects::dynamic_table::SuspensionCause;
use lagline_account::objects::task::BodyStatement;
use lagline_cost::Assumptions;
use lagline_syntax::{CreateMode, ObjectKind, StatementKind};

use super::{Advice, Body, warning};
use crate::place::{opening_of, place_in, place_of_name};

pub(super) fn find_replaced_source(
    objects: &Objects,
    assumptions: &Assumptions,
    id: ObjectId,
    tasks: &[Body],
) -> Option<Finding> {
    let table = Some(objects.dynamic_table(id)).filter(|table| table.mode != RefreshMode::Full)?;
    // Ids count up, so a source that is younger than its reader's query has taken another's place.
    let is_replacement = |source| source > id.max(table.definition.newest_object);
    let paths = table.compiled.sources.iter().map(|source| &source.path);
    let sources = paths.filter_map(|path| objects.catalog.at(&objects.catalog.place(ObjectKind::Table, path).ok()?));
    // Once tracking has been turned on again, one replacement has done all its harm.
    let was_mended = |source: ObjectId| {
        objects.table(source).tracked_since.is_some()
            && objects.catalog[source].altered_on > objects.catalog[source].created_on
    };
    let is_plain = |&source: &ObjectId| objects.catalog[source].kind == ObjectKind::Table;
    let (source, task) = sources.filter(is_plain).find_map(|source| {
        let mut statements = tasks.iter().flat_map(|(task, body)| body.iter().map(move |it| (*task, it)));
        let task = statements.find(|(_, statement)| replaces(statement, source));
        (task.is_some() || is_replacement(source) && !was_mended(source)).then_some((source, task))
    })?;

    let (name, own) = (objects.catalog.label(source), objects.catalog.label(id));
    let is_tracked = objects.table(source).tracked_since.is_some();
    let is_stuck = !is_tracked && assumptions.replacing_keeps_tracking == 0.0;
    let message = match task {
        Some((task, _)) => {
            format!("The task {} replaces {name}, which {own} reads incrementally.", objects.catalog.label(task))
        }
        None => format!("{name} was replaced after {own}, which reads it incrementally, was created."),
    };
    let consequence = if is_stuck || !is_replacement(source) {
        format!("A new table starts without change tracking, so the refreshes of {own} fail and it goes stale.")
    } else {
        format!("Each replacement loses the history of changes, so {own} is rebuilt from scratch.")
    };
    let fix = format!("Reload {name} with INSERT OVERWRITE or MERGE, or create {own} with REFRESH_MODE = FULL.");
    let mut sql = format!("ALTER TABLE {} SET CHANGE_TRACKING = TRUE;", objects.catalog.full_name(source));
    // Its failures have suspended it, or will have by the time that this is run.
    if table.suspension.is_none_or(|it| it.cause == SuspensionCause::Errors) {
        sql += &format!("\nALTER DYNAMIC TABLE {} RESUME;", objects.catalog.full_name(id));
    }
    Some(Finding {
        severity: if is_stuck { Severity::Error } else { Severity::Warning },
        sql: (is_stuck && task.is_none()).then_some(sql),
        place: match task {
            Some((task, it)) => place_in(&objects.catalog, task, &it.source, opening_of(&it.source)),
            None => place_of_name(&objects.catalog, source),
        },
        ..warning(&objects.catalog, FindingRule::ReplacedSource, id, Advice { message, consequence, fix })
    })
}

fn replaces(found: &BodyStatement, table: ObjectId) -> bool {
    let kind = found.statement.as_ref().map(|statement| &statement.kind);
    found.writes.contains(&table) && matches!(kind, Some(StatementKind::Create(it)) if it.mode == CreateMode::OrReplace)
}
