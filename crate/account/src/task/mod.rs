//! Tasks. A root's clock launches a graph run, which runs each of its tasks as a [`crate::run::Run`] of its own.

mod bill;
mod body;
mod clock;
mod compute;
mod cron;
mod define;
mod execute;
mod footprint;
mod functions;
mod graph;
mod graph_run;
mod history;
mod options;
mod run;
mod schedule;
mod show;
mod task_history;

use std::rc::Rc;

use lagline_syntax::{Expression, Statement};

pub use bill::{BILL_PARAMETERS, ServerlessBill};
pub use body::BodyStatement;
pub use compute::Waiting;
use footprint::Footprints;
pub use functions::TaskCommand;
use graph_run::{Attempt, Request};
pub use graph_run::{GraphRun, GraphRunId};
use history::History;
pub use history::RunCounts;
use history::{Origin, Record};
pub use options::RULES;
pub use run::TaskSession;
use schedule::Schedule;
pub use show::{DEPENDENTS_PARAMETERS, show, show_tersely};
pub use task_history::HISTORY_PARAMETERS;

use crate::catalog::{ObjectId, Properties};

/// What a task's id in the graph begins with, since a table may have the same name.
pub const NODE_PREFIX: &str = "task:";

#[derive(Clone)]
pub struct Task {
    pub definition: Rc<Definition>,
    /// When it was resumed, unless it is suspended. An interval counts from here.
    pub started_at: Option<i64>,
    /// When and why it was last suspended.
    pub suspension: Option<(i64, Suspension)>,
    pub history: History,
    footprints: Footprints,
    pub serverless_credits: f64,
    /// The row operations of the heaviest statement of its latest run, by which serverless compute is sized.
    heaviest_work: Option<f64>,

    // The rest matter only to a root.
    /// When its graph was last resumed, and how often it has been.
    committed_at: Option<i64>,
    version: i64,
    next_tick: Option<i64>,
    /// The streams whose change would alter its WHEN, while it waits for that.
    watching: Vec<ObjectId>,
    /// When a trigger last launched it.
    triggered_at: Option<i64>,
    /// When a trigger's WHEN was last put on record.
    checked_at: Option<i64>,
    /// An EXECUTE TASK that waits for the run in progress.
    queued: Option<Request>,
    /// Consecutive graph runs that failed.
    pub failures: i64,
    /// The latest graph run, if it can be retried.
    failed_run: Option<GraphRun>,
    last_success: Option<Attempt>,
}

/// Never changed in place, so a graph run keeps the version that it began with.
#[derive(Clone)]
pub struct Definition {
    pub after: Vec<ObjectId>,
    /// The root whose finalizer it is.
    pub finalizes: Option<ObjectId>,
    pub when: Option<Expression>,
    pub body: Rc<Statement>,
    /// When this body took the place of another.
    pub rewritten_at: Option<i64>,
    pub properties: Properties,
    schedule: Option<Rc<Schedule>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Suspension {
    ByUser,
    AfterFailures,
    BecameRoot,
}

impl Task {
    fn new(definition: Definition) -> Task {
        Task {
            definition: Rc::new(definition),
            started_at: None,
            suspension: None,
            history: History::default(),
            footprints: Footprints::default(),
            serverless_credits: 0.0,
            heaviest_work: None,
            committed_at: None,
            version: 0,
            next_tick: None,
            watching: Vec::new(),
            triggered_at: None,
            checked_at: None,
            queued: None,
            failures: 0,
            failed_run: None,
            last_success: None,
        }
    }

    pub fn is_started(&self) -> bool {
        self.started_at.is_some()
    }
}

impl Definition {
    /// Its predecessors, or the root that it finalizes.
    pub fn parents(&self) -> impl Iterator<Item = ObjectId> {
        self.after.iter().copied().chain(self.finalizes)
    }

    pub fn is_root(&self) -> bool {
        self.parents().next().is_none()
    }

    /// About the longest time between two ticks of its schedule.
    pub fn longest_interval(&self, now: i64) -> Option<i64> {
        self.schedule.as_ref()?.longest_interval(now)
    }

    /// It runs when its streams have data, and on no schedule.
    pub fn is_triggered(&self) -> bool {
        self.is_root() && self.schedule.is_none() && self.when.is_some()
    }
}
