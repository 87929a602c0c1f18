//! One entry for each aggregate function: its parameters, its type and its accumulator.

use super::collection::start as collect;
use super::moments::{Moments, X, Y, of_one, of_two, variance, variance_type};
use super::sum::Outcome;
use super::tally::{Count, bits, truths};
use super::{Accumulator, AggregateFunction as Aggregate, constant, extreme, finish, sum};
use crate::functions::Parameter::{Any, Boolean, Float, Integer, Numeric, Of, Text};
use crate::functions::{self, CastKind};
use crate::plan::{AggregateCall, SortKey};
use crate::{DataType, Decimal, Error, Expr, Result, Value};

const COUNT: DataType = DataType::number(18, 0);
const FRACTION: DataType = DataType::number(38, 18);
const MAX_LEADING_VALUES: i128 = 1000;

pub(super) static FUNCTIONS: &[Aggregate] = &[
    Aggregate::new("COUNT", &[Any], count_type, count).optional(1).variadic(),
    Aggregate::new("COUNT_IF", &[Boolean], count_if_type, |call, _| sum::start(call, Outcome::Sum)),
    Aggregate::new("APPROX_COUNT_DISTINCT", &[Any], |call| distinct(call, COUNT), count).variadic().or(&["HLL"]),
    Aggregate::new("SUM", &[Numeric], |call| Ok(widened(call, 12, 0)), |call, _| sum::start(call, Outcome::Sum)),
    Aggregate::new("AVG", &[Numeric], average_type, |call, _| sum::start(call, Outcome::Average)),
    // Picking a row
    Aggregate::new(
        "MIN",
        &[Any],
        |call| extreme_type(call, false),
        |call, retracts| extreme::start(call, retracts, false),
    ),
    Aggregate::new(
        "MAX",
        &[Any],
        |call| extreme_type(call, true),
        |call, retracts| extreme::start(call, retracts, true),
    ),
    Aggregate::new("MIN_BY", &[Any, Any, Integer], |call| pick_type(call, false), pick).optional(1).needing(1..2),
    Aggregate::new("MAX_BY", &[Any, Any, Integer], |call| pick_type(call, true), pick).optional(1).needing(1..2),
    Aggregate::new("ANY_VALUE", &[Any], |call| Ok(call.arguments[0].data_type), extreme::first)
        .needing(0..0)
        .sequential(),
    // Collecting
    Aggregate::new("LISTAGG", &[Text, Text], list_type, |call, _| collect(call, finish::list))
        .optional(1)
        .needing(0..1)
        .within_group()
        .without_frames(),
    Aggregate::new("ARRAY_AGG", &[Any], array_type, |call, _| collect(call, finish::array))
        .within_group()
        .or(&["ARRAYAGG"]),
    Aggregate::new(
        "ARRAY_UNIQUE_AGG",
        &[Any],
        |call| distinct(call, DataType::Array),
        |call, _| collect(call, finish::array),
    )
    .sequential(),
    Aggregate::new(
        "ARRAY_UNION_AGG",
        &[Of(DataType::Array)],
        |_| Ok(DataType::Array),
        |call, _| collect(call, finish::union),
    )
    .sequential(),
    Aggregate::new("OBJECT_AGG", &[Text, Of(DataType::Variant)], object_type, |call, _| collect(call, finish::object))
        .sequential()
        .or(&["OBJECTAGG"]),
    // Truths and bits
    Aggregate::new("BOOLAND_AGG", &[Boolean], boolean, |_, _| truths(|set, rows| set == rows)),
    Aggregate::new("BOOLOR_AGG", &[Boolean], boolean, |_, _| truths(|set, _| set > 0)),
    Aggregate::new("BOOLXOR_AGG", &[Boolean], boolean, |_, _| truths(|set, _| set == 1)),
    Aggregate::new("BITAND_AGG", &[Integer], integer, |_, _| bits(|set, rows| set == rows)).or(&[
        "BITANDAGG",
        "BIT_AND_AGG",
        "BIT_ANDAGG",
    ]),
    Aggregate::new("BITOR_AGG", &[Integer], integer, |_, _| bits(|set, _| set > 0)).or(&[
        "BITORAGG",
        "BIT_OR_AGG",
        "BIT_ORAGG",
    ]),
    Aggregate::new("BITXOR_AGG", &[Integer], integer, |_, _| bits(|set, _| set % 2 == 1)).or(&[
        "BITXORAGG",
        "BIT_XOR_AGG",
        "BIT_XORAGG",
    ]),
    // Order statistics
    Aggregate::new("MODE", &[Any], |call| Ok(rank_by(call, 0, false)), |call, _| collect(call, finish::mode))
        .without_frames(),
    Aggregate::new("MEDIAN", &[Numeric], median_type, interpolate).without_frames(),
    Aggregate::new("PERCENTILE_CONT", &[Of(FRACTION)], continuous_type, interpolate).within_group().without_frames(),
    Aggregate::new("PERCENTILE_DISC", &[Of(FRACTION)], discrete_type, |call, _| {
        collect(call, finish::discrete_percentile)
    })
    .within_group()
    .without_frames(),
    Aggregate::new("APPROX_PERCENTILE", &[Float, Of(FRACTION)], approximate_type, interpolate).without_frames(),
    // Moments
    Aggregate::new("VAR_SAMP", &[Numeric], spread_type, |call, _| variance(call, 1, false))
        .or(&["VARIANCE", "VARIANCE_SAMP"]),
    Aggregate::new("VAR_POP", &[Numeric], spread_type, |call, _| variance(call, 0, false)).or(&["VARIANCE_POP"]),
    Aggregate::new("STDDEV_SAMP", &[Numeric], float, |call, _| variance(call, 1, true)).or(&["STDDEV"]),
    Aggregate::new("STDDEV_POP", &[Numeric], float, |call, _| variance(call, 0, true)),
    Aggregate::new("SKEW", &[Float], float, |_, _| of_one(Moments::skew)),
    Aggregate::new("KURTOSIS", &[Float], float, |_, _| of_one(Moments::kurtosis)),
    of_pairs("COVAR_POP", |_, _| of_two(|sums| sums.spread(Y, X).over(&sums.pairs(0)))),
    of_pairs("COVAR_SAMP", |_, _| of_two(|sums| sums.spread(Y, X).over(&sums.pairs(1)))),
    of_pairs("CORR", |_, _| of_two(Moments::correlation)),
    of_pairs("REGR_AVGX", |_, _| of_two(|sums| sums.mean(X))),
    of_pairs("REGR_AVGY", |_, _| of_two(|sums| sums.mean(Y))),
    of_pairs("REGR_INTERCEPT", |_, _| of_two(Moments::intercept)),
    of_pairs("REGR_R2", |_, _| of_two(Moments::determination)),
    of_pairs("REGR_SLOPE", |_, _| of_two(|sums| sums.spread(Y, X).over(&sums.spread(X, X)))),
    of_pairs("REGR_SXX", |_, _| of_two(|sums| sums.spread(X, X).over(&sums.count()))),
    of_pairs("REGR_SXY", |_, _| of_two(|sums| sums.spread(Y, X).over(&sums.count()))),
    of_pairs("REGR_SYY", |_, _| of_two(|sums| sums.spread(Y, Y).over(&sums.count()))),
    Aggregate::new("REGR_COUNT", &[Float, Float], |_| Ok(COUNT), count),
];

