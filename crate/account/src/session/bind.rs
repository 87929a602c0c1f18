//! Bound values, from the text that the host sends.

use lagline_engine::{DataType, Decimal, Error, Result, Settings, Value, cast_value, json};
use lagline_planner::Constant;

use crate::api::{Bind, BindType};

/// Of the session's settings only the time zone counts, since a value is not written in the session's formats.
pub fn bound_values(binds: &[Bind], session: &Settings) -> Result<Vec<Constant>> {
    let mut settings = Settings::default();
    settings.time_zone = session.time_zone.clone();
    let convert = |(number, bind): (u32, &Bind)| {
        bound_value(bind, &settings)
            .map_err(|error| Error::usage(format!("Bound value {number} does not fit its type. {}", error.message)))
    };
    (1..).zip(binds).map(convert).collect()
}

fn bound_value(bind: &Bind, settings: &Settings) -> Result<Constant> {
    let data_type = match bind.data_type {
        BindType::Null => DataType::Null,
        BindType::Boolean => DataType::Boolean,
        BindType::Number => DataType::INTEGER,
        BindType::Float => DataType::Float,
        BindType::Text => DataType::VARCHAR,
        BindType::Binary => DataType::BINARY,
        BindType::Date => DataType::Date,
        BindType::Time => DataType::TIME,
        BindType::TimestampNtz => DataType::TIMESTAMP_NTZ,
        BindType::TimestampLtz => DataType::TIMESTAMP_LTZ,
        BindType::TimestampTz => DataType::TIMESTAMP_TZ,
        BindType::Variant => DataType::Variant,
    };
    let Some(text) = bind.value.as_deref() else { return Ok(Constant { value: Value::Null, data_type }) };
    let value = match bind.data_type {
        BindType::Null => return Err(Error::usage("A null has no value.")),
        BindType::Number => {
            let invalid = || Error::usage(format!("'{text}' is not a number of at most 38 digits."));
            let number = Decimal::parse_exact(text).ok_or_else(invalid)?;
            return Ok(Constant { value: Value::Number(number), data_type: number.data_type() });
        }
        BindType::Variant => json::parse(text)?,
        _ => cast_value(&text.into(), DataType::VARCHAR, data_type, settings)?,
    };
    Ok(Constant { value, data_type })
}
