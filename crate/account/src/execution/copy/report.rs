//! What COPY INTO says about each file.

use lagline_engine::Result;
use lagline_planner::Target;

use crate::objects::stage::read::{RowError, locate};
use crate::objects::stage::{FileLoad, FirstError};
use crate::output::{Listing, Output};

pub(super) fn first_error(row_error: RowError, text: Option<&str>, target: &Target) -> FirstError {
    let column =
        row_error.column.map(|index| format!("\"{}\"[\"{}\":{}]", target.name, target.fields[index].name, index + 1));
    FirstError { error: row_error.error, place: Some(locate(text, row_error.offset)), column }
}

pub(super) fn of_missing_file(path: &str, error: FirstError) -> FileLoad {
    FileLoad {
        path: path.into(),
        root: String::new(),
        md5: "".into(),
        bytes: 0,
        happened: [0; 2],
        parsed: 0,
        loaded: 0,
        limit: 1,
        errors: 1,
        first_error: Some(error),
        by_pipe: None,
    }
}

pub(super) fn output<'a>(files: impl Iterator<Item = &'a FileLoad>) -> Result<Output> {
    let place = |file: &FileLoad| file.first_error.as_ref()?.place;
    Listing::of(files)
        .text("file", |it| format!("{}{}", it.root, it.path))
        .text("status", |it| it.status().to_uppercase().replace(' ', "_"))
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
