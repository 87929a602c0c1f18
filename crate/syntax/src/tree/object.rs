//! Statements that create, change and list objects.

use std::rc::Rc;

use crate::{
    Column, Constraint, Expression, Identifier, Name, PolicyUse, Property, Query, Span, Statement, TableAction, ast,
};

/// An Iceberg table is a `Table`, a dynamic Iceberg table a `DynamicTable`, and an external function a `Function`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ObjectKind {
    Database,
    Schema,
    Warehouse,
    Table,
    ExternalTable,
    View,
    MaterializedView,
    DynamicTable,
    Stream,
    Task,
    Procedure,
    Function,
    Sequence,
    Stage,
    FileFormat,
    MaskingPolicy,
    RowAccessPolicy,
    Pipe,
    Alert,
}

impl ObjectKind {
    /// As SQL spells it, such as `DYNAMIC TABLE`.
    pub fn keywords(self) -> &'static str {
        match self {
            Self::Database => "DATABASE",
            Self::Schema => "SCHEMA",
            Self::Warehouse => "WAREHOUSE",
            Self::Table => "TABLE",
            Self::ExternalTable => "EXTERNAL TABLE",
            Self::View => "VIEW",
            Self::MaterializedView => "MATERIALIZED VIEW",
            Self::DynamicTable => "DYNAMIC TABLE",
            Self::Stream => "STREAM",
            Self::Task => "TASK",
            Self::Procedure => "PROCEDURE",
            Self::Function => "FUNCTION",
            Self::Sequence => "SEQUENCE",
            Self::Stage => "STAGE",
            Self::FileFormat => "FILE FORMAT",
            Self::MaskingPolicy => "MASKING POLICY",
            Self::RowAccessPolicy => "ROW ACCESS POLICY",
            Self::Pipe => "PIPE",
            Self::Alert => "ALERT",
        }
    }
}

#[derive(Debug)]
pub struct Create {
    pub mode: CreateMode,
    pub modifiers: Modifiers,
    pub kind: ObjectKind,
    pub name: Name,
    /// In the order written, duplicates included.
    pub options: Vec<Property>,
    pub definition: Definition,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CreateMode {
    New,
    OrReplace,
    OrAlter,
    IfNotExists,
}

/// The words before the kind. The grammar refuses one that the kind cannot take.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Modifiers {
    pub temporary: bool,
    pub transient: bool,
    pub secure: bool,
    pub iceberg: bool,
    /// Of an event table.
    pub event: bool,
    /// Of a function, whose body is then the URL.
    pub external: bool,
}

#[derive(Debug)]
pub enum Definition {
    /// Options only: a database, schema, warehouse, sequence, stage, file format or event table.
    Plain,
    Clone {
        source: Name,
        at: Option<TimeTravel>,
    },
    Like(Name),
    /// A table or external table without `AS`. Every column has a type.
    Columns {
        columns: Vec<Column>,
        constraints: Vec<Constraint>,
    },
    /// `AS query`: a table, view, materialized view or dynamic table. `columns` is empty without a column list.
    Query {
        columns: Vec<Column>,
        constraints: Vec<Constraint>,
        query: Query,
    },
    Stream {
        source_kind: ObjectKind,
        source: Name,
        at: Option<TimeTravel>,
    },
    Task {
        after: Vec<Name>,
        when: Option<Expression>,
        body: Rc<Statement>,
    },
    Routine(Rc<Routine>),
    Policy {
        parameters: Vec<(Identifier, DataType)>,
        returns: DataType,
        body: Expression,
    },
    /// A dynamic table's `REFRESH USING (statement)`.
    Refresh {
        columns: Vec<Column>,
        statement: Rc<Statement>,
    },
    /// The `COPY INTO` statement.
    Pipe(Rc<Statement>),
    Alert {
        condition: Rc<Statement>,
        action: Rc<Statement>,
    },
    /// `USING TEMPLATE (query)`: the query gives an array that describes the columns.
    Template(Query),
}

