//! What happened while the clock moved.

use super::ErrorInfo;

outgoing! {
    #[derive(Default)]
    pub struct Activity {
        pub from: i64,
        pub to: i64,
        /// Oldest first. Past a bound, only the latest are kept.
        pub events: Vec<ActivityEvent>,
        /// How many older events were left out.
        pub omitted: u64,
        /// Scheduled refreshes that found no new data. They are counted, not listed.
        pub no_data_refreshes: u64,
    }

    #[serde(tag = "type")]
    pub enum ActivityEvent {
        /// A refresh ended.
        Refresh(Refresh),
        /// A task run ended.
        TaskRun(TaskRun),
        /// Rows of a table were changed by a statement, a feed or a channel.
        Write { time: i64, name: String, inserted: u64, deleted: u64 },
        /// A dynamic table, task or feed was suspended after repeated failures.
        Suspension { time: i64, name: String, reason: String },
        Warehouse { time: i64, name: String, running: bool },
        /// SYSTEM$SEND_EMAIL or the like was called. Nothing is sent.
        Notification { time: i64, recipients: String, subject: String, body: String },
    }

    pub struct Refresh {
        pub name: String,
        /// The table holds its query's answer as of this time.
        pub data_timestamp: i64,
        pub start: i64,
        pub end: Option<i64>,
        pub state: RefreshState,
        pub action: Option<RefreshAction>,
        pub trigger: RefreshTrigger,
        pub inserted: u64,
        pub deleted: u64,
        /// What those rows stand for, if the table holds a sample.
        pub real_inserted: Option<u64>,
        pub real_deleted: Option<u64>,
        /// The changes that it read, for each input that had any. Those of a sample are counted in real rows.
        pub inputs: Vec<InputChange>,
        pub error: Option<ErrorInfo>,
    }

    pub struct InputChange {
        pub name: String,
        pub inserted: u64,
        pub deleted: u64,
    }

    pub struct TaskRun {
        pub name: String,
        pub scheduled: i64,
        pub start: Option<i64>,
        pub end: Option<i64>,
        pub state: TaskRunState,
        /// Why it ran, or why it was skipped, in a sentence.
        pub reason: String,
        pub return_value: Option<String>,
        pub error: Option<ErrorInfo>,
    }
}

keywords! {
    RefreshState {
        Executing = "EXECUTING",
        Succeeded = "SUCCEEDED",
        Failed = "FAILED",
        Cancelled = "CANCELLED",
        UpstreamFailed = "UPSTREAM_FAILED",
        Skipped = "SKIPPED",
    }

    RefreshAction { NoData = "NO_DATA", Incremental = "INCREMENTAL", Full = "FULL", Reinitialize = "REINITIALIZE" }

    RefreshTrigger { Scheduled = "SCHEDULED", Manual = "MANUAL", Creation = "CREATION" }

    /// ADAPTIVE is incremental, but rebuilds the table when that looks much cheaper.
    RefreshMode { Incremental = "INCREMENTAL", Adaptive = "ADAPTIVE", Full = "FULL", Custom = "CUSTOM_INCREMENTAL" }

    TaskRunState {
        Scheduled = "SCHEDULED",
        Executing = "EXECUTING",
        Succeeded = "SUCCEEDED",
        Failed = "FAILED",
        FailedAndAutoSuspended = "FAILED_AND_AUTO_SUSPENDED",
        Cancelled = "CANCELLED",
        Skipped = "SKIPPED",
    }
}
