//! A stream in the graph, the inspector and the timeline.

use lagline_account::api::{GraphNode, NodeState, Point, Reason, ReasonTopic, StreamTrack, TimelineWindow};
use lagline_account::duration::{count_of, spell_duration};
use lagline_account::id::ObjectId;
use lagline_account::objects::Objects;
use lagline_account::objects::stream::{check_fresh, stale_after};
use lagline_account::query::{Reader, stream_relation};
use lagline_account::session::Session;
use lagline_account::world::World;

use crate::buckets::thin;
use crate::reasons::reasons;

/// Netting more rows than this is too slow to do for each frame of a drawing.
const MAX_NETTED_ROWS: u64 = 10_000;

pub fn stream_node(world: &World, id: ObjectId, node: GraphNode) -> GraphNode {
    match check_fresh(&world.objects, world.clock.now(), id) {
        Ok(()) => GraphNode { rows: Some(waiting_rows(world, id)), real_rows: real_waiting_rows(world, id), ..node },
        Err(_) => GraphNode { state: NodeState::Stale, ..node },
    }
}

fn real_waiting_rows(world: &World, id: ObjectId) -> Option<u64> {
    let mut tables = world.objects.stream(id).offset.keys().filter_map(|&table| world.objects.get_table(table));
    let query =
        tables.any(|table| table.size.is_sample).then(|| Reader::new(world, &Session::default()).pending(id))?;
    Some(stream_relation(world, &query.ok()?)?.rows.round() as u64)
}

/// What a query would count or, for a large backlog, the changes before netting.
fn waiting_rows(world: &World, id: ObjectId) -> u64 {
    let (stream, session) = (world.objects.stream(id), Session::default());
    let (backlog, reader) = (stream.backlog.current(), Reader::new(world, &session));
    let under_view = stream.offset.keys().filter(|&&table| table != stream.source);
    let rows_to_read = backlog + under_view.map(|table| world.objects.table(*table).storage.rows() as u64).sum::<u64>();
    if backlog == 0 || rows_to_read > MAX_NETTED_ROWS {
        return backlog;
    }
    reader.pending(id).and_then(|query| reader.change_rows(&query, &[])).map_or(backlog, |it| it.rows as u64)
}

pub fn stream_reasons(world: &World, id: ObjectId) -> Vec<Reason> {
    let stream = world.objects.stream(id);
    let source = world.objects.catalog.label(stream.source);
    let mode = if stream.shows_initial_rows {
        format!("Until it is first consumed, it gives the rows that {source} had when the stream was made.")
    } else if stream.append_only {
        format!("It lists each row inserted into {source} since its offset, and ignores updates and deletes.")
    } else {
        format!("It gives the net change to {source} since its offset. An update is a DELETE and an INSERT.")
    };
    let state = match check_fresh(&world.objects, world.clock.now(), id) {
        Err(error) => format!("{} {}", error.message, error.hint.as_deref().unwrap_or_default()),
        Ok(()) => format!(
            "It holds {}. Only DML that reads it and commits moves the offset. Left alone, it goes stale in {}.",
            count_of(waiting_rows(world, id), "change"),
            spell_duration(stale_after(&world.objects.catalog, stream) - world.clock.now()),
        ),
    };
    reasons([(ReasonTopic::Wait, Some(state)), (ReasonTopic::Mode, Some(mode))])
}

pub fn stream_track(objects: &Objects, id: ObjectId, window: &TimelineWindow) -> StreamTrack {
    let points = objects.stream(id).backlog.points();
    let first = points.partition_point(|&(time, _)| time <= window.from).saturating_sub(1);
    let shown = points[first..].iter().take_while(|&&(time, _)| time <= window.to);
    let shown = shown.map(|&(time, rows)| Point { time: time.max(window.from), value: rows as f64 });
    StreamTrack { name: objects.catalog.full_name(id), backlog: thin(window, &Vec::from_iter(shown)) }
}
