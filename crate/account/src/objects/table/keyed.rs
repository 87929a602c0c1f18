//! Under a RELY primary key, a new row that has the key of a deleted one is that row. So a reload, by INSERT OVERWRITE
//! or after TRUNCATE or DELETE, passes on only the rows that differ.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use lagline_engine::keys::{Fingerprint, Fingerprints};
use lagline_engine::{Batch, Result, RowId};
use lagline_storage::Version;

use super::Table;

/// Past so many, the next deletion takes the place of the earlier ones.
const MAX_RETIRED: usize = 100_000;

/// The ids of deleted rows, by their keys.
#[derive(Clone, Default)]
pub(super) struct RetiredIds(Rc<BTreeMap<Fingerprint, RowId>>);

impl Table {
    /// For a plain table. The ids of a dynamic table's rows are its operators' to choose.
    pub fn commit_by_key(&mut self, now: i64, deleted: &[RowId], mut inserted: Batch) -> Result<Version> {
        let key = self.primary_key().filter(|key| key.rely).map(|key| self.positions(key));
        let Some(key) = key.filter(|_| !deleted.is_empty() || !self.retired.0.is_empty()) else {
            return self.storage.commit(now, deleted, inserted);
        };
        let keys_of = |rows: &Batch| Fingerprints::of(&rows.project(&key).columns, rows.rows);
        let mut ids = inserted.ids.clone().unwrap_or_default().to_vec();
        let updated = BTreeSet::from_iter(ids.iter().copied().filter(|&id| self.storage.contains(id)));
        let gone = Vec::from_iter(deleted.iter().copied().filter(|id| !updated.contains(id)));

        let mut retired = std::mem::take(&mut self.retired.0);
        if !gone.is_empty() && retired.len() > MAX_RETIRED {
            retired = Rc::default();
        }
        let by_key = Rc::make_mut(&mut retired);
        by_key.extend(keys_of(&self.storage.fetch(&gone)?).iter().zip(gone));
        let mut returned = Vec::new();
        for (row, (id, key)) in (0..).zip(ids.iter_mut().zip(keys_of(&inserted).iter())) {
            if let Some(old) = by_key.remove(&key).filter(|_| !updated.contains(id)) {
                *id = old;
                returned.push(row);
            }
        }
        inserted.ids = Some(ids.into());
        let version = self.storage.commit_reinserting(now, deleted, inserted, &returned)?;
        self.retired.0 = retired;
        Ok(version)
    }
}
