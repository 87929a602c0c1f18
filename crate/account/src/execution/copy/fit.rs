//! Converts a loaded value for its column.

use lagline_engine::functions::{CastKind, call, cast};
use lagline_engine::{DataType, Expr, Result, Span, TimestampKind};

use crate::objects::stage::Format;

/// Text is read by the format's rules.
pub(super) fn fitted(value: Expr, to: DataType, format: &Format, truncates: bool) -> Result<Expr> {
    let is_text = matches!(value.data_type, DataType::Varchar { .. });
    let over_text = |function, value, argument: Expr| {
        call(function, vec![cast(value, DataType::VARCHAR, CastKind::Explicit)?, argument], Span::default())
    };
    let value = match (to, reading(to, format)) {
        (_, Some((function, pattern))) if is_text || value.data_type == DataType::Variant => {
            over_text(function, value, Expr::constant(pattern))?
        }
        (DataType::Varchar { length, .. }, _) if truncates => {
            over_text("LEFT", value, Expr::constant(i64::from(length)))?
        }
        _ if is_text && to.is_semi_structured() => call("PARSE_JSON", vec![value], Span::default())?,
        _ => value,
    };
    cast(value, to, CastKind::Explicit)
}

/// The function that reads text as a type, and the pattern that the format gives for it.
pub(super) fn reading(to: DataType, format: &Format) -> Option<(&'static str, &str)> {
    let (function, option) = match to {
        DataType::Date => ("TO_DATE", "DATE_FORMAT"),
        DataType::Time { .. } => ("TO_TIME", "TIME_FORMAT"),
        DataType::Timestamp { kind: TimestampKind::Ntz, .. } => ("TO_TIMESTAMP_NTZ", "TIMESTAMP_FORMAT"),
        DataType::Timestamp { kind: TimestampKind::Ltz, .. } => ("TO_TIMESTAMP_LTZ", "TIMESTAMP_FORMAT"),
        DataType::Timestamp { kind: TimestampKind::Tz, .. } => ("TO_TIMESTAMP_TZ", "TIMESTAMP_FORMAT"),
        DataType::Binary { .. } => ("TO_BINARY", "BINARY_FORMAT"),
        _ => return None,
    };
    Some((function, format.text(option))).filter(|(_, pattern)| !pattern.eq_ignore_ascii_case("AUTO"))
}
