//! The pipeline as it stands now.

use super::{ColumnInfo, RefreshMode};

outgoing! {
    pub struct Graph {
        pub now: i64,
        /// The IANA name of the session's time zone.
        pub time_zone: String,
        /// When something next happens by itself, if anything will.
        pub next_event: Option<i64>,
        /// Estimated, since the start.
        pub credits: f64,
        /// In order of creation.
        pub nodes: Vec<GraphNode>,
        pub edges: Vec<GraphEdge>,
    }

    pub struct GraphNode {
        /// Unique. That of a feed is `feed:` and its table's name; that of a task, stage, pipe or alert,
        /// its kind, a colon and its own. That of a table, view or stream that a temporary one hides is `shadowed:` and its name.
        pub id: String,
        /// For a feed, that of its table.
        pub name: String,
        /// The last part of the name.
        pub label: String,
        pub kind: NodeKind,
        pub state: NodeState,
        /// For a stream, the changes waiting in it; for a stage, its files; for a pipe, the files that wait for it.
        /// Absent for views, tasks, alerts and feeds.
        pub rows: Option<u64>,
        /// How many rows those stand for, if they are a sample.
        pub real_rows: Option<u64>,
        pub mode: Option<RefreshMode>,
        /// The time since a dynamic table's data timestamp.
        pub lag: Option<i64>,
        /// For DOWNSTREAM, the shortest among its consumers, if it has any.
        pub target_lag: Option<i64>,
        /// The schedule in a few words: `5 minutes`, `DOWNSTREAM`, `when data arrives`, `10 rows/second`.
        pub schedule: Option<String>,
        pub next_run: Option<i64>,
        pub warehouse: Option<String>,
    }

    #[derive(Copy, Eq)]
    pub enum NodeKind {
        Table,
        View,
        MaterializedView,
        DynamicTable,
        Stream,
        Task,
        Feed,
        /// One that a pipe, a task, a stream or a feed uses.
        Stage,
        Pipe,
        Alert,
    }

    #[derive(Copy, Eq)]
    pub enum NodeState {
        Idle,
        /// For an input, or for its warehouse.
        Waiting,
        Running,
        /// Its latest refresh or run failed.
        Failed,
        UpstreamFailed,
        Suspended,
        /// Nothing will make it run: DOWNSTREAM without a consumer, or no scheduler.
        Unscheduled,
        /// Its change history has expired or its source is gone.
        Stale,
    }

    /// Between node ids.
    pub struct GraphEdge {
        pub from: String,
        pub to: String,
        pub kind: EdgeKind,
    }

    #[derive(Copy, Eq)]
    pub enum EdgeKind {
        /// Rows flow this way.
        Data,
        /// One task runs after another.
        Order,
    }

    /// An object that SQL can name, for completion.
    pub struct CatalogEntry {
        pub database: String,
        pub schema: String,
        pub label: String,
        /// As SQL spells it, such as `DYNAMIC TABLE`.
        pub kind: String,
        pub columns: Vec<ColumnInfo>,
    }
}
