//! The record of a task's runs.

use std::collections::VecDeque;
use std::rc::Rc;

use lagline_engine::Error;

use super::graph_run::{Attempt, first_attempt};
use super::timer::next_task_run;
use super::{Definition, edit_task};
use crate::api::{TaskRun, TaskRunState};
use crate::catalog::Catalog;
use crate::duration::DAY;
use crate::id::{ObjectId, QueryId};
use crate::objects::Objects;

pub const KEPT_FOR: i64 = 7 * DAY;
/// The most that TASK_HISTORY can list.
const MAX_RECORDS: usize = 10_000;

/// What made a graph run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Schedule,
    Trigger,
    ExecuteTask,
    ManualRetry,
    AutomaticRetry,
}

#[derive(Clone)]
pub struct Record {
    pub definition: Rc<Definition>,
    pub attempt: Attempt,
    pub state: TaskRunState,
    pub scheduled: i64,
    pub start: Option<i64>,
    pub end: Option<i64>,
    pub query_id: Option<QueryId>,
    pub error: Option<Rc<Error>>,
    pub return_value: Option<Rc<str>>,
    /// The root's next tick, as it was known then.
    pub next_scheduled: Option<i64>,
    /// For a skipped run: the later ticks that are skipped too. Those still to come are not yet part of history.
    pub(super) repeats: Rc<[i64]>,
}

#[derive(Clone, Default)]
pub struct History {
    /// The runs that have ended, oldest first.
    records: VecDeque<Rc<Record>>,
    /// Of those that are no longer kept.
    forgotten: RunCounts,
    /// That of the latest run that was not skipped, however long ago.
    latest_error: Option<Rc<Error>>,
}

#[derive(Clone, Copy, Default)]
pub struct RunCounts {
    pub succeeded: u64,
    pub failed: u64,
    pub skipped: u64,
}

impl RunCounts {
    fn add(&mut self, record: &Record, now: i64) {
        match record.state {
            TaskRunState::Succeeded => self.succeeded += 1,
            TaskRunState::Skipped => self.skipped += 1 + record.repeats.partition_point(|&tick| tick <= now) as u64,
            _ => self.failed += 1,
        }
    }
}

impl Record {
    pub(crate) fn begin(&mut self, now: i64, query_id: QueryId) {
        (self.state, self.start, self.query_id) = (TaskRunState::Executing, Some(now), Some(query_id));
    }

    pub(crate) fn ended(self, now: i64, state: TaskRunState, error: Option<Error>) -> Record {
        Record { state, end: Some(now), error: error.map(Rc::new), ..self }
    }

    pub(crate) fn skipped(self) -> Record {
        Record { state: TaskRunState::Skipped, end: Some(self.scheduled), ..self }
    }

    /// It and its repeats up to `now`, newest first.
    fn occurrences(&self, now: i64) -> impl Iterator<Item = Record> {
        let past = self.repeats.partition_point(|&tick| tick <= now);
        let repeat = |index: usize| {
            let scheduled = self.repeats[index];
            let after_last = || self.definition.schedule.as_ref()?.next_after(scheduled, scheduled);
            let next_scheduled = self.repeats.get(index + 1).copied().or_else(after_last);
            Record { scheduled, next_scheduled, attempt: Attempt { scheduled, ..self.attempt.clone() }, ..self.clone() }
                .skipped()
        };
        (0..past).rev().map(repeat).chain([self.clone()])
    }
}

impl History {
    /// Over the task's whole life.
    pub fn counts(&self, now: i64) -> RunCounts {
        let mut counts = self.forgotten;
        self.records.iter().for_each(|record| counts.add(record, now));
        counts
    }

    pub fn latest_error(&self) -> Option<Rc<Error>> {
        self.latest_error.clone()
    }

    fn add(&mut self, record: Record, now: i64) {
        let expired = |record: &Rc<Record>| *record.repeats.last().unwrap_or(&record.scheduled) < now - KEPT_FOR;
        while self.records.len() >= MAX_RECORDS || self.records.front().is_some_and(expired) {
            self.records.pop_front().inspect(|oldest| self.forgotten.add(oldest, now));
        }
        if record.state != TaskRunState::Skipped {
            self.latest_error = record.error.clone().filter(|_| record.state != TaskRunState::Cancelled);
        }
        self.records.push_back(Rc::new(record));
    }

    /// The first tick after `now` that is already entered as skipped.
    pub(super) fn skip_after(&self, now: i64) -> Option<i64> {
        self.records.back()?.repeats.iter().copied().find(|&tick| tick > now)
    }

