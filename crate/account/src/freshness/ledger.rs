//! The record of how each table came by its changes. It goes by name, so that it outlives CREATE OR REPLACE.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use lagline_storage::Version;

use crate::Account;
use crate::catalog::{ObjectId, spell_path};
use crate::dynamic::HISTORY_KEPT;

/// Of each kind of entry, for each table.
const MAX_ENTRIES: usize = 20_000;

#[derive(Clone, Default)]
pub struct Ledger(pub(super) BTreeMap<Rc<str>, Entries>);

#[derive(Clone, Default)]
pub(super) struct Entries {
    pub deliveries: VecDeque<Deliveries>,
    pub passages: VecDeque<Rc<Passage>>,
    /// When the latest passage that was let go had ended.
    pub forgotten_until: i64,
}

/// Commits of changes from outside the pipeline: one, or `count` that are `period` apart and otherwise the same.
#[derive(Clone, Copy)]
pub(super) struct Deliveries {
    pub first: i64,
    pub period: i64,
    pub count: i64,
    pub rows: u64,
    /// How long before each commit its first and its last change happened.
    pub ages: [i64; 2],
}

/// A refresh, or a commit of a task's run.
pub(super) struct Passage {
    /// The dynamic table or the task.
    pub writer: ObjectId,
    /// Each table that it read, and when the version that it read was committed.
    pub inputs: Vec<(Rc<str>, i64)>,
    pub began: i64,
    pub stalls: Vec<Stall>,
    pub end: i64,
    pub inserted: u64,
    pub deleted: u64,
}

/// A wait for a warehouse or a lock. The part before `resumed` went to resuming the warehouse.
#[derive(Clone, Copy, Default)]
pub struct Stall {
    pub from: i64,
    pub resumed: i64,
    pub to: i64,
}

impl Deliveries {
    pub fn commit(&self, index: i64) -> i64 {
        self.first + index * self.period
    }

    /// How many of them were committed by then.
    pub fn count_until(&self, time: i64) -> i64 {
        if time < self.first { 0 } else { ((time - self.first) / self.period.max(1) + 1).min(self.count) }
    }
}

impl Ledger {
    pub(super) fn add_passage(&mut self, table: &str, passage: Passage) {
        let entries = self.entries(table);
        if entries.passages.len() == MAX_ENTRIES {
            entries.forgotten_until = entries.passages.pop_front().map_or(0, |oldest| oldest.end);
        }
        entries.passages.push_back(Rc::new(passage));
    }

    pub fn forget_expired(&mut self, now: i64) {
        let oldest = now - HISTORY_KEPT;
        self.0.retain(|_, entries| {
            while entries.deliveries.pop_front_if(|it| it.commit(it.count - 1) < oldest).is_some() {}
            while let Some(passage) = entries.passages.pop_front_if(|it| it.end < oldest) {
                entries.forgotten_until = passage.end;
            }
            !entries.deliveries.is_empty() || !entries.passages.is_empty()
        });
    }

    fn entries(&mut self, table: &str) -> &mut Entries {
        let name = self.shared(table);
        self.0.entry(name).or_default()
    }

    fn shared(&self, table: &str) -> Rc<str> {
        self.0.get_key_value(table).map_or_else(|| table.into(), |(name, _)| name.clone())
    }
}

impl Account {
    /// Notes the commit, just made, of changes that happened from the first of `happened` to the second.
    pub(crate) fn note_delivery(&mut self, table: ObjectId, rows: usize, happened: [i64; 2]) {
        let (now, rows) = (self.now, rows as u64);
        let ages = happened.map(|time| now - time);
        let deliveries = &mut self.ledger.entries(&self.catalog.full_name(table)).deliveries;
        match deliveries.back_mut().filter(|last| (last.rows, last.ages) == (rows, ages)) {
            _ if rows == 0 => {}
            Some(last) if last.count == 1 && last.first < now => (last.period, last.count) = (now - last.first, 2),
            Some(last) if last.count > 1 && last.commit(last.count) == now => last.count += 1,
            _ => {
                if deliveries.len() == MAX_ENTRIES {
                    deliveries.pop_front();
                }
                deliveries.push_back(Deliveries { first: now, period: 0, count: 1, rows, ages });
            }
        }
    }

    /// Notes a refresh that has just committed.
    pub(crate) fn note_refresh(&mut self, id: ObjectId, began: i64, stall: Stall, [inserted, deleted]: [u64; 2]) {
        let read = self.dynamic_tables[&id].basis.iter().flat_map(|basis| basis.sources());
        // By the names that it read them under, which a SWAP may have changed since.
        let inputs = read.map(|(source, version)| {
            (self.ledger.shared(&spell_path(&source.path)), self.commit_time(source.id, version))
        });
        let stalls = Vec::from_iter((stall.from < stall.to).then_some(stall));
        let passage = Passage { writer: id, inputs: inputs.collect(), began, stalls, end: self.now, inserted, deleted };
        self.ledger.add_passage(&self.catalog.full_name(id), passage);
    }

    /// A wait that began at `from` and ends now.
    pub(crate) fn stall_since(&self, from: i64, warehouse: Option<ObjectId>) -> Stall {
        let ready_at = warehouse.and_then(|id| self.warehouses.get(&id)?.ready_at).unwrap_or(from);
        Stall { from, resumed: ready_at.clamp(from, self.now), to: self.now }
    }

    pub(super) fn ledger_name(&self, table: ObjectId) -> Rc<str> {
        self.ledger.shared(&self.catalog.full_name(table))
    }

    /// A task works out the first rows of a new table before the table appears.
    pub(super) fn commit_time(&self, table: ObjectId, version: Version) -> i64 {
        let committed = self.tables.get(&table).and_then(|it| it.storage.committed_at(version));
        committed.max(self.catalog.get(table).map(|it| it.created_on)).unwrap_or(self.now)
    }
}
