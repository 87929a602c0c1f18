//! A transaction's net change to one table, laid over that table when its own session reads.

use std::collections::BTreeSet;

use lagline_engine::{Batch, DataType, Result, RowId};

use super::Session;
use super::transaction::columns_changed;
use crate::id::ObjectId;
use crate::objects::Objects;
use crate::objects::table::{RealWrite, Write};

#[derive(Clone)]
pub struct Uncommitted {
    /// Committed rows that it deleted or updated.
    deleted: BTreeSet<RowId>,
    /// A table of their own, so that each statement costs only what it changes.
    inserted: lagline_storage::Table,
    real: Option<RealWrite>,
}

impl Uncommitted {
    pub fn new(types: Vec<DataType>) -> Uncommitted {
        Uncommitted { deleted: BTreeSet::new(), inserted: lagline_storage::Table::new(types), real: None }
    }

    pub fn add(&mut self, write: Write) -> Result<()> {
        if write.inserted.types() != self.inserted.types() {
            return Err(columns_changed());
        }
        let (own, committed): (Vec<_>, Vec<_>) = write.deleted.iter().partition(|&&id| self.inserted.contains(id));
        let version = self.inserted.commit(0, &own, write.inserted)?;
        self.inserted.forget_before(version);
        self.deleted.extend(committed);
        self.real = self.real.into_iter().chain(write.real).reduce(RealWrite::then);
        Ok(())
    }

    pub fn into_write(self, table: ObjectId) -> Result<Write> {
        let inserted = self.inserted.page(0, self.inserted.rows())?;
        Ok(Write { table, deleted: self.deleted.into_iter().collect(), inserted, real: self.real })
    }
}

/// Some columns of a table's rows as a session sees them, with their ids.
pub fn visible_rows(objects: &Objects, session: &Session, table: ObjectId, columns: &[usize]) -> Result<Batch> {
    let storage = &objects.table(table).storage;
    let committed = storage.snapshot(storage.version(), columns, true)?;
    let Some(own) = own_changes(objects, session, table)? else { return Ok(committed) };
    let kept = (0..).zip(committed.row_ids()?).filter(|(_, id)| !own.deleted.contains(id)).map(|(row, _)| row);
    let kept = committed.keep(&Vec::from_iter(kept))?;
    Batch::concat(&kept.types(), &[&kept, &own.inserted.snapshot(own.inserted.version(), columns, true)?])
}

pub fn visible_ids(objects: &Objects, session: &Session, table: ObjectId) -> Result<Vec<RowId>> {
    Ok(visible_rows(objects, session, table, &[])?.row_ids()?.to_vec())
}

/// The rows with these ids, in that order, as a session sees them.
pub fn fetch_visible(objects: &Objects, session: &Session, table: ObjectId, ids: &[RowId]) -> Result<Batch> {
    let storage = &objects.table(table).storage;
    let Some(own) = own_changes(objects, session, table)? else { return storage.fetch(ids) };
    let (rewritten, untouched): (Vec<_>, Vec<_>) = ids.iter().partition(|&&id| own.inserted.contains(id));
    let rows = Batch::concat(storage.types(), &[&own.inserted.fetch(&rewritten)?, &storage.fetch(&untouched)?])?;
    let (mut first, mut second) = (0.., rewritten.len() as u32..);
    let order = ids.iter().filter_map(|&id| if own.inserted.contains(id) { first.next() } else { second.next() });
    rows.take(&Vec::from_iter(order))
}

fn own_changes<'a>(objects: &Objects, session: &'a Session, table: ObjectId) -> Result<Option<&'a Uncommitted>> {
    match session.transactions.uncommitted(table) {
        Some(own) if own.inserted.types() != objects.table(table).storage.types() => Err(columns_changed()),
        own => Ok(own),
    }
}
