//! The real size of a table, or of an operator's output, and of a change to it.

use lagline_engine::DataType;

use crate::column::{ColumnProfile, Known, Layout};
use crate::work::Work;

/// Compressed, as Snowflake's documentation gives it.
const PARTITION_BYTES: f64 = 16e6;

#[derive(Clone, Default)]
pub struct Relation {
    pub rows: f64,
    /// The rows that we hold of those.
    pub sample: f64,
    /// Of the table that the rows are read from.
    pub partitions: f64,
    pub columns: Vec<ColumnProfile>,
    pub changes: Changes,
    /// The sample and its changes are all that there is.
    pub is_whole: bool,
    /// Its size rests on one that was declared.
    pub is_declared: bool,
    pub is_clustered: bool,
    /// Its rows were found by a key that says nothing of where in their table they lie.
    pub lies_apart: bool,
}

/// In real rows. An update is a deleted row and an inserted one.
#[derive(Clone, Copy, Default)]
pub struct Changes {
    pub inserted: f64,
    pub deleted: f64,
    /// The unchanged rows of the micro-partitions that were rewritten.
    pub copied: f64,
    /// The deleted rows lie anywhere, rather than near each other.
    pub is_scattered: bool,
}

impl Changes {
    pub fn rows(&self) -> f64 {
        self.inserted + self.deleted
    }

    pub(crate) fn times(self, factor: f64) -> Changes {
        Changes { inserted: self.inserted * factor, deleted: self.deleted * factor, copied: 0.0, ..self }
    }

    pub fn and(self, other: Changes) -> Changes {
        let scatters = |it: Changes| it.is_scattered && it.deleted > 0.0;
        Changes {
            inserted: self.inserted + other.inserted,
            deleted: self.deleted + other.deleted,
            copied: 0.0,
            is_scattered: scatters(self) || scatters(other),
        }
    }
}

impl Relation {
    /// A stored table. `row_bytes` is the compressed size of a row, if that was declared.
    pub fn table(rows: f64, sample: f64, mut columns: Vec<ColumnProfile>, row_bytes: Option<f64>) -> Relation {
        let guessed: f64 = columns.iter().map(|column| column.stored).sum();
        if let Some(row_bytes) = row_bytes {
            for column in &mut columns {
                column.stored *= row_bytes / guessed;
                column.width = column.width.max(column.stored);
            }
        }
        let partitions = (rows * row_bytes.unwrap_or(guessed) / PARTITION_BYTES).max(1.0);
        Relation { rows, sample, partitions, columns, is_whole: rows == sample, ..Relation::default() }
    }

    /// Rows that come from no table.
    pub fn unseen(rows: f64, types: &[DataType]) -> Relation {
        let columns = types.iter().map(|&data_type| ColumnProfile::unseen(data_type, rows, Known::Nothing));
        Relation::table(rows, rows, columns.collect(), None)
    }

    /// The rows as a table stores them under a clustering key, which has the columns that are marked.
    pub fn clustered_by(mut self, is_in_key: &[bool]) -> Relation {
        for (column, &is_in_key) in self.columns.iter_mut().zip(is_in_key) {
            column.has_bounds = is_in_key;
            if is_in_key && column.layout == Layout::Scattered {
                column.layout = Layout::Clustered;
            }
        }
        Relation { is_clustered: true, ..self }
    }

    /// An answer, once it is written to a table.
    pub fn materialized(&self) -> Relation {
        let columns = self.columns.iter().map(ColumnProfile::materialized).collect();
        Relation::table(self.rows, self.sample, columns, None)
    }

    /// How many real rows each row of the sample stands for.
    pub fn weight(&self) -> f64 {
        if self.sample > 0.0 { self.rows / self.sample } else { 1.0 }
    }

    /// Compressed.
    pub fn bytes(&self) -> f64 {
        self.rows * self.stored_width()
    }

    pub(crate) fn width(&self) -> f64 {
        self.columns.iter().map(|column| column.width).sum()
    }

    fn stored_width(&self) -> f64 {
        self.columns.iter().map(|column| column.stored).sum()
    }

    pub(crate) fn scanning(&self, rows: f64) -> Work {
        Work::scanning(rows, self.columns.len(), self.stored_width())
    }

    /// Writing new rows like these. A clustered table's are sorted first.
    pub fn writing(&self, rows: f64) -> Work {
        let sorting = if self.is_clustered { Work::sorting(rows, rows, self.width()) } else { Work::default() };
        sorting + Work::writing(rows, self.columns.len(), self.width())
    }

    /// Making a change to this table: micro-partitions never change, so those that lose a row are written again.
    pub fn changing(&self, changes: Changes) -> Work {
        let rewriting = self.scanning(changes.copied + changes.deleted.min(changes.copied))
            + Work::writing(changes.copied, self.columns.len(), self.width());
        self.writing(changes.inserted) + rewriting.unmeasured()
    }
}
