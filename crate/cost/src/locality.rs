//! Which keys a change touches, and how much of a table must be read or rewritten to get at them.
//!
//! The rules are those of Snowflake's page `dynamic-tables/refresh-optimization`.

use crate::Assumptions;
use crate::column::{ColumnProfile, Layout, values_drawn};
use crate::relation::{Changes, Relation};
use crate::work::{Activity, Work};

impl Assumptions {
    /// The change with the rows that it makes the table copy. `table` is as it was before.
    pub fn with_copies(&self, table: &Relation, changes: Changes) -> Changes {
        let share = match () {
            _ if changes.deleted <= 0.0 => 0.0,
            _ if changes.is_scattered && !table.is_clustered => {
                values_drawn(table.partitions, changes.deleted) / table.partitions
            }
            _ => self.share_near(table, changes.deleted, table.rows),
        };
        Changes { copied: (table.rows * share - changes.deleted).max(0.0), ..changes }
    }

    /// The share of a table's micro-partitions that hold `touched` of its `values`, if it is stored in their order.
    fn share_near(&self, table: &Relation, touched: f64, values: f64) -> f64 {
        let share = (touched / values.max(1.0)).min(1.0);
        let if_apart = values_drawn(table.partitions, touched) / table.partitions;
        let if_near = values_drawn(1.0, share * self.rows_rewritten_per_change);
        if_near.min(if_apart).max(share).max(1.0 / table.partitions)
    }

    /// The share of a table that is scanned for the rows that have some values of its `keys`.
    /// `touched` gives how many, for each key.
    pub(crate) fn share_holding(
        &self,
        table: &Relation,
        keys: &[ColumnProfile],
        touched: impl Fn(usize) -> f64,
    ) -> f64 {
        let shares = keys.iter().enumerate().filter(|(_, key)| prunes(key));
        shares.map(|(index, key)| self.share_near(table, touched(index), key.distinct)).fold(1.0, f64::min)
    }
}

pub(crate) fn prunes(key: &ColumnProfile) -> bool {
    key.layout != Layout::Scattered && key.has_bounds
}

/// How many values of a key the changed rows have. New rows of a rising key have only its latest.
pub(crate) fn touched_values(key: &ColumnProfile, relation: &Relation) -> f64 {
    let Changes { inserted, deleted, is_scattered, .. } = relation.changes;
    let touched = match key.layout {
        Layout::LoadOrder => {
            let run =
                |rows: f64| if rows > 0.0 { (key.distinct * rows / relation.rows.max(1.0)).max(1.0) } else { 0.0 };
            run(inserted - deleted) + if is_scattered { values_drawn(key.distinct, deleted) } else { run(deleted) }
        }
        _ => values_drawn(key.distinct, inserted.max(deleted)),
    };
    touched.min(key.distinct)
}

/// How many of a relation's `groups` its changes touch.
pub(crate) fn touched_groups(keys: &[ColumnProfile], relation: &Relation, groups: f64) -> f64 {
    let changed = relation.changes.inserted.max(relation.changes.deleted);
    let rising = keys.iter().filter(|key| key.layout == Layout::LoadOrder);
    let within_reach = groups * rising.map(|key| touched_values(key, relation) / key.distinct).fold(1.0, f64::min);
    values_drawn(within_reach, changed).max(changed.min(1.0)).min(groups.max(1.0))
}

impl Relation {
    /// Finding a table's changes: the micro-partitions that came and went are read, and the copied rows cancel.
    pub fn reading_changes(&self) -> Work {
        let Changes { inserted, deleted, copied, .. } = self.changes;
        let (paired, ids) = (2.0 * (copied + deleted), copied + deleted);
        // Old and new micro-partitions are compared a few at a time, so nothing spills.
        let pairing = Work { held: 0.0, ..Work::hashing(Activity::Scanning, paired, 1, ids, size_of::<u64>() as f64) };
        self.scanning(inserted) + (self.scanning(2.0 * copied + deleted) + pairing).unmeasured()
    }
}
