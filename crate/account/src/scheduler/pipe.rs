//! A pipe's event: it loads the files that are due, in one commit, and is billed for their bytes.

use std::rc::Rc;

use lagline_engine::{Result, Value, json};
use lagline_syntax::ObjectKind;

use crate::clock::Clock;
use crate::commit::commit_and_announce;
use crate::execution::copy::{PipeLoad, load_for_pipe};
use crate::execution::{Run, Sessions};
use crate::id::{ObjectId, SessionId};
use crate::journal::Notification;
use crate::objects::Objects;
use crate::objects::pipe::{QueuedFile, book_load, is_paused};
use crate::objects::stage::{FileLoad, LoadEffect};
use crate::objects::task::bill_serverless;
use crate::session::Session;
use crate::staging::commit_loads;
use crate::world::World;

/// A longer queue commits in parts, so that each step of the clock stays short.
const MOST_FILES_AT_ONCE: usize = 200;

/// Gives its run, which may have requests.
pub fn load_due_files(world: &mut World, sessions: &mut Sessions, id: ObjectId) -> Option<Run> {
    let (pipe, now) = (world.objects.get_pipe(id)?, world.clock.now());
    let due = Vec::from_iter(pipe.queue.iter().take_while(|it| it.due <= now).take(MOST_FILES_AT_ONCE).cloned());
    let session = Session::in_background(pipe.namespace(&world.objects.catalog, id), Rc::default());
    let mut run = Run::new(SessionId::NOBODY, session);
    let outcome = load(world, sessions, &mut run, id, &due);
    let pipe = world.objects.get_pipe_mut(id)?;
    match outcome {
        Ok(()) => drop(pipe.queue.drain(..due.len())),
        Err(error) => pipe.stall = Some((now, error)),
    }
    book_load(&world.objects, &mut world.clock, id);
    Some(run)
}

fn load(world: &mut World, sessions: &mut Sessions, run: &mut Run, id: ObjectId, due: &[QueuedFile]) -> Result<()> {
    let PipeLoad { write, effect } = load_for_pipe(world, sessions, run, id, due)?;
    if let Some(write) = write {
        world.purger.check_room_for(&mut world.objects, &mut world.lineage, world.clock.now(), &write.inserted)?;
        commit_and_announce(world, write)?;
    }
    if let LoadEffect::Remember { files, table, .. } = &effect {
        files.iter().for_each(|file| account_for(world, id, *table, file));
    }
    commit_loads(world, effect);
    Ok(())
}

fn account_for(world: &mut World, id: ObjectId, table: ObjectId, file: &FileLoad) {
    let now = world.clock.now();
    world.objects.get_pipe_mut(id).into_iter().for_each(|pipe| pipe.count(now, file));
    let bytes = file.by_pipe.map_or(0, |receipt| receipt.billed_bytes) as f64 * world.assumptions.scale;
    bill_serverless(&mut world.objects, now, id, bytes / 1e9 * world.assumptions.pipe_credits_per_gb);

    let catalog = &world.objects.catalog;
    // Snowflake reports only the files that were skipped.
    if let Some(integration) = catalog[id].properties.text("ERROR_INTEGRATION").filter(|_| file.has_failed()) {
        let first_error = file.first_error.as_ref().map(|first| first.error.message.as_str());
        let message = Value::object([("fileName", file.path.as_str().into()), ("firstError", first_error.into())]);
        let body = Value::object([
            ("messageType", "INGEST_FAILED_FILE".into()),
            ("pipeName", catalog.full_name(id).into()),
            ("tableName", catalog.full_name(table).into()),
            ("stageLocation", file.root.as_str().into()),
            ("messages", Value::array([message])),
        ]);
        let body = json::to_text(&body, &Default::default());
        world.journal.notify(Notification::of_failure(now, "SNOWPIPE", integration, catalog[id].name(), body));
    }
}

/// After any DDL: a pipe that was paused or dropped stops, and one that had stalled has another try.
pub fn reconcile_pipes(objects: &mut Objects, clock: &mut Clock) {
    for id in Vec::from_iter(objects.ids_of(ObjectKind::Pipe)) {
        let is_paused = is_paused(&objects.catalog, id);
        if let Some(pipe) = objects.get_pipe_mut(id) {
            (pipe.stall, pipe.is_new_clone) = (None, pipe.is_new_clone && is_paused);
        }
        book_load(objects, clock, id);
    }
}
