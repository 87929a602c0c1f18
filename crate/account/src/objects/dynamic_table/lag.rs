//! A dynamic table's lag over time: it rises a second each second, and falls at each commit.

use crate::id::ObjectId;
use crate::journal::HISTORY_KEPT;
use crate::objects::Objects;

/// A stretch in which a table stayed at one data timestamp.
#[derive(Clone, Copy)]
pub struct LagSpan {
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

/// The sawtooth from `from` to `to`, as far as history is kept. There is none before the first refresh.
pub fn lag_spans(objects: &Objects, now: i64, id: ObjectId, from: i64, to: i64) -> Vec<LagSpan> {
    let table = objects.dynamic_table(id);
    let (from, to) = (from.max(now - HISTORY_KEPT).max(objects.catalog[id].created_on), to.min(now));
    // The refresh in force at `from` is the last to have ended by then, whenever its data timestamp was.
    let in_force = table.history.between(i64::MIN, from).rev().find(|it| it.succeeded() && it.end <= from);
    let later = table.history.between(in_force.as_ref().map_or(from - HISTORY_KEPT, |it| it.data_timestamp), now);

    let mut spans = Vec::new();
    let mut start = from;
    let mut push = |end: i64, data_timestamp: Option<i64>, target| {
        let end = end.min(to);
        spans.extend(data_timestamp.filter(|_| start < end).map(|data_timestamp| LagSpan {
            from: start,
            to: end,
            data_timestamp,
            target,
        }));
        start = start.max(end);
        start < to
    };
    if later.filter(|record| record.succeeded()).all(|record| push(record.end, record.previous, record.target_lag)) {
        push(to, table.data_timestamp(), table.schedule.target_lag);
    }
    spans
}

pub fn lag_statistics(objects: &Objects, now: i64, id: ObjectId, from: i64) -> Option<LagStatistics> {
    let spans = lag_spans(objects, now, id, from, now);
    let max = spans.iter().map(|span| span.to - span.data_timestamp).max()?;
    let observed: i64 = spans.iter().map(|span| span.to - span.from).sum();
    let area = |span: &LagSpan| (span.to - span.from) as f64 * ((span.from + span.to) / 2 - span.data_timestamp) as f64;
    let above = |span: &LagSpan| Some((span.to - span.from.max(span.data_timestamp + span.target?)).max(0));
    Some(LagStatistics {
        mean: (spans.iter().map(area).sum::<f64>() / observed as f64).round() as i64,
        max,
        time_above_target: spans.iter().filter_map(above).sum(),
        observed,
    })
}
