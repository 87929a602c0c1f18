//! How long changes take to reach the tables downstream, and where they wait.

outgoing! {
    /// One change, followed downstream.
    pub struct Trace {
        /// The table in which it entered the pipeline.
        pub name: String,
        /// When it happened. A feed or a channel commits it later.
        pub time: i64,
        pub committed: i64,
        /// Each comes after the one that it got the change from.
        pub hops: Vec<Hop>,
    }

    /// A table that a change has reached, or is waiting to reach.
    pub struct Hop {
        pub name: String,
        /// The table that it reads. Where several paths meet, that of the slowest.
        pub from: String,
        /// The task that writes it. Null for a dynamic table.
        pub task: Option<String>,
        /// When it was committed here. Null while the change is on its way.
        pub arrived: Option<i64>,
        /// False if that refresh or run altered no row, so that the change went no further.
        pub changed: bool,
        /// Over the whole way from the source. They add up to the time that it took.
        pub waits: Option<Waits>,
    }

    /// Where time went, in milliseconds.
    #[derive(Copy, Default)]
    pub struct Waits {
        /// Until a feed, a channel, a pipe or a COPY committed the change.
        pub delivery: i64,
        /// Until a refresh or a task run that covered it began.
        pub schedule: i64,
        /// For a warehouse slot or a lock.
        pub queue: i64,
        /// For a suspended warehouse.
        pub resume: i64,
        /// Compiling and executing.
        pub run: i64,
    }

    /// The time from a change in any source to its commit in a dynamic table, or in a table that a task or a pipe writes.
    pub struct Freshness {
        pub name: String,
        /// Changed source rows that have arrived. The median, the 95th percentile and the waits are null if none has.
        pub changes: u64,
        pub median: Option<i64>,
        pub p95: Option<i64>,
        /// A change that is still on its way counts, with its age so far.
        pub worst: Option<i64>,
        /// For a dynamic table, the longest that a change at any moment would have waited for its refreshes.
        pub longest_lag: Option<i64>,
        /// The age of the oldest change that is still on its way.
        pub waiting: Option<i64>,
        /// The means over the changes that have arrived.
        pub waits: Option<Waits>,
        /// The change behind `worst`, to be traced.
        pub slowest: Option<SourceChange>,
    }

    pub struct SourceChange {
        pub name: String,
        pub time: i64,
    }
}
