//! Bounded records of what happened: results and events for the host, and the log of statements.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::rc::Rc;

use lagline_planner::Namespace;
use lagline_syntax::Statement;

use crate::api::{Activity, ActivityEvent};
use crate::catalog::ObjectId;
use crate::run::Accessed;

const MAX_EVENTS: usize = 1000;
const MAX_MERGES: usize = 100;
const MAX_STATEMENTS: usize = 10_000;
const MAX_DRAWING_STATEMENTS: usize = 10_000;

#[derive(Clone, Default)]
pub struct Journal {
    pub no_data_refreshes: u64,
    /// The latest statements that succeeded, in the order in which they ended.
    pub statements: VecDeque<LoggedStatement>,
    pub random_draws: Draws,
    /// The user's latest MERGE statements, for a check to judge.
    pub merges: VecDeque<(Rc<Statement>, Namespace)>,
    queries: u64,
    events: VecDeque<ActivityEvent>,
    omitted: u64,
    taken_at: i64,
}

/// How often each statement has drawn random numbers, by a hash of its text.
#[derive(Clone, Default)]
pub struct Draws {
    counts: BTreeMap<u64, u64>,
    /// No forgotten count was higher, so a statement that goes on from here never repeats its numbers.
    floor: u64,
}

impl Draws {
    pub fn of(&self, statement: u64) -> u64 {
        self.counts.get(&statement).copied().unwrap_or(self.floor)
    }

    pub fn add(&mut self, statement: u64) {
        self.counts.insert(statement, self.of(statement) + 1);
        if self.counts.len() > MAX_DRAWING_STATEMENTS {
            self.floor = std::mem::take(&mut self.counts).into_values().fold(self.floor, u64::max);
        }
    }
}

#[derive(Clone)]
pub struct LoggedStatement {
    pub id: QueryId,
    pub start: i64,
    pub end: i64,
    pub by_user: bool,
    pub accessed: Accessed,
}

/// Shown in the shape of a UUID, as Snowflake's are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueryId {
    owner: u32,
    serial: u64,
}

impl QueryId {
    /// Derived rather than counted, so that a refresh has the same id whether or not idle ticks were skipped.
    pub fn of_refresh(table: ObjectId, data_timestamp: i64) -> QueryId {
        QueryId { owner: table.number(), serial: data_timestamp as u64 }
    }
}

impl fmt::Display for QueryId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "01c00000-0000-{:04x}-{:04x}-{:012x}", self.owner >> 16, self.owner & 0xffff, self.serial)
    }
}

impl Journal {
    pub fn new(start: i64) -> Journal {
        Journal { taken_at: start, ..Journal::default() }
    }

    pub fn next_query_id(&mut self) -> QueryId {
        self.queries += 1;
        QueryId { owner: 0, serial: self.queries }
    }

    pub fn log(&mut self, statement: LoggedStatement) {
        if self.statements.len() == MAX_STATEMENTS {
            self.statements.pop_front();
        }
        self.statements.push_back(statement);
    }

    pub fn keep_merge(&mut self, statement: Rc<Statement>, namespace: &Namespace) {
        if self.merges.len() == MAX_MERGES {
            self.merges.pop_front();
        }
        self.merges.push_back((statement, namespace.clone()));
    }

    pub fn announce(&mut self, event: ActivityEvent) {
        if self.events.len() == MAX_EVENTS {
            self.events.pop_front();
            self.omitted += 1;
        }
        self.events.push_back(event);
    }

    pub fn take_activity(&mut self, now: i64) -> Activity {
        Activity {
            from: std::mem::replace(&mut self.taken_at, now),
            to: now,
            events: std::mem::take(&mut self.events).into(),
            omitted: std::mem::take(&mut self.omitted),
            no_data_refreshes: std::mem::take(&mut self.no_data_refreshes),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forgotten_statement_does_not_draw_the_same_numbers_again() {
        let mut draws = Draws::default();
        (0..3).for_each(|_| draws.add(0));
        (1..=MAX_DRAWING_STATEMENTS as u64).for_each(|statement| draws.add(statement));
        assert!(draws.counts.is_empty());
        assert_eq!(draws.of(0), 3);
    }
}
