//! From a file's records to a table's rows.

use std::rc::Rc;

use lagline_engine::{Batch, Code, Column, DataType, Error, ErrorKind, Expr, ExprKind, Field, Result, Value, json};
use lagline_planner::{Target, bind_aliased_row_expression, place};
use lagline_syntax::{CopyInto, CopyTransform, NameForm, Property, Source, ValueKind};

use super::fit::fitted;
use super::options::CopyOptions;
use crate::id::ObjectId;
use crate::objects::stage::read::{self as record, Record, RowError};
use crate::objects::stage::{FedRows, Format, StagedFile};
use crate::objects::table::Table;
use crate::query::{Dml, METADATA, Reader, metadata_of};

const COLUMN_COUNT: Code = Code::new(100_080, "22000");
const MOST_FIELDS: usize = 4096;

/// How one COPY fills its table.
pub struct Converter {
    pub table: ObjectId,
    pub target: Target,
    pub format: Format,
    pub options: CopyOptions,
    /// The columns that it fills, in the order of the fields or of the select list.
    filled: Vec<usize>,
    /// One for each of the table's columns. They read so many fields, and then [`METADATA`].
    expressions: Vec<Expr>,
    width: usize,
    transforms: bool,
    /// The columns that INCLUDE_METADATA fills.
    described: Vec<usize>,
    /// The table as schema evolution will leave it.
    evolved: Option<Table>,
}

impl Converter {
    pub fn new(
        reader: &mut Reader,
        copy: &CopyInto,
        source: &Rc<Source>,
        format: Format,
        options: CopyOptions,
        evolved: Option<&Table>,
    ) -> Result<Converter> {
        let (table, mut target) = reader.target(&copy.table, Dml::CopyInto)?;
        let shape = evolved.unwrap_or(reader.world.objects.table(table));
        target.fields = shape.fields();
        target.defaults.resize(target.fields.len(), Ok(None));
        let filled = filled_columns(copy, shape)?;
        check_combination(
            copy,
            &format,
            &options,
            Vec::from_iter(filled.iter().map(|&index| target.fields[index].data_type)),
        )?;
        let field_type = format.field_type();
        let (width, values) = match &copy.transform {
            Some(transform) => bind_transform(reader, transform, source, field_type)?,
            None => (filled.len(), Vec::from_iter((0..filled.len()).map(|field| Expr::column(field, field_type)))),
        };
        if values.len() != filled.len() {
            let message = format!(
                "Insert value list does not match column list expecting {} but got {}",
                filled.len(),
                values.len()
            );
            return Err(Error::snowflake(message));
        }
        let mut expressions: Vec<_> = (0..target.fields.len()).map(|index| target.default_of(index)).collect();
        for (&index, value) in filled.iter().zip(values) {
            expressions[index] = fitted(value, target.fields[index].data_type, &format, options.truncates());
        }
        let described = metadata_columns(copy, shape, &options)?;
        for &(index, metadata) in &described {
            let value = Expr::column(width + metadata, METADATA[metadata].1);
            expressions[index] = fitted(value, target.fields[index].data_type, &format, options.truncates());
        }
        let expressions = expressions.into_iter().collect::<Result<_>>()?;
        Ok(Converter {
            table,
            target,
            format,
            options,
            filled,
            expressions,
            width,
            transforms: copy.transform.is_some(),
            described: described.into_iter().map(|(index, _)| index).collect(),
            evolved: evolved.cloned(),
        })
    }

    /// The columns that a file's own are matched to.
    pub fn columns_by_name(&self) -> impl Iterator<Item = usize> {
        self.filled.iter().copied().filter(|index| !self.described.contains(index))
    }

