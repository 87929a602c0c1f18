//! What some scripts need before they can run, and the order in which to run them.

use super::{ColumnInfo, TextSpan};

outgoing! {
    pub struct LoadPlan {
        pub steps: Vec<LoadStep>,
        /// Every plain table that the scripts create, or name without its existing.
        pub tables: Vec<ScriptTable>,
        pub missing: Vec<MissingObject>,
        /// SQL that stands in for all that is missing.
        pub stubs: String,
    }

    pub enum LoadStep {
        /// Statements that stand together in one script. The note is about the first.
        Run { script: usize, start: usize, end: usize, note: Option<String> },
        /// SQL of our own, which restores the current schema or makes sample data.
        Prepare(String),
    }

    pub struct ScriptTable {
        pub name: String,
        pub exists: bool,
        pub columns: Vec<ColumnInfo>,
    }

    pub struct MissingObject {
        pub kind: MissingKind,
        pub name: String,
        /// Guessed, unless only the rows are missing.
        pub columns: Vec<ColumnInfo>,
        /// Where it is first named.
        pub script: usize,
        pub span: TextSpan,
    }

    #[derive(Copy, Eq)]
    pub enum MissingKind {
        Table,
        Stream,
        Stage,
        Sequence,
        FileFormat,
        /// The table exists and the pipeline reads it, but nothing gives it rows.
        Rows,
    }
}
