//! How many row changes have waited in a stream, over time. They are counted before netting, which costs nothing.

use lagline_storage::Version;

use super::{Stream, edit_stream};
use crate::id::ObjectId;
use crate::objects::Objects;

const MAX_POINTS: usize = 2048;

/// The count from each time on.
#[derive(Clone, Default)]
pub struct Backlog(Vec<(i64, u64)>);

impl Backlog {
    pub fn current(&self) -> u64 {
        self.0.last().map_or(0, |&(_, rows)| rows)
    }

    pub fn points(&self) -> &[(i64, u64)] {
        &self.0
    }

    fn set(&mut self, time: i64, rows: u64) {
        if self.0.last().is_some_and(|&(_, last)| last == rows) {
            return;
        }
        if self.0.len() == MAX_POINTS {
            // The older half keeps only its peaks and troughs, so the far past grows coarser.
            let thinned = Vec::from_iter(self.0[..MAX_POINTS / 2].chunks(4).flat_map(extremes));
            self.0.splice(..MAX_POINTS / 2, thinned);
        }
        self.0.push((time, rows));
    }
}

/// The lowest and the highest point, in order of time.
fn extremes(points: &[(i64, u64)]) -> Vec<(i64, u64)> {
    let ends = [points.iter().min_by_key(|point| point.1), points.iter().max_by_key(|point| point.1)];
    points.iter().filter(|point| ends.contains(&Some(point))).copied().take(2).collect()
}

pub fn recount_backlog(objects: &mut Objects, now: i64, id: ObjectId) {
    let stream = objects.stream(id);
    let waiting = |(&table, &version)| {
        let initial = objects.get_table(table).filter(|_| stream.shows_initial_rows);
        let initial = initial.and_then(|it| it.storage.snapshot(version, &[], false).ok());
        initial.map_or(0, |rows| rows.rows as u64) + changes_since(objects, stream, table, version)
    };
    set_backlog(objects, now, id, stream.offset.iter().map(waiting).sum());
}

/// Counts the latest commit to a table.
pub(super) fn add_to_backlog(objects: &mut Objects, now: i64, id: ObjectId, table: ObjectId) {
    let stream = objects.stream(id);
    let added = changes_since(objects, stream, table, objects.table(table).storage.version().saturating_sub(1));
    set_backlog(objects, now, id, stream.backlog.current() + added);
}

fn changes_since(objects: &Objects, stream: &Stream, table: ObjectId, version: Version) -> u64 {
    let activity = objects.get_table(table).and_then(|it| it.storage.activity(version, it.storage.version()).ok());
    activity.map_or(0, |it| it.inserted + if stream.append_only { 0 } else { it.deleted + 2 * it.updated })
}

fn set_backlog(objects: &mut Objects, now: i64, id: ObjectId, rows: u64) {
    edit_stream(objects, id, |stream| stream.backlog.set(now, rows));
}
