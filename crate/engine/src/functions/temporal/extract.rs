//! Reading one part of a date or a time.

use super::{coerce_dated, require_temporal, resolve_part, unit_for};
use crate::functions::Function;
use crate::functions::Parameter::{Any, Text};
use crate::functions::registry::apply;
use crate::temporal::calendar::{MONTHS, WEEKDAYS, weekday};
use crate::{DataType, Expr, Result, Value};

const SHORT_NAME: DataType = DataType::varchar(3);

/// A function that stands for DATE_PART with its own name as the part.
macro_rules! extractor {
    ($name:literal $(, $alias:literal)?) => {
        Function::rewrite(&[$name $(, $alias)?], &[Any], |arguments| date_part($name, arguments))
    };
}

pub const FUNCTIONS: &[Function] = &[
    Function::resolved(
        &["DATE_PART", "EXTRACT"],
        &[Text, Any],
        |arguments| resolve(arguments),
        |call| Ok(Value::integer(call.part(0)?.extract(call.moment(1)?, call.context.settings))),
    )
    .infallible(),
    extractor!("YEAR"),
    extractor!("QUARTER"),
    extractor!("MONTH"),
    extractor!("WEEK", "WEEKOFYEAR"),
    extractor!("DAY", "DAYOFMONTH"),
    extractor!("HOUR"),
    extractor!("MINUTE"),
    extractor!("SECOND"),
    extractor!("DAYOFWEEK"),
    extractor!("DAYOFWEEKISO"),
    extractor!("DAYOFYEAR"),
    extractor!("WEEKISO"),
    extractor!("YEAROFWEEK"),
    extractor!("YEAROFWEEKISO"),
    Function::resolved(
        &["DAYNAME"],
        &[Any],
        |arguments| coerce_dated("DAYNAME", &mut arguments[0]).map(|_| SHORT_NAME),
        |call| Ok(WEEKDAYS[weekday(call.moment(0)?.wall.day) as usize][..3].into()),
    )
    .infallible(),
    Function::resolved(
        &["MONTHNAME"],
        &[Any],
        |arguments| coerce_dated("MONTHNAME", &mut arguments[0]).map(|_| SHORT_NAME),
        |call| Ok(MONTHS[call.moment(0)?.wall.civil().month as usize - 1][..3].into()),
    )
    .infallible(),
];

fn date_part(part: &str, mut arguments: Vec<Expr>) -> Result<Expr> {
    arguments.insert(0, Expr::constant(part));
    apply("DATE_PART", arguments)
}

fn resolve(arguments: &mut [Expr]) -> Result<DataType> {
    let data_type = require_temporal("EXTRACT", &mut arguments[1])?;
    let has_every_part = !matches!(data_type, DataType::Time { .. });
    let digits = resolve_part("EXTRACT", &mut arguments[0], |part| {
        part.digits().filter(|_| has_every_part || unit_for(part, data_type).is_some())
    })?;
    Ok(DataType::number(digits, 0))
}
