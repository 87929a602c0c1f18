//! What the aggregates that collect values make of them.

use std::collections::BTreeMap;
use std::rc::Rc;

use arrow_buffer::i256;

use super::collection::Values;
use crate::decimal::power_of_ten;
use crate::keys::sort_key_of;
use crate::plan::AggregateCall;
use crate::{DataType, Decimal, Error, Result, Value};

/// Snowflake's largest VARCHAR.
const MAX_LIST_BYTES: usize = 128 << 20;

/// The call's last argument, where that is a constant that steers it.
fn setting(call: &AggregateCall) -> Option<&Value> {
    call.arguments[1..].last()?.as_literal()
}

pub fn list(call: &AggregateCall, values: Values) -> Result<Value> {
    let separator = setting(call).and_then(Value::as_text).unwrap_or("");
    let items: Vec<_> = values.filter_map(Value::as_text).collect();
    if items.iter().fold(0_usize, |size, item| size.saturating_add(item.len() + separator.len())) > MAX_LIST_BYTES {
        return Err(Error::snowflake("The result of LISTAGG is too long."));
    }
    Ok(items.join(separator).into())
}

pub fn array(_: &AggregateCall, values: Values) -> Result<Value> {
    Ok(Value::array(values.cloned()))
}

/// MIN_BY and MAX_BY with a count.
pub fn leading(call: &AggregateCall, values: Values) -> Result<Value> {
    let count = setting(call).and_then(Value::as_integer).unwrap_or(0);
    let leading: Vec<_> = values.take(count as usize).cloned().collect();
    Ok((!leading.is_empty()).then(|| Value::array(leading)).into())
}

/// Each element as many times as any one array has it.
pub fn union(_: &AggregateCall, arrays: Values) -> Result<Value> {
    let (mut result, mut kept) = (Vec::new(), BTreeMap::<_, usize>::new());
    for array in arrays {
        let Value::Array(items) = array else { continue };
        let mut seen = BTreeMap::<_, usize>::new();
        for item in items.iter().filter(|item| !item.is_null()) {
            let key = sort_key_of(item);
            let (seen, kept) = (seen.entry(key.clone()).or_default(), kept.entry(key).or_default());
            *seen += 1;
            if seen > kept {
                *kept += 1;
                result.push(item.clone());
            }
        }
    }
    Ok(Value::array(result))
}

/// Merges objects of one member each.
pub fn object(_: &AggregateCall, pairs: Values) -> Result<Value> {
    let mut merged = BTreeMap::new();
    for pair in pairs {
        let Value::Object(members) = pair else { continue };
        for (key, value) in members.iter() {
            if merged.insert(key.clone(), value.clone()).is_some() {
                return Err(Error::snowflake(format!("Duplicate field key '{key}'")));
            }
        }
    }
    Ok(Value::Object(Rc::new(merged)))
}

/// Of sorted values, the least of those that are most frequent.
pub fn mode(call: &AggregateCall, values: Values) -> Result<Value> {
    let values: Vec<_> = values.collect();
    let runs = values.chunk_by(|left, right| left.compare_as(right, call.data_type).is_eq());
    Ok(runs.rev().max_by_key(|run| run.len()).map(|run| run[0].clone()).into())
}

/// The percentile's fraction times `count`: the whole part, and the rest.
fn place(call: &AggregateCall, count: usize) -> (usize, Decimal) {
    let Decimal { unscaled, scale } = match setting(call) {
        Some(Value::Number(fraction)) => *fraction,
        _ => Decimal::new(5, 1),
    };
    let (place, unit) = (unscaled * count as i128, power_of_ten(scale));
    ((place / unit) as usize, Decimal::new(place % unit, scale))
}

pub fn discrete_percentile(call: &AggregateCall, values: Values) -> Result<Value> {
    let values: Vec<_> = values.collect();
    let (whole, rest) = place(call, values.len());
    Ok(values.get(if rest.unscaled == 0 { whole.saturating_sub(1) } else { whole }).copied().cloned().into())
}

pub fn continuous_percentile(call: &AggregateCall, values: Values) -> Result<Value> {
    let values: Vec<_> = values.collect();
    let (whole, rest) = place(call, values.len().saturating_sub(1));
    let (lower, upper) = (values.get(whole), values.get(whole + usize::from(rest.unscaled != 0)));
    Ok(match (lower, upper, call.data_type) {
        (Some(Value::Number(lower)), Some(Value::Number(upper)), DataType::Number { scale, .. }) => {
            let weight = Decimal::new(1, 0).plus(rest.negated())?;
            let terms = [(lower, weight), (upper, rest)]
                .map(|(value, weight)| i256::from_i128(value.unscaled).wrapping_mul(i256::from_i128(weight.unscaled)));
            Value::Number(Decimal::from_wide(terms[0].wrapping_add(terms[1]), lower.scale + rest.scale, scale)?)
        }
        (Some(&&Value::Float(lower)), Some(&&Value::Float(upper)), _) if lower == upper => lower.into(),
        (Some(Value::Float(lower)), Some(Value::Float(upper)), _) => (lower + (upper - lower) * rest.to_f64()).into(),
        _ => Value::Null,
    })
}
