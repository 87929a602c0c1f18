//! Reads a file of JSON documents, each of which is a row.

use std::ops::Range;

use lagline_engine::json::documents;
use lagline_engine::{Error, Value};

use super::record::{Field, Parsed, RowError};
use crate::objects::stage::encoding::{INVALID, invalid_bytes};
use crate::objects::stage::format::Format;

pub(super) fn parse(text: &str, format: &Format) -> Parsed {
    let mut parsed = Parsed::default();
    read(text, 0..text.len(), format.is("STRIP_OUTER_ARRAY"), format, &mut parsed);
    parsed
}

fn read(text: &str, mut rest: Range<usize>, strips_arrays: bool, format: &Format, parsed: &mut Parsed) {
    while !rest.is_empty() {
        let base = std::mem::replace(&mut rest.start, rest.end);
        for (document, range) in documents(&text[base..rest.end], format.is("ALLOW_DUPLICATE")) {
            let (start, end) = (base + range.start, base + range.end);
            match document {
                // The elements are read again, for their places.
                Ok(Value::Array(_)) if strips_arrays => read(text, start + 1..end - 1, false, format, parsed),
                Ok(value) => parsed.add(start, row(value, &text[start..end], start, format)),
                Err(error) => {
                    rest.start = start + next_line_with_a_document(&text[start..rest.end]);
                    parsed.add(
                        start,
                        Err(RowError::new(error, end.min(start + text[start..rest.start].trim_end().len()))),
                    );
                }
            }
        }
    }
}

/// Where to go on after a document that is broken.
fn next_line_with_a_document(text: &str) -> usize {
    text.match_indices('\n').map(|(at, _)| at + 1).find(|&at| text[at..].starts_with(['{', '['])).unwrap_or(text.len())
}

fn row(value: Value, source: &str, start: usize, format: &Format) -> Result<Vec<Field>, RowError> {
    if let Some(at) = source.find(INVALID) {
        return Err(RowError::new(invalid_bytes(), start + at));
    }
    if !format.is("MULTI_LINE") && source.contains('\n') {
        return Err(RowError::new(Error::snowflake("A document has several lines, but MULTI_LINE is FALSE."), start));
    }
    Ok(vec![Field { value: if format.is("STRIP_NULL_VALUES") { without_nulls(&value) } else { value }, start }])
}

/// The parser bounds the depth.
fn without_nulls(value: &Value) -> Value {
    match value {
        Value::JsonNull => Value::Null,
        Value::Array(items) => Value::array(items.iter().map(without_nulls)),
        Value::Object(members) => {
            let kept = members.iter().filter(|(_, member)| **member != Value::JsonNull);
            Value::object(kept.map(|(key, member)| (key.clone(), without_nulls(member))))
        }
        _ => value.clone(),
    }
}
