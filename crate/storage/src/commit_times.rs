//! When each row was last committed. A commit's rows lie together, so one time is kept for them all.

use lagline_engine::rows::Position;
use lagline_engine::{Batch, Column, DataType, Delta, Result, Timestamp, Value};

use crate::{Table, Version};

impl Table {
    /// Rows that exist already get no time, and stopping forgets every time.
    pub fn keep_commit_times(&mut self, on: bool) {
        self.commit_times = on.then(|| self.commit_times.take().unwrap_or_default());
    }

    pub fn has_commit_times(&self) -> bool {
        self.commit_times.is_some()
    }

    /// Of the rows of a snapshot, in its order.
    pub fn commit_times_at(&self, version: Version) -> Result<Column> {
        self.commit_times_of(&self.positions_at(version)?)
    }

    /// As [`Table::changes`], where the column after the last is the commit time.
    pub fn changes_with_commit_times(&self, from: Version, to: Version, columns: &[usize]) -> Result<Delta> {
        let (deleted, inserted) = self.changed_positions(from, to)?;
        let take = |positions: &[Position]| -> Result<Batch> {
            let mut rows = self.store.rows(positions)?;
            rows.columns.push(self.commit_times_of(positions)?);
            Ok(rows.project(columns))
        };
        Delta { deleted: take(&deleted)?, inserted: take(&inserted)? }.without_unchanged()
    }

    fn commit_times_of(&self, positions: &[Position]) -> Result<Column> {
        let times = self.commit_times.as_deref().unwrap_or_default();
        let time_of = |&position: &Position| {
            let commit = times.partition_point(|&(start, _)| start <= position).checked_sub(1);
            Value::from(commit.map(|commit| Value::Timestamp(Timestamp::from_millis(times[commit].1))))
        };
        Column::from_values(DataType::TIMESTAMP_LTZ, &Vec::from_iter(positions.iter().map(time_of)))
    }
}
