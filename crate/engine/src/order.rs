//! The order and equality of values, as SQL sees them.

use std::borrow::Cow;
use std::cmp::Ordering;

use crate::collation::Rules;
use crate::{DataType, Decimal, Timestamp, Value};

impl Value {
    /// SQL's order. Values of different kinds, as in a VARIANT, go by kind; NULL is the largest.
    pub fn compare(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Boolean(left), Value::Boolean(right)) => left.cmp(right),
            (Value::Number(left), Value::Number(right)) => left.compare(*right),
            (Value::Float(left), Value::Float(right)) => compare_floats(*left, *right),
            (Value::Number(left), Value::Float(right)) => compare_floats(left.to_f64(), *right),
            (Value::Float(left), Value::Number(right)) => compare_floats(*left, right.to_f64()),
            (Value::Text(left), Value::Text(right)) => left.cmp(right),
            (Value::Binary(left), Value::Binary(right)) => left.cmp(right),
            (Value::Date(left), Value::Date(right)) => left.cmp(right),
            (Value::Time(left), Value::Time(right)) => left.cmp(right),
            (Value::Timestamp(left), Value::Timestamp(right)) => left.nanos.cmp(&right.nanos),
            (Value::Array(left), Value::Array(right)) => {
                let mut orders = left.iter().zip(right.iter()).map(|(left, right)| left.compare(right));
                orders.find(|order| order.is_ne()).unwrap_or(left.len().cmp(&right.len()))
            }
            (Value::Object(left), Value::Object(right)) => {
                let pairs = left.iter().zip(right.iter());
                let mut orders = pairs.map(|(left, right)| left.0.cmp(right.0).then_with(|| left.1.compare(right.1)));
                orders.find(|order| order.is_ne()).unwrap_or(left.len().cmp(&right.len()))
            }
            _ => self.rank().cmp(&other.rank()),
        }
    }

    /// What stands for it among the values of its type: a text with a collation is compared by its key.
    pub(crate) fn as_compared(&self, data_type: DataType) -> Cow<'_, Value> {
        match (self, data_type.collation()) {
            (Value::Text(text), collation) if collation.is_some() => Cow::Owned(Rules::new(collation).key(text).into()),
            _ => Cow::Borrowed(self),
        }
    }

    /// [`Value::compare`] for two values of `data_type`.
    pub(crate) fn compare_as(&self, other: &Value, data_type: DataType) -> Ordering {
        self.as_compared(data_type).compare(&other.as_compared(data_type))
    }

    pub(crate) fn rank(&self) -> u8 {
        match self {
            Value::Boolean(_) => 0,
            Value::Number(_) | Value::Float(_) => 1,
            Value::Text(_) => 2,
            Value::Binary(_) => 3,
            Value::Date(_) => 4,
            Value::Time(_) => 5,
            Value::Timestamp(_) => 6,
            Value::Object(_) => 7,
            Value::Array(_) => 8,
            Value::JsonNull => 9,
            Value::Null => 10,
        }
    }

    /// The one representation that all equal VARIANTs share.
    pub fn canonical(&self) -> Value {
        match self {
            Value::Number(number) => Value::Number(number.normalized()),
            Value::Float(float) => {
                Decimal::parse_exact(&float.to_string()).map_or(Value::Float(canonical_float(*float)), Value::Number)
            }
            Value::Timestamp(stamp) => Value::Timestamp(Timestamp { offset_minutes: 0, ..*stamp }),
            Value::Array(items) => Value::array(items.iter().map(Value::canonical)),
            Value::Object(members) => {
                Value::object(members.iter().map(|(key, value)| (key.clone(), value.canonical())))
            }
            other => other.clone(),
        }
    }
}

/// NaN equals itself and is above infinity; the two zeros are equal.
pub(crate) fn compare_floats(left: f64, right: f64) -> Ordering {
    left.partial_cmp(&right).unwrap_or_else(|| left.is_nan().cmp(&right.is_nan()))
}

/// One zero and one NaN.
pub(crate) fn canonical_float(value: f64) -> f64 {
    if value.is_nan() { f64::NAN } else { value + 0.0 }
}
