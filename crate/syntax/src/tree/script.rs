//! Snowflake Scripting. In its expressions a bare name is a variable; in SQL statements a variable is `:name`.

use std::rc::Rc;

use crate::{DataType, Expression, Identifier, Query, Span, Statement};

/// Shared, so that a suspended run can hold its place in one.
pub type Steps = Rc<[Step]>;

/// `[DECLARE ...] BEGIN ... [EXCEPTION ...] END`.
#[derive(Debug)]
pub struct Block {
    pub declarations: Vec<Declaration>,
    pub body: Steps,
    pub handlers: Vec<Handler>,
}

#[derive(Debug)]
pub struct Declaration {
    pub name: Identifier,
    pub kind: DeclarationKind,
}

#[derive(Debug)]
pub enum DeclarationKind {
    Variable {
        data_type: Option<DataType>,
        value: Option<Expression>,
    },
    Cursor(Rows),
    ResultSet(Option<Rc<Statement>>),
    /// `RESULTSET DEFAULT ASYNC (statement)`.
    AsyncResultSet(Rc<Statement>),
    /// `EXCEPTION [(code, 'message')]`.
    Exception {
        code: Option<i64>,
        message: Option<String>,
    },
}

/// Where a cursor, a loop or `RETURN TABLE` gets its rows.
#[derive(Debug)]
pub enum Rows {
    /// A cursor or a result set.
    Variable(Identifier),
    Statement(Rc<Statement>),
}

/// `WHEN name [OR name ...] [EXIT | CONTINUE] THEN ...`.
#[derive(Debug)]
pub struct Handler {
    /// Declared exceptions, `STATEMENT_ERROR`, `EXPRESSION_ERROR` or `OTHER`.
    pub exceptions: Vec<Identifier>,
    pub continues: bool,
    pub body: Steps,
}

#[derive(Debug)]
pub struct Step {
    pub kind: StepKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StepKind {
    /// Any SQL statement but a block.
    Sql(Rc<Statement>),
    Block(Rc<Block>),
    /// `SELECT ... INTO :a, :b FROM ...`; the query no longer has the clause.
    SelectInto {
        query: Query,
        variables: Vec<Identifier>,
    },
    Let(Declaration),
    Assign {
        variable: Identifier,
        value: Assigned,
    },
    /// `IF` and `CASE`. With an operand, each branch's condition is a value to compare it with.
    Branch {
        operand: Option<Expression>,
        branches: Vec<(Expression, Steps)>,
        otherwise: Option<Steps>,
    },
    Loop(Rc<Loop>),
    /// `BREAK` or `EXIT`, with a label or none.
    Break(Option<Identifier>),
    /// `CONTINUE` or `ITERATE`, with a label or none.
    Continue(Option<Identifier>),
    Open {
        cursor: Identifier,
        using: Vec<Expression>,
    },
    Fetch {
        cursor: Identifier,
        variables: Vec<Identifier>,
    },
    Close(Identifier),
    /// `[result_set :=] ASYNC (statement)`.
    Async {
        statement: Rc<Statement>,
        result_set: Option<Identifier>,
    },
    /// `AWAIT result_set`, or `AWAIT ALL`.
    Await(Option<Identifier>),
    Cancel(Identifier),
    Return(Option<Expression>),
    /// `RETURN TABLE(rows)`, also through `RESULTSET_FROM_CURSOR`.
    ReturnTable(Rows),
    /// Without a name, raises again the exception being handled.
    Raise(Option<Identifier>),
    Null,
}

#[derive(Debug)]
pub enum Assigned {
    /// `(SELECT ...)` comes as an `Expr::Subquery`: only the variable's type says whether it is a value or rows.
    Expression(Expression),
    /// `(EXECUTE IMMEDIATE ...)`, `(CALL ...)`, `(SHOW ...)` and other statements in parentheses.
    Statement(Rc<Statement>),
}

#[derive(Debug)]
pub struct Loop {
    pub kind: LoopKind,
    pub body: Steps,
    pub label: Option<Identifier>,
}

#[derive(Debug)]
pub enum LoopKind {
    Forever,
    While(Expression),
    /// `REPEAT ... UNTIL (condition)`.
    Until(Expression),
    Counter {
        variable: Identifier,
        reverse: bool,
        low: Expression,
        high: Expression,
    },
    Rows {
        variable: Identifier,
        rows: Rows,
    },
}
