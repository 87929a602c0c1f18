//! A bound on the work of one advance, or of one statement that waits.
//!
//! It counts events, so a replay meets it at the same place. And it looks ahead, so that a wait of a century is refused
//! in seconds rather than when the bound is reached.

use lagline_engine::{Error, Result};

use super::Event;
use crate::duration::spell_roughly;

pub const MAX_EVENTS: u64 = 20_000_000;
/// Fewer may be a passing burst, and say little about the rest of the way.
const LEAST_EVENTS_TO_JUDGE: u64 = 100_000;
const ROWS_PER_EVENT: u64 = 1000;
const STEPS_PER_EVENT: u64 = 20;
/// What one event may count for, so that a single large load does not pass for a steady rate.
const HEAVIEST_EVENT: u64 = 1000;

#[derive(Clone)]
pub struct Workload {
    since: i64,
    events: u64,
    /// Those that the event under way has handled.
    rows: u64,
}

impl Workload {
    pub fn new(since: i64) -> Workload {
        Workload { since, events: 0, rows: 0 }
    }

    pub fn add_rows(&mut self, rows: u64) {
        self.rows += rows;
    }

    /// Those of a script, or the rows that a feed makes up. Either is far slower than a row of a query.
    pub fn add_steps(&mut self, steps: usize) {
        self.rows += steps as u64 * (ROWS_PER_EVENT / STEPS_PER_EVENT);
    }

    /// An event, or else a tick. The user's own script has other bounds, and says nothing about its waits.
    pub fn count(&mut self, event: Option<Event>) {
        let rows = std::mem::take(&mut self.rows);
        if !matches!(event, Some(Event::Run(run)) if run.is_client()) {
            self.events += HEAVIEST_EVENT.min(1 + rows / ROWS_PER_EVENT);
        }
    }

    /// Fails if going on to `end` would, at the rate so far, take more than so many events.
    pub fn check(&self, now: i64, end: i64, max_events: u64) -> Result<()> {
        let (passed, whole) = ((now - self.since).max(1), (end - self.since).max(1));
        if self.events < LEAST_EVENTS_TO_JUDGE
            || self.events as f64 * (whole as f64 / passed as f64) <= max_events as f64
        {
            return Ok(());
        }
        let [whole, passed] = [whole, passed].map(spell_roughly);
        Err(Error::limit(format!(
            "Simulating {whole} would take more than {max_events} events, so the clock stopped after {passed}."
        ))
        .with_hint("Simulate less time at once, or slow the feeds and tasks."))
    }
}
