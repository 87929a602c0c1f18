//! The functions of a row's place in its partition: ranks, neighbours and the ends of a frame.

use std::fmt;
use std::ops::Range;

use super::frame::{Frames, Sorted};
use crate::aggregates::constant;
use crate::decimal::division_by_zero;
use crate::functions::Parameter::{self, Any, Boolean, Integer, Numeric};
use crate::functions::{self, CastKind, Signature, first_type};
use crate::{Column, ColumnBuilder, DataType, Decimal, Error, Expr, Result, Value};

const RANK: DataType = DataType::number(18, 0);

type Resolver = fn(&mut Vec<Expr>) -> Result<DataType>;
/// Adds a value for each row of the partition.
type Compute = fn(&Partition, &mut ColumnBuilder) -> Result<()>;

pub struct PositionalFunction {
    pub name: &'static str,
    pub(super) signature: Signature,
    pub(super) needs_order: bool,
    pub(super) can_ignore_nulls: bool,
    pub(super) resolve: Resolver,
    pub(super) compute: Compute,
}

pub(super) struct Partition<'a> {
    pub sorted: &'a Sorted<'a>,
    pub frames: &'a Frames<'a>,
    pub rows: Range<usize>,
    pub arguments: &'a [Column],
    pub ignore_nulls: bool,
    pub data_type: DataType,
}

pub(super) static FUNCTIONS: &[PositionalFunction] = &[
    entry("ROW_NUMBER", &[], |_| Ok(RANK), |rows, out| (1..=rows.rows.len()).try_for_each(|n| out.push(&n.into()))),
    entry("RANK", &[], |_| Ok(RANK), |rows, out| rows.rank(out, |_, peers| (peers.start + 1).into())),
    entry("DENSE_RANK", &[], |_| Ok(RANK), |rows, out| rows.rank(out, |run, _| (run + 1).into())),
    entry("PERCENT_RANK", &[], |_| Ok(DataType::Float), percent_rank),
    entry("CUME_DIST", &[], |_| Ok(DataType::Float), cumulative_distribution),
    entry("NTILE", &[Integer], |arguments| positive("NTILE", &mut arguments[0]).and(Ok(RANK)), tile),
    picking("LAG", &[Any, Integer, Any], 2, neighbour_type, |rows, out| neighbour(rows, out, -1)),
    picking("LEAD", &[Any, Integer, Any], 2, neighbour_type, |rows, out| neighbour(rows, out, 1)),
    picking("FIRST_VALUE", &[Any], 0, first_type, |rows, out| rows.pick(out, |frame| frame.first())),
    picking("LAST_VALUE", &[Any], 0, first_type, |rows, out| rows.pick(out, |frame| frame.last())),
    picking("NTH_VALUE", &[Any, Integer], 0, nth_type, nth_value),
    entry("CONDITIONAL_TRUE_EVENT", &[Boolean], |_| Ok(RANK), true_events),
    entry("CONDITIONAL_CHANGE_EVENT", &[Any], |only| Ok(change_type(only)), change_events),
    PositionalFunction { needs_order: false, ..entry("RATIO_TO_REPORT", &[Numeric], ratio_type, ratio) },
];

const fn entry(
    name: &'static str,
    parameters: &'static [Parameter],
    resolve: Resolver,
    compute: Compute,
) -> PositionalFunction {
    let signature = Signature::new(parameters);
    PositionalFunction { name, signature, needs_order: true, can_ignore_nulls: false, resolve, compute }
}

/// A function that gives another row's value.
const fn picking(
    name: &'static str,
    parameters: &'static [Parameter],
    optional: usize,
    resolve: Resolver,
    compute: Compute,
) -> PositionalFunction {
    let signature = Signature::new(parameters).optional(optional);
    PositionalFunction { signature, can_ignore_nulls: true, ..entry(name, parameters, resolve, compute) }
}

impl PartialEq for PositionalFunction {
    fn eq(&self, other: &PositionalFunction) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for PositionalFunction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl Partition<'_> {
    /// Gives rows that tie one value, made from how many runs of ties come before theirs, and their places from 0.
    fn rank(&self, out: &mut ColumnBuilder, value: impl Fn(usize, Range<usize>) -> Value) -> Result<()> {
        self.sorted.peers(&self.rows).enumerate().try_for_each(|(run, mut peers)| {
            let value = value(run, peers.start - self.rows.start..peers.end - self.rows.start);
            peers.try_for_each(|_| out.push(&value))
        })
    }

    /// The rows whose value can be picked.
    fn candidates(&self) -> Vec<usize> {
        self.rows.clone().filter(|&row| !(self.ignore_nulls && self.arguments[0].is_null(row))).collect()
    }

    fn pick(&self, out: &mut ColumnBuilder, choose: impl Fn(&[usize]) -> Option<&usize>) -> Result<()> {
        let candidates = self.candidates();
        self.rows.clone().try_for_each(|row| {
            let frame = self.frames.of(row, &self.rows);
            let [start, end] = [frame.start, frame.end].map(|edge| candidates.partition_point(|&other| other < edge));
            out.push(&choose(&candidates[start..end]).map(|&chosen| self.arguments[0].value(chosen)).into())
        })
    }

