//! Writes: checked when a statement starts, and committed, or added to the open transaction, when it ends.

use lagline_engine::{Batch, Error, Result, RowId, Value};
use lagline_planner::bind_row_expression;
use lagline_storage::Version;
use lagline_syntax::ObjectKind;

use super::dml::read_only;
use super::{ConstraintKind, Table};
use crate::Account;
use crate::api::ActivityEvent;
use crate::catalog::ObjectId;
use crate::read::Reader;
use crate::run::{Flow, Frame, Output, Run};

/// One change to one table. An updated row stands on both sides, under its id.
#[derive(Clone)]
pub struct Write {
    pub table: ObjectId,
    pub deleted: Vec<RowId>,
    pub inserted: Batch,
}

#[derive(Clone)]
pub struct PendingWrite {
    pub writes: Vec<Write>,
    output: Output,
}

impl Account {
    pub(crate) fn table_mut(&mut self, id: ObjectId) -> Result<&mut Table> {
        self.tables.get_mut(&id).ok_or_else(|| Error::snowflake("The table was dropped while the statement ran."))
    }

    /// New rows, under new ids.
    pub(crate) fn insertion(&mut self, id: ObjectId, rows: Batch) -> Result<Write> {
        let is_dynamic = self.catalog[id].kind == ObjectKind::DynamicTable;
        let table = self.table_mut(id)?;
        let inserted = if is_dynamic { table.with_private_ids(rows) } else { table.storage.with_new_ids(rows) };
        Ok(Write { table: id, deleted: Vec::new(), inserted })
    }

    /// New rows, in place of all that the session sees if `overwrite`.
    pub(super) fn insertion_by(&mut self, run: &Run, id: ObjectId, rows: Batch, overwrite: bool) -> Result<Write> {
        let mut write = self.insertion(id, rows)?;
        if overwrite {
            self.tables[&id].keep_ids_by_trusted_key(&mut write.inserted)?;
            write.deleted = self.visible_ids(&run.session, id)?;
        }
        Ok(write)
    }

    pub(crate) fn begin_write(&mut self, run: &mut Run, writes: Vec<Write>, output: Output) -> Result<Flow> {
        for write in &writes {
            self.read(run, |reader| reader.check_write(write))?;
            self.check_room_for(&write.inserted)?;
            run.access(|accessed| accessed.written.extend([write.table]));
        }
        run.aim_reads_at(writes.iter().map(|write| write.table));
        let end = self.end_of_work(run);
        self.wake(run.id, end);
        Ok(Flow::Wait(Frame::Write(PendingWrite { writes, output })))
    }

    pub(crate) fn end_write(&mut self, run: &mut Run, pending: PendingWrite) -> Result<Flow> {
        let consumed = run.take_consumed();
        self.keep_writes(run, pending.writes, consumed)?;
        Ok(Flow::Done(pending.output))
    }

    pub(crate) fn commit_and_announce(&mut self, write: Write) -> Result<()> {
        let (inserted, deleted) = (write.inserted.rows as u64, write.deleted.len() as u64);
        let name = self.catalog.full_name(write.table);
        self.commit(write)?;
        self.journal.announce(ActivityEvent::Write { time: self.now, name, inserted, deleted });
        Ok(())
    }

    /// Every version of every table, but the first of one made by a query, is made here.
    pub(crate) fn commit(&mut self, write: Write) -> Result<Version> {
        let now = self.now;
        let storage = &mut self.table_mut(write.table)?.storage;
        if storage.types() != write.inserted.types() {
            return Err(Error::snowflake("The table's columns changed while the statement ran."));
        }
        let version = storage.commit(now, &write.deleted, write.inserted)?;
        self.notify_streams(write.table);
        self.sweep();
        Ok(version)
    }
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

    /// Under a RELY primary key, a row that overwrites one with its key is that row, so only true differences flow on.
    fn keep_ids_by_trusted_key(&self, rows: &mut Batch) -> Result<()> {
        let Some(key) = self.primary_key().filter(|key| key.rely).map(|key| self.positions(key)) else { return Ok(()) };
        let mut ids = rows.ids.clone().unwrap_or_default().to_vec();
        let mut kept = std::collections::BTreeSet::new();
        for (row, id) in (0..).zip(&mut ids) {
            let old = self.storage.find(&key, &rows.project(&key).take(&[row])?.columns)?.ids.unwrap_or_default();
            *id = old.iter().copied().find(|&old| kept.insert(old)).unwrap_or(*id);
        }
        rows.ids = Some(ids.into());
        Ok(())
    }
}

impl Reader<'_> {
    pub fn check_write(&mut self, write: &Write) -> Result<()> {
        let account = self.account;
        let (object, table) = (&account.catalog[write.table], &account.tables[&write.table]);
        if object.kind == ObjectKind::DynamicTable {
            for rows in [&account.fetch_visible(self.session, write.table, &write.deleted)?, &write.inserted] {
                if account.frozen_rows(write.table, rows, self.now)?.contains(&false) {
                    return Err(read_only("DML outside the frozen region"));
                }
            }
        }
        self.check_rows(object.name(), table, &write.inserted)
    }

    /// Enforces NOT NULL and CHECK.
    pub fn check_rows(&mut self, name: &str, table: &Table, rows: &Batch) -> Result<()> {
        for (column, values) in table.columns.iter().zip(&rows.columns) {
            column.check_nulls(values).map_err(|error| failed_on_column(error, name, &column.field.name))?;
        }
        for constraint in &table.constraints {
            let ConstraintKind::Check(check) = &constraint.kind else { continue };
            let holds = bind_row_expression(check, &check.source, &table.fields(), self.namespace(), self)
                .and_then(|bound| self.evaluate_over(&bound, rows))
                .map_err(|error| error.moved_to(0..0))?;
            if holds.values().any(|value| value == Value::Boolean(false)) {
                return Err(Error::snowflake(format!(
                    "Operation on table {name} failed because CHECK ({}) was violated",
                    check.text()
                )));
            }
        }
        Ok(())
    }
}

pub fn failed_on_column(mut error: Error, table: &str, column: &str) -> Error {
    error.message = format!("DML operation to table {table} failed on column {column} with error: {}", error.message);
    error
}
