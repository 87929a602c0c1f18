//! The rows of a file before they meet a table, and what can be wrong with one.

use lagline_engine::{Error, Value};

pub struct Record {
    /// Text for CSV, and one VARIANT for the other types.
    pub fields: Vec<Field>,
    /// Where it starts in the file's text, in bytes. For Parquet, the index of its row.
    pub start: usize,
    /// Counts the file's records from 1, bad ones too.
    pub number: usize,
}

#[derive(Clone)]
pub struct Field {
    pub value: Value,
    pub start: usize,
}

/// Why a record cannot be loaded.
pub struct RowError {
    pub error: Error,
    /// As a record's `start`.
    pub offset: usize,
    /// The table's column, if the flaw is in one.
    pub column: Option<usize>,
}

#[derive(Default)]
pub struct Parsed {
    /// Absent for Parquet.
    pub text: Option<String>,
    pub records: Vec<Record>,
    pub row_errors: Vec<RowError>,
}

impl RowError {
    pub fn new(error: Error, offset: usize) -> RowError {
        RowError { error, offset, column: None }
    }
}

impl Parsed {
    pub fn add(&mut self, start: usize, fields: Result<Vec<Field>, RowError>) {
        match fields {
            Ok(fields) => self.records.push(Record { fields, start, number: self.len() + 1 }),
            Err(row_error) => self.row_errors.push(row_error),
        }
    }

    fn len(&self) -> usize {
        self.records.len() + self.row_errors.len()
    }
}

/// The line and the character in it, both from 1. In Parquet, a row counts as a line.
pub fn locate(text: Option<&str>, offset: usize) -> (usize, usize) {
    let Some(text) = text else { return (offset + 1, 1) };
    let before = text.get(..offset).unwrap_or(text);
    (before.matches('\n').count() + 1, before.chars().rev().take_while(|&character| character != '\n').count() + 1)
}
