//! A refresh that is waiting or under way.

use std::rc::Rc;

use lagline_cost::{Changes, Relation};
use lagline_engine::{Batch, Delta, OperatorReport, Result};

use super::history::{Record, Work};
use super::{Basis, DynamicTable, Operators};
use crate::api::{RefreshAction, RefreshState};
use crate::id::ObjectId;

#[derive(Clone)]
pub struct Job {
    pub round: RoundId,
    /// Filled in as the job goes on.
    pub record: Record,
    pub phase: Phase,
}

#[derive(Clone)]
pub enum Phase {
    /// For an input, or for the job ahead.
    Waiting,
    /// `input` is how the decisive input's refresh ended.
    Starting {
        input: RefreshState,
    },
    Compiling(Box<Prepared>),
    Queued(Box<Prepared>, ObjectId),
    Executing(Box<Prepared>, ObjectId),
}

/// A refresh whose result is known, waiting for its time to pass.
#[derive(Clone)]
pub struct Prepared {
    /// Absent if it failed before choosing one.
    pub action: Option<RefreshAction>,
    pub outcome: Result<Change>,
    pub work: Work,
    /// What it asks of its warehouse. Absent if it needs none.
    pub load: Option<lagline_cost::Work>,
    /// What a full refresh would.
    pub full_load: Option<lagline_cost::Work>,
    /// Injected.
    pub delay: i64,
    /// When its execution times out, once that has begun.
    pub deadline: i64,
}

#[derive(Clone)]
pub struct Change {
    pub basis: Basis,
    pub rows: NewRows,
    pub operators: Operators,
    pub report: Option<Rc<OperatorReport>>,
    /// The real size of the table after it, and of what it writes. Absent if it had no data.
    pub real: Option<(Relation, Changes)>,
}

/// With the ids that the operators gave, if they gave any.
#[derive(Clone)]
pub enum NewRows {
    Same,
    Changed(Delta),
    Replaced(Batch),
}

pub type RoundId = u64;

impl DynamicTable {
    /// The refresh under way, as history shows it.
    pub fn executing(&self) -> Option<Record> {
        let job = self.jobs.front().filter(|job| !matches!(job.phase, Phase::Waiting | Phase::Starting { .. }))?;
        Some(Record { state: RefreshState::Executing, ..job.record.clone() })
    }
}
