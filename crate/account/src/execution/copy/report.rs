//! What COPY INTO says about each file.

use lagline_engine::{Error, Result};
use lagline_planner::Target;

use super::record::{RowError, locate};
use crate::output::{Listing, Output};

pub struct FileReport {
    pub name: String,
    pub parsed: usize,
    pub loaded: usize,
    pub limit: usize,
    pub errors: usize,
    pub first_error: Option<FirstError>,
}

pub struct FirstError {
    pub error: Error,
    /// The line, and the character in it.
    pub place: Option<(usize, usize)>,
    /// As `"TABLE"["COLUMN":2]`.
    pub column: Option<String>,
}

impl FileReport {
    pub fn has_failed(&self) -> bool {
        self.errors > 0 && self.loaded == 0
    }

    fn status(&self) -> &'static str {
        match self.errors {
            0 => "LOADED",
            _ if self.has_failed() => "LOAD_FAILED",
            _ => "PARTIALLY_LOADED",
        }
    }
}

impl FirstError {
    pub fn new(row_error: RowError, text: &str, target: &Target) -> FirstError {
        let column = row_error
            .column
            .map(|index| format!("\"{}\"[\"{}\":{}]", target.name, target.fields[index].name, index + 1));
        FirstError { error: row_error.error, place: Some(locate(text, row_error.offset)), column }
    }

    /// The error that aborts the statement.
    pub fn in_full(&self, path: &str) -> Error {
        let mut error = self.error.clone();
        error.message += &format!("\n  File '{path}'");
        error.message.extend(self.place.map(|(line, character)| format!(", line {line}, character {character}")));
        error.message.extend(self.column.as_ref().map(|column| format!(", column {column}")));
        error.hint.get_or_insert_with(|| "To load the other rows, add ON_ERROR = CONTINUE.".into());
        error
    }
}

pub(super) fn output(reports: Vec<FileReport>) -> Result<Output> {
    let place = |report: &FileReport| report.first_error.as_ref()?.place;
    Listing::of(reports)
        .text("file", |it| it.name.clone())
        .text("status", FileReport::status)
        .number("rows_parsed", |it| it.parsed)
        .number("rows_loaded", |it| it.loaded)
        .number("error_limit", |it| it.limit)
        .number("errors_seen", |it| it.errors)
        .text("first_error", |it| it.first_error.as_ref().map(|first| first.error.message.clone()))
        .number("first_error_line", |it| place(it).map(|(line, _)| line))
        .number("first_error_character", |it| place(it).map(|(_, character)| character))
        .text("first_error_column_name", |it| it.first_error.as_ref().and_then(|first| first.column.clone()))
        .finish()
}
