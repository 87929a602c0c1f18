//! Statements that change rows. Their bare sqlparser nodes are located by the statement's source.

use std::fmt;

use crate::{Expression, Identifier, Name, NameForm, Property, Query, Span, ast, quote};

#[derive(Debug)]
pub struct Insert {
    pub overwrite: bool,
    pub table: Name,
    /// Empty without a column list.
    pub columns: Vec<Identifier>,
    /// `VALUES` is a query too. In it, `DEFAULT` is an unquoted `Expr::Identifier`.
    pub query: Query,
}

/// `INSERT [OVERWRITE] {ALL | FIRST} ... query`.
#[derive(Debug)]
pub struct MultiInsert {
    pub overwrite: bool,
    /// A row takes only the first branch that holds.
    pub first: bool,
    pub branches: Vec<InsertBranch>,
    /// `ELSE`: for rows that no branch took.
    pub otherwise: Vec<InsertInto>,
    pub query: Query,
}

#[derive(Debug)]
pub struct InsertBranch {
    /// Absent in the one branch of an unconditional `INSERT ALL`.
    pub condition: Option<ast::Expr>,
    pub targets: Vec<InsertInto>,
}

#[derive(Debug)]
pub struct InsertInto {
    pub table: Name,
    pub columns: Vec<Identifier>,
    /// Absent when the query's columns are taken in order.
    pub values: Option<Vec<ast::Expr>>,
}

/// The table that a statement changes.
#[derive(Debug)]
pub struct Target {
    pub name: Name,
    pub alias: Option<Identifier>,
}

#[derive(Debug)]
pub struct Assignment {
    /// Without its qualifier, if it had one.
    pub column: Identifier,
    pub value: ast::Expr,
}

#[derive(Debug)]
pub struct Update {
    pub target: Target,
    pub assignments: Vec<Assignment>,
    pub from: Vec<ast::TableWithJoins>,
    pub filter: Option<ast::Expr>,
}

#[derive(Debug)]
pub struct Delete {
    pub target: Target,
    pub using: Vec<ast::TableWithJoins>,
    pub filter: Option<ast::Expr>,
}

#[derive(Debug)]
pub struct Merge {
    pub target: Target,
    pub using: ast::TableFactor,
    pub on: ast::Expr,
    /// At least one.
    pub clauses: Vec<MergeClause>,
}

#[derive(Debug)]
pub struct MergeClause {
    pub condition: Option<ast::Expr>,
    /// The inserts are `WHEN NOT MATCHED`, and the others `WHEN MATCHED`.
    pub action: MergeAction,
    pub span: Span,
}

#[derive(Debug)]
pub enum MergeAction {
    Update(Vec<Assignment>),
    UpdateAllByName,
    Delete,
    Insert { columns: Vec<Identifier>, values: Vec<ast::Expr> },
    InsertAllByName,
}

/// `COPY INTO @stage`.
#[derive(Debug)]
pub struct Unload {
    pub stage: StagePath,
    pub source: UnloadSource,
    /// `PARTITION BY`, which gives each row's folder.
    pub partition: Option<Expression>,
    pub options: Vec<Property>,
}

#[derive(Debug)]
pub enum UnloadSource {
    Table(Name),
    Query(Query),
}

/// `COPY INTO table`.
#[derive(Debug)]
pub struct CopyInto {
    pub table: Name,
    pub columns: Vec<Identifier>,
    pub stage: StagePath,
    /// `FROM (SELECT items FROM @stage [alias])`.
    pub transform: Option<CopyTransform>,
    /// Those written as `@stage (FILE_FORMAT => ...)` are here too.
    pub options: Vec<Property>,
}

#[derive(Debug)]
pub struct CopyTransform {
    pub items: Vec<ast::Expr>,
    pub alias: Option<Identifier>,
}

/// `@name/path`, `@%table/path` or `@~/path`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StagePath {
    pub stage: Stage,
    /// Without its leading slash; empty for the whole stage.
    pub path: String,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stage {
    Named(Name),
    Table(Name),
    User,
}

/// As it can be read again from a string.
impl fmt::Display for StagePath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts = |name: &Name| match &name.form {
            NameForm::Parts(parts) => Vec::from_iter(parts.iter().map(|part| quote(part))),
            NameForm::Variable(_) => Vec::new(),
        };
        let name = match &self.stage {
            Stage::Named(name) => parts(name).join("."),
            Stage::Table(name) => {
                let mut parts = parts(name);
                parts.last_mut().into_iter().for_each(|table| table.insert(0, '%'));
                parts.join(".")
            }
            Stage::User => "~".into(),
        };
        write!(f, "@{name}{}{}", if self.path.is_empty() { "" } else { "/" }, self.path)
    }
}
