//! Feeds, sizes, files and channels, as the host sees them.

use std::collections::BTreeMap;

use super::ErrorInfo;

incoming! {
    /// The options of a `-- @feed` comment.
    #[derive(Default)]
    #[cfg_attr(test, ts(optional_fields))]
    pub struct FeedSettings {
        pub rate: String,
        pub initial_rows: Option<f64>,
        pub updates: Option<f64>,
        pub deletes: Option<f64>,
        pub delay: Option<i64>,
        pub batch: Option<i64>,
        pub burst: Option<f64>,
        pub burst_every: Option<i64>,
        pub burst_length: Option<i64>,
        pub quiet_hours: Option<String>,
        /// SQL expressions, by column.
        pub set: Option<BTreeMap<String, String>>,
        /// A location such as `@inbox/orders/`. Each batch is a file there, for a pipe or a COPY to load.
        pub stage: Option<String>,
    }

    /// What the host has found behind a staged file's bytes.
    pub enum DecodedFile {
        Inflated(
            #[serde(with = "serde_bytes")]
            #[cfg_attr(test, ts(type = "Uint8Array"))]
            Vec<u8>,
        ),
        /// Each column's name and SQL type. `rows` has a line for each row: a JSON array of its values.
        Parquet { columns: Vec<(String, String)>, rows: String },
        /// Why, as a clause about "it".
        Damaged(String),
        TooLarge(String),
    }

    /// The options of a `-- @size` comment.
    #[cfg_attr(test, ts(optional_fields))]
    pub struct SizeSettings {
        pub rows: f64,
        /// Compressed, as SHOW TABLES gives them.
        pub bytes: Option<f64>,
        /// The most values that each of some columns reaches.
        pub distinct: Option<BTreeMap<String, f64>>,
    }

    /// A row of SHOW TABLES or INFORMATION_SCHEMA.TABLES.
    #[cfg_attr(test, ts(optional_fields))]
    pub struct ExportedSize {
        pub database: Option<String>,
        pub schema: Option<String>,
        pub name: String,
        pub rows: f64,
        pub bytes: Option<f64>,
    }
}

outgoing! {
    /// Where a Snowpipe Streaming channel stands.
    pub struct ChannelStatus {
        /// The last token whose rows have committed.
        pub offset_token: Option<String>,
        pub committed_rows: u64,
        /// Appended, and not yet in the table.
        pub pending_rows: u64,
        /// Why it must be opened again before it takes more rows.
        pub error: Option<ErrorInfo>,
    }
}
