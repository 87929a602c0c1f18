//! A change to a table's rows, and the ids that its rows take.

use lagline_engine::{Batch, Error, Result, RowId};
use lagline_storage::Version;
use lagline_syntax::ObjectKind;

use super::{RealWrite, Table};
use crate::id::ObjectId;
use crate::objects::Objects;

/// One change to one table. An updated row stands on both sides, under its id.
#[derive(Clone)]
pub struct Write {
    pub table: ObjectId,
    pub deleted: Vec<RowId>,
    pub inserted: Batch,
    /// What it stands for, if that has been worked out.
    pub real: Option<RealWrite>,
}

impl Write {
    pub fn new(table: ObjectId, deleted: Vec<RowId>, inserted: Batch) -> Write {
        Write { table, deleted, inserted, real: None }
    }
}

/// A task works out the first rows of a new table before the table appears.
pub fn commit_time(objects: &Objects, now: i64, table: ObjectId, version: Version) -> i64 {
    let committed = objects.get_table(table).and_then(|it| it.storage.committed_at(version));
    committed.max(objects.catalog.get(table).map(|it| it.created_on)).unwrap_or(now)
}

pub fn surviving_table(objects: &mut Objects, id: ObjectId) -> Result<&mut Table> {
    objects.get_table_mut(id).ok_or_else(|| Error::snowflake("The table was dropped while the statement ran."))
}

/// New rows, under new ids.
pub fn insertion_of(objects: &mut Objects, id: ObjectId, rows: Batch) -> Result<Write> {
    let is_dynamic = objects.catalog[id].kind == ObjectKind::DynamicTable;
    let table = surviving_table(objects, id)?;
    let inserted = if is_dynamic { table.with_private_ids(rows) } else { table.storage.with_new_ids(rows) };
    Ok(Write::new(id, Vec::new(), inserted))
}

impl Table {
    pub fn ids(&self) -> Result<Vec<RowId>> {
        Ok(self.storage.snapshot(self.storage.version(), &[], true)?.ids.unwrap_or_default().to_vec())
    }

    /// Ids for rows of a dynamic table that its query did not give, far from those that operators derive.
    pub fn with_private_ids(&mut self, rows: Batch) -> Batch {
        let mut rows = self.storage.with_new_ids(rows);
        rows.ids = rows.ids.map(|ids| ids.iter().map(|id| RowId::MIN / 2 + id).collect());
        rows
    }

    /// For a plain copy of a dynamic table, whose next ids could meet those that its operators gave.
    pub fn renumber_rows(&mut self, now: i64) -> Result<()> {
        let rows = self.storage.snapshot(self.storage.version(), &self.all_columns(), false)?;
        self.storage = lagline_storage::Table::new(self.storage.types().to_vec());
        let rows = self.storage.with_new_ids(rows);
        self.storage.commit(now, &[], rows).map(drop)
    }
}

pub fn failed_on_column(mut error: Error, table: &str, column: &str) -> Error {
    error.message = format!("DML operation to table {table} failed on column {column} with error: {}", error.message);
    error
}
