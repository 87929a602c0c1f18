//! The rows that a statement answers with.

use lagline_engine::{Batch, Column, ColumnBuilder, DataType, Field, Result, Span, Timestamp, Value};

use crate::api::NoticeKind;
use crate::id::ObjectId;

#[derive(Clone, Debug)]
pub struct Output {
    pub fields: Vec<Field>,
    pub batch: Batch,
}

/// Builds an output with a row for each item, a column at a time.
pub struct Listing<T> {
    items: Vec<T>,
    fields: Vec<Field>,
    columns: Vec<Result<Column>>,
}

/// A notice whose place is still in bytes.
#[derive(Clone)]
pub struct Note {
    pub kind: NoticeKind,
    pub message: String,
    pub span: Span,
    pub object: Option<ObjectId>,
}

/// No columns and no rows.
impl Default for Output {
    fn default() -> Output {
        Output { fields: Vec::new(), batch: Batch::new(Vec::new(), 0) }
    }
}

impl Output {
    pub fn cell(name: &str, data_type: DataType, value: &Value) -> Result<Output> {
        let batch = Batch::new(vec![Column::from_values(data_type, [value])?], 1);
        Ok(Output { fields: vec![Field::new(name, data_type)], batch })
    }

    pub fn status(text: impl Into<String>) -> Result<Output> {
        Output::cell("status", DataType::VARCHAR, &text.into().into())
    }

    /// The columns of these names, which stand with spaces between, in that order.
    pub fn select(self, names: &str) -> Output {
        let position = |name| self.fields.iter().position(|field| field.name == name);
        let kept = Vec::from_iter(names.split(' ').filter_map(position));
        Output {
            fields: kept.iter().map(|&index| self.fields[index].clone()).collect(),
            batch: self.batch.project(&kept),
        }
    }

    pub fn succeeded() -> Result<Output> {
        Output::status("Statement executed successfully.")
    }

    /// One row of named counts, as DML answers.
    pub fn counts(counts: &[(&str, usize)]) -> Result<Output> {
        counts.iter().fold(Listing::of(vec![()]), |listing, &(name, count)| listing.number(name, |()| count)).finish()
    }
}

impl<T> Listing<T> {
    pub fn of(items: impl IntoIterator<Item = T>) -> Listing<T> {
        Listing { items: items.into_iter().collect(), fields: Vec::new(), columns: Vec::new() }
    }

    pub fn column(mut self, name: &str, data_type: DataType, cell: &dyn Fn(&T) -> Value) -> Self {
        self.fields.push(Field::new(name, data_type));
        self.columns.push(build(data_type, &mut self.items.iter().map(cell)));
        self
    }

    pub fn text<V: Into<Value>>(self, name: &str, cell: impl Fn(&T) -> V) -> Self {
        self.column(name, DataType::VARCHAR, &|item| cell(item).into())
    }

    pub fn number<V: Into<Value>>(self, name: &str, cell: impl Fn(&T) -> V) -> Self {
        self.column(name, DataType::INTEGER, &|item| cell(item).into())
    }

    /// A TIMESTAMP_LTZ, from milliseconds.
    pub fn time<V: Into<Option<i64>>>(self, name: &str, cell: impl Fn(&T) -> V) -> Self {
        self.column(name, DataType::TIMESTAMP_LTZ, &|item| cell(item).into().map(time).into())
    }

    /// Text columns that read the same in every row, since we do not simulate what they are about.
    pub fn fixed(self, columns: &[(&str, Option<&str>)]) -> Self {
        columns.iter().fold(self, |listing, &(name, value)| listing.text(name, |_| value))
    }

    pub fn finish(self) -> Result<Output> {
        let batch = Batch::new(self.columns.into_iter().collect::<Result<_>>()?, self.items.len());
        Ok(Output { fields: self.fields, batch })
    }
}

fn build(data_type: DataType, values: &mut dyn Iterator<Item = Value>) -> Result<Column> {
    let mut builder = ColumnBuilder::new(data_type, values.size_hint().0);
    for value in values {
        builder.push(&value)?;
    }
    Ok(builder.finish())
}

/// A reading of the clock as a TIMESTAMP_LTZ.
pub fn time(millis: i64) -> Value {
    Value::Timestamp(Timestamp::from_millis(millis))
}

impl Note {
    pub fn unenforced(what: &str, span: Span) -> Note {
        let message = format!("{what} is accepted, but has no effect here.");
        Note { kind: NoticeKind::Unenforced, message, span, object: None }
    }
}
