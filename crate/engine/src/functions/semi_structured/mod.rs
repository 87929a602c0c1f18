//! Functions of VARIANT, OBJECT and ARRAY.

pub(super) mod address;
pub(super) mod array;
pub(super) mod array_search;
pub(super) mod kind;
pub(super) mod lambda;
pub(super) mod object;
pub(super) mod path;
pub(super) mod text;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Call, Parameter};
use crate::column::variant::check_length;
use crate::{DataType, Result, Value};

const VARIANT: Parameter = Parameter::Of(DataType::Variant);
const ARRAY: Parameter = Parameter::Of(DataType::Array);
const OBJECT: Parameter = Parameter::Of(DataType::Object);
/// A count of elements, or a position among them.
const COUNT: DataType = DataType::number(9, 0);

type Members = BTreeMap<Rc<str>, Value>;

impl<'a> Call<'a, '_> {
    fn items(&self, index: usize) -> Result<&'a [Value]> {
        match self.values.get(index) {
            Some(Value::Array(items)) => Ok(items),
            _ => Err(self.mistyped(index)),
        }
    }

    fn members(&self, index: usize) -> Result<&'a Members> {
        match self.values.get(index) {
            Some(Value::Object(members)) => Ok(members),
            _ => Err(self.mistyped(index)),
        }
    }

    /// For a function that takes NULL in some positions but not in these.
    fn is_any_null(&self, indexes: &[usize]) -> bool {
        indexes.iter().any(|&index| self.values.get(index).is_some_and(Value::is_null))
    }
}

/// A value as a VARIANT holds it: a number loses its trailing zeros.
fn held(value: &Value) -> Value {
    match value {
        Value::Number(number) => Value::Number(number.normalized()),
        other => other.clone(),
    }
}

/// Stops at the bound on length, before the memory is spent.
pub(super) fn bounded_array(items: impl IntoIterator<Item = Value>) -> Result<Value> {
    let counted = items.into_iter().enumerate().map(|(index, item)| check_length(index + 1).map(|()| item));
    Ok(Value::Array(Rc::new(counted.collect::<Result<_>>()?)))
}
