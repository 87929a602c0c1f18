//! Cursors and result sets.

use lagline_engine::{Error, Result};
use lagline_planner::place;
use lagline_syntax::{Expression, Identifier, Rows};

use super::interpreter::{Destination, Machine, Next};
use crate::output::Output;
use crate::session::{Cursor, Origin, Slot, row_of, wrong_kind};

impl Machine<'_> {
    pub(super) fn cursor(&mut self, name: &Identifier) -> Result<&mut Cursor> {
        match self.locals().slot(name)? {
            Slot::Cursor(cursor) => Ok(cursor),
            _ => Err(wrong_kind(name, "a cursor")),
        }
    }

    pub(super) fn close_if_cursor(&mut self, name: &str) {
        if let Some(Slot::Cursor(cursor)) = self.locals().find_mut(name) {
            cursor.close();
        }
    }

    /// Sends a cursor's rows to `destination`, running its query if it has one.
    pub(super) fn open(&mut self, name: &Identifier, using: &[Expression], destination: Destination) -> Result<Next> {
        match self.cursor(name)?.origin().cloned() {
            Some(Origin::Statement(statement)) => {
                let binds = using.iter().map(|value| self.evaluate(value)).collect::<Result<_>>()?;
                Ok(Next::Execute { statement, binds, destination })
            }
            Some(Origin::ResultSet(result_set)) => {
                self.rows_of(&result_set).and_then(|rows| self.deliver(destination, rows))
            }
            None => Err(wrong_kind(name, "a declared cursor")),
        }
    }

    /// All the rows of a result set or an open cursor.
    pub(super) fn rows_of(&mut self, name: &Identifier) -> Result<Output> {
        match self.locals().slot(name)? {
            Slot::ResultSet(Some(rows)) => Ok(rows.clone()),
            Slot::Cursor(cursor) if let Some(rows) = cursor.rows() => Ok(rows.clone()),
            Slot::ResultSet(None) => {
                Err(Error::snowflake(format!("RESULTSET {} has no query yet.", name.text)).at(place(name.span)))
            }
            Slot::Cursor(_) => Err(Error::snowflake(format!("CURSOR {} is not open.", name.text)).at(place(name.span))),
            _ => Err(wrong_kind(name, "a cursor or a result set")),
        }
    }

    pub(super) fn store_rows(&mut self, name: &Identifier, rows: Output) -> Result<()> {
        match self.locals().slot(name)? {
            Slot::ResultSet(held) => *held = Some(rows),
            Slot::Cursor(cursor) => cursor.open(rows),
            _ => return Err(wrong_kind(name, "a cursor or a result set")),
        }
        Ok(())
    }

    /// Past the last row, the variables become NULL. Spare variables and spare columns are left alone.
    pub(super) fn fetch(&mut self, name: &Identifier, variables: &[Identifier]) -> Result<()> {
        let (rows, row) = (self.rows_of(name)?, self.cursor(name)?.advance());
        variables.iter().zip(row_of(&rows, row)).try_for_each(|(variable, value)| self.assign(variable, value))
    }

    pub(super) fn return_table(&mut self, rows: &Rows) -> Result<Next> {
        match rows {
            Rows::Variable(name) => self.rows_of(name).map(Next::Return),
            Rows::Statement(statement) => Ok(Next::execute(statement, Destination::Caller)),
        }
    }
}
