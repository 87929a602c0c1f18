//! Columns as a query sees them.

use std::rc::Rc;

use lagline_engine::DataType;

use crate::clock::Relative;
use crate::facts::Slot;

/// More than a table can have, so a query that doubles its columns at each step stays cheap.
pub const MOST_COLUMNS: usize = 2000;

/// What an expression gives.
#[derive(Clone)]
pub struct Term {
    pub slot: Slot,
    /// Known from a declaration or a cast. The slot may be that of the value before the cast.
    pub data_type: Option<DataType>,
    /// As SQL.
    pub literal: Option<String>,
    pub clock: Option<Rc<Relative>>,
    /// The length of the periods that a moment is rounded to, or zero.
    pub rounding: f64,
    pub grain: Grain,
    pub is_of_stream: bool,
}

/// What the queries so far have done to the number of rows that share a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Grain {
    /// Nothing, so it repeats only if it does in its table.
    Source,
    /// A join may have repeated it.
    Joined,
    /// The rows that shared it have become one.
    Merged,
}

#[derive(Clone)]
pub struct Column {
    pub name: String,
    pub term: Term,
}

#[derive(Clone, Default)]
pub struct Relation {
    pub columns: Vec<Column>,
    /// The tables whose further columns it has too, as after a star.
    pub open: Vec<usize>,
}

/// What the names in an expression can stand for.
#[derive(Default)]
pub struct Scope<'a> {
    /// Each under its alias or its own name.
    pub sources: Vec<(String, Relation)>,
    pub aliases: Vec<Column>,
    pub outer: Option<&'a Scope<'a>>,
}

impl Term {
    pub fn new(slot: Slot) -> Term {
        Term {
            slot,
            data_type: None,
            literal: None,
            clock: None,
            rounding: 0.0,
            grain: Grain::Source,
            is_of_stream: false,
        }
    }
}

pub fn find(columns: &[Column], name: &str) -> Option<Term> {
    columns.iter().find(|column| column.name == name).map(|column| column.term.clone())
}

impl<'a> Scope<'a> {
    pub fn inside(outer: &'a Scope<'a>) -> Scope<'a> {
        Scope { outer: Some(outer), ..Scope::default() }
    }
}

pub fn names_of(relation: &Relation) -> Vec<String> {
    relation.columns.iter().map(|column| column.name.clone()).collect()
}
