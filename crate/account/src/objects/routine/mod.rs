//! Functions and procedures: their definitions, and which overload a call means.

mod overload;

use std::rc::Rc;

use lagline_engine::{DataType, Field};
use lagline_planner::{FunctionBody, Parameter};
use lagline_syntax::Statement;

use crate::catalog::{Rule, Shape};
use crate::id::ObjectId;

pub(crate) use overload::{Passed, choose_routine, positions};

pub const RULES: &[Rule] = &[
    Rule::new("LANGUAGE", Shape::Word(&["SQL", "JAVASCRIPT", "PYTHON", "JAVA", "SCALA"])).fixed(),
    Rule::new("EXECUTE AS", Shape::Word(&["OWNER", "CALLER"])),
    Rule::new("STRICT", Shape::Boolean).fixed(),
    Rule::new("CALLED ON NULL INPUT", Shape::Boolean).fixed(),
    Rule::new("VOLATILE", Shape::Boolean).fixed(),
    Rule::new("IMMUTABLE", Shape::Boolean).fixed(),
    Rule::new("MEMOIZABLE", Shape::Boolean).fixed(),
    Rule::new("REQUEST_TRANSLATOR", Shape::Unsupported),
    Rule::new("RESPONSE_TRANSLATOR", Shape::Unsupported),
    Rule::unenforced("SECURE"),
    Rule::unenforced("COPY GRANTS").fixed(),
    Rule::unenforced("LOG_LEVEL"),
    Rule::unenforced("TRACE_LEVEL"),
    // These describe code that does not run here, which one notice says for them all.
    Rule::new("RUNTIME_VERSION", Shape::Clause).fixed(),
    Rule::new("PACKAGES", Shape::Clause).fixed(),
    Rule::new("IMPORTS", Shape::Clause).fixed(),
    Rule::new("HANDLER", Shape::Clause).fixed(),
    Rule::new("TARGET_PATH", Shape::Clause).fixed(),
    Rule::new("EXTERNAL_ACCESS_INTEGRATIONS", Shape::Clause),
    Rule::new("SECRETS", Shape::Clause),
    Rule::new("API_INTEGRATION", Shape::Clause),
    Rule::new("HEADERS", Shape::Clause),
    Rule::new("CONTEXT_HEADERS", Shape::Clause),
    Rule::new("MAX_BATCH_ROWS", Shape::Clause),
    Rule::new("COMPRESSION", Shape::Clause),
];

#[derive(Clone)]
pub struct Routine {
    pub parameters: Vec<Parameter>,
    pub returns: Returns,
    pub body: Body,
    /// The body as written. Empty if the code is in a staged file.
    pub text: Rc<str>,
}

#[derive(Clone)]
pub enum Returns {
    Value(DataType),
    /// Empty if a procedure leaves the columns open.
    Table(Vec<Field>),
}

#[derive(Clone)]
pub enum Body {
    SqlFunction(FunctionBody),
    SqlProcedure(Rc<Statement>),
    /// In another language, or behind a URL. That code never runs: a handler that the host has registered stands in.
    Hosted,
}

/// A function that the engine asks us to evaluate.
#[derive(Clone, PartialEq)]
pub enum External {
    NextValue(ObjectId),
    /// A function that the host stands in for.
    Handler(ObjectId),
}

impl Routine {
    pub fn is_hosted(&self) -> bool {
        matches!(self.body, Body::Hosted)
    }
}

impl Returns {
    /// Snowflake does not hold the text that a procedure returns to its declared length.
    pub fn held_as(declared: DataType) -> DataType {
        if matches!(declared, DataType::Varchar { .. }) { DataType::VARCHAR } else { declared }
    }
}
