//! What is failing now, for a cause that no other finding names.

use std::rc::Rc;

use lagline_engine::Error;
use lagline_syntax::ObjectKind;

use super::Advice;
use crate::Account;
use crate::api::{Finding, FindingRule, RefreshState, Severity};
use crate::catalog::ObjectId;

impl Account {
    pub(super) fn find_failures(&self, found: &[Finding]) -> Vec<Finding> {
        let failures = self.catalog.existing().filter_map(|(id, object)| {
            let advice = match object.kind {
                ObjectKind::DynamicTable => self.failing_table(id),
                ObjectKind::Task => self.failing_task(id),
                ObjectKind::Stream => self.check_fresh(id).err().map(|error| Advice {
                    message: error.message.clone(),
                    consequence: "Every statement that reads it fails.".into(),
                    fix: error.hint.clone().unwrap_or_default(),
                }),
                _ => None,
            };
            Some(Finding { severity: Severity::Error, ..self.finding(FindingRule::Failing, id, advice?) })
        });
        failures
            .filter(|it| !found.iter().any(|known| known.severity == Severity::Error && known.name == it.name))
            .collect()
    }

    fn failing_table(&self, id: ObjectId) -> Option<Advice> {
        let record = self.dynamic_tables[&id].history.latest_attempt()?;
        let error = record.error().filter(|_| record.state == RefreshState::Failed)?;
        let stale = self.listed(self.reach(&[id], |table| &table.schedule.consumers));
        Some(Advice {
            message: format!("The latest refresh of {} failed: {}", self.label(id), error.message),
            consequence: format!("Queries of {stale} go on answering with old rows."),
            fix: cure(error, "Five failures in a row suspend the table, and then it needs RESUME."),
        })
    }

    /// That of the latest run to have ended.
    pub(super) fn latest_task_error(&self, id: ObjectId) -> Option<Rc<Error>> {
        self.tasks[&id].history.latest_error()
    }

    fn failing_task(&self, id: ObjectId) -> Option<Advice> {
        let error = self.latest_task_error(id)?;
        Some(Advice {
            message: format!("The latest run of {} failed: {}", self.label(id), error.message),
            consequence: "Its work is not done, and the tasks that follow it do not run.".into(),
            fix: cure(&error, "Repeated failures suspend the root task, and then it needs RESUME."),
        })
    }
}

fn cure(error: &Error, afterwards: &str) -> String {
    format!("{} {afterwards}", error.hint.as_deref().unwrap_or("Mend the statement or the data."))
}
