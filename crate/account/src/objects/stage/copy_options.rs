//! The options of COPY INTO a table, which a stage can hold too.

use lagline_engine::{Error, Result};

use crate::catalog::{Rule, Shape};

pub const PATTERN: Rule = Rule::new("PATTERN", Shape::Text);

pub const COPY_RULES: &[Rule] = &[
    PATTERN,
    Rule::new("FILES", Shape::Texts),
    Rule::new("FILE_FORMAT", Shape::FileFormat),
    Rule::new("ON_ERROR", Shape::Parsed(|text| OnError::parse(text).map(|_| text.into()))),
    Rule::new("MATCH_BY_COLUMN_NAME", Shape::Word(&["CASE_SENSITIVE", "CASE_INSENSITIVE", "NONE"])),
    Rule::new("PURGE", Shape::Boolean),
    Rule::new("FORCE", Shape::Boolean),
    Rule::new("LOAD_UNCERTAIN_FILES", Shape::Boolean),
    Rule::new("RETURN_FAILED_ONLY", Shape::Boolean),
    Rule::new("TRUNCATECOLUMNS", Shape::Boolean),
    Rule::new("ENFORCE_LENGTH", Shape::Boolean),
    Rule::new("SIZE_LIMIT", Shape::Integer(0, i64::MAX)),
    Rule::new("INCLUDE_METADATA", Shape::Clause),
];

#[derive(Clone, Copy, PartialEq)]
pub enum OnError {
    Abort,
    Continue,
    /// A file is skipped once it has this many bad rows.
    SkipAt(usize),
    /// A file is skipped if more than this percentage of its rows are bad.
    SkipAbovePercent(usize),
}

impl OnError {
    pub fn parse(text: &str) -> Result<OnError> {
        let word = text.to_uppercase();
        let with_limit = |limit: &str| match limit.strip_suffix('%') {
            Some(percent) => percent.parse().ok().filter(|&percent| percent <= 100).map(OnError::SkipAbovePercent),
            None => limit.parse().ok().filter(|&count| count > 0).map(OnError::SkipAt),
        };
        let parsed = match word.as_str() {
            "ABORT_STATEMENT" => Some(OnError::Abort),
            "CONTINUE" => Some(OnError::Continue),
            "SKIP_FILE" => Some(OnError::SkipAt(1)),
            _ => word.strip_prefix("SKIP_FILE_").and_then(with_limit),
        };
        parsed.ok_or_else(|| {
            Error::snowflake(format!("invalid value [{text}] for parameter 'ON_ERROR'"))
                .with_hint("Choose from ABORT_STATEMENT, CONTINUE, SKIP_FILE, SKIP_FILE_3 and 'SKIP_FILE_10%'.")
        })
    }

    /// The number of bad rows at which a file of `rows` loads nothing.
    pub fn limit(self, rows: usize) -> usize {
        match self {
            OnError::Abort => 1,
            OnError::Continue => rows.max(1),
            OnError::SkipAt(count) => count,
            OnError::SkipAbovePercent(percent) => (rows as u64 * percent as u64 / 100) as usize + 1,
        }
    }
}
