//! A stage's directory table. It is stored only once a stream needs its changes.

use lagline_engine::{Batch, DataType, Field, Result, Value};

use super::StagedFiles;
use crate::catalog::{Properties, Rule, Shape};
use crate::id::ObjectId;
use crate::output::time;

pub(super) const RULES: &[Rule] = &[
    Rule::new("ENABLE", Shape::Boolean),
    Rule::new("AUTO_REFRESH", Shape::Boolean),
    Rule::unenforced("REFRESH_ON_CREATE"),
    Rule::unenforced("NOTIFICATION_INTEGRATION"),
];

/// Whether a stage's `DIRECTORY = (...)` turns this on.
pub fn directory_has(stage: &Properties, option: &str) -> bool {
    matches!(stage.get("DIRECTORY"), Some(Value::Object(options)) if options.get(option) == Some(&true.into()))
}

pub fn directory_fields() -> Vec<Field> {
    let text = |name| Field::new(name, DataType::VARCHAR);
    let (size, modified) =
        (Field::new("SIZE", DataType::INTEGER), Field::new("LAST_MODIFIED", DataType::TIMESTAMP_LTZ));
    vec![text("RELATIVE_PATH"), size, modified, text("MD5"), text("ETAG"), text("FILE_URL")]
}

/// Of the files that are there now, by path.
pub fn directory_rows(staged: &StagedFiles, stage: ObjectId) -> Result<Batch> {
    let rows = staged.files(stage).map(|(path, file)| {
        let md5 = || Value::Text(file.md5.clone());
        vec![path.as_str().into(), file.content.len().into(), time(file.modified), md5(), md5(), Value::Null]
    });
    Batch::from_rows(&Vec::from_iter(directory_fields().iter().map(|field| field.data_type)), &Vec::from_iter(rows))
}