    /// A feed's file holds the table's columns, so only what reads no field is worked out: metadata, defaults, the clock.
    pub fn finish_fed_rows(&self, reader: &mut Reader, file: &StagedFile, fed: &FedRows) -> Result<Batch> {
        let rows = fed.rows.rows;
        let mut input = Batch::new(vec![Column::all_null(self.format.field_type(), rows); self.width], rows);
        input.columns.extend(metadata_of(file, 1..=rows, reader.now)?.columns);
        let mut columns = Vec::new();
        for (field, expression) in self.target.fields.iter().zip(&self.expressions) {
            let mut reads_field = false;
            expression.walk(&mut |part| reads_field |= matches!(part.kind, ExprKind::Column(at) if at < self.width));
            // An expression that takes a file's name apart would fail on the feed's.
            let worked_out = if reads_field { None } else { reader.evaluate_over(expression, &input).ok() };
            let given = fed.fields.iter().position(|it| it.name == field.name).map(|at| fed.rows.columns[at].clone());
            columns.push(worked_out.or(given).unwrap_or_else(|| Column::all_null(field.data_type, rows)));
        }
        let rows = reader.convert(&Batch::new(columns, rows), &self.target.fields)?;
        let table = self.evolved.as_ref().unwrap_or(reader.world.objects.table(self.table));
        reader.check_rows(&self.target.name, table, &rows).map(|()| rows)
    }

    /// The rows that a file gives, and the flaws of the records that give none.
    pub fn convert(
        &self,
        reader: &mut Reader,
        file: &StagedFile,
        records: Vec<Record>,
        mut row_errors: Vec<RowError>,
    ) -> Result<(Batch, Vec<RowError>)> {
        let is_positional = !self.transforms && !self.options.matches_by_name();
        for row_error in &mut row_errors {
            row_error.column =
                row_error.column.and_then(|field| self.filled.get(field).copied()).filter(|_| is_positional);
        }
        let records = self.arranged(records, &mut row_errors);
        let (mut parts, mut pending) = (Vec::new(), vec![&records[..]]);
        // Halving a batch that fails finds its bad rows, and leaves the good ones to be converted many at a time.
        while let Some(records) = pending.pop() {
            match (self.rows(reader, file, records), records) {
                (Ok(rows), _) => parts.push(rows),
                (Err(row_error), _) if row_error.error.kind != ErrorKind::Snowflake => return Err(row_error.error),
                (Err(row_error), [_]) => row_errors.push(row_error),
                (Err(_), _) => pending.extend([&records[records.len() / 2..], &records[..records.len() / 2]]),
            }
        }
        let types: Vec<_> = self.target.fields.iter().map(|field| field.data_type).collect();
        Ok((Batch::concat(&types, &Vec::from_iter(&parts))?, row_errors))
    }

    /// The records, with their fields where the expressions look for them.
    fn arranged(&self, records: Vec<Record>, row_errors: &mut Vec<RowError>) -> Vec<Record> {
        let has_header = self.format.has_header();
        let mut records = records.into_iter().peekable();
        let header = records.next_if(|first| has_header && first.number == 1).map(|it| it.fields).unwrap_or_default();
        let expected = if self.options.matches_by_name() { header.len() } else { self.width };
        let counts =
            self.format.is("ERROR_ON_COLUMN_COUNT_MISMATCH") && !self.format.is_semi_structured() && !self.transforms;
        let arrange = |record: Record| {
            if has_header && header.is_empty() {
                return Err(RowError::new(Error::snowflake("The file's header could not be read."), record.start));
            }
            if counts && record.fields.len() != expected {
                return Err(RowError::new(count_mismatch(record.fields.len(), expected), record.start));
            }
            if self.options.matches_by_name() { self.by_name(record, &header) } else { Ok(record) }
        };
        records
            .map(arrange)
            .filter_map(|arranged| arranged.map_err(|row_error| row_errors.push(row_error)).ok())
            .collect()
    }

