//! Typed loops over Arrow buffers for the commonest calls.
//!
//! A constant takes part as a column of one row, which stands for every row. The loops also run over the slots of
//! NULLs, whose contents mean nothing. Whatever might fail is left to the row kernel.

pub(super) mod arithmetic;
pub(super) mod cast;
pub(super) mod comparison;
mod integers;
pub(super) mod temporal;
pub(super) mod text;

use arrow_array::BooleanArray;
use arrow_buffer::{BooleanBuffer, NullBuffer};

use crate::evaluate::Operand;
use crate::{Column, Data, DataType, Expr};

pub(super) fn boolean_column(values: BooleanBuffer, nulls: Option<NullBuffer>) -> Column {
    Column { data_type: DataType::Boolean, data: Data::Boolean(BooleanArray::new(values, nulls)) }
}

/// The operand at `index` as a column: of one row, if it is a constant.
fn side(call: &Expr, operands: &[Operand], index: usize) -> Option<Column> {
    operands[index].clone().into_column(call.arguments[index].data_type, 1).ok()
}

fn row_count(operands: &[Operand]) -> usize {
    operands.iter().find_map(Operand::as_column).map_or(1, Column::len)
}

/// The rows where any column among the operands is NULL.
fn any_null(operands: &[Operand]) -> Option<NullBuffer> {
    crate::keys::any_null(operands.iter().filter_map(Operand::as_column))
}

/// One loop for each shape, so that the compiler can vectorise it.
fn zip<T: Copy>(left: &[T], right: &[T], combine: impl Fn(T, T) -> T) -> Vec<T> {
    match (left, right) {
        (_, &[right]) => left.iter().map(|&left| combine(left, right)).collect(),
        (&[left], _) => right.iter().map(|&right| combine(left, right)).collect(),
        _ => left.iter().zip(right).map(|(&left, &right)| combine(left, right)).collect(),
    }
}
