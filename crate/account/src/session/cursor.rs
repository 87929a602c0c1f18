//! A script's cursor.

use std::rc::Rc;

use lagline_planner::Constant;
use lagline_syntax::{Identifier, Rows, Statement};

use super::locals::row_of;
use crate::output::Output;

#[derive(Clone, Default)]
pub struct Cursor {
    /// `None` for the cursor that a loop makes for itself.
    origin: Option<Origin>,
    /// While it is open.
    rows: Option<Output>,
    next: usize,
}

#[derive(Clone)]
pub enum Origin {
    Statement(Rc<Statement>),
    ResultSet(Identifier),
}

impl From<&Rows> for Cursor {
    fn from(rows: &Rows) -> Cursor {
        let origin = match rows {
            Rows::Statement(statement) => Origin::Statement(statement.clone()),
            Rows::Variable(name) => Origin::ResultSet(name.clone()),
        };
        Cursor { origin: Some(origin), ..Cursor::default() }
    }
}

impl Cursor {
    pub fn over(rows: Output) -> Cursor {
        Cursor { rows: Some(rows), ..Cursor::default() }
    }

    pub fn origin(&self) -> Option<&Origin> {
        self.origin.as_ref()
    }

    /// All of them, while it is open.
    pub fn rows(&self) -> Option<&Output> {
        self.rows.as_ref()
    }

    pub fn open(&mut self, rows: Output) {
        (self.rows, self.next) = (Some(rows), 0);
    }

    /// Gives the position that it was at, which may be past the last row.
    pub fn advance(&mut self) -> usize {
        self.next += 1;
        self.next - 1
    }

    pub fn is_open(&self) -> bool {
        self.rows.is_some()
    }

    pub fn close(&mut self) {
        self.rows = None;
    }

    /// Each cell with its column's name. `None` at the end, or if it is closed.
    pub fn next_row(&mut self) -> Option<Vec<(String, Constant)>> {
        let rows = self.rows.as_ref().filter(|rows| self.next < rows.batch.rows)?;
        self.next += 1;
        Some(rows.fields.iter().map(|field| field.name.clone()).zip(row_of(rows, self.next - 1)).collect())
    }
}