/// `AT (point => value)` or `BEFORE (point => value)`.
#[derive(Debug, Clone)]
pub struct TimeTravel {
    pub before: bool,
    pub point: TimePoint,
    pub value: Expression,
    pub span: Span,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimePoint {
    Timestamp,
    Offset,
    Statement,
    Stream,
}

/// A procedure or function. Its `LANGUAGE` is among the options.
#[derive(Debug)]
pub struct Routine {
    pub parameters: Vec<Parameter>,
    pub returns: Returns,
    /// Absent when the code is in a staged file.
    pub body: Option<RoutineBody>,
}

#[derive(Debug, Clone)]
pub struct Parameter {
    pub name: Identifier,
    /// `OUT` or `OUTPUT`.
    pub is_output: bool,
    pub data_type: DataType,
    pub default: Option<Expression>,
}

#[derive(Debug, Clone)]
pub struct DataType {
    pub tree: ast::DataType,
    pub span: Span,
}

#[derive(Debug)]
pub enum Returns {
    Value(DataType),
    /// `TABLE (name type, ...)`, which may be empty.
    Table(Vec<(Identifier, DataType)>),
}

#[derive(Debug)]
pub enum RoutineBody {
    /// A quoted body, in any language. `span` covers what is between the quotes.
    Text { text: String, span: Span },
    /// An unquoted scripting block.
    Block(Rc<Statement>),
}

#[derive(Debug)]
pub struct Alter {
    pub kind: ObjectKind,
    /// `ALTER ICEBERG TABLE`.
    pub iceberg: bool,
    pub if_exists: bool,
    /// One name, except that `REFRESH` takes several and `ALTER WAREHOUSE` may leave out the current one.
    pub names: Vec<Name>,
    /// The argument types that pick one of several procedures or functions.
    pub signature: Option<Vec<DataType>>,
    /// The grammar refuses an action that the kind cannot take.
    pub action: AlterAction,
    pub action_span: Span,
}

#[derive(Debug)]
pub enum AlterAction {
    Rename(Name),
    Swap(Name),
    /// `CLUSTER BY (...)` comes as setting that option.
    Set(Vec<Property>),
    /// `DROP CLUSTERING KEY` comes as unsetting `CLUSTER BY`.
    Unset(Vec<Identifier>),
    Suspend,
    Resume {
        if_suspended: bool,
    },
    /// The options are `COPY SESSION`, and those of a pipe or stage.
    Refresh(Vec<Property>),
    Table(TableAction),
    RowAccess(Vec<RowAccessChange>),
    /// A policy's `SET BODY -> expression`.
    SetBody(Expression),
    AddAfter(Vec<Name>),
    RemoveAfter(Vec<Name>),
    /// Of a task, or the action of an alert.
    ModifyBody(Rc<Statement>),
    ModifyCondition(Rc<Statement>),
    /// `MODIFY WHEN condition`, or `REMOVE WHEN`.
    ModifyWhen(Option<Expression>),
    /// Tags, policies, reclustering and the like. `what` reads like `SET TAG`.
    Unenforced {
        what: String,
    },
}

#[derive(Debug)]
pub enum RowAccessChange {
    Add(PolicyUse),
    /// Without a name, whichever there is.
    Drop(Option<Name>),
}

#[derive(Debug)]
pub struct DropObject {
    pub kind: ObjectKind,
    pub if_exists: bool,
    pub name: Name,
    pub signature: Option<Vec<DataType>>,
    /// `RESTRICT` was written.
    pub restrict: bool,
}

#[derive(Debug)]
pub struct Describe {
    pub kind: ObjectKind,
    pub name: Name,
    pub signature: Option<Vec<DataType>>,
}

#[derive(Debug)]
pub struct Show {
    pub subject: ShowSubject,
    pub terse: bool,
    /// Dropped objects are wanted too.
    pub history: bool,
    pub like: Option<String>,
    pub scope: Option<ShowScope>,
    pub starts_with: Option<String>,
    pub root_only: bool,
    pub limit: Option<u64>,
    /// `LIMIT n FROM 'name'`.
    pub from: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ShowSubject {
    Kind(ObjectKind),
    IcebergTables,
    /// Tables and views together.
    Objects,
    Columns,
    PrimaryKeys,
    UniqueKeys,
    ImportedKeys,
    Parameters,
    Variables,
    Transactions,
}

#[derive(Debug)]
pub enum ShowScope {
    Account,
    Session,
    /// `IN DATABASE`, `IN SCHEMA s`, `IN TABLE t` or just `IN s`. No name means the current one.
    Object {
        kind: Option<ObjectKind>,
        name: Option<Name>,
    },
}
