//! The calls to handlers that a statement has made, with their values.

use lagline_engine::{Batch, Column, Result};

use crate::id::ObjectId;

#[derive(Clone)]
pub struct Question {
    pub function: ObjectId,
    pub arguments: Batch,
}

#[derive(Clone)]
pub struct Answer {
    pub question: Question,
    pub values: Result<Column>,
}

impl Question {
    pub(crate) fn is_same(&self, other: &Question) -> bool {
        let equal =
            |(one, other): (&Column, &Column)| one.values().zip(other.values()).all(|(a, b)| a.compare(&b).is_eq());
        (self.function, self.arguments.rows) == (other.function, other.arguments.rows)
            && self.arguments.columns.iter().zip(&other.arguments.columns).all(equal)
    }
}
