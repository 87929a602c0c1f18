//! Random and counted values.
//!
//! A distribution is a pure function of its last argument, the generator, which is usually RANDOM().

use std::f64::consts::TAU;

use rand_mt::Mt64;
use sha1::{Digest, Sha1};

use super::Parameter::{Float, Integer, Numeric, Text};
use super::function::RowKernel;
use super::string::text;
use super::units::check_length;
use super::{Call, Function, unify};
use crate::cast::{excerpt, from_hex};
use crate::display::to_hex;
use crate::evaluate::Operand;
use crate::{Column, Data, DataType, Decimal, Error, Expr, ExprKind, Random, Result, Value, Volatility};

const SIGNED_64_BITS: DataType = DataType::number(19, 0);
const UUID: DataType = DataType::varchar(36);
const ALPHANUMERIC: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const MAX_ZIPF_ELEMENTS: i64 = 16_777_215;

pub(super) const FUNCTIONS: &[Function] = &[
    Function::resolved(
        &["RANDOM"],
        &[Integer],
        |seed| require_constants("RANDOM", seed).and(Ok(SIGNED_64_BITS)),
        random,
    )
    .optional(1)
    .volatile(Volatility::Random)
    .infallible(),
    Function::resolved(
        &["UNIFORM"],
        &[Numeric, Numeric, Integer],
        |arguments| require_constants("UNIFORM", &arguments[..2]).and_then(|()| unify(&mut arguments[..2])),
        uniform,
    )
    .with_fast_path(uniform_column),
    Function::resolved(
        &["NORMAL"],
        &[Float, Float, Integer],
        |arguments| require_constants("NORMAL", &arguments[..2]).and(Ok(DataType::Float)),
        normal,
    )
    .infallible(),
    Function::resolved(
        &["ZIPF"],
        &[Float, Integer, Integer],
        |arguments| require_constants("ZIPF", &arguments[..2]).and(Ok(DataType::INTEGER)),
        zipf,
    ),
    text(&["RANDSTR"], &[Integer, Integer], |call| {
        let (length, mut random) = (call.integer(0)?, generator(call)?);
        check_length(length)?;
        let characters =
            (0..length).map(|_| char::from(ALPHANUMERIC[random.below(ALPHANUMERIC.len() as u64) as usize]));
        Ok(characters.collect::<String>().into())
    }),
    Function::rewrite(&["UUID_STRING"], &[Text, Text], |arguments| {
        if arguments.is_empty() { &RANDOM_UUID } else { &NAMED_UUID }.bind(arguments)
    })
    .optional(2),
    sequence(&["SEQ1"], |call| count(call, 8)),
    sequence(&["SEQ2"], |call| count(call, 16)),
    sequence(&["SEQ4"], |call| count(call, 32)),
    sequence(&["SEQ8"], |call| count(call, 64)),
];

static RANDOM_UUID: Function = Function::new(&["UUID_STRING"], &[], UUID, |call| {
    let random = &mut call.context.random;
    Ok(uuid([random.next_u64().to_be_bytes(), random.next_u64().to_be_bytes()].as_flattened_mut(), 4))
})
.volatile(Volatility::Random)
.infallible();

static NAMED_UUID: Function = Function::new(&["UUID_STRING"], &[Text, Text], UUID, |call| {
    let text = call.text(0)?;
    let namespace = from_hex(&text.replace('-', "")).ok().filter(|bytes| bytes.len() == 16);
    let namespace = namespace.ok_or_else(|| Error::snowflake(format!("Badly formed UUID: '{}'", excerpt(text))))?;
    Ok(uuid(&mut Sha1::digest([&namespace, call.bytes(1)?].concat())[..16], 5))
});

const fn sequence(names: &'static [&'static str], kernel: RowKernel) -> Function {
    Function::new(names, &[Integer], SIGNED_64_BITS, kernel).optional(1).volatile(Volatility::Random)
}

fn require_constants(name: &str, arguments: &[Expr]) -> Result<()> {
    for (position, argument) in (1..).zip(arguments) {
        let mut varies = argument.volatility() == Volatility::Random;
        argument.walk(&mut |part| varies |= matches!(part.kind, ExprKind::Column(_)));
        if varies {
            let message = format!("Argument {position} to function {name} needs to be constant.");
            return Err(Error::snowflake(message).at(argument.span));
        }
    }
    Ok(())
}

