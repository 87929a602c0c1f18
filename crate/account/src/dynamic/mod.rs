//! Dynamic tables: their definitions, the scheduler, and refreshes.
//!
//! A tick, a CREATE or a manual refresh opens a round: one data timestamp, and a job for each table. A job waits for
//! the jobs upstream, works out its change, waits as long as the model says, and commits.

mod compile;
mod config;
mod create;
mod evolution;
mod frozen;
mod history;
mod job;
mod manual;
mod pending;
mod refresh;
mod round;
mod suspension;
mod tick;
mod topology;
mod totals;

use std::collections::VecDeque;
use std::rc::Rc;

use lagline_engine::{Dataflow, RowId, Span};
use lagline_storage::Version;

pub use compile::{Compiled, CompiledSource, Definition};
pub use config::{Config, RULES, TargetLag, with_changes};
pub use history::{HISTORY_KEPT, History, Record, Work};
pub use job::{Job, Phase};
pub use manual::AwaitedRefresh;
pub use suspension::{FAILURES_BEFORE_SUSPENSION, Revision, Suspension, SuspensionCause};
pub use tick::{BASE_PERIOD, Scheduler};
pub use topology::Schedule;

use crate::api::RefreshMode;
use crate::catalog::ObjectId;

#[derive(Clone)]
pub struct DynamicTable {
    pub definition: Rc<Definition>,
    pub config: Config,
    pub mode: RefreshMode,
    /// Why AUTO chose FULL.
    pub full_reason: Option<FullReason>,
    /// The definition as it last compiled, and the catalog's epoch then.
    pub compiled: Rc<Compiled>,
    compiled_at: u64,
    /// Absent until the first refresh.
    pub basis: Option<Basis>,
    /// Why the next refresh must rebuild the table.
    pub invalid: Option<&'static str>,
    /// Added to the ids that operators derive. A rebuild changes it, so that all rows count as new.
    id_offset: RowId,
    operators: Operators,

    pub schedule: Schedule,
    /// Its own. That of a table upstream is in `schedule`.
    pub suspension: Option<Suspension>,
    /// Scheduled refreshes that have failed in a row.
    pub failures: u32,
    /// From the data timestamp to the commit, in the latest scheduled refresh that had data.
    observed_delay: i64,
    /// The first is under way. Only a manual refresh or a creation queues behind it.
    pub jobs: VecDeque<Job>,
    pub history: History,
    /// Its place in the graph over time, oldest first.
    pub revisions: VecDeque<Revision>,
    pub is_clone: bool,
}

#[derive(Clone)]
pub struct FullReason {
    pub sentence: String,
    /// It rests on our approximation of Snowflake's rule for complex queries.
    pub approximate: bool,
    /// The construct responsible, in the table's query.
    pub span: Span,
    /// The table upstream whose FULL mode is the reason.
    pub input: Option<ObjectId>,
}

/// What the stored rows were computed from.
#[derive(Clone)]
pub struct Basis {
    pub data_timestamp: i64,
    compiled: Rc<Compiled>,
    /// Of each of the plan's sources.
    versions: Vec<Version>,
}

impl Basis {
    pub fn sources(&self) -> impl Iterator<Item = (&CompiledSource, Version)> {
        self.compiled.sources.iter().zip(self.versions.iter().copied())
    }
}

/// Operator state as of the basis. It is only a cache, so a clone starts without it.
#[derive(Default)]
struct Operators(Option<Dataflow>);

impl Clone for Operators {
    fn clone(&self) -> Operators {
        Operators(None)
    }
}

impl DynamicTable {
    pub fn data_timestamp(&self) -> Option<i64> {
        self.basis.as_ref().map(|basis| basis.data_timestamp)
    }
}

impl crate::Account {
    fn dynamic_mut(&mut self, id: ObjectId) -> &mut DynamicTable {
        self.dynamic_tables.get_mut(&id).expect("an id outlived its dynamic table")
    }

    /// Makes the next refresh of every dynamic table rebuild its operators' state. No result changes.
    pub fn drop_operator_state(&mut self) {
        self.dynamic_tables.values_mut().for_each(|table| table.operators = Operators::default());
    }
}