    pub(super) fn remove_skips_after(&mut self, now: i64) {
        if let Some(latest) = self.records.back_mut() {
            Rc::make_mut(latest).repeats = latest.repeats.iter().copied().take_while(|&tick| tick <= now).collect();
        }
    }
}

impl Attempt {
    pub fn group_id(&self) -> String {
        group_id(self.root, self.scheduled)
    }
}

/// Names a graph run, with its retries.
pub fn group_id(root: ObjectId, scheduled: i64) -> String {
    uuid(2, root, scheduled)
}

pub fn task_uuid(id: ObjectId) -> String {
    uuid(1, id, 0)
}

fn uuid(kind: u8, id: ObjectId, time: i64) -> String {
    format!("01c00000-{kind:04x}-{:04x}-{:04x}-{time:012x}", id.number() >> 16, id.number() & 0xffff)
}

pub fn new_record(objects: &Objects, now: i64, definition: Rc<Definition>, attempt: Attempt) -> Record {
    let root = objects.get_task(attempt.root).filter(|_| definition.schedule.is_some());
    Record {
        next_scheduled: root.and_then(|root| root.next_tick),
        definition,
        attempt,
        state: TaskRunState::Scheduled,
        scheduled: now,
        start: None,
        end: None,
        query_id: None,
        error: None,
        return_value: None,
        repeats: Rc::default(),
    }
}

pub fn enter_in_history(objects: &mut Objects, now: i64, id: ObjectId, record: Record) {
    edit_task(objects, id, |task| task.history.add(record, now));
}

/// A task's runs of the last seven days: those under way, then the others, the latest to end first.
pub fn task_runs(objects: &Objects, now: i64, id: ObjectId) -> impl Iterator<Item = Record> {
    let members = objects.graph_runs.iter().rev().filter_map(move |graph| graph.members.get(&id));
    let under_way = members.filter(|member| member.run.is_some()).filter_map(|member| member.record.clone());
    let ended = objects.task(id).history.records.iter().rev().flat_map(move |record| record.occurrences(now));
    under_way.chain(ended.filter(move |record| record.scheduled >= now - KEPT_FOR))
}

/// The run that a root has booked, as TASK_HISTORY shows it.
pub fn coming_run(objects: &Objects, now: i64, id: ObjectId) -> Option<Record> {
    let task = objects.task(id);
    let scheduled = next_task_run(now, task)?;
    let origin = if task.definition.is_triggered() { Origin::Trigger } else { Origin::Schedule };
    let attempt = Attempt { scheduled, ..first_attempt(objects, now, id, origin, None) };
    Some(Record { scheduled, next_scheduled: None, ..new_record(objects, now, task.definition.clone(), attempt) })
}

pub fn describe_run(catalog: &Catalog, id: ObjectId, record: &Record) -> TaskRun {
    TaskRun {
        name: catalog.full_name(id),
        scheduled: record.scheduled,
        start: record.start,
        end: record.end,
        state: record.state,
        reason: reason_for_run(catalog, record),
        return_value: record.return_value.as_deref().map(String::from),
        error: record.error.as_deref().map(Into::into),
    }
}

fn reason_for_run(catalog: &Catalog, Record { definition, attempt, state, .. }: &Record) -> String {
    let name = |id: &ObjectId| catalog.get(*id).map_or("a dropped task", |object| object.name());
    match attempt.origin {
        _ if *state == TaskRunState::Skipped && definition.when.is_none() => "A task before it did not succeed.".into(),
        _ if *state == TaskRunState::Skipped => "Its WHEN was false, so no warehouse was woken.".into(),
        _ if definition.finalizes.is_some() => {
            format!("The rest of the graph of {} had ended.", name(&attempt.root))
        }
        Origin::ManualRetry => format!("It was retried by hand, as attempt {}.", attempt.number),
        Origin::AutomaticRetry => format!("The graph had failed, so it was retried as attempt {}.", attempt.number),
        _ if !definition.is_root() => {
            format!("It follows {}.", Vec::from_iter(definition.after.iter().map(name)).join(" and "))
        }
        Origin::Schedule => "Its schedule came due.".into(),
        Origin::Trigger => "A stream that its WHEN names had data.".into(),
        Origin::ExecuteTask => "EXECUTE TASK asked for it.".into(),
    }
}

impl Origin {
    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Origin::Schedule => "SCHEDULE",
            Origin::Trigger => "TRIGGER",
            Origin::ExecuteTask => "EXECUTE TASK",
            Origin::ManualRetry => "MANUAL RETRY",
            Origin::AutomaticRetry => "AUTOMATIC RETRY",
        }
    }
}