/// AVG over most window frames: of an exact number, it has three more places rather than six, and is cut off there.
pub(super) static MOVING_AVERAGE: Aggregate = Aggregate::new(
    "AVG",
    &[Numeric],
    |call| Ok(widened(call, 12, 3)),
    |call, _| sum::start(call, Outcome::TruncatedAverage),
);

const fn of_pairs(name: &'static str, start: super::Start) -> Aggregate {
    Aggregate::new(name, &[Float, Float], float, start)
}

fn count(_: &AggregateCall, _: bool) -> Box<dyn Accumulator> {
    Box::<Count>::default()
}

fn pick(call: &AggregateCall, retracts: bool) -> Box<dyn Accumulator> {
    if call.arguments.len() > 2 { collect(call, finish::leading) } else { extreme::first(call, retracts) }
}

fn interpolate(call: &AggregateCall, _: bool) -> Box<dyn Accumulator> {
    collect(call, finish::continuous_percentile)
}

fn boolean(_: &mut AggregateCall) -> Result<DataType> {
    Ok(DataType::Boolean)
}

fn integer(_: &mut AggregateCall) -> Result<DataType> {
    Ok(DataType::INTEGER)
}

fn float(_: &mut AggregateCall) -> Result<DataType> {
    Ok(DataType::Float)
}

fn distinct(call: &mut AggregateCall, data_type: DataType) -> Result<DataType> {
    call.distinct = true;
    Ok(data_type)
}

/// The first argument's type with more digits before and after the point, if it is exact.
fn widened(call: &AggregateCall, whole_digits: u8, places: u8) -> DataType {
    match call.arguments[0].data_type {
        number @ DataType::Number { scale, .. } => {
            DataType::number_with(number.whole_digits() + whole_digits, scale.max((scale + places).min(12)))
        }
        other => other,
    }
}

fn average_type(call: &mut AggregateCall) -> Result<DataType> {
    Ok(widened(call, 12, 6))
}

fn spread_type(call: &mut AggregateCall) -> Result<DataType> {
    Ok(variance_type(call.arguments[0].data_type))
}