fn random(call: &mut Call) -> Result<Value> {
    if call.values.is_empty() {
        return Ok(call.context.random.next_u64().cast_signed().into());
    }
    let seed = call.number(0)?.unscaled as u64;
    Ok(call.prepared(&[], || Ok(Mt64::new(seed)))?.next_u64().cast_signed().into())
}

fn generator(call: &Call) -> Result<Random> {
    Ok(seeded(call.number(call.values.len() - 1)?.unscaled as u64))
}

fn seeded(generator: u64) -> Random {
    Random::new(generator, "distribution")
}

/// Exact bounds give a value at their scale.
fn uniform(call: &mut Call) -> Result<Value> {
    let mut random = generator(call)?;
    if call.values[0].compare(&call.values[1]).is_gt() {
        return Err(Error::snowflake("The minimum of UNIFORM is above its maximum."));
    }
    if let [Value::Float(low), Value::Float(high), _] = call.values {
        return Ok((low + (high - low) * random.fraction()).into());
    }
    let (low, high) = (call.number(0)?, call.number(1)?);
    let choices = high.unscaled.abs_diff(low.unscaled) + 1;
    let step = match u64::try_from(choices) {
        Ok(choices) => random.below(choices).into(),
        Err(_) => (u128::from(random.next_u64()) << 64 | u128::from(random.next_u64())) % choices,
    };
    Ok(Decimal::new(low.unscaled.wrapping_add_unsigned(step), low.scale).into())
}

fn uniform_column(call: &Expr, operands: &[Operand]) -> Option<Column> {
    let [Operand::Constant(Value::Number(low)), Operand::Constant(Value::Number(high)), generators] = operands else {
        return None;
    };
    let Data::Narrow(generators) = &generators.as_column()?.data else { return None };
    let (low, high) = (i64::try_from(low.unscaled).ok()?, i64::try_from(high.unscaled).ok()?);
    let choices = u64::try_from(high.checked_sub(low)?).ok()? + 1;
    let values = generators.unary(|generator| low + seeded(generator as u64).below(choices) as i64);
    Some(Column { data_type: call.data_type, data: Data::Narrow(values) })
}

/// By the Box-Muller transform.
fn normal(call: &mut Call) -> Result<Value> {
    let mut random = generator(call)?;
    let standard = libm::sqrt(-2.0 * libm::log(1.0 - random.fraction())) * libm::cos(TAU * random.fraction());
    Ok((call.float(0)? + call.float(1)? * standard).into())
}

fn zipf(call: &mut Call) -> Result<Value> {
    let (exponent, elements, fraction) = (call.float(0)?, call.integer(1)?, generator(call)?.fraction());
    if !(1..=MAX_ZIPF_ELEMENTS).contains(&elements) {
        return Err(Error::snowflake(format!("ZIPF takes 1 to {MAX_ZIPF_ELEMENTS} elements, not {elements}.")));
    }
    let accumulate = |total: &mut f64, rank: i64| {
        *total += libm::pow(rank as f64, -exponent);
        Some(*total)
    };
    let totals = call.prepared(&[], || Ok((1..=elements).scan(0.0, accumulate).collect::<Vec<_>>()))?;
    let drawn = fraction * totals[totals.len() - 1];
    Ok((totals.partition_point(|&total| total < drawn) + 1).into())
}

/// Counts the rows of a batch. After the largest value of this width comes zero, or if signed the smallest.
fn count(call: &mut Call, bits: u32) -> Result<Value> {
    let sign = call.integer_or(0, 0)?;
    let next = call.prepared(&[], || Ok(0_i64))?;
    let row = std::mem::replace(next, *next + 1);
    match sign {
        0 => Ok((row & (i64::MAX >> (64 - bits))).into()),
        1 => Ok((row << (64 - bits) >> (64 - bits)).into()),
        _ => Err(Error::snowflake(format!("The argument of {} is 0 or 1, not {sign}.", call.name()))),
    }
}

/// Marks sixteen bytes with the version and variant of RFC 4122.
fn uuid(bytes: &mut [u8], version: u8) -> Value {
    bytes[6] = bytes[6] & 0x0f | version << 4;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| to_hex(&bytes[group])).join("-").to_ascii_lowercase().into()
}
