//! Where a task's statements run, and for how long: each holds a warehouse slot, or serverless compute.

use lagline_engine::{Error, Result, Value};

use super::{Definition, TaskSession};
use crate::Account;
use crate::agenda::Event;
use crate::catalog::ObjectId;
use crate::duration::HOUR;
use crate::run::Run;
use crate::warehouse::{Lease, Size};

#[derive(Clone, Default)]
pub struct Compute {
    seat: Option<Seat>,
    /// The row operations of the run's heaviest statement so far.
    pub heaviest_work: f64,
    /// An injected delay that no statement has taken yet.
    pub delay: i64,
}

/// What the statement under way runs on.
#[derive(Clone, Copy)]
enum Seat {
    Warehouse(ObjectId),
    Serverless { size: Size, since: i64 },
}

/// What holds up a task's statement.
pub enum Waiting {
    Lock(ObjectId),
    Warehouse(ObjectId),
}

impl Account {
    pub(crate) fn task_waits_for(&self, id: ObjectId) -> Option<Waiting> {
        let is_own = |run: &&Run| run.session.task.as_ref().is_some_and(|task| task.id == id);
        let lock = self.sessions.iter().filter(is_own).find_map(|run| self.locks.awaited_by(run.id));
        let queue = || self.warehouses.iter().find(|(_, it)| it.queue.iter().any(|lease| lease.consumer == id));
        lock.map(Waiting::Lock).or_else(|| queue().map(|(&warehouse, _)| Waiting::Warehouse(warehouse)))
    }

    /// Gives whether the statement can start now. If not, the run is woken when it can. A user's always can.
    pub(crate) fn acquire_compute(&mut self, run: &mut Run) -> Result<bool> {
        let Some(task) = run.session.task.as_mut().filter(|task| task.compute.seat.is_none()) else { return Ok(true) };
        let Some(name) = task.definition.warehouse() else {
            task.compute.seat = Some(Seat::Serverless { size: self.serverless_size(task), since: self.now });
            return Ok(true);
        };
        let name = run.session.warehouse.as_deref().unwrap_or(name);
        let missing = || Error::snowflake(format!("Warehouse '{name}' does not exist or not authorized."));
        let warehouse = self.find_warehouse(name).ok_or_else(missing)?;
        self.acquire_slot(warehouse, Lease { holder: Event::Run(run.id), consumer: task.id })?;
        task.compute.seat = Some(Seat::Warehouse(warehouse));
        Ok(false)
    }

    /// The statement that began at `start` has what it waited for.
    pub(crate) fn note_stall(&self, run: &mut Run, start: i64) {
        let Some(task) = &mut run.session.task else { return };
        let warehouse = if let Some(Seat::Warehouse(id)) = task.compute.seat { Some(id) } else { None };
        task.trail.add_stall(self.stall_since(start, warehouse));
    }

    /// Serverless compute is billed for the time that it was held, with no minimum and no idling.
    pub(crate) fn release_compute(&mut self, run: &mut Run) {
        let Some(task) = &mut run.session.task else { return };
        match task.compute.seat.take() {
            Some(Seat::Warehouse(warehouse)) => self.release_slot(warehouse, Event::Run(run.id)),
            Some(Seat::Serverless { size, since }) => {
                let hours = (self.now - since) as f64 / HOUR as f64;
                self.bill_serverless(task.id, hours * size.capacity() * self.assumptions.serverless_rate);
            }
            None => {}
        }
    }

    /// When the statement that has just done its work ends. A user's takes a millisecond, a task's the model's time.
    pub(crate) fn end_of_work(&self, run: &mut Run) -> i64 {
        let Some(TaskSession { compute, .. }) = run.session.task.as_deref_mut() else { return self.now + 1 };
        let work = run.statements.last().map_or(0.0, |started| started.work);
        compute.heaviest_work = compute.heaviest_work.max(work);
        let size = compute.seat.map(|seat| match seat {
            Seat::Warehouse(warehouse) => self.warehouse_config(warehouse).size,
            Seat::Serverless { size, .. } => size,
        });
        let execution = size.map_or(0, |size| self.assumptions.execution_time(work, size.capacity()));
        self.now + self.assumptions.task_compilation_ms as i64 + execution + std::mem::take(&mut compute.delay)
    }

    /// The initial size at first. Later, the smallest on which the latest run would have met the task's target.
    fn serverless_size(&self, TaskSession { id, definition, .. }: &TaskSession) -> Size {
        let sizes = definition.serverless_sizes();
        let suffices = |size: &Size| match self.tasks.get(id).and_then(|task| task.heaviest_work) {
            None => *size >= definition.size("USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE", Size::MEDIUM),
            Some(work) => {
                self.assumptions.execution_time(work, size.capacity()) <= definition.completion_target().unwrap_or(HOUR)
            }
        };
        sizes.iter().copied().find(suffices).or(sizes.last().copied()).unwrap_or_default()
    }
}

impl Definition {
    /// Those that a serverless run may be given, smallest first.
    pub(super) fn serverless_sizes(&self) -> Vec<Size> {
        let smallest = self.size("SERVERLESS_TASK_MIN_STATEMENT_SIZE", Size::default());
        let allowed = smallest..=self.size("SERVERLESS_TASK_MAX_STATEMENT_SIZE", Size::XXLARGE);
        Size::all().filter(|size| allowed.contains(size)).collect()
    }

    fn size(&self, option: &str, default: Size) -> Size {
        self.properties.text(option).and_then(|name| Size::parse(name).ok()).unwrap_or(default)
    }
}

pub fn check_size(text: &str) -> Result<Value> {
    let size = Size::parse(text).ok().filter(|&size| size <= Size::XXLARGE);
    size.map(|size| size.name().into()).ok_or_else(|| {
        Error::snowflake(format!("'{text}' is not a size for a serverless task."))
            .with_hint("Choose from XSMALL to XXLARGE.")
    })
}
