//! A typed query plan: a tree of relational operators whose columns are known by position.

use std::rc::Rc;

use crate::{DataType, Expr, Span};

pub const FLATTEN_COLUMNS: [(&str, DataType); 6] = [
    ("SEQ", DataType::INTEGER),
    ("KEY", DataType::VARCHAR),
    ("PATH", DataType::VARCHAR),
    ("INDEX", DataType::INTEGER),
    ("VALUE", DataType::Variant),
    ("THIS", DataType::Variant),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub node: Node,
    pub inputs: Vec<Plan>,
    /// Of the output columns.
    pub types: Vec<DataType>,
    /// The clause that asked for this operator.
    pub span: Span,
}

/// Keys (of joins, groups, partitions and sorts) compare as held, so the planner passes each through
/// `functions::comparable` and gives both sides of a join key one type.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// Columns of one of the host's sources, then the row id as a NUMBER if `with_id`. The names, of the
    /// source and of all its columns, are for display.
    Scan {
        source: usize,
        name: String,
        field_names: Rc<[String]>,
        columns: Vec<usize>,
        with_id: bool,
    },
    /// Rows of expressions that read no column.
    Values {
        rows: Vec<Vec<Expr>>,
    },
    /// So many rows without columns.
    Generate {
        rows: u64,
    },
    /// If the predicate reads the clock, rows enter and leave as the data timestamp moves.
    Filter {
        predicate: Expr,
    },
    Project {
        expressions: Vec<Expr>,
    },
    /// The left input's columns, then the right's. `residual` reads both; with no keys every pair is a candidate.
    Join {
        kind: JoinKind,
        keys: Vec<JoinKey>,
        residual: Option<Expr>,
    },
    /// The keys, then the calls. Without keys there is always one row. DISTINCT is this with no calls.
    Aggregate {
        keys: Vec<Expr>,
        calls: Vec<AggregateCall>,
    },
    /// The input's columns, then the calls.
    Window {
        partition: Vec<Expr>,
        order: Vec<SortKey>,
        calls: Vec<WindowCall>,
    },
    /// The first row of each partition: `QUALIFY ROW_NUMBER() OVER (...) = 1`.
    First {
        partition: Vec<Expr>,
        order: Vec<SortKey>,
    },
    /// Any number of inputs, all of the plan's types.
    UnionAll,
    /// The carried columns of the input, then SEQ, KEY, PATH, INDEX, VALUE and THIS.
    Flatten(Flatten),
    /// The last input's rows. The inputs before it are *parts*, each computed once in a step, in order. It stands
    /// only at the root, of a query that is too deep or too repetitive to be one tree.
    With,
    /// Columns of an earlier part, which is that input of the root. The names are for display.
    Shared {
        part: usize,
        name: String,
        columns: Vec<usize>,
        column_names: Vec<String>,
    },

    // The rest serve one-off queries and full refreshes only.
    /// Each left row, then the columns of the nearest right row, or NULLs.
    AsOf(Box<AsOf>),
    /// The input's columns, then those that [`crate::Host::call_table`] gives. A row that it gives at the end of a
    /// partition has NULL in the input's columns, but for those that are keys of the partition.
    TableFunction {
        function: usize,
        arguments: Vec<Expr>,
        partition: Vec<Expr>,
        order: Vec<SortKey>,
    },
    /// Stable.
    Sort {
        keys: Vec<SortKey>,
    },
    Limit {
        offset: u64,
        count: Option<u64>,
    },
    /// Runs the second input for each distinct value of `arguments` (which read the first input), with these
    /// appended to the parameters in scope. Gives the first input's columns, then what `kind` says.
    Subquery {
        kind: SubqueryKind,
        arguments: Vec<Expr>,
    },
    /// In a correlated subquery, the rows whose `keys` equal `probes`. The input reads no parameter or working
    /// table, so it is evaluated and indexed once; the probes read parameters only. NULL matches nothing.
    Lookup {
        keys: Vec<Expr>,
        probes: Vec<Expr>,
    },
    /// The first input, then the second over the latest round's rows, until a round is empty.
    Recursive,
    /// The latest round of the nearest enclosing `Recursive`.
    WorkingTable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
}

/// Each side reads its own input.
#[derive(Clone, Debug, PartialEq)]
pub struct JoinKey {
    pub left: Expr,
    pub right: Expr,
    /// IS NOT DISTINCT FROM, rather than `=`.
    pub nulls_match: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AsOf {
    pub keys: Vec<JoinKey>,
    /// What is compared. They have one type, and each reads its own input.
    pub left: Expr,
    pub right: Expr,
    /// The right value is below the left, rather than above it.
    pub looks_back: bool,
    /// It may not equal the left.
    pub strict: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SortKey {
    pub expr: Expr,
    pub descending: bool,
    pub nulls_first: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AggregateCall {
    pub function: &'static crate::aggregates::AggregateFunction,
    pub arguments: Vec<Expr>,
    pub distinct: bool,
    /// WITHIN GROUP.
    pub order: Vec<SortKey>,
    pub data_type: DataType,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WindowCall {
    pub function: WindowFunction,
    pub frame: Frame,
    pub data_type: DataType,
}

#[derive(Clone, Debug, PartialEq)]
pub enum WindowFunction {
    Aggregate(AggregateCall),
    /// A function of the rows' order: ROW_NUMBER, LAG, FIRST_VALUE and their kin.
    Positional {
        function: &'static crate::windows::PositionalFunction,
        arguments: Vec<Expr>,
        ignore_nulls: bool,
    },
}

/// The rows that a window call sees. A missing bound is unbounded.
#[derive(Clone, Debug, PartialEq)]
pub enum Frame {
    /// Offsets from the current row; negative ones precede it.
    Rows {
        start: Option<i64>,
        end: Option<i64>,
    },
    Range {
        start: Option<RangeBound>,
        end: Option<RangeBound>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum RangeBound {
    /// The current row and its peers.
    Current,
    /// Where the only sort key reaches this expression of the current row, such as `ts - INTERVAL '1 day'`,
    /// which has the key's type.
    Value(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Flatten {
    /// A VARIANT, with PATH already applied.
    pub input: Expr,
    /// The prefix of the PATH column.
    pub path: String,
    pub outer: bool,
    pub recursive: bool,
    pub objects: bool,
    pub arrays: bool,
    /// Whether anything reads SEQ, KEY, PATH, INDEX, VALUE and THIS. The others come out as NULL.
    pub wanted: [bool; 6],
    /// The input's columns that stand before those six. Repeating the flattened value too would square its size.
    pub carried: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SubqueryKind {
    /// The value of the only row, NULL for none, and an error for more.
    Scalar,
    /// Whether there is a row.
    Exists,
    /// `tested IN (subquery)`, in three-valued logic. `tested` reads the first input and has the subquery's types.
    In { tested: Vec<Expr> },
    /// A lateral join: the subquery's columns, once for each of its rows. `outer` keeps rows that have none.
    Lateral { outer: bool },
}
