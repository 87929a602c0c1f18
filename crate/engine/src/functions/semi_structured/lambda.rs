//! FILTER, TRANSFORM and REDUCE. A lambda is evaluated for the elements of many rows at once.

use std::rc::Rc;

use crate::bounds::check_rows;
use crate::evaluate::{Operand, pick_rows};
use crate::functions::Function;
use crate::functions::Parameter::{Any, Of};
use crate::{Batch, Column, Context, DataType, Error, Expr, ExprKind, Result, Value};

pub(crate) const FUNCTIONS: &[Function] = &[
    Function::lazy(&["FILTER"], &[Of(DataType::Array), Any], |all| result(all, DataType::Array), filter),
    Function::lazy(&["TRANSFORM"], &[Of(DataType::Array), Any], |all| result(all, DataType::Array), transform),
    Function::lazy(&["REDUCE"], &[Of(DataType::Array), Any, Any], |all| result(all, all[1].data_type), reduce),
];

type Elements = Option<Rc<Vec<Value>>>;

fn result(arguments: &[Expr], data_type: DataType) -> Result<DataType> {
    match arguments.last().map(|last| &last.kind) {
        Some(ExprKind::Lambda(_)) => Ok(data_type),
        _ => Err(Error::snowflake("The last argument must be a lambda expression, such as x -> x > 0.")),
    }
}

fn filter(call: &Expr, batch: &Batch, context: &mut Context) -> Result<Operand> {
    map_elements(call, batch, context, |element, holds| (holds == Value::Boolean(true)).then(|| element.clone()))
}

fn transform(call: &Expr, batch: &Batch, context: &mut Context) -> Result<Operand> {
    map_elements(call, batch, context, |_, result| Some(result))
}

/// `keep` is given each element and what the lambda made of it.
fn map_elements(
    call: &Expr,
    batch: &Batch,
    context: &mut Context,
    keep: fn(&Value, Value) -> Option<Value>,
) -> Result<Operand> {
    let arrays = arrays(call, batch, context)?;
    let each =
        || (0..).zip(&arrays).flat_map(|(row, array)| array.iter().flat_map(|it| it.iter()).map(move |it| (row, it)));
    let rows: Vec<u32> = each().map(|(row, _)| row).collect();
    let elements = Column::from_values(DataType::Variant, each().map(|(_, element)| element))?;
    let results = apply(&call.arguments[1], batch, &rows, vec![elements], context)?;
    let mut results = (0..).map(|place| results.value(place));
    let mut rebuild =
        |array: &[Value]| Value::array(array.iter().zip(&mut results).filter_map(|(old, new)| keep(old, new)));
    let rebuilt = Vec::from_iter(arrays.iter().map(|array| array.as_ref().map_or(Value::Null, |it| rebuild(it))));
    Column::from_values(DataType::Array, &rebuilt).map(Operand::Column)
}

/// Each round takes in the next element of every array that has one.
fn reduce(call: &Expr, batch: &Batch, context: &mut Context) -> Result<Operand> {
    let arrays = arrays(call, batch, context)?;
    let initial = call.arguments[1].operand(batch, context)?;
    let start = |(row, array): (usize, &Elements)| array.as_ref().map_or(Value::Null, |_| initial.value(row));
    let mut totals = Vec::from_iter(arrays.iter().enumerate().map(start));
    let mut rows = Vec::from_iter(0..batch.rows as u32);
    for place in 0.. {
        let element = |row: &u32| arrays[*row as usize].as_ref()?.get(place);
        rows.retain(|row| element(row).is_some() && !totals[*row as usize].is_null());
        if rows.is_empty() {
            break;
        }
        let so_far = Column::from_values(call.data_type, rows.iter().map(|&row| &totals[row as usize]))?;
        // A total that grows is copied whole in each round.
        context.spend(so_far.bytes() as u64 / 8)?;
        let elements = Column::from_values(DataType::Variant, rows.iter().filter_map(element))?;
        let results = apply(&call.arguments[2], batch, &rows, vec![so_far, elements], context)?;
        rows.iter().enumerate().for_each(|(place, &row)| totals[row as usize] = results.value(place));
    }
    Column::from_values(call.data_type, &totals).map(Operand::Column)
}

fn arrays(call: &Expr, batch: &Batch, context: &mut Context) -> Result<Vec<Elements>> {
    let operand = call.arguments[0].operand(batch, context)?;
    let (mut arrays, mut elements) = (Vec::with_capacity(batch.rows), 0);
    for row in 0..batch.rows {
        let array = if let Value::Array(array) = operand.value(row) { Some(array) } else { None };
        elements += array.as_ref().map_or(0, |array| array.len() as u64);
        check_rows("A lambda expression", elements, 1)?;
        arrays.push(array);
    }
    context.spend(elements).map(|()| arrays)
}

/// The lambda's value for each of `rows`, which may repeat, with the `parameters` beside it.
fn apply(
    lambda: &Expr,
    batch: &Batch,
    rows: &[u32],
    parameters: Vec<Column>,
    context: &mut Context,
) -> Result<Operand> {
    let mut extended = pick_rows(lambda, batch, rows)?;
    extended.columns.extend(parameters);
    lambda.operand(&extended, context)
}
