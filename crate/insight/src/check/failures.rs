//! What is failing now, for a cause that no other finding names.

use std::rc::Rc;

use lagline_account::api::{Finding, FindingRule, RefreshState, Severity};
use lagline_account::id::ObjectId;
use lagline_account::objects::Objects;
use lagline_account::objects::dynamic_table::linked_tables;
use lagline_account::objects::stream::check_fresh;
use lagline_engine::Error;
use lagline_syntax::ObjectKind;

use super::{Advice, list_labels, warning};

pub(super) fn find_failures(objects: &Objects, now: i64, found: &[Finding]) -> Vec<Finding> {
    let failures = objects.catalog.existing().filter_map(|(id, object)| {
        let advice = match object.kind {
            ObjectKind::DynamicTable => failing_table(objects, id),
            ObjectKind::Task => failing_task(objects, id),
            ObjectKind::Stream => check_fresh(objects, now, id).err().map(|error| Advice {
                message: error.message.clone(),
                consequence: "Every statement that reads it fails.".into(),
                fix: error.hint.clone().unwrap_or_default(),
            }),
            _ => None,
        };
        Some(Finding { severity: Severity::Error, ..warning(&objects.catalog, FindingRule::Failing, id, advice?) })
    });
    failures
        .filter(|it| !found.iter().any(|known| known.severity == Severity::Error && known.name == it.name))
        .collect()
}

fn failing_table(objects: &Objects, id: ObjectId) -> Option<Advice> {
    let record = objects.dynamic_table(id).history.latest_attempt()?;
    let error = record.error().filter(|_| record.state == RefreshState::Failed)?;
    let stale = list_labels(&objects.catalog, linked_tables(objects, &[id], |table| &table.schedule.consumers));
    Some(Advice {
        message: format!("The latest refresh of {} failed: {}", objects.catalog.label(id), error.message),
        consequence: format!("Queries of {stale} go on answering with old rows."),
        fix: cure(error, "Five failures in a row suspend the table, and then it needs RESUME."),
    })
}

/// That of the latest run to have ended.
pub(super) fn latest_task_error(objects: &Objects, id: ObjectId) -> Option<Rc<Error>> {
    objects.task(id).history.latest_error()
}

fn failing_task(objects: &Objects, id: ObjectId) -> Option<Advice> {
    let error = latest_task_error(objects, id)?;
    Some(Advice {
        message: format!("The latest run of {} failed: {}", objects.catalog.label(id), error.message),
        consequence: "Its work is not done, and the tasks that follow it do not run.".into(),
        fix: cure(&error, "Repeated failures suspend the root task, and then it needs RESUME."),
    })
}

fn cure(error: &Error, afterwards: &str) -> String {
    format!("{} {afterwards}", error.hint.as_deref().unwrap_or("Mend the statement or the data."))
}
