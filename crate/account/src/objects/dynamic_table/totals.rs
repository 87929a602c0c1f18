//! A table's counts and lags over its whole life, which outlast the seven days of its history.

use super::history::Record;
use crate::api::{RefreshAction, RefreshCounts, RefreshState, TimeSpent};

#[derive(Clone, Default)]
pub struct Totals {
    pub counts: RefreshCounts,
    pub time_spent: TimeSpent,
    /// The time of its executions: as it is, and with each multiplied by its error.
    executed: [f64; 2],
    pub max_lag: Option<i64>,
    pub time_above_target: i64,
    /// The lag, summed over each millisecond of `observed`.
    area: f64,
    observed: i64,
    /// When the latest successful refresh ended.
    until: Option<i64>,
}

impl Totals {
    /// Records must come in order.
    pub(super) fn add(&mut self, record: &Record) {
        let counter = match (record.state, record.action) {
            (RefreshState::Succeeded, Some(RefreshAction::Incremental)) => &mut self.counts.incremental,
            (RefreshState::Succeeded, Some(RefreshAction::Full)) => &mut self.counts.full,
            (RefreshState::Succeeded, Some(RefreshAction::Reinitialize)) => &mut self.counts.reinitialize,
            (RefreshState::Succeeded, _) => &mut self.counts.no_data,
            (RefreshState::Skipped, _) => &mut self.counts.skipped,
            _ => &mut self.counts.failed,
        };
        *counter += record.count as u64;
        if let Some(work) = &record.work {
            work.add_time_to(&mut self.time_spent);
            let millis = work.execution as f64;
            self.executed = [self.executed[0] + millis, self.executed[1] + millis * work.alone.error];
        }
        if record.succeeded() {
            if let Some(previous) = record.previous {
                self.add_wait(record.start, record.end, previous, record.target_lag);
            }
            let lowest = record.end - record.data_timestamp;
            self.add_teeth(record.count - 1, lowest, lowest + record.period, record.target_lag);
            self.until = Some(record.end + (record.count - 1) * record.period);
        }
    }

    /// Adds the time from the latest refresh until `to`. A clone has had none, so its time counts from `begun`.
    pub fn add_wait(&mut self, begun: i64, to: i64, data_timestamp: i64, target: Option<i64>) {
        self.add_teeth(1, self.until.unwrap_or(begun) - data_timestamp, to - data_timestamp, target);
    }

    /// Stretches in which the lag rose from `low` to `high`.
    fn add_teeth(&mut self, count: i64, low: i64, high: i64, target: Option<i64>) {
        if count > 0 && low < high {
            self.max_lag = self.max_lag.max(Some(high));
            self.observed += count * (high - low);
            self.area += (count * (high - low)) as f64 * (low + high) as f64 / 2.0;
            self.time_above_target += count * target.map_or(0, |target| (high - low.max(target)).max(0));
        }
    }

    /// The factor by which its executions may be off.
    pub fn error(&self) -> f64 {
        (self.executed[1] / self.executed[0].max(1.0)).max(1.0)
    }

    pub fn mean_lag(&self) -> Option<i64> {
        self.max_lag.map(|_| (self.area / self.observed as f64).round() as i64)
    }
}
