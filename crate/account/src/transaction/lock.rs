//! Locks on tables and streams. They keep two writers from changing the same row, or consuming the same change.

use std::collections::BTreeMap;

use lagline_engine::{Code, Error, Result};

use super::TransactionId;
use crate::Account;
use crate::agenda::Event;
use crate::catalog::ObjectId;
use crate::duration::spell_duration;
use crate::feed::FeedId;
use crate::run::{Run, RunId};

const LOCKED: Code = Code::new(625, "57014");

#[derive(Clone, Default)]
pub struct Locks {
    holders: BTreeMap<ObjectId, Holder>,
    waiters: BTreeMap<RunId, ObjectId>,
    /// The feeds that wait for a lock to be freed, each with its table while it has one.
    watchers: BTreeMap<FeedId, Option<ObjectId>>,
    open: BTreeMap<TransactionId, OpenTransaction>,
    transactions_begun: u64,
}

/// Without a transaction, it is the run's current statement.
type Holder = (RunId, Option<TransactionId>);

#[derive(Clone, Copy)]
pub struct OpenTransaction {
    pub start: i64,
    /// How many procedures were under way when it began.
    pub depth: usize,
}

impl Locks {
    pub fn begin_transaction(&mut self, transaction: OpenTransaction) -> TransactionId {
        self.transactions_begun += 1;
        self.open.insert(self.transactions_begun, transaction);
        self.transactions_begun
    }

    /// Those of all sessions, oldest first.
    pub fn open_transactions(&self) -> impl Iterator<Item = (TransactionId, OpenTransaction)> {
        self.open.iter().map(|(&id, &transaction)| (id, transaction))
    }

    /// Whether a statement or a transaction has the sole right to update and delete the table's rows.
    pub fn is_locked(&self, table: ObjectId) -> bool {
        self.holders.contains_key(&table)
    }

    /// Has a feed woken whenever a lock is freed and its table has none. It does not queue for the lock.
    pub fn watch(&mut self, feed: FeedId, table: Option<ObjectId>) {
        self.watchers.insert(feed, table);
    }

    pub fn stop_watching(&mut self, feed: FeedId) {
        self.watchers.remove(&feed);
    }
    pub fn awaited_by(&self, run: RunId) -> Option<ObjectId> {
        self.waiters.get(&run).copied()
    }

    pub fn stop_waiting(&mut self, run: RunId) {
        self.waiters.remove(&run);
    }

    /// Whether the holder of `wanted` is `run`, or waits for it through others.
    fn would_deadlock(&self, run: RunId, wanted: ObjectId) -> bool {
        let holder_of = |object| self.holders.get(&object).map(|&(holder, _)| holder);
        let chain = std::iter::successors(holder_of(wanted), |&holder| holder_of(self.awaited_by(holder)?));
        chain.take(self.waiters.len() + 1).any(|holder| holder == run)
    }
}

impl Account {
    pub(crate) fn wake_waiting_feeds(&mut self) {
        for (&feed, table) in &self.locks.watchers {
            if !table.is_some_and(|table| self.locks.is_locked(table)) {
                self.agenda.book(Event::Feed(feed), self.now);
            }
        }
    }

    /// Takes all the locks, or none. If it is worth waiting for one, the run is left as its waiter.
    pub(super) fn lock(&mut self, run: &Run, objects: &[ObjectId]) -> Result<()> {
        let holder = (run.id, run.session.scopes.current());
        let taken = objects.iter().find(|object| self.locks.holders.get(object).is_some_and(|other| *other != holder));
        let Some(&taken) = taken else {
            self.locks.holders.extend(objects.iter().map(|&object| (object, holder)));
            return Ok(());
        };
        let name = self.catalog.full_name(taken);
        if self.locks.would_deadlock(run.id, taken) {
            let message = format!("Deadlock detected: the transaction that has locked {name} is waiting for this one.");
            return Err(Error::snowflake(message));
        }
        self.locks.waiters.insert(run.id, taken);
        let waited = spell_duration(run.session.lock_timeout());
        let message = format!("Another transaction has locked {name}, and did not release it within {waited}.");
        Err(Error::coded(LOCKED, message).with_hint("End that transaction, or raise LOCK_TIMEOUT."))
    }

    /// Frees what a transaction, or a statement outside any, has locked, and wakes those who wait for it.
    pub(crate) fn unlock(&mut self, run: RunId, transaction: Option<TransactionId>) {
        let Locks { holders, waiters, open, .. } = &mut self.locks;
        transaction.and_then(|ended| open.remove(&ended));
        holders.retain(|_, holder| *holder != (run, transaction));
        let freed = waiters.extract_if(.., |_, object| !holders.contains_key(object));
        let freed = Vec::from_iter(freed);
        self.wake_waiting_feeds();
        for (waiter, _) in freed {
            self.wake(waiter, self.now);
        }
    }
}
