//! What the session of a task's run knows about that run.

use std::rc::Rc;

use lagline_cost::Size;
use lagline_engine::Error;

use crate::id::ObjectId;
use crate::lineage::RunInputs;
use crate::objects::task::{Attempt, Definition, GraphRunId};

#[derive(Clone, Default)]
pub struct Compute {
    pub slot: Option<ComputeSlot>,
    /// The row operations of the run's heaviest statement so far.
    pub heaviest_work: f64,
    /// An injected delay that no statement has taken yet.
    pub delay: i64,
}

/// What the statement under way runs on.
#[derive(Clone, Copy)]
pub enum ComputeSlot {
    Warehouse(ObjectId),
    Serverless { size: Size, since: i64 },
}

/// What a task's session knows about its run.
#[derive(Clone)]
pub struct TaskSession {
    pub id: ObjectId,

    pub inputs: RunInputs,
    pub definition: Rc<Definition>,
    pub attempt: Attempt,
    /// Absent while a root's WHEN decides whether there is to be one.
    pub graph_run: Option<GraphRunId>,
    pub return_value: Option<Rc<str>>,
    pub compute: Compute,
    /// An injected failure, and whether it has struck.
    pub fault: Option<(Error, bool)>,
}
