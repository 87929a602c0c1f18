//! A dynamic table's lag over time: it rises a second each second, and falls at each commit.

use crate::Account;
use crate::catalog::ObjectId;
use crate::dynamic::{BASE_PERIOD, HISTORY_KEPT, Record, Work};

/// A stretch in which a table stayed at one data timestamp.
#[derive(Clone, Copy)]
pub struct Tooth {
    pub from: i64,
    pub to: i64,
    pub data_timestamp: i64,
    pub target: Option<i64>,
}

pub struct LagStatistics {
    /// Weighted by time.
    pub mean: i64,
    pub max: i64,
    pub time_above_target: i64,
    /// The time that the figures cover.
    pub observed: i64,
}

/// Why a table cannot keep its target lag, even at the scheduler's best pace.
pub struct UnmetLag<'a> {
    pub lag: i64,
    /// From a refresh's data timestamp to its commit.
    pub delay: i64,
    pub peak: i64,
    /// Absent if none has run yet, and the model's estimate decides.
    pub slowest: Option<(&'a Record, &'a Work)>,
}

impl Account {
    /// The one judgement of this, for the check and the inspector. Refreshes on a former warehouse or size do not count.
    pub(crate) fn unmet_lag(&self, id: ObjectId) -> Option<UnmetLag<'_>> {
        let table = &self.dynamic_tables[&id];
        let lag = table.config.lag.duration().filter(|_| table.schedule.period.is_some())?;
        // At the best pace, a table is as stale as the ticks that one refresh spans, and the next refresh.
        let peak_for = |delay: i64| (delay as u64).next_multiple_of(BASE_PERIOD as u64) as i64 + delay;
        let delay_of = |(record, _): &(&Record, &Work)| record.end - record.data_timestamp;
        let altered = self.find_warehouse(&table.config.warehouse).map_or(0, |it| self.catalog[it].altered_on);
        let is_current = |(it, _): &(&Record, &Work)| *it.warehouse == *table.config.warehouse && it.start >= altered;
        let refreshes =
            table.history.working_refreshes().enumerate().filter(|(index, it)| *index == 0 || is_current(it));
        let mut late = refreshes.filter(|(_, it)| peak_for(delay_of(it)) > lag);
        let slowest = late.clone().map(|(_, it)| it).max_by_key(delay_of);
        let delay = match slowest {
            // One late refresh in the past is an accident.
            Some(slowest) if late.clone().count() > 1 || late.next()?.0 == 0 => delay_of(&slowest),
            None if table.history.working_refreshes().next().is_none() => table.schedule.expected_delay,
            _ => return None,
        };
        Some(UnmetLag { lag, delay, peak: peak_for(delay), slowest }).filter(|it| it.peak > lag)
    }

    /// The longest that a change from `from` on would have waited for a refresh. The first build is no refresh.
    pub(crate) fn longest_lag(&self, id: ObjectId, from: i64) -> Option<i64> {
        let from = from.max(self.dynamic_tables.get(&id)?.history.built_at?);
        self.teeth(id, from, self.now).iter().map(|tooth| tooth.to - tooth.data_timestamp.max(from)).max()
    }

    /// The sawtooth from `from` to `to`, as far as history is kept. There is none before the first refresh.
    pub(super) fn teeth(&self, id: ObjectId, from: i64, to: i64) -> Vec<Tooth> {
        let table = &self.dynamic_tables[&id];
        let (from, to) = (from.max(self.now - HISTORY_KEPT).max(self.catalog[id].created_on), to.min(self.now));
        // The refresh in force at `from` is the last to have ended by then, whenever its data timestamp was.
        let in_force = table.history.between(i64::MIN, from).rev().find(|it| it.succeeded() && it.end <= from);
        let later =
            table.history.between(in_force.as_ref().map_or(from - HISTORY_KEPT, |it| it.data_timestamp), self.now);

        let mut teeth = Vec::new();
        let mut start = from;
        let mut push = |end: i64, data_timestamp: Option<i64>, target| {
            let end = end.min(to);
            teeth.extend(data_timestamp.filter(|_| start < end).map(|data_timestamp| Tooth {
                from: start,
                to: end,
                data_timestamp,
                target,
            }));
            start = start.max(end);
            start < to
        };
        if later.filter(|record| record.succeeded()).all(|record| push(record.end, record.previous, record.target_lag))
        {
            push(to, table.data_timestamp(), table.schedule.target_lag);
        }
        teeth
    }

    pub(crate) fn lag_statistics(&self, id: ObjectId, from: i64) -> Option<LagStatistics> {
        let teeth = self.teeth(id, from, self.now);
        let max = teeth.iter().map(|tooth| tooth.to - tooth.data_timestamp).max()?;
        let observed: i64 = teeth.iter().map(|tooth| tooth.to - tooth.from).sum();
        let area = |tooth: &Tooth| {
            (tooth.to - tooth.from) as f64 * ((tooth.from + tooth.to) / 2 - tooth.data_timestamp) as f64
        };
        let above = |tooth: &Tooth| Some((tooth.to - tooth.from.max(tooth.data_timestamp + tooth.target?)).max(0));
        Some(LagStatistics {
            mean: (teeth.iter().map(area).sum::<f64>() / observed as f64).round() as i64,
            max,
            time_above_target: teeth.iter().filter_map(above).sum(),
            observed,
        })
    }
}
