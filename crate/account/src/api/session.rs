//! The host's sessions, and the values that it binds to their statements.

use super::ColumnInfo;

incoming! {
    /// The value of a `?` or a `:1`. It is never read as SQL.
    pub struct Bind {
        #[serde(rename = "type")]
        pub data_type: BindType,
        /// As text, so that a log keeps it exactly. Null is NULL.
        pub value: Option<String>,
    }

    #[derive(Copy, Eq)]
    pub enum BindType {
        /// A bare NULL, which fits any type.
        Null,
        Boolean,
        /// Exact, with the precision and scale that it would have as a literal.
        Number,
        Float,
        Text,
        /// In hexadecimal.
        Binary,
        /// Dates and times are in ISO 8601, whatever the session's input formats.
        Date,
        Time,
        TimestampNtz,
        TimestampLtz,
        TimestampTz,
        /// As JSON.
        Variant,
    }
}

outgoing! {
    pub struct SessionStatus {
        pub session: u32,
        pub state: SessionState,
        /// The table or stream whose lock it waits for.
        pub waiting_for: Option<String>,
        pub in_transaction: bool,
        pub database: Option<String>,
        pub schema: Option<String>,
        pub warehouse: Option<String>,
        pub role: String,
    }

    #[derive(Copy, Eq)]
    pub enum SessionState {
        /// Its script has ended, and it can take another.
        Idle,
        /// It goes on as the clock moves.
        Running,
        /// It waits for another transaction's lock.
        Blocked,
    }

    /// What a statement would answer with.
    pub struct Description {
        /// Null if only running it would tell, as for a block.
        pub columns: Option<Vec<ColumnInfo>>,
    }
}
