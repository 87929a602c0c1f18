//! One node, or one refresh, seen closely.

use super::{ColumnInfo, GraphNode, Place, Refresh, TaskRun, TimeSpent};

outgoing! {
    pub struct NodeDetails {
        pub node: GraphNode,
        /// The statement, or the `-- @feed` comment, that would create it.
        pub definition: String,
        /// Where its name stands in the statement that defined it.
        pub place: Option<Place>,
        pub columns: Vec<ColumnInfo>,
        pub reasons: Vec<Reason>,
        /// The latest, newest first. A run of scheduled NO_DATA refreshes stands as its last one.
        pub refreshes: Vec<Refresh>,
        /// The latest, newest first: a task's or an alert's runs, or a pipe's loads.
        pub task_runs: Vec<TaskRun>,
        /// Whether an injected fault is waiting.
        pub has_fault: bool,
    }

    /// A "why", in a sentence or two.
    pub struct Reason {
        pub topic: ReasonTopic,
        pub text: String,
    }

    #[derive(Copy, Eq)]
    pub enum ReasonTopic {
        /// Why a table has its refresh mode.
        Mode,
        /// When it runs next, or why it is not running.
        Schedule,
        /// Why a refresh ran when it did.
        Trigger,
        /// Why it took its action, or failed.
        Action,
        /// What it waited for.
        Wait,
    }

    pub struct RefreshDetails {
        pub refresh: Refresh,
        pub reasons: Vec<Reason>,
        pub queued: i64,
        pub compilation: i64,
        pub execution: i64,
        pub time_spent: TimeSpent,
        /// What the model gives for the execution of a full refresh of the same rows.
        pub full_execution: Option<i64>,
        /// A bounded sample of the changed rows, while the table still keeps that version.
        pub inserted: Option<RowPage>,
        pub deleted: Option<RowPage>,
        /// Kept for the latest refreshes only.
        pub plan: Option<PlanStep>,
    }

    /// An operator, with the rows that it gave in one refresh.
    pub struct PlanStep {
        pub operator: String,
        pub detail: String,
        pub inserted: u64,
        pub deleted: u64,
        /// The size of its whole output.
        pub total: u64,
        pub inputs: Vec<PlanStep>,
    }

    /// Some rows, as a worksheet shows them.
    pub struct RowPage {
        pub columns: Vec<ColumnInfo>,
        pub rows: Vec<Vec<Option<String>>>,
        pub offset: u64,
        pub total: u64,
    }
}
