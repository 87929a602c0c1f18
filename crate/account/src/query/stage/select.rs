//! Staged files as the source of a query: FROM @stage, and INFER_SCHEMA.

use lagline_engine::{Batch, Column, DataType, Error, Field, Result, Value};
use lagline_planner::{Argument, Namespace, Source};
use lagline_syntax::quote;

use crate::catalog::{Properties, literal};
use crate::objects::stage::read::{InferredColumn, add_columns, columns_in, read_whole};
use crate::objects::stage::{Format, Location, StagedFile, files_at};
use crate::output::{Listing, Output, time};
use crate::query::{Input, Reader};
use crate::show::Arguments;

pub const METADATA: [(&str, DataType); 5] = [
    ("METADATA$FILENAME", DataType::VARCHAR),
    ("METADATA$FILE_ROW_NUMBER", DataType::INTEGER),
    ("METADATA$FILE_CONTENT_KEY", DataType::VARCHAR),
    ("METADATA$FILE_LAST_MODIFIED", DataType::TIMESTAMP_LTZ),
    ("METADATA$START_SCAN_TIME", DataType::TIMESTAMP_LTZ),
];

/// Up to this position, a field that no file has reads as NULL.
const PADDED_FIELDS: usize = 1024;

/// The [`METADATA`] columns of a file's records that have these numbers.
pub fn metadata_of(staged: &StagedFile, numbers: impl Iterator<Item = usize>, now: i64) -> Result<Batch> {
    let StagedFile { path, file, .. } = staged;
    let path = Value::from(path.as_str());
    let row = |number: usize| {
        vec![path.clone(), number.into(), Value::Text(file.md5.clone()), time(file.modified), time(now)]
    };
    Batch::from_rows(&METADATA.map(|(_, data_type)| data_type), &Vec::from_iter(numbers.map(row)))
}

/// `FROM @stage/path (FILE_FORMAT => ..., PATTERN => ...)`.
pub fn select_files(reader: &mut Reader, namespace: &Namespace, at: &str, given: &[Argument]) -> Result<Source> {
    let arguments = Arguments::new("a stage", &["FILE_FORMAT", "PATTERN"], given, reader.session)?;
    let (location, format) = located(reader, namespace, at, &arguments)?;
    let is_read = !reader.inspecting && !reader.describing;
    let files = if is_read { files_at(&reader.world.objects, &location) } else { Vec::new() };
    let (mut records, mut metadata) = (Vec::new(), Vec::new());
    for file in reader.matching(files, &location, arguments.text("PATTERN")?.as_deref())? {
        let mut read = read_whole(&file.path, &file.file, &format, &reader.session.settings)?.records;
        read.retain(|record| record.number > 1 || !format.has_header());
        metadata.push(metadata_of(&file, read.iter().map(|record| record.number), reader.now)?);
        records.append(&mut read);
    }
    let (field_type, width) = (format.field_type(), records.iter().map(|it| it.fields.len()).max().unwrap_or(1));
    let column = |index: usize| {
        let values = records.iter().map(|record| record.fields.get(index).map_or(&Value::Null, |it| &it.value));
        Column::from_values(field_type, values)
    };
    let mut columns = (0..width).map(column).collect::<Result<Vec<_>>>()?;
    columns.resize(width.max(PADDED_FIELDS), Column::all_null(field_type, records.len()));
    let fields = (1..=columns.len()).map(|number| Field::new(format!("${number}"), field_type));
    let fields = Vec::from_iter(fields.chain(METADATA.map(|(name, data_type)| Field::new(name, data_type))));
    columns.extend(Batch::concat(&METADATA.map(|(_, data_type)| data_type), &Vec::from_iter(&metadata))?.columns);
    let hidden = fields.len() - width;
    Ok(Source { hidden, ..reader.add_input(Input::Rows(Batch::new(columns, records.len())), at, fields) })
}

