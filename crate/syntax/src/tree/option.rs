//! The options of every kind of object, in one shape.

use crate::{Expression, Identifier, Name, Span, StagePath, TimeTravel, Variable};

/// `name = value`, or a clause that stands among such options. A clause is named by its words:
///
/// | Name | Value |
/// |---|---|
/// | `CLUSTER BY`, `PARTITION BY` | `Expressions` |
/// | `FROZEN WHERE` (also written `IMMUTABLE WHERE`) | `Expression` |
/// | `START`, `INCREMENT` (of a sequence) | `Number` |
/// | `LANGUAGE`, `EXECUTE AS` (`CALLER`, `OWNER`), `EXECUTE AS USER` | `Name` |
/// | `BACKFILL FROM` | `Table` |
/// | `START AT` | `Point` |
/// | `COPY GRANTS`, `COPY TAGS`, `REQUIRE USER`, `ORDER`, `NOORDER`, `MANAGED ACCESS` | `Flag` |
/// | `STRICT` (also `RETURNS NULL ON NULL INPUT`), `CALLED ON NULL INPUT` | `Flag` |
/// | `VOLATILE`, `IMMUTABLE`, `MEMOIZABLE`, `SECURE` | `Flag` |
/// | `TAG`, `CONTACT`, `ROW ACCESS POLICY` and the other policies, `DATA METRIC FUNCTION` | `Governance` |
#[derive(Debug, Clone)]
pub struct Property {
    /// In upper case, with single spaces between a clause's words.
    pub name: Identifier,
    pub value: Value,
}

#[derive(Debug, Clone)]
pub struct Value {
    pub kind: ValueKind,
    pub span: Span,
}

#[derive(Debug, Clone)]
pub enum ValueKind {
    /// A clause that has no value.
    Flag,
    /// A policy, or else tags or the like, whose details are read and dropped because nothing enforces them.
    Governance(Option<PolicyUse>),
    Text(String),
    /// As written, with its sign.
    Number(String),
    Boolean(bool),
    /// A word such as `DOWNSTREAM` or `X-SMALL`, a dotted name, or `IDENTIFIER(...)`.
    Name(Name),
    Variable(Variable),
    Stage(StagePath),
    Table(Name, Option<TimeTravel>),
    Point(TimeTravel),
    /// `('a', 'b')`, or `()`.
    List(Vec<Value>),
    /// `(TYPE = CSV SKIP_HEADER = 1)`.
    Options(Vec<Property>),
    Expression(Expression),
    Expressions(Vec<Expression>),
}

/// `policy ON (columns)`, or `policy USING (columns)`.
#[derive(Debug, Clone)]
pub struct PolicyUse {
    pub name: Name,
    /// Empty for a mask that takes only its own column.
    pub columns: Vec<Identifier>,
}

impl Property {
    pub fn span(&self) -> Span {
        self.name.span.union(self.value.span)
    }
}
