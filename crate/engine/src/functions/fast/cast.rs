//! Casts of whole columns.

use arrow_array::Float64Array;

use super::integers::Integers;
use crate::decimal::power_of_ten;
use crate::evaluate::Operand;
use crate::order::canonical_float;
use crate::temporal::calendar::NANOS_PER_DAY;
use crate::{Column, Data, DataType, Expr};

pub fn cast(call: &Expr, operands: &[Operand]) -> Option<Column> {
    use DataType::*;
    let column = operands[0].as_column()?;
    let (from, to) = (call.arguments[0].data_type, call.data_type);
    let unchanged = |fits: bool| fits.then(|| Column { data_type: to, data: column.data.clone() });
    let integers = match (from, to, &column.data) {
        (Varchar { length: from, .. }, Varchar { length, .. }, Data::Text(array)) => {
            return unchanged(from <= length || array.offsets().lengths().all(|bytes| bytes <= length as usize));
        }
        (Array | Object, Variant, _) => return unchanged(true),
        (
            Time { precision: from } | Timestamp { precision: from, .. },
            Time { precision } | Timestamp { precision, .. },
            _,
        ) => {
            return unchanged(call.arguments[0].data_type.name() == to.name() && from <= precision);
        }
        (Number { scale, .. }, Float, _) => return to_float(column, scale),
        (Number { .. }, Number { precision, scale }, _) => {
            let widens = from.whole_digits() <= to.whole_digits() && from.scale() <= scale;
            Integers::of(column)?.rescaled(from.scale(), scale).filter(|values| widens || values.fit(precision))?
        }
        (Date, DataType::TIMESTAMP_NTZ, _) => Integers::of(column)?.times(&Integers::constant(NANOS_PER_DAY.into()))?,
        (DataType::TIMESTAMP_NTZ, Date, Data::Narrow(array)) => {
            Integers::Narrow(array.values().iter().map(|nanos| nanos.div_euclid(NANOS_PER_DAY)).collect())
        }
        _ => return None,
    };
    Some(integers.into_column(to, column.nulls().cloned()))
}

/// ROUND of a NUMBER to the constant scale that is its result's.
pub fn round(call: &Expr, operands: &[Operand]) -> Option<Column> {
    let scale = match operands {
        [_] => 0,
        [_, Operand::Constant(scale)] => scale.as_integer()?,
        _ => return None,
    };
    let is_cast = matches!(call.data_type, DataType::Number { .. }) && scale >= call.data_type.scale().into();
    if is_cast { cast(call, operands) } else { None }
}

pub fn comparable(_: &Expr, operands: &[Operand]) -> Option<Column> {
    let column = operands[0].as_column()?;
    let Data::Float(array) = &column.data else { return None };
    Some(float_column(array.values().iter().map(|&value| canonical_float(value)).collect(), column))
}

fn to_float(column: &Column, scale: u8) -> Option<Column> {
    let integers = Integers::of(column)?;
    // One division rounds correctly while both of its operands are exact.
    let is_exact = scale == 0 || (scale <= 22 && integers.bits() <= 53);
    let (Integers::Narrow(values), true) = (integers, is_exact) else { return None };
    let unit = power_of_ten(scale) as f64;
    Some(float_column(values.iter().map(|&value| value as f64 / unit).collect(), column))
}

fn float_column(values: Vec<f64>, source: &Column) -> Column {
    Column { data_type: DataType::Float, data: Data::Float(Float64Array::new(values.into(), source.nulls().cloned())) }
}
