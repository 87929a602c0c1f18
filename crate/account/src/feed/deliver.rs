//! A feed's event: it commits one batch, or records why it could not.

use lagline_engine::{Batch, Error, Result};

use super::{Feed, FeedId};
use crate::Account;
use crate::agenda::Event;
use crate::api::ActivityEvent;
use crate::duration::MINUTE;
use crate::table::Write;

/// A larger batch commits in parts, so that each step of the clock stays short.
const MOST_IN_ONE_STEP: usize = 20_000;
const FAILURES_BEFORE_GIVING_UP: u32 = 5;
/// A feed stops filling a table well before a browser tab would run out of memory.
const MOST_CELLS: usize = 50_000_000;

impl Feed {
    pub(super) fn has_given_up(&self) -> bool {
        self.health.failures_in_a_row >= FAILURES_BEFORE_GIVING_UP
    }

    pub(super) fn next_delivery(&self) -> Option<i64> {
        self.arrivals.next_delivery().filter(|_| !self.has_given_up())
    }
}

impl Account {
    pub(super) fn book_delivery(&mut self, id: FeedId, feed: &Feed) {
        match feed.next_delivery() {
            Some(time) => self.agenda.book(Event::Feed(id), time.max(self.now)),
            None => self.agenda.cancel(Event::Feed(id)),
        }
    }

    /// After a wait for a lock, the batches that are overdue commit at once, before another writer can take it.
    pub(crate) fn deliver_feed(&mut self, id: FeedId) {
        let Some(mut feed) = self.feeds.by_id.remove(&id) else { return };
        feed.health.is_waiting_for_lock = self.must_wait(&mut feed);
        if feed.health.is_waiting_for_lock {
            self.locks.watch(id, feed.table);
        } else {
            self.locks.stop_watching(id);
            let mut sent = 0;
            while sent < MOST_IN_ONE_STEP && feed.next_delivery().is_some_and(|time| time <= self.now) {
                sent += self.deliver_batch(&mut feed);
            }
            self.pace.add_steps(sent);
            self.book_delivery(id, &feed);
        }
        self.feeds.by_id.insert(id, feed);
    }

    /// What has happened is still delivered. On resuming, every feed counts its time from now.
    pub(crate) fn pause_feeds(&mut self, paused: bool) {
        if std::mem::replace(&mut self.feeds.paused, paused) == paused {
            return;
        }
        for id in Vec::from_iter(self.feeds.by_id.keys().copied()) {
            let Some(mut feed) = self.feeds.by_id.remove(&id) else { continue };
            if paused {
                feed.arrivals.pause(self.now)
            } else {
                feed.arrivals.resume(self.now)
            }
            self.book_delivery(id, &feed);
            self.feeds.by_id.insert(id, feed);
        }
    }

    fn must_wait(&self, feed: &mut Feed) -> bool {
        let Some(table) = feed.table.filter(|&table| self.locks.is_locked(table)) else { return false };
        let upserts = feed.current_recipe(self, table).is_ok_and(|recipe| recipe.repeatable_key.is_some());
        upserts || feed.arrivals.traffic.updates + feed.arrivals.traffic.deletes > 0.0
    }

    /// An empty table gets its initial rows at once, dated by the whole minutes up to now. So two scripts that
    /// take a little more or less time get the same rows.
    pub(super) fn deliver_initial_rows(&mut self, feed: &mut Feed) -> Result<()> {
        let wanted = feed.settings.initial_rows.unwrap_or(0.0) as i64;
        if wanted == 0 || feed.table.is_some_and(|table| self.tables[&table].storage.rows() > 0) {
            return Ok(());
        }
        let times = Vec::from_iter((0..wanted).rev().map(|age| (self.now / MINUTE - age) * MINUTE));
        let traffic = &mut feed.arrivals.traffic;
        let shares = (std::mem::take(&mut traffic.updates), std::mem::take(&mut traffic.deletes));
        self.commit_batch(feed, &times, [self.now; 2])?;
        (feed.arrivals.traffic.updates, feed.arrivals.traffic.deletes) = shares;
        Ok(())
    }

    /// Gives the number of its events.
    fn deliver_batch(&mut self, feed: &mut Feed) -> usize {
        let times = feed.arrivals.take_batch(MOST_IN_ONE_STEP);
        match self.commit_batch(feed, &times, [times[0], times[times.len() - 1]]) {
            Ok(()) => {
                feed.health.delivered += times.len() as u64;
                feed.health.failures_in_a_row = 0;
            }
            Err(error) => self.record_loss(feed, times.len(), error),
        }
        times.len()
    }

    fn commit_batch(&mut self, feed: &mut Feed, times: &[i64], happened: [i64; 2]) -> Result<()> {
        let draft = feed.draft(self, times)?;
        [&draft.inserted, &draft.updated].into_iter().try_for_each(|rows| self.check_room_for(rows))?;
        let storage = &mut self.table_mut(draft.table)?.storage;
        if !draft.inserted.is_empty() && storage.rows().saturating_mul(storage.types().len()) >= MOST_CELLS {
            return Err(Error::limit(format!("The table holds {MOST_CELLS} values, as many as a feed will give it.")));
        }
        let inserted = storage.with_new_ids(draft.inserted);
        let inserted = Batch::concat(storage.types(), &[&draft.updated, &inserted])?;
        let deleted = [&draft.deleted, draft.updated.row_ids()?].concat();
        self.advance_sequences(&draft.sequences);
        self.commit_and_announce(Write { table: draft.table, deleted, inserted })?;
        self.note_delivery(draft.table, times.len(), happened);
        feed.memory.skip_own_commit(self.tables[&draft.table].storage.version());
        Ok(())
    }

    fn record_loss(&mut self, feed: &mut Feed, events: usize, error: Error) {
        feed.health.lost += events as u64;
        feed.health.failures_in_a_row += 1;
        if feed.has_given_up() {
            let reason = format!("Its feed failed {FAILURES_BEFORE_GIVING_UP} times in a row. {}", error.message);
            self.journal.announce(ActivityEvent::Suspension { time: self.now, name: feed.node_id(), reason });
        }
        (feed.health.last_error, feed.health.last_failed_at) = (Some(error), self.now);
    }
}
