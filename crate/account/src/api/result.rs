//! The outcome of a statement.

use std::rc::Rc;

use lagline_engine::{Batch, Field, Settings};

/// The outcome of one statement of a script. The edge converts its rows.
#[derive(Clone, Debug)]
pub struct StatementResult {
    pub summary: StatementSummary,
    pub batch: Batch,
    /// The session's formats and time zone when the statement ran.
    pub settings: Rc<Settings>,
}

outgoing! {
    pub struct StatementSummary {
        pub sql: String,
        pub span: TextSpan,
        pub columns: Vec<ColumnInfo>,
        pub notices: Vec<Notice>,
        pub error: Option<ErrorInfo>,
    }

    /// A stretch of a script. Offsets and columns count UTF-16 units; offsets start at 0, lines and columns at 1.
    #[derive(Copy, Default)]
    pub struct TextSpan {
        pub start: usize,
        pub end: usize,
        pub line: usize,
        pub column: usize,
    }

    pub struct ColumnInfo {
        pub name: String,
        /// As DESCRIBE TABLE spells it, such as `NUMBER(10,2)`.
        #[serde(rename = "type")]
        pub data_type: String,
    }

    /// Something worth knowing about a statement that did not stop it.
    pub struct Notice {
        pub kind: NoticeKind,
        pub message: String,
        pub span: TextSpan,
        /// The object that it is about.
        pub object: Option<String>,
    }

    #[derive(Copy, Eq)]
    pub enum NoticeKind {
        /// A warehouse, database or schema was made because the script named it.
        Created,
        /// Accepted, but without effect here.
        Unenforced,
        /// AUTO chose FULL, or a table will not refresh by itself.
        Refresh,
        /// The query read a dynamic table whose sources have changed since its data timestamp.
        Pending,
        /// Loading did what Snowflake would not: it ran a statement early, made sample data or left out a column.
        Loading,
    }

    pub struct ErrorInfo {
        pub kind: ErrorKind,
        /// Snowflake's six digits, where they are known.
        pub code: Option<String>,
        pub sql_state: Option<String>,
        pub message: String,
        pub hint: Option<String>,
        pub span: TextSpan,
    }

    #[derive(Copy, Eq)]
    pub enum ErrorKind {
        /// Snowflake refuses this too.
        Snowflake,
        /// Valid on Snowflake, not simulated here.
        Unsupported,
        /// Past a bound on size, depth or work.
        Limit,
        /// A mistake in one of Lagline's own directives or options.
        Usage,
        /// A fault in Lagline.
        Internal,
    }
}

impl From<&Field> for ColumnInfo {
    fn from(field: &Field) -> ColumnInfo {
        ColumnInfo { name: field.name.clone(), data_type: field.data_type.to_string() }
    }
}

/// For an error that has no place in a script.
impl From<&lagline_engine::Error> for ErrorInfo {
    fn from(error: &lagline_engine::Error) -> ErrorInfo {
        ErrorInfo {
            kind: match error.kind {
                lagline_engine::ErrorKind::Snowflake => ErrorKind::Snowflake,
                lagline_engine::ErrorKind::Unsupported => ErrorKind::Unsupported,
                lagline_engine::ErrorKind::Limit => ErrorKind::Limit,
                lagline_engine::ErrorKind::Usage => ErrorKind::Usage,
                lagline_engine::ErrorKind::Internal => ErrorKind::Internal,
            },
            code: error.code.map(|code| code.to_string()),
            sql_state: error.code.and_then(|code| code.sql_state).map(String::from),
            message: error.message.clone(),
            hint: error.hint.clone(),
            span: TextSpan::default(),
        }
    }
}
