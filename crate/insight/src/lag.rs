//! Whether a dynamic table keeps its lag.

use lagline_account::id::ObjectId;
use lagline_account::objects::Objects;
use lagline_account::objects::dynamic_table::{Record, Work, lag_spans};
use lagline_account::scheduler::refresh::period_outlasting;

/// Why a table cannot keep its target lag, even at the scheduler's best pace.
pub struct UnmetLag<'a> {
    pub lag: i64,
    /// From a refresh's data timestamp to its commit.
    pub delay: i64,
    pub peak: i64,
    /// Absent if none has run yet, and the model's estimate decides.
    pub slowest: Option<(&'a Record, &'a Work)>,
}

/// The one judgement of this, for the check and the inspector. Refreshes on a former warehouse or size do not count.
pub fn unmet_lag(objects: &Objects, id: ObjectId) -> Option<UnmetLag<'_>> {
    let table = objects.dynamic_table(id);
    let lag = table.config.lag.duration().filter(|_| table.schedule.period.is_some())?;
    // At the best pace, a table is as stale as the shortest period that a refresh fits in, and the next refresh.
    let peak_for = |delay: i64| period_outlasting(delay) + delay;
    let delay_of = |(record, _): &(&Record, &Work)| record.end - record.data_timestamp;
    let altered =
        objects.catalog.find_warehouse(&table.config.warehouse).map_or(0, |it| objects.catalog[it].altered_on);
    let is_current = |(it, _): &(&Record, &Work)| *it.warehouse == *table.config.warehouse && it.start >= altered;
    let refreshes = table.history.working_refreshes().enumerate().filter(|(index, it)| *index == 0 || is_current(it));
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
pub fn longest_lag(objects: &Objects, now: i64, id: ObjectId, from: i64) -> Option<i64> {
    let from = from.max(objects.get_dynamic_table(id)?.history.built_at?);
    lag_spans(objects, now, id, from, now).iter().map(|span| span.to - span.data_timestamp.max(from)).max()
}
