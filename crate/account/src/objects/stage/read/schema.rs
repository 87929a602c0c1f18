//! The columns that a file seems to have, for INFER_SCHEMA and schema evolution.

use lagline_engine::{DataType, Settings, Value, cast_value, json};

use super::record::Record;
use crate::objects::stage::file::{Body, File};
use crate::objects::stage::format::Format;

pub struct InferredColumn {
    pub name: String,
    /// `Null` while it has shown no value.
    pub data_type: DataType,
}

impl InferredColumn {
    pub fn sql_type(&self) -> DataType {
        if self.data_type == DataType::Null { DataType::VARCHAR } else { self.data_type }
    }
}

/// In the order in which they are first met.
pub fn columns_in(file: &File, records: &[Record], format: &Format, settings: &Settings) -> Vec<InferredColumn> {
    let mut columns = Vec::new();
    if let Body::Parquet(parquet) = &file.body {
        for field in &parquet.fields {
            let is_text = matches!(field.data_type, DataType::Binary { .. }) && format.reads_binary_as_text();
            add(&mut columns, &field.name, if is_text { DataType::VARCHAR } else { field.data_type });
        }
        return columns;
    }
    let header = records.first().filter(|first| format.has_header() && first.number == 1);
    let names =
        Vec::from_iter(header.iter().flat_map(|it| &it.fields).map(|it| it.value.as_text().unwrap_or_default()));
    names.iter().for_each(|name| add(&mut columns, name, DataType::Null));
    for record in &records[usize::from(header.is_some())..] {
        for (index, field) in record.fields.iter().enumerate() {
            match &field.value {
                Value::Object(members) => {
                    members.iter().for_each(|(name, value)| add(&mut columns, name, type_of(value, settings)))
                }
                _ if format.is_semi_structured() => {}
                value => {
                    let name = names.get(index).map_or_else(|| format!("c{}", index + 1), |&name| name.into());
                    add(&mut columns, &name, type_spelled(value, settings));
                }
            }
        }
    }
    columns
}

/// Merges another file's columns in.
pub fn add_columns(columns: &mut Vec<InferredColumn>, more: &[InferredColumn]) {
    more.iter().for_each(|column| add(columns, &column.name, column.data_type));
}

fn add(columns: &mut Vec<InferredColumn>, name: &str, data_type: DataType) {
    match columns.iter_mut().find(|column| column.name == name) {
        Some(column) => column.data_type = widest(column.data_type, data_type),
        None => columns.push(InferredColumn { name: name.into(), data_type }),
    }
}

/// Of a CSV field, which may spell a number or a truth value.
fn type_spelled(field: &Value, settings: &Settings) -> DataType {
    let text = field.as_text().unwrap_or_default();
    match json::parse(&text.to_lowercase()) {
        // Zeros at the end of a fraction count: 9.50 is a price, and the next may be 9.55.
        Ok(Value::Number(number)) => {
            let scale = text.split_once('.').map_or(0, |(_, fraction)| fraction.trim().len());
            DataType::number_with(number.data_type().whole_digits(), scale.min(DataType::MAX_SCALE.into()) as u8)
        }
        Ok(value @ (Value::Float(_) | Value::Boolean(_))) => value.data_type(),
        _ => type_of(field, settings),
    }
}

fn type_of(value: &Value, settings: &Settings) -> DataType {
    match value {
        Value::JsonNull => DataType::Null,
        Value::Text(text) => {
            // A cast would also take a bare number, as a time since 1970.
            let candidate = match text.as_bytes() {
                [_, _, _, _, b'-', _, _, b'-', _, _] => DataType::Date,
                [_, _, _, _, b'-', _, _, b'-', _, _, b' ' | b'T', ..] => DataType::TIMESTAMP_NTZ,
                [_, _, b':', _, _, b':', ..] => DataType::TIME,
                _ => return DataType::VARCHAR,
            };
            cast_value(value, DataType::VARCHAR, candidate, settings).map_or(DataType::VARCHAR, |_| candidate)
        }

        _ => value.data_type(),
    }
}

fn widest(one: DataType, other: DataType) -> DataType {
    match (one, other) {
        _ if one == other => one,
        (DataType::Null, known) | (known, DataType::Null) => known,
        (DataType::Number { .. }, DataType::Number { .. }) => {
            DataType::number_with(one.whole_digits().max(other.whole_digits()), one.scale().max(other.scale()))
        }
        _ if one.is_numeric() && other.is_numeric() => DataType::Float,
        (DataType::Date, stamp @ DataType::Timestamp { .. }) | (stamp @ DataType::Timestamp { .. }, DataType::Date) => {
            stamp
        }
        _ if one.is_semi_structured() || other.is_semi_structured() => DataType::Variant,
        _ => DataType::VARCHAR,
    }
}
