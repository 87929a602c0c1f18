//! The variables of the running script.

use std::rc::Rc;

use lagline_engine::functions::{CastKind, cast};
use lagline_engine::{Code, Error, Expr, Result, Settings, cast_value};
use lagline_planner::{Constant, place};
use lagline_syntax::Identifier;

use super::cursor::Cursor;
use crate::output::Output;

/// The state of every declared exception, and the numbers that one may have. The first is the default.
const DECLARED_STATE: &str = "P0001";
const DECLARED_NUMBERS: std::ops::RangeInclusive<i32> = -20_999..=-20_000;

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

/// Told from another of the same name by its address.
pub struct Declared {
    pub name: String,
    pub error: Error,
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

    pub(crate) fn mark(&self) -> usize {
        self.0.len()
    }

    /// Removes, and returns, what was declared after `mark`.
    pub(crate) fn cut(&mut self, mark: usize) -> Locals {
        Locals(self.0.split_off(mark.min(self.0.len())))
    }

    pub(crate) fn restore(&mut self, mut cut: Locals) {
        self.0.append(&mut cut.0);
    }

    pub(crate) fn declare(&mut self, name: &str, slot: Slot) {
        self.0.push((name.into(), slot));
    }

    /// The values of `?`, which are named by their numbers.
    pub fn bind(&mut self, values: Vec<Constant>) {
        (1_u32..).zip(values).for_each(|(number, value)| self.declare(&number.to_string(), Slot::Value(value)));
    }

    pub(crate) fn find_before(&self, mark: usize, name: &str) -> Option<&Slot> {
        self.0.iter().take(mark).rev().find(|(declared, _)| declared == name).map(|(_, slot)| slot)
    }

    pub(crate) fn find_mut(&mut self, name: &str) -> Option<&mut Slot> {
        self.0.iter_mut().rev().find(|(declared, _)| declared == name).map(|(_, slot)| slot)
    }

    pub(crate) fn slot(&mut self, name: &Identifier) -> Result<&mut Slot> {
        let unknown = || Error::coded(Code::INVALID_IDENTIFIER, format!("invalid identifier '{}'", name.text));
        self.find_mut(&name.text).ok_or_else(|| unknown().at(place(name.span)))
    }

    pub(crate) fn assign(&mut self, name: &Identifier, value: Constant, settings: &Settings) -> Result<()> {
        let Slot::Value(variable) = self.slot(name)? else {
            return Err(wrong_kind(name, "a variable that holds a value"));
        };
        *variable = converted(value, variable.data_type, CastKind::Explicit, settings)?;
        Ok(())
    }
}

pub fn wrong_kind(name: &Identifier, wanted: &str) -> Error {
    Error::snowflake(format!("{} is not {wanted}.", name.text)).at(place(name.span))
}

pub fn converted(
    from: Constant,
    to: lagline_engine::DataType,
    kind: CastKind,
    settings: &Settings,
) -> Result<Constant> {
    cast(Expr::column(0, from.data_type), to, kind)?;
    Ok(Constant { value: cast_value(&from.value, from.data_type, to, settings)?, data_type: to })
}

/// The cells of a row. Past the last one they are NULL.
pub fn row_of(output: &Output, row: usize) -> impl Iterator<Item = Constant> {
    output.fields.iter().zip(&output.batch.columns).map(move |(field, column)| Constant {
        value: if row < column.len() { column.value(row) } else { Default::default() },
        data_type: field.data_type,
    })
}

impl Declared {
    pub(crate) fn new(name: &Identifier, number: Option<i64>, message: Option<&str>) -> Result<Rc<Declared>> {
        let number = i32::try_from(number.unwrap_or((*DECLARED_NUMBERS.end()).into())).ok();
        let number = number.filter(|number| DECLARED_NUMBERS.contains(number));
        let number =
            number.ok_or_else(|| Error::snowflake("An exception's number must lie between -20999 and -20000."))?;
        let error = Error::coded(Code::new(number, DECLARED_STATE), message.unwrap_or_default());
        Ok(Rc::new(Declared { name: name.text.clone(), error }))
    }
}
