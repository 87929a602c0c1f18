//! The arithmetic operators, with Snowflake's result types.

use super::Parameter::{Any, Numeric};
use super::coercion::{convert, text_as_number};
use super::fast::arithmetic as fast;
use super::function::invalid_types;
use super::{Call, Function};
use crate::decimal::division_by_zero;
use crate::{DataType, Decimal, Expr, Result, Span, Value, temporal};

pub(super) const OPERATORS: &[Function] = &[
    Function::rewrite(&["+"], &[Any, Any], |arguments| date_or_number(&ADD, arguments)),
    Function::rewrite(&["-"], &[Any, Any], |arguments| date_or_number(&SUBTRACT, arguments)),
    Function::resolved(&["*"], &[Any, Any], product_type, |call| {
        let scale = call.expr.data_type.scale();
        compute(call, |left, right| left * right, |left, right| left.multiply(right, scale))
    })
    .fails_if(can_overflow)
    .with_fast_path(fast::multiply),
    Function::resolved(&["/"], &[Any, Any], quotient_type, divide)
        .fails_if(|call| can_overflow(call) || can_divide_by_zero(call))
        .with_fast_path(fast::divide),
    Function::resolved(&["%"], &[Any, Any], remainder_type, |call| {
        check_divisor(call)?;
        compute(call, libm::fmod, Decimal::remainder)
    })
    .fails_if(can_divide_by_zero)
    .with_fast_path(fast::remainder),
    // A negative number is written as a negation, and many functions want it as a literal.
    Function::rewrite(&["NEGATE"], &[Numeric], |arguments| {
        let is_literal = arguments[0].as_literal().is_some();
        let call = NEGATE.bind(arguments)?;
        Ok(if is_literal { call.folded() } else { call })
    }),
];

static ADD: Function = Function::resolved(
    &["+"],
    &[Any, Any],
    |operands| sum_type("+", operands),
    |call| compute(call, |left, right| left + right, Decimal::plus),
)
.fails_if(can_overflow)
.with_fast_path(fast::add);

static SUBTRACT: Function = Function::resolved(
    &["-"],
    &[Any, Any],
    |operands| sum_type("-", operands),
    |call| compute(call, |left, right| left - right, |left, right| left.plus(right.negated())),
)
.fails_if(can_overflow)
.with_fast_path(fast::subtract);

static NEGATE: Function = Function::resolved(&["NEGATE"], &[Numeric], first_type, |call| match call.values[0] {
    Value::Float(value) => Ok((-value).into()),
    _ => Ok(call.number(0)?.negated().into()),
})
.infallible()
.with_fast_path(fast::negate);

/// For a function whose result is of its first argument's type.
#[expect(clippy::ptr_arg, reason = "the signature of a resolver")]
pub(crate) fn first_type(arguments: &mut Vec<Expr>) -> Result<DataType> {
    Ok(arguments[0].data_type)
}

fn date_or_number(operator: &'static Function, arguments: Vec<Expr>) -> Result<Expr> {
    temporal::arithmetic(operator.name(), &arguments[0], &arguments[1], Span::default())
        .unwrap_or_else(|| operator.bind(arguments))
}

fn sum_type(name: &str, operands: &mut [Expr]) -> Result<DataType> {
    result_type(name, operands, |left, right| {
        DataType::number_with(left.whole_digits().max(right.whole_digits()) + 1, left.scale().max(right.scale()))
    })
}

#[expect(clippy::ptr_arg, reason = "the signature of a resolver")]
fn product_type(operands: &mut Vec<Expr>) -> Result<DataType> {
    result_type("*", operands, |left, right| {
        let scale = (left.scale() + right.scale()).min(left.scale().max(right.scale()).max(12));
        DataType::number_with(left.whole_digits() + right.whole_digits(), scale)
    })
}

#[expect(clippy::ptr_arg, reason = "the signature of a resolver")]
pub(super) fn quotient_type(operands: &mut Vec<Expr>) -> Result<DataType> {
    result_type("/", operands, |left, right| {
        DataType::number_with(left.whole_digits() + right.scale(), left.scale().max((left.scale() + 6).min(12)))
    })
}

#[expect(clippy::ptr_arg, reason = "the signature of a resolver")]
fn remainder_type(operands: &mut Vec<Expr>) -> Result<DataType> {
    result_type("%", operands, |left, right| {
        DataType::number_with(left.whole_digits().max(right.whole_digits()), left.scale().max(right.scale()))
    })
}

/// Makes the operands two NUMBERs, whose result type `exact` gives, or else two FLOATs.
fn result_type(name: &str, operands: &mut [Expr], exact: fn(DataType, DataType) -> DataType) -> Result<DataType> {
    use DataType::*;
    let types = [operands[0].data_type, operands[1].data_type];
    if !types.iter().all(|operand| matches!(operand, Null | Number { .. } | Float | Varchar { .. } | Variant)) {
        return Err(invalid_types(name, &types));
    }
    let is_float = matches!(types, [Float | Variant, _] | [_, Float | Variant] | [Varchar { .. }, Varchar { .. }]);
    for operand in operands.iter_mut() {
        let to = match operand.data_type {
            _ if is_float => Float,
            Varchar { .. } => text_as_number(operand),
            Null => DataType::number(18, 0),
            number => number,
        };
        convert(operand, to)?;
    }
    Ok(if is_float { Float } else { exact(operands[0].data_type, operands[1].data_type) })
}

fn compute(
    call: &Call,
    float: fn(f64, f64) -> f64,
    exact: impl Fn(Decimal, Decimal) -> Result<Decimal>,
) -> Result<Value> {
    match call.values {
        [Value::Float(left), Value::Float(right)] => Ok(float(*left, *right).into()),
        _ => exact(call.number(0)?, call.number(1)?).map(Value::Number),
    }
}

pub(super) fn divide(call: &mut Call) -> Result<Value> {
    check_divisor(call)?;
    let scale = call.expr.data_type.scale();
    compute(call, |left, right| left / right, |left, right| left.divide(right, scale))
}

pub(super) fn is_zero(value: &Value) -> bool {
    matches!(value, Value::Number(Decimal { unscaled: 0, .. }) | Value::Float(0.0))
}

fn check_divisor(call: &Call) -> Result<()> {
    if is_zero(&call.values[1]) { Err(division_by_zero()) } else { Ok(()) }
}

/// A result type has room for every result, unless it was cut to 38 digits.
fn can_overflow(call: &Expr) -> bool {
    matches!(call.data_type, DataType::Number { precision: DataType::MAX_PRECISION, .. })
}

fn can_divide_by_zero(call: &Expr) -> bool {
    call.arguments[1].as_literal().is_none_or(is_zero)
}