    /// An argument that is a constant above zero.
    fn count(&self, argument: usize) -> usize {
        self.arguments[argument]
            .integer_at(self.rows.start)
            .and_then(|count| count.try_into().ok())
            .unwrap_or(usize::MAX)
    }

    fn values(&self) -> impl Iterator<Item = Value> {
        self.rows.clone().map(|row| self.arguments[0].value(row))
    }
}

fn positive(name: &str, argument: &mut Expr) -> Result<()> {
    match constant(name, argument)?.as_integer() {
        Some(1..) => Ok(()),
        _ => Err(Error::snowflake(format!("This argument of {name} must be a positive integer.")).at(argument.span)),
    }
}

fn nth_type(arguments: &mut Vec<Expr>) -> Result<DataType> {
    positive("NTH_VALUE", &mut arguments[1]).and(first_type(arguments))
}

/// Fills in the offset and the default, and gives the value and the default one type.
fn neighbour_type(arguments: &mut Vec<Expr>) -> Result<DataType> {
    let defaults = [Expr::constant(1_i64), Expr::constant(Value::Null)];
    arguments.extend(defaults.into_iter().skip(arguments.len() - 1));
    let mut values = [arguments[0].clone(), arguments[2].clone()];
    let data_type = functions::unify(&mut values)?;
    [arguments[0], arguments[2]] = values;
    arguments[1] = functions::cast(arguments[1].clone(), DataType::INTEGER, CastKind::Implicit)?;
    Ok(data_type)
}

fn change_type(arguments: &mut [Expr]) -> DataType {
    if arguments[0].data_type.collation().is_some() {
        arguments[0] = functions::comparable(arguments[0].clone());
    }
    RANK
}

#[expect(clippy::ptr_arg, reason = "the signature of a resolver")]
fn ratio_type(arguments: &mut Vec<Expr>) -> Result<DataType> {
    let (value, span) = (arguments[0].clone(), arguments[0].span);
    Ok(functions::call("/", vec![value.clone(), value], span)?.data_type)
}

fn percent_rank(partition: &Partition, out: &mut ColumnBuilder) -> Result<()> {
    let others = (partition.rows.len() - 1).max(1);
    partition.rank(out, |_, peers| (peers.start as f64 / others as f64).into())
}

fn cumulative_distribution(partition: &Partition, out: &mut ColumnBuilder) -> Result<()> {
    partition.rank(out, |_, peers| (peers.end as f64 / partition.rows.len() as f64).into())
}

/// The first buckets take a row more than the rest.
fn tile(partition: &Partition, out: &mut ColumnBuilder) -> Result<()> {
    let (rows, buckets) = (partition.rows.len(), partition.count(0));
    let sizes = (0..buckets.min(rows)).map(|bucket| rows / buckets + usize::from(bucket < rows % buckets));
    sizes.zip(1_usize..).try_for_each(|(size, bucket)| (0..size).try_for_each(|_| out.push(&bucket.into())))
}

fn neighbour(partition: &Partition, out: &mut ColumnBuilder, direction: i128) -> Result<()> {
    let (candidates, arguments) = (partition.candidates(), partition.arguments);
    partition.rows.clone().try_for_each(|row| {
        let Some(offset) = arguments[1].value(row).as_integer() else { return out.push(&Value::Null) };
        let place = match offset * direction {
            0 => return out.push(&arguments[0].value(row)),
            behind @ ..0 => candidates.partition_point(|&other| other < row) as i128 + behind,
            ahead => candidates.partition_point(|&other| other <= row) as i128 + ahead - 1,
        };
        let found = usize::try_from(place).ok().and_then(|place| candidates.get(place));
        out.push(&found.map_or_else(|| arguments[2].value(row), |&other| arguments[0].value(other)))
    })
}

fn nth_value(partition: &Partition, out: &mut ColumnBuilder) -> Result<()> {
    let place = partition.count(1) - 1;
    partition.pick(out, |frame| frame.get(place))
}

fn true_events(partition: &Partition, out: &mut ColumnBuilder) -> Result<()> {
    let mut events = 0_usize;
    partition.values().try_for_each(|value| {
        events += usize::from(value == Value::Boolean(true));
        out.push(&events.into())
    })
}

/// Counts the rows where `value <> LAG(value)`, so neither a NULL nor the value after it is a change.
fn change_events(partition: &Partition, out: &mut ColumnBuilder) -> Result<()> {
    let (mut events, mut previous) = (0_usize, Value::Null);
    partition.values().try_for_each(|value| {
        events += usize::from(!value.is_null() && !previous.is_null() && previous.compare(&value).is_ne());
        previous = value;
        out.push(&events.into())
    })
}

fn ratio(partition: &Partition, out: &mut ColumnBuilder) -> Result<()> {
    let (mut exact, mut float) = (Decimal::new(0, 0), 0.0);
    for value in partition.values() {
        match value {
            Value::Number(number) => exact = exact.plus(number)?,
            Value::Float(number) => float += number,
            _ => {}
        }
    }
    partition.values().try_for_each(|value| match value {
        Value::Number(number) => out.push(&Value::Number(number.divide(exact, partition.data_type.scale())?)),
        Value::Float(_) if float == 0.0 => Err(division_by_zero()),
        Value::Float(number) => out.push(&(number / float).into()),
        _ => out.push(&Value::Null),
    })
}