    fn by_name(&self, record: Record, header: &[record::Field]) -> Result<Record, RowError> {
        let here = |value: Value| record::Field { value, start: record.start };
        let named: Vec<(&str, record::Field)> = match record.fields.first().map(|field| &field.value) {
            Some(Value::Object(members)) => {
                members.iter().map(|(name, value)| (&**name, here(self.json_member(value)))).collect()
            }
            _ if self.format.is_semi_structured() => {
                let error = Error::snowflake("MATCH_BY_COLUMN_NAME needs each row to be a JSON object.");
                return Err(RowError::new(
                    error.with_hint("For an array of objects, set STRIP_OUTER_ARRAY = TRUE."),
                    record.start,
                ));
            }
            _ => header
                .iter()
                .map(|name| name.value.as_text().unwrap_or_default())
                .zip(record.fields.iter().cloned())
                .collect(),
        };
        let field_for = |column: &Field| {
            let found = named.iter().find(|(name, _)| self.options.names_match(name, &column.name));
            found.map_or_else(|| here(Value::Null), |(_, field)| field.clone())
        };
        Ok(Record { fields: self.target.fields.iter().map(field_for).collect(), ..record })
    }

    fn json_member(&self, value: &Value) -> Value {
        let value = value
            .as_text()
            .filter(|_| self.format.is("TRIM_SPACE"))
            .map_or_else(|| value.clone(), |text| text.trim().into());
        let text = match &value {
            Value::Number(_) | Value::Boolean(_) => json::to_text(&value, &Default::default()).into(),
            _ => value.clone(),
        };
        if self.format.null_texts().contains(&text) { Value::Null } else { value }
    }

    /// A flaw is placed in the first record, so it is exact if there is only one.
    fn rows(&self, reader: &mut Reader, file: &StagedFile, records: &[Record]) -> Result<Batch, RowError> {
        let Some(first) = records.first() else { return Ok(Batch::new(Vec::new(), 0)) };
        let whole = |error| RowError::new(error, first.start);
        let input = self.input(file, records, reader.now).map_err(whole)?;
        let table = self.evolved.as_ref().unwrap_or(reader.world.objects.table(self.table));
        let mut columns = Vec::new();
        for (index, expression) in self.expressions.iter().enumerate() {
            let values = reader
                .evaluate_over(expression, &input)
                .and_then(|values| table.columns[index].check_nulls(&values).map(|()| values));
            columns.push(values.map_err(|error| RowError {
                error,
                offset: start_of(expression, first),
                column: Some(index),
            })?);
        }
        let rows = Batch::new(columns, records.len());
        reader.check_rows(&self.target.name, table, &rows).map_err(whole)?;
        Ok(rows)
    }

    fn input(&self, file: &StagedFile, records: &[Record], now: i64) -> Result<Batch> {
        let field_type = self.format.field_type();
        let field = |index: usize| {
            Column::from_values(
                field_type,
                records.iter().map(|record| record.fields.get(index).map_or(&Value::Null, |it| &it.value)),
            )
        };
        let mut columns = (0..self.width).map(field).collect::<Result<Vec<_>>>()?;
        if self.transforms || !self.described.is_empty() {
            columns.extend(metadata_of(file, records.iter().map(|record| record.number), now)?.columns);
        }
        Ok(Batch::new(columns, records.len()))
    }
}

/// `INCLUDE_METADATA = (column = METADATA$FILENAME)`: each column, and its place among the [`METADATA`].
fn metadata_columns(copy: &CopyInto, table: &Table, options: &CopyOptions) -> Result<Vec<(usize, usize)>> {
    let Some(option) = copy.options.iter().find(|it| it.name.text == "INCLUDE_METADATA") else { return Ok(Vec::new()) };
    let misused = || {
        Error::snowflake("INCLUDE_METADATA needs MATCH_BY_COLUMN_NAME, and pairs such as (file = METADATA$FILENAME).")
            .at(place(option.span()))
    };
    let (ValueKind::Options(pairs), true) = (&option.value.kind, options.matches_by_name()) else {
        return Err(misused());
    };
    let positions = |pair: &Property| {
        let is_it = |name: &str| matches!(&pair.value.kind, ValueKind::Name(it) if it.form == NameForm::Parts(vec![name.into()]));
        Ok((table.find_column(&pair.name)?, METADATA.iter().position(|(name, _)| is_it(name)).ok_or_else(misused)?))
    };
    pairs.iter().map(positions).collect()
}

