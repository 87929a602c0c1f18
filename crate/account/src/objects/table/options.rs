//! The options of tables.

use crate::catalog::{Rule, Shape};

/// Those that plain and dynamic tables share. No files are written, so the Iceberg ones are only kept.
pub const SHARED_RULES: &[Rule] = &[
    Rule::new("CHANGE_TRACKING", Shape::Boolean),
    Rule::new("CLUSTER BY", Shape::Clause),
    Rule::unenforced("COPY GRANTS").fixed(),
    Rule::unenforced("COPY TAGS").fixed(),
    Rule::unenforced("COPY").fixed(),
    Rule::new("ROW_TIMESTAMP", Shape::Boolean),
    Rule::unenforced("DATA_METRIC_SCHEDULE"),
    Rule::unenforced("TABLE_PROPERTIES"),
    Rule::unenforced("EXTERNAL_VOLUME").fixed(),
    Rule::unenforced("CATALOG").fixed(),
    Rule::unenforced("BASE_LOCATION").fixed(),
    Rule::unenforced("TARGET_FILE_SIZE"),
    Rule::unenforced("PARTITION BY").fixed(),
    Rule::unenforced("PATH_LAYOUT").fixed(),
    Rule::unenforced("ICEBERG_VERSION").fixed(),
    Rule::unenforced("CATALOG_SYNC"),
    Rule::unenforced("STORAGE_SERIALIZATION_POLICY").fixed(),
];

/// Those of plain and external tables. An external table reads no files, and stays empty.
pub const RULES: &[Rule] = &[
    Rule::new("ENABLE_SCHEMA_EVOLUTION", Shape::Boolean),
    Rule::unenforced("LOG_LEVEL"),
    Rule::unenforced("LOG_EVENT_LEVEL"),
    Rule::unenforced("LOCATION").fixed(),
    Rule::unenforced("FILE_FORMAT").fixed(),
    Rule::unenforced("PATTERN").fixed(),
    Rule::unenforced("AUTO_REFRESH"),
    Rule::unenforced("REFRESH_ON_CREATE").fixed(),
    Rule::unenforced("PARTITION_TYPE").fixed(),
    Rule::unenforced("TABLE_FORMAT").fixed(),
    Rule::unenforced("INTEGRATION").fixed(),
    Rule::unenforced("AWS_SNS_TOPIC").fixed(),
];
