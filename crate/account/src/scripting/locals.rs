//! The variables of the running script.

use std::rc::Rc;

use lagline_engine::functions::{CastKind, cast};
use lagline_engine::{Code, Error, Expr, Result, Settings, cast_value};
use lagline_planner::{Constant, place};
use lagline_syntax::Identifier;

use super::cursor::Cursor;
use super::exception::Declared;
use crate::run::Output;

/// Innermost last, so a scope ends by cutting the list back to its former length.
#[derive(Clone, Default)]
pub struct Locals(Vec<(String, Slot)>);

#[derive(Clone)]
pub enum Slot {
    Value(Constant),
    /// The row that a FOR loop has reached.
    Record(Vec<(String, Constant)>),
    ResultSet(Option<Output>),
    Cursor(Cursor),
    Exception(Rc<Declared>),
}

impl Locals {
    /// `name`, or `record.field`.
    pub fn value(&self, name: &[String]) -> Option<Constant> {
        match (self.find_before(self.mark(), name.first()?)?, &name[1..]) {
            (Slot::Value(value), []) => Some(value.clone()),
            (Slot::Record(fields), [wanted]) => {
                fields.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.clone())
            }
            _ => None,
        }
    }

    pub(super) fn mark(&self) -> usize {
        self.0.len()
    }

    /// Removes, and returns, what was declared after `mark`.
    pub(super) fn cut(&mut self, mark: usize) -> Locals {
        Locals(self.0.split_off(mark.min(self.0.len())))
    }

    pub(super) fn restore(&mut self, mut cut: Locals) {
        self.0.append(&mut cut.0);
    }

    pub(super) fn declare(&mut self, name: &str, slot: Slot) {
        self.0.push((name.into(), slot));
    }

    /// The values of `?`, which are named by their numbers.
    pub fn bind(&mut self, values: Vec<Constant>) {
        (1_u32..).zip(values).for_each(|(number, value)| self.declare(&number.to_string(), Slot::Value(value)));
    }

    pub(super) fn find_before(&self, mark: usize, name: &str) -> Option<&Slot> {
        self.0.iter().take(mark).rev().find(|(declared, _)| declared == name).map(|(_, slot)| slot)
    }

    pub(super) fn find_mut(&mut self, name: &str) -> Option<&mut Slot> {
        self.0.iter_mut().rev().find(|(declared, _)| declared == name).map(|(_, slot)| slot)
    }

    pub(super) fn slot(&mut self, name: &Identifier) -> Result<&mut Slot> {
        let unknown = || Error::coded(Code::INVALID_IDENTIFIER, format!("invalid identifier '{}'", name.text));
        self.find_mut(&name.text).ok_or_else(|| unknown().at(place(name.span)))
    }

    pub(super) fn assign(&mut self, name: &Identifier, value: Constant, settings: &Settings) -> Result<()> {
        let Slot::Value(variable) = self.slot(name)? else {
            return Err(wrong_kind(name, "a variable that holds a value"));
        };
        *variable = converted(value, variable.data_type, CastKind::Explicit, settings)?;
        Ok(())
    }
}

pub(super) fn wrong_kind(name: &Identifier, wanted: &str) -> Error {
    Error::snowflake(format!("{} is not {wanted}.", name.text)).at(place(name.span))
}

pub(super) fn converted(
    from: Constant,
    to: lagline_engine::DataType,
    kind: CastKind,
    settings: &Settings,
) -> Result<Constant> {
    cast(Expr::column(0, from.data_type), to, kind)?;
    Ok(Constant { value: cast_value(&from.value, from.data_type, to, settings)?, data_type: to })
}

/// The cells of a row. Past the last one they are NULL.
pub(super) fn row_of(output: &Output, row: usize) -> impl Iterator<Item = Constant> {
    output.fields.iter().zip(&output.batch.columns).map(move |(field, column)| Constant {
        value: if row < column.len() { column.value(row) } else { Default::default() },
        data_type: field.data_type,
    })
}
