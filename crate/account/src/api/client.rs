//! A driver's session and its requests, as `lagline serve` passes them on.

use std::collections::BTreeMap;
use std::rc::Rc;

use lagline_engine::{Batch, Settings};

use super::{Bind, ErrorInfo, Notice};

/// The outcome of one statement of a request. The edge converts its rows.
#[derive(Clone, Debug)]
pub struct Answer {
    pub summary: AnswerSummary,
    pub batch: Batch,
    pub settings: Rc<Settings>,
    /// The spaces for each level of a semi-structured value. With none, it stands on one line.
    pub json_indent: usize,
}

incoming! {
    /// What a driver logs in with. Names are spelled as in SQL. One that is left out is the account's first.
    #[derive(Default)]
    #[cfg_attr(test, ts(optional_fields))]
    pub struct Login {
        /// Whether a database, schema, warehouse or role must exist before a statement names it.
        pub is_strict: bool,
        pub user: Option<String>,
        pub role: Option<String>,
        pub database: Option<String>,
        pub schema: Option<String>,
        pub warehouse: Option<String>,
        pub parameters: BTreeMap<String, String>,
    }

    pub struct ClientRequest {
        pub session: u32,
        /// The host counts each session's requests. The query id follows from this, so it is known before the start.
        pub number: u32,
        pub sql: String,
        /// One row of values, or several for an INSERT.
        pub binds: Vec<Vec<Bind>>,
        /// For this request alone. MULTI_STATEMENT_COUNT and QUERY_TAG are read.
        pub parameters: BTreeMap<String, String>,
    }
}

outgoing! {
    pub struct AnswerSummary {
        pub query_id: String,
        pub class: StatementClass,
        pub sql: String,
        pub columns: Vec<AnswerColumn>,
        pub counts: Option<RowCounts>,
        /// How many values it takes.
        pub binds: usize,
        pub notices: Vec<Notice>,
        pub error: Option<ErrorInfo>,
    }

    pub struct AnswerColumn {
        pub name: String,
        /// Without its figures, such as `NUMBER`.
        #[serde(rename = "type")]
        pub data_type: String,
        pub precision: Option<u8>,
        /// The digits after the point, or after the second.
        pub scale: Option<u8>,
        pub length: Option<u32>,
        pub byte_length: Option<u32>,
        pub nullable: bool,
    }

    #[derive(Copy, Default)]
    pub struct RowCounts {
        pub inserted: u64,
        pub updated: u64,
        pub deleted: u64,
        /// Rows that were matched more than once.
        pub duplicates: u64,
    }

    /// The kinds of statement that drivers tell apart.
    #[derive(Copy, Default, Eq)]
    pub enum StatementClass {
        #[default]
        Unknown,
        Select,
        Insert,
        Update,
        Delete,
        Merge,
        MultiInsert,
        Copy,
        Set,
        AlterSession,
        Use,
        Show,
        Describe,
        List,
        Transaction,
        Ddl,
        Get,
        Put,
        Remove,
        Call,
        /// A request of several statements, which have answers of their own.
        Several,
    }

    pub struct SessionParameter {
        pub name: String,
        pub value: String,
        /// `BOOLEAN`, `NUMBER` or `STRING`.
        #[serde(rename = "type")]
        pub data_type: String,
    }
}
