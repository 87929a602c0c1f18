//! A staged file. The core has no decoder, so the host decodes gzip and Parquet when it puts them.

use std::rc::Rc;

use lagline_engine::{Batch, DataType, Error, Field, Result, Settings, Value, cast_value, json};
use lagline_planner::{resolve_written_type, syntax_error};
use lagline_syntax::parse_data_type;
use md5::{Digest, Md5};

use crate::api::DecodedFile;
use crate::catalog::Catalog;
use crate::id::ObjectId;

#[derive(Clone)]
pub struct File {
    pub content: Rc<[u8]>,
    pub body: Body,
    pub md5: Rc<str>,
    pub modified: i64,
}

/// What stands behind a file's bytes.
#[derive(Clone)]
pub enum Body {
    Plain,
    Inflated(Rc<[u8]>),
    Parquet(Rc<Parquet>),
    /// It can be listed and removed, and fails when it is read.
    Unreadable(Error),
    Fed(Rc<FedRows>),
}

pub struct Parquet {
    pub fields: Vec<Field>,
    /// A line for each row: a JSON array of its values, with text for those that JSON lacks.
    pub rows: String,
}

/// What a feed's file holds: finished rows, which only their own table loads.
pub struct FedRows {
    pub table: String,
    pub fields: Vec<Field>,
    pub rows: Batch,
    /// When its first and its last change happened.
    pub happened: [i64; 2],
    /// How many real rows each stands for, if they are a sample.
    pub weight: Option<f64>,
}

impl File {
    pub fn new(content: Vec<u8>, body: Body, modified: i64) -> File {
        let md5: String = Md5::digest(&content).iter().map(|byte| format!("{byte:02x}")).collect();
        File { content: content.into(), body, md5: md5.into(), modified }
    }

    /// After decompression.
    pub fn plain_bytes(&self) -> &[u8] {
        if let Body::Inflated(bytes) = &self.body { bytes } else { &self.content }
    }

    /// The memory that it takes.
    pub fn held_bytes(&self) -> usize {
        self.content.len()
            + match &self.body {
                Body::Plain | Body::Unreadable(_) => 0,
                Body::Inflated(bytes) => bytes.len(),
                Body::Parquet(parquet) => parquet.rows.len(),
                Body::Fed(fed) => fed.rows.bytes(),
            }
    }

    pub fn fed_rows(&self) -> Option<&FedRows> {
        if let Body::Fed(fed) = &self.body { Some(fed) } else { None }
    }

    /// False for the file of another table's feed.
    pub fn may_go_to(&self, catalog: &Catalog, table: ObjectId) -> bool {
        self.fed_rows().is_none_or(|fed| fed.table == catalog.full_name(table))
    }

    /// The times from which the freshness of its first and its last row counts.
    pub fn happened(&self) -> [i64; 2] {
        self.fed_rows().map_or([self.modified; 2], |fed| fed.happened)
    }
}

impl Body {
    pub fn of(decoded: Option<DecodedFile>) -> Result<Body> {
        Ok(match decoded {
            None => Body::Plain,
            Some(DecodedFile::Inflated(bytes)) => Body::Inflated(bytes.into()),
            Some(DecodedFile::Parquet { columns, rows }) => {
                let field = |(name, written): (String, String)| {
                    Ok(Field::new(name, resolve_written_type(&parse_data_type(&written).map_err(syntax_error)?)?))
                };
                Body::Parquet(Rc::new(Parquet { fields: columns.into_iter().map(field).collect::<Result<_>>()?, rows }))
            }
            Some(DecodedFile::Damaged(why)) => Body::Unreadable(Error::snowflake(cannot_read(&why))),
            Some(DecodedFile::TooLarge(why)) => Body::Unreadable(Error::limit(cannot_read(&why))),
        })
    }
}

fn cannot_read(why: &str) -> String {
    format!("Cannot read the file: {}.", why.trim_end_matches('.'))
}

impl Parquet {
    /// A row as `$1` has it: an object, without the columns that are NULL.
    pub fn row(&self, line: &str, binary_as_text: bool, settings: &Settings) -> Result<Value> {
        let Value::Array(values) = json::parse(line)? else { return Err(Error::usage("A Parquet row is no array.")) };
        let typed = |field: &Field, value: &Value| {
            if value.as_text().is_none() || field.data_type.is_semi_structured() {
                return Ok(value.clone());
            }
            Ok(match cast_value(value, DataType::VARCHAR, field.data_type, settings)? {
                Value::Binary(bytes) if binary_as_text => String::from_utf8(bytes.to_vec())
                    .map_err(|_| {
                        Error::snowflake(format!("Invalid UTF8 detected in the column {}.", field.name))
                            .with_hint("Set the file format's BINARY_AS_TEXT = FALSE.")
                    })?
                    .into(),
                value => value,
            })
        };
        let present =
            self.fields.iter().zip(values.iter()).filter(|(_, it)| !matches!(it, Value::Null | Value::JsonNull));
        let members = present.map(|(field, value)| Ok((field.name.as_str(), typed(field, value)?)));
        Ok(Value::object(members.collect::<Result<Vec<_>>>()?))
    }
}