fn located(reader: &mut Reader, namespace: &Namespace, at: &str, arguments: &Arguments) -> Result<(Location, Format)> {
    let (location, mut options) = (reader.location_named(namespace, at)?, Properties::default());
    reader.refer_to(&location);
    if let Some(name) = arguments.text("FILE_FORMAT")? {
        options.set("FILE_FORMAT", Value::object([("FORMAT_NAME", name.into())]));
    }
    let format = reader.format(namespace, &options, location.stage)?;
    format.check_options().map(|()| (location, format))
}

pub fn infer_schema(reader: &mut Reader, namespace: &Namespace, given: &[Argument]) -> Result<Output> {
    const PARAMETERS: &[&str] =
        &["LOCATION", "FILE_FORMAT", "FILES", "IGNORE_CASE", "MAX_FILE_COUNT", "MAX_RECORDS_PER_FILE", "KIND"];
    let arguments = Arguments::new("INFER_SCHEMA", PARAMETERS, given, reader.session)?;
    let at = arguments.text("LOCATION")?.filter(|_| arguments.has("FILE_FORMAT"));
    let at = at.ok_or_else(|| Error::snowflake("INFER_SCHEMA needs a LOCATION and a FILE_FORMAT."))?;
    let (location, format) = located(reader, namespace, &at, &arguments)?;
    let mut files = files_at(&reader.world.objects, &location);
    if let Some(names) = arguments.texts("FILES")? {
        let paths = Vec::from_iter(names.iter().map(|name| location.path_of(name)));
        if let Some(missing) = paths.iter().find(|&path| files.iter().all(|file| file.path != *path)) {
            return Err(Error::snowflake(format!("Remote file '{missing}' was not found.")));
        }
        files.retain(|file| paths.contains(&file.path));
    }
    files.truncate(arguments.count("MAX_FILE_COUNT")?.unwrap_or(usize::MAX));
    let most_records =
        arguments.count("MAX_RECORDS_PER_FILE")?.map_or(usize::MAX, |it| it + usize::from(format.has_header()));
    let (ignores_case, settings) = (arguments.flag("IGNORE_CASE")?, &reader.session.settings);

    let (mut columns, mut by_file) = (Vec::new(), Vec::new());
    for StagedFile { path, file, .. } in files {
        let mut records = read_whole(&path, &file, &format, settings)?.records;
        records.truncate(most_records);
        let mut own = columns_in(&file, &records, &format, settings);
        own.iter_mut().filter(|_| ignores_case).for_each(|column| column.name = column.name.to_uppercase());
        add_columns(&mut columns, &own);
        by_file.push((path, own));
    }
    let expression = |index: usize, column: &InferredColumn| match format.is_semi_structured() {
        true if ignores_case => format!("GET_IGNORE_CASE($1, {})", literal(&column.name)),
        true if column.name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') => format!("$1:{}", column.name),
        true => format!("$1:{}", quote(&column.name)),
        false => format!("${}", index + 1),
    };
    let files_with = |name: &str| {
        let having = by_file.iter().filter(|(_, own)| own.iter().any(|column| column.name == name));
        Vec::from_iter(having.map(|(path, _)| path.as_str())).join(", ")
    };
    Listing::of(columns.iter().enumerate())
        .text("COLUMN_NAME", |(_, it)| it.name.as_str())
        .text("TYPE", |(_, it)| spell_type(it.sql_type()))
        .column("NULLABLE", DataType::Boolean, &|_| true.into())
        .text("EXPRESSION", |&(index, it)| format!("{}::{}", expression(index, it), spell_type(it.sql_type())))
        .text("FILENAMES", |(_, it)| files_with(&it.name))
        .number("ORDER_ID", |&(index, _)| index)
        .finish()
}

fn spell_type(data_type: DataType) -> String {
    match data_type {
        DataType::Number { precision, scale } => format!("NUMBER({precision}, {scale})"),
        DataType::Varchar { .. } => "TEXT".into(),
        DataType::Float => "REAL".into(),
        other => other.name().into(),
    }
}
