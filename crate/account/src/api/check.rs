//! What a check of the pipeline finds.

keywords! {
    FindingRule {
        AutoFull = "auto-full",
        NeverRefreshes = "never-refreshes",
        UnmetLag = "unmet-lag",
        HighChurn = "high-churn",
        ReplacedSource = "replaced-source",
        IdleWarehouse = "idle-warehouse",
        SuspendedTask = "suspended-task",
        SuspendedAlert = "suspended-alert",
        PausedPipe = "paused-pipe",
        UnconsumedStream = "unconsumed-stream",
        SharedStream = "shared-stream",
        MergeDuplicates = "merge-duplicates",
        MergeNotRepeatable = "merge-not-repeatable",
        Failing = "failing",
        FeedLoss = "feed-loss",
    }
}

outgoing! {
    pub struct Finding {
        pub rule: FindingRule,
        pub severity: Severity,
        /// The object that it is about.
        pub name: Option<String>,
        pub message: String,
        pub consequence: String,
        pub fix: String,
        /// Whether following the fix can change what a table holds. Such a fix is only advice, and has no `sql`.
        pub fix_changes_rows: bool,
        /// Statements that apply the fix, where it is that simple.
        pub sql: Option<String>,
        pub place: Option<Place>,
    }

    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub enum Severity {
        /// It has gone wrong in this simulation, or a budget is exceeded.
        Error,
        /// It can go wrong, or costs more than it need.
        Warning,
    }

    /// A stretch of a statement that was run. The result with the same `sql` says where that stands in its script.
    pub struct Place {
        pub statement: String,
        /// In UTF-16 units from the start of the statement.
        pub start: usize,
        pub end: usize,
    }
}