fn filled_columns(copy: &CopyInto, table: &Table) -> Result<Vec<usize>> {
    let mut filled = Vec::new();
    for name in &copy.columns {
        let index = table.find_column(name)?;
        if filled.contains(&index) {
            return Err(Error::snowflake(format!("duplicate column name '{}'", name.text)).at(place(name.span)));
        }
        filled.push(index);
    }
    Ok(if filled.is_empty() { table.all_columns() } else { filled })
}

fn check_combination(copy: &CopyInto, format: &Format, options: &CopyOptions, types: Vec<DataType>) -> Result<()> {
    let (by_name, transforms) = (options.matches_by_name(), copy.transform.is_some());
    let problem = if by_name && (transforms || !copy.columns.is_empty()) {
        "MATCH_BY_COLUMN_NAME cannot be combined with a SELECT or a column list."
    } else if !format.is_semi_structured() && by_name != format.is("PARSE_HEADER") {
        "To load CSV by column name, give both MATCH_BY_COLUMN_NAME and the format option PARSE_HEADER = TRUE."
    } else if format.is_semi_structured()
        && !by_name
        && !transforms
        && !matches!(types[..], [only] if only.is_semi_structured())
    {
        "JSON and Parquet load into one column of type VARIANT, OBJECT or ARRAY. For others, use a SELECT or MATCH_BY_COLUMN_NAME."
    } else {
        return Ok(());
    };
    Err(Error::snowflake(problem))
}

/// The items of the select list, and how many fields they read from.
fn bind_transform(
    reader: &mut Reader,
    transform: &CopyTransform,
    source: &Rc<Source>,
    field_type: DataType,
) -> Result<(usize, Vec<Expr>)> {
    let position = |after: &str| after.split(|digit: char| !digit.is_ascii_digit()).next()?.parse::<usize>().ok();
    // With the metadata columns after them, a larger `$n` would otherwise read one of those.
    let width = source
        .text()
        .split('$')
        .skip(1)
        .filter_map(position)
        .filter(|&field| field <= MOST_FIELDS + METADATA.len())
        .max()
        .unwrap_or(0);
    let fields = (1..=width).map(|number| Field::new(format!("${number}"), field_type));
    let fields: Vec<_> = fields.chain(METADATA.map(|(name, data_type)| Field::new(name, data_type))).collect();
    let alias = transform.alias.as_ref().map(|alias| alias.text.as_str());
    let bind = |item| bind_aliased_row_expression(item, source, alias, &fields, reader.namespace(), reader);
    Ok((width, transform.items.iter().map(bind).collect::<Result<_>>()?))
}

/// Where the first field that an expression reads starts.
fn start_of(expression: &Expr, record: &Record) -> usize {
    let mut start = None;
    expression.walk(&mut |part| {
        if let ExprKind::Column(field) = part.kind {
            start = start.or(record.fields.get(field).map(|field| field.start));
        }
    });
    start.unwrap_or(record.start)
}

fn count_mismatch(found: usize, expected: usize) -> Error {
    let message =
        format!("Number of columns in file ({found}) does not match that of the corresponding table ({expected})");
    Error::coded(COLUMN_COUNT, message).with_hint(
        "Check FIELD_DELIMITER, FIELD_OPTIONALLY_ENCLOSED_BY and SKIP_BLANK_LINES, \
         or set ERROR_ON_COLUMN_COUNT_MISMATCH = FALSE.",
    )
}
