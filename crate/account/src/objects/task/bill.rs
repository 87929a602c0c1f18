//! What pipes, and serverless tasks and alerts, have cost.

use std::collections::BTreeMap;

use lagline_syntax::{ObjectKind, QualifiedName};

use super::edit_task;
use crate::catalog::Catalog;
use crate::duration::{DAY, HOUR};
use crate::id::ObjectId;
use crate::objects::Objects;

const HOURS_KEPT: i64 = 365 * DAY;

#[derive(Clone, Default)]
pub struct ServerlessBill {
    credits: f64,
    /// By the hour in which each statement ended.
    hours: BTreeMap<(i64, ObjectId), BilledHour>,
}

#[derive(Clone)]
pub struct BilledHour {
    pub start: i64,
    /// The task, the alert or the pipe.
    pub task: ObjectId,
    kind: ObjectKind,
    /// The database, the schema and the name, since a bill outlives its task.
    path: QualifiedName,
    pub credits: f64,
}

impl ServerlessBill {
    /// Of all of them, since the start.
    pub fn credits(&self) -> f64 {
        self.credits
    }

    /// For the last year, oldest first.
    pub fn hours(&self, kind: ObjectKind) -> impl Iterator<Item = &BilledHour> {
        self.hours.values().filter(move |hour| hour.kind == kind)
    }

    /// For the last year.
    pub fn credits_of(&self, id: ObjectId) -> f64 {
        self.hours.values().filter(|hour| hour.task == id).fold(0.0, |sum, hour| sum + hour.credits)
    }

    fn add(&mut self, catalog: &Catalog, now: i64, task: ObjectId, credits: f64) {
        let start = now - now % HOUR;
        let kind = catalog.get(task).map_or(ObjectKind::Task, |object| object.kind);
        let new = || BilledHour { start, task, kind, path: catalog.path(task), credits: 0.0 };
        self.credits += credits;
        self.hours.entry((start, task)).or_insert_with(new).credits += credits;
        while let Some(oldest) = self.hours.first_entry().filter(|hour| hour.get().start < start - HOURS_KEPT) {
            oldest.remove();
        }
    }
}

pub fn bill_serverless(objects: &mut Objects, now: i64, task: ObjectId, credits: f64) {
    edit_task(objects, task, |task| task.serverless_credits += credits);
    objects.serverless_bill.add(&objects.catalog, now, task, credits);
}

impl BilledHour {
    pub(crate) fn part(&self, level: usize) -> Option<&str> {
        self.path.get(level).map(String::as_str)
    }
}
