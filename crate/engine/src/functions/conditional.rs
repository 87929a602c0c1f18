//! CASE, and the functions that choose among their arguments.

use super::Parameter::{Any, Boolean, Float, Numeric};
use super::registry::apply;
use super::{Call, CastKind, Function, cast, unify};
use crate::evaluate::{Choices, Operand, evaluate_rows};
use crate::{Batch, Context, DataType, Error, Expr, ExprKind, Result, Value};

/// Copying an argument at each level of nesting doubles the size of an expression.
const MAX_COPIED_PARTS: usize = 100_000;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::rewrite(&["IFF"], &[Boolean, Any, Any], |mut arguments| {
        let data_type = unify(&mut arguments[1..])?;
        Ok(Expr::new(ExprKind::Case, arguments, data_type))
    }),
    Function::lazy(&["COALESCE"], &[Any, Any], |all| unify(all), coalesce).variadic().infallible(),
    Function::rewrite(&["IFNULL", "NVL"], &[Any, Any], |arguments| apply("COALESCE", arguments)),
    Function::rewrite(&["NVL2"], &[Any, Any, Any], |mut arguments| {
        let is_null = apply("IS NULL", [arguments.remove(0)])?;
        arguments.push(is_null);
        arguments.reverse();
        apply("IFF", arguments)
    }),
    Function::rewrite(&["NULLIF"], &[Any, Any], null_if),
    Function::rewrite(&["NULLIFZERO"], &[Numeric], |arguments| null_if(with_zero(arguments))),
    Function::rewrite(&["ZEROIFNULL"], &[Numeric], |arguments| apply("COALESCE", with_zero(arguments))),
    Function::rewrite(&["DECODE"], &[Any, Any, Any], decode).variadic(),
    extreme(&["GREATEST"], greatest),
    extreme(&["LEAST"], least),
    extreme(&["GREATEST_IGNORE_NULLS"], greatest).null_aware(),
    extreme(&["LEAST_IGNORE_NULLS"], least).null_aware(),
    Function::rewrite(&["BOOLAND"], &[Any, Any], |arguments| apply("AND", truth_values(arguments)?)),
    Function::rewrite(&["BOOLOR"], &[Any, Any], |arguments| apply("OR", truth_values(arguments)?)),
    Function::rewrite(&["BOOLXOR"], &[Any, Any], |arguments| apply("<>", truth_values(arguments)?)),
    Function::rewrite(&["BOOLNOT"], &[Any], |arguments| apply("NOT", truth_values(arguments)?)),
    Function::new(&["REGR_VALX"], &[Float, Float], DataType::Float, |call| Ok(call.values[1].clone())).infallible(),
    Function::new(&["REGR_VALY"], &[Float, Float], DataType::Float, |call| Ok(call.values[0].clone())).infallible(),
];

/// A searched CASE: each branch is a condition and its result.
pub fn case(branches: Vec<(Expr, Expr)>, otherwise: Option<Expr>) -> Result<Expr> {
    let (conditions, mut results): (Vec<_>, Vec<_>) = branches.into_iter().unzip();
    results.push(otherwise.unwrap_or_else(|| Expr::constant(Value::Null)));
    let data_type = unify(&mut results)?;
    let mut results = results.into_iter();
    let mut arguments = Vec::new();
    for (condition, result) in conditions.into_iter().zip(&mut results) {
        arguments.extend([cast(condition, DataType::Boolean, CastKind::Implicit)?, result]);
    }
    arguments.extend(results);
    Ok(Expr::new(ExprKind::Case, arguments, data_type))
}

fn coalesce(call: &Expr, batch: &Batch, context: &mut Context) -> Result<Operand> {
    let mut choices = Choices::new(call.data_type, batch.rows);
    for argument in &call.arguments {
        let operand = evaluate_rows(argument, &choices.open, batch, context)?;
        let rows = &operand.present(batch.rows) & &choices.open;
        choices.choose(operand, rows);
    }
    choices.choose(Operand::Constant(Value::Null), choices.open.clone());
    choices.finish()
}

fn null_if(arguments: Vec<Expr>) -> Result<Expr> {
    check_copies(&arguments[0], 2)?;
    let kept = arguments[0].clone();
    apply("IFF", [apply("=", arguments)?, Expr::constant(Value::Null), kept])
}

fn decode(arguments: Vec<Expr>) -> Result<Expr> {
    let (pairs, default) = arguments[1..].as_chunks();
    check_copies(&arguments[0], pairs.len())?;
    let branch = |[search, result]: &[Expr; 2]| {
        Ok((apply("EQUAL_NULL", [arguments[0].clone(), search.clone()])?, result.clone()))
    };
    case(pairs.iter().map(branch).collect::<Result<_>>()?, default.first().cloned())
}

fn check_copies(expr: &Expr, copies: usize) -> Result<()> {
    let mut parts = 0_usize;
    expr.walk(&mut |_| parts = parts.saturating_add(copies));
    if parts > MAX_COPIED_PARTS {
        return Err(Error::limit("This expression is too large: nest fewer calls to NULLIF and DECODE."));
    }
    Ok(())
}

fn with_zero(mut arguments: Vec<Expr>) -> Vec<Expr> {
    arguments.push(Expr::constant(0_i64));
    arguments
}

/// These functions round a number first, so 0.4 is FALSE.
fn truth_values(arguments: Vec<Expr>) -> Result<Vec<Expr>> {
    let truth = |argument: Expr| {
        let rounded = if argument.data_type.is_numeric() { apply("ROUND", [argument])? } else { argument };
        cast(rounded, DataType::Boolean, CastKind::Implicit)
    };
    arguments.into_iter().map(truth).collect()
}

const fn extreme(names: &'static [&'static str], kernel: fn(&mut Call) -> Result<Value>) -> Function {
    Function::resolved(names, &[Any], |all| unify(all), kernel).variadic().infallible()
}

fn greatest(call: &mut Call) -> Result<Value> {
    let present = call.values.iter().filter(|value| !value.is_null());
    Ok(present.max_by(|left, right| left.compare_as(right, call.expr.data_type)).cloned().unwrap_or_default())
}

/// NULL is the largest value, so it wins only when there is nothing else.
fn least(call: &mut Call) -> Result<Value> {
    Ok(call
        .values
        .iter()
        .min_by(|left, right| left.compare_as(right, call.expr.data_type))
        .cloned()
        .unwrap_or_default())
}
