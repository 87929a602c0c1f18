//! What serverless tasks have cost, and SERVERLESS_TASK_HISTORY.

use std::collections::BTreeMap;
use std::rc::Rc;

use lagline_engine::{Result, Value};
use lagline_syntax::ObjectKind;

use crate::Account;
use crate::catalog::ObjectId;
use crate::duration::{DAY, HOUR, MINUTE};
use crate::monitor::Arguments;
use crate::run::{Listing, Output};

pub const BILL_PARAMETERS: &[&str] = &["DATE_RANGE_START", "DATE_RANGE_END", "TASK_NAME"];

const HOURS_KEPT: i64 = 365 * DAY;
const DEFAULT_RANGE: i64 = 10 * MINUTE;

#[derive(Clone, Default)]
pub struct ServerlessBill {
    pub credits: f64,
    /// By the hour in which each statement ended.
    hours: BTreeMap<(i64, ObjectId), BilledHour>,
}

#[derive(Clone)]
struct BilledHour {
    start: i64,
    task: ObjectId,
    /// The database, the schema and the name, since a bill outlives its task.
    path: Rc<[String]>,
    credits: f64,
}

impl Account {
    pub(super) fn bill_serverless(&mut self, task: ObjectId, credits: f64) {
        self.edit_task(task, |task| task.serverless_credits += credits);
        let (bill, start) = (&mut self.serverless_bill, self.now - self.now % HOUR);
        let path = || self.catalog.path(task).into();
        bill.credits += credits;
        bill.hours
            .entry((start, task))
            .or_insert_with(|| BilledHour { start, task, path: path(), credits: 0.0 })
            .credits += credits;
        while let Some(oldest) = bill.hours.first_entry().filter(|hour| hour.get().start < start - HOURS_KEPT) {
            oldest.remove();
        }
    }

    /// The function of INFORMATION_SCHEMA.
    pub(crate) fn serverless_task_history(&self, arguments: &Arguments) -> Result<Output> {
        let to = arguments.end_of_date_range()?;
        let from = arguments.time("DATE_RANGE_START")?.unwrap_or(to.min(self.now) - DEFAULT_RANGE);
        let named = arguments.object("TASK_NAME", ObjectKind::Task, self)?;
        let is_wanted =
            |hour: &&BilledHour| hour.start + HOUR > from && hour.start < to && named.is_none_or(|id| id == hour.task);
        period(self.serverless_bill.hours.values().filter(is_wanted))
            .text("TASK_NAME", |hour| hour.part(2))
            .credit_amount("CREDITS_USED", |hour| hour.credits)
            .finish()
    }

    /// The view of ACCOUNT_USAGE.
    pub(crate) fn serverless_task_usage(&self) -> Result<Output> {
        period(self.serverless_bill.hours.values())
            .credit_amount("CREDITS_USED", |hour| hour.credits)
            .number("TASK_ID", |hour| Value::integer(hour.task.number()))
            .text("TASK_NAME", |hour| hour.part(2))
            .text("SCHEMA_NAME", |hour| hour.part(1))
            .text("DATABASE_NAME", |hour| hour.part(0))
            .finish()
    }
}

impl BilledHour {
    fn part(&self, level: usize) -> Option<&str> {
        self.path.get(level).map(String::as_str)
    }
}

fn period<'a>(hours: impl Iterator<Item = &'a BilledHour>) -> Listing<&'a BilledHour> {
    Listing::of(hours).time("START_TIME", |hour| hour.start).time("END_TIME", |hour| hour.start + HOUR)
}
