//! A root's tick, or the check of its trigger.

use super::graph_run::{is_busy, launch};
use super::run::{evaluate_when, task_session};
use crate::execution::Sessions;
use crate::id::ObjectId;
use crate::objects::task::{
    Launch, Origin, Record, begin_tick, first_attempt, graph_runs_of, new_record, note_triggered, plan_tick, skip_tick,
    skip_trigger,
};
use crate::world::World;

pub fn tick_task(world: &mut World, sessions: &mut Sessions, root: ObjectId) {
    begin_tick(&mut world.objects, root);
    match world.objects.get_task(root).filter(|task| task.is_started()) {
        Some(task) if task.definition.schedule.is_some() => tick_schedule(world, sessions, root),
        Some(_) => check_trigger(world, sessions, root),
        None => {}
    }
}

/// A tick that falls during a run is dropped.
fn tick_schedule(world: &mut World, sessions: &mut Sessions, root: ObjectId) {
    plan_tick(&mut world.objects, &mut world.clock, root);
    if is_busy(&world.objects, root) {
        return;
    }
    match skip_if_unmet(world, root, Origin::Schedule) {
        Some((skip, watching)) => skip_tick(&mut world.objects, &mut world.clock, root, skip, watching),
        None => launch(world, sessions, root, Launch::from(Origin::Schedule)),
    }
}

/// The end of a run checks again, so there is nothing to do during one.
fn check_trigger(world: &mut World, sessions: &mut Sessions, root: ObjectId) {
    if graph_runs_of(&world.objects, root).next().is_some() {
        return;
    }
    match skip_if_unmet(world, root, Origin::Trigger) {
        Some((skip, watching)) => skip_trigger(&mut world.objects, &mut world.clock, root, skip, watching),
        None => {
            note_triggered(&mut world.objects, world.clock.now(), root);
            launch(world, sessions, root, Launch::from(Origin::Trigger));
        }
    }
}

/// If the root's WHEN is false: the skipped run, and the streams that alone could change that.
fn skip_if_unmet(world: &mut World, root: ObjectId, origin: Origin) -> Option<(Record, Vec<ObjectId>)> {
    let record = new_record(
        &world.objects,
        world.clock.now(),
        world.objects.task(root).definition.clone(),
        first_attempt(&world.objects, world.clock.now(), root, origin, None),
    );
    record.definition.when.as_ref()?;
    let session = task_session(&world.objects.catalog, root, &record, None).ok()?;
    let verdict = evaluate_when(world, &record.definition, &session).ok().filter(|verdict| !verdict.holds)?;
    Some((record.skipped(), verdict.depends_on))
}