/// A JSON null is not counted, any more than a SQL one.
fn count_type(call: &mut AggregateCall) -> Result<DataType> {
    for argument in call.arguments.iter_mut().filter(|argument| argument.data_type == DataType::Variant) {
        *argument = functions::call("STRIP_NULL_VALUE", vec![argument.clone()], argument.span)?;
    }
    Ok(COUNT)
}

/// A sum of ones and zeros: 0 if no row meets the condition, but NULL if there is no row.
fn count_if_type(call: &mut AggregateCall) -> Result<DataType> {
    let branches = call.arguments.drain(..).map(|condition| (condition, Expr::constant(1_i64))).collect();
    call.arguments.push(functions::case(branches, Some(Expr::constant(0_i64)))?);
    Ok(widened(call, 12, 0))
}

/// Orders the rows by an argument, and gives the type of the first.
fn rank_by(call: &mut AggregateCall, argument: usize, descending: bool) -> DataType {
    call.order = vec![SortKey { expr: call.arguments[argument].clone(), descending, nulls_first: false }];
    call.arguments[0].data_type
}

fn extreme_type(call: &mut AggregateCall, greatest: bool) -> Result<DataType> {
    call.distinct = false;
    let data_type = call.arguments[0].data_type;
    Ok(if extreme::is_plain_integer(data_type) { data_type } else { rank_by(call, 0, greatest) })
}

fn pick_type(call: &mut AggregateCall, greatest: bool) -> Result<DataType> {
    let (name, data_type) = (call.function.name, rank_by(call, 1, greatest));
    let Some(count) = call.arguments.get_mut(2) else { return Ok(data_type) };
    match constant(name, count)?.as_integer() {
        Some(1..=MAX_LEADING_VALUES) => Ok(DataType::Array),
        _ => Err(Error::snowflake(format!("{name} can return from 1 to {MAX_LEADING_VALUES} values.")).at(count.span)),
    }
}

/// With DISTINCT, the only order that means anything is that of the values themselves.
fn check_distinct_order(call: &AggregateCall) -> Result<()> {
    let is_listed = |key: &SortKey| {
        let mut found = false;
        key.expr.walk(&mut |part| found |= *part == call.arguments[0]);
        found || call.arguments[0].arguments.contains(&key.expr)
    };
    match call.order.iter().find(|key| call.distinct && !is_listed(key)) {
        Some(key) => {
            Err(Error::snowflake("With DISTINCT, WITHIN GROUP must order by the same expression.").at(key.expr.span))
        }
        None => Ok(()),
    }
}

fn list_type(call: &mut AggregateCall) -> Result<DataType> {
    if let Some(separator) = call.arguments.get_mut(1) {
        constant("LISTAGG", separator)?;
    }
    check_distinct_order(call).and(Ok(DataType::VARCHAR.collated(call.arguments[0].data_type.collation())))
}

fn array_type(call: &mut AggregateCall) -> Result<DataType> {
    check_distinct_order(call).and(Ok(DataType::Array))
}

fn object_type(call: &mut AggregateCall) -> Result<DataType> {
    let span = call.arguments[0].span;
    call.arguments = vec![functions::call("OBJECT_CONSTRUCT", std::mem::take(&mut call.arguments), span)?];
    Ok(DataType::Object)
}

fn median_type(call: &mut AggregateCall) -> Result<DataType> {
    rank_by(call, 0, false);
    Ok(widened(call, 0, 3))
}

fn approximate_type(call: &mut AggregateCall) -> Result<DataType> {
    check_fraction(call).map(|()| rank_by(call, 0, false))
}

fn continuous_type(call: &mut AggregateCall) -> Result<DataType> {
    discrete_type(call).map(|_| widened(call, 0, 3))
}

/// Makes the WITHIN GROUP key the first argument, before the fraction.
fn discrete_type(call: &mut AggregateCall) -> Result<DataType> {
    let [key] = call.order.as_mut_slice() else {
        return Err(Error::snowflake(format!("{} needs WITHIN GROUP with one expression.", call.function.name)));
    };
    if !key.expr.data_type.is_numeric() {
        key.expr = functions::cast(key.expr.clone(), DataType::Float, CastKind::Implicit)?;
    }
    call.arguments.insert(0, key.expr.clone());
    check_fraction(call).and(Ok(call.arguments[0].data_type))
}

fn check_fraction(call: &mut AggregateCall) -> Result<()> {
    match constant(call.function.name, &mut call.arguments[1])? {
        Value::Number(fraction) if fraction.unscaled >= 0 && fraction.compare(Decimal::new(1, 0)).is_le() => Ok(()),
        _ => Err(Error::snowflake("A percentile must be between 0 and 1.").at(call.arguments[1].span)),
    }
}
