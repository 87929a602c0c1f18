//! Functions and procedures: their definitions, which overload a call means, and calls to the host's handlers.

mod define;
mod function;
mod handler;
mod overload;

use std::rc::Rc;

use lagline_engine::{DataType, Field};
use lagline_planner::{FunctionBody, Parameter};
use lagline_syntax::Statement;

pub use define::RULES;
pub use function::{Answer, FunctionCalls, Question};
pub use handler::{Handlers, HostedCall};
pub use overload::{Passed, positions, signature};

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
