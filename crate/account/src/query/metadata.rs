//! The METADATA$ columns of a table, which follow its own and which a star leaves out.

use lagline_engine::{Batch, Column, DataType, Delta, Error, Field, Result, Value};
use lagline_storage::Version;

use super::Reader;
use super::dynamic_table::frozen_rows;
use crate::id::ObjectId;
use crate::objects::Objects;

pub const COMMIT_TIME: &str = "METADATA$ROW_LAST_COMMIT_TIME";
/// The second is the older name.
const IS_FROZEN: [&str; 2] = ["METADATA$IS_FROZEN", "METADATA$IS_IMMUTABLE"];

pub fn metadata_fields(objects: &Objects, table: ObjectId) -> Vec<Field> {
    let time =
        objects.table(table).storage.has_commit_times().then(|| Field::new(COMMIT_TIME, DataType::TIMESTAMP_LTZ));
    let frozen = IS_FROZEN.into_iter().filter(|_| objects.is_dynamic_table(table));
    time.into_iter().chain(frozen.map(|name| Field::new(name, DataType::Boolean))).collect()
}

impl Reader<'_> {
    /// `read` gives the columns that are stored. Rows that are not yet committed have no `version`.
    pub(super) fn table_rows(
        &self,
        table: ObjectId,
        version: Option<Version>,
        columns: &[usize],
        read: &dyn Fn(&[usize]) -> Result<Batch>,
    ) -> Result<Batch> {
        let stored = self.world.objects.table(table);
        if columns.iter().all(|&column| column < stored.columns.len()) {
            return read(columns);
        }
        let mut rows = read(&stored.all_columns())?;
        let own = rows.clone();
        for field in metadata_fields(&self.world.objects, table) {
            rows.columns.push(match version {
                _ if !columns.contains(&rows.columns.len()) => Column::repeat(field.data_type, &Value::Null, own.rows)?,
                Some(version) if field.name == COMMIT_TIME => stored.storage.commit_times_at(version)?,
                None if field.name == COMMIT_TIME => {
                    return Err(Error::unsupported(format_args!("{COMMIT_TIME} of a table with uncommitted changes")));
                }
                _ => {
                    let frozen = frozen_rows(self.world, table, &own, self.now)?.into_iter().map(Value::from);
                    Column::from_values(DataType::Boolean, &Vec::from_iter(frozen))?
                }
            });
        }
        Ok(rows.project(columns))
    }

    pub(super) fn changes_between(
        &self,
        table: ObjectId,
        from: Version,
        to: Version,
        columns: &[usize],
    ) -> Result<Delta> {
        let storage = &self.world.objects.table(table).storage;
        if columns.contains(&storage.types().len()) {
            return storage.changes_with_commit_times(from, to, columns);
        }
        storage.changes(from, to, columns)
    }
}
