//! Where a task's statements run, and for how long: each holds a warehouse slot, or serverless compute.

use lagline_cost::{Assumptions, Hardware, Size};
use lagline_engine::{Error, Result};

use super::run::Run;
use crate::clock::Event;
use crate::duration::HOUR;
use crate::objects::Objects;
use crate::objects::task::bill_serverless;
use crate::objects::warehouse::{
    Lease, Started, acquire_slot, queued_since, release_slot, start_execution, warehouse_config,
};
use crate::session::{ComputeSlot, TaskSession};
use crate::world::World;

/// Gives whether the statement can start now. If not, the run is woken when it can. A user's always can.
pub(super) fn acquire_compute(world: &mut World, run: &mut Run) -> Result<bool> {
    let Some(task) = run.session.task.as_mut().filter(|task| task.compute.slot.is_none()) else { return Ok(true) };
    let Some(name) = task.definition.warehouse() else {
        task.compute.slot = Some(ComputeSlot::Serverless {
            size: serverless_size(&world.objects, &world.assumptions, world.clock.now(), task),
            since: world.clock.now(),
        });
        return Ok(true);
    };
    let name = run.session.warehouse.as_deref().unwrap_or(name);
    let missing = || Error::snowflake(format!("Warehouse '{name}' does not exist or not authorized."));
    let warehouse = world.objects.catalog.find_warehouse(name).ok_or_else(missing)?;
    acquire_slot(
        &mut world.objects,
        &mut world.journal,
        &world.assumptions,
        &mut world.clock,
        warehouse,
        Lease { holder: Event::Run(run.id), consumer: task.id },
    )?;
    task.compute.slot = Some(ComputeSlot::Warehouse(warehouse));
    Ok(false)
}

/// The statement that began at `start` has what it waited for.
pub(super) fn note_queueing(objects: &Objects, now: i64, run: &mut Run, start: i64) {
    let Some(task) = &mut run.session.task else { return };
    let warehouse = if let Some(ComputeSlot::Warehouse(id)) = task.compute.slot { Some(id) } else { None };
    task.inputs.add_queue_time(queued_since(objects, now, start, warehouse));
}

/// Gives up the warehouse slot, or pays for the serverless compute.
pub(super) fn release_compute(world: &mut World, run: &mut Run) {
    let Some(task) = &mut run.session.task else { return };
    match task.compute.slot.take() {
        Some(ComputeSlot::Warehouse(warehouse)) => release_slot(
            &mut world.objects,
            &mut world.journal,
            &world.assumptions,
            &mut world.clock,
            warehouse,
            Event::Run(run.id),
        ),
        Some(ComputeSlot::Serverless { size, since }) => {
            bill_serverless(
                &mut world.objects,
                world.clock.now(),
                task.id,
                world.assumptions.serverless_credits(size, world.clock.now() - since),
            );
        }
        None => {}
    }
}

/// When the statement that has just done its work ends. A user's takes a millisecond, a task's the model's time.
pub fn end_of_work(world: &mut World, run: &mut Run) -> i64 {
    let Some(TaskSession { compute, .. }) = run.session.task.as_deref_mut() else {
        return world.clock.now() + 1;
    };
    let work = run.statements.last().map(|started| started.work).unwrap_or_default();
    compute.work += work;
    let World { objects, journal, assumptions, clock, .. } = world;
    let extra = assumptions.task_compilation_ms as i64 + std::mem::take(&mut compute.delay);
    match compute.slot {
        Some(ComputeSlot::Warehouse(id)) => {
            let execution = assumptions.execution(work, warehouse_config(&objects.catalog, assumptions, id).hardware);
            let holder = Event::Run(run.id);
            start_execution(
                objects,
                journal,
                assumptions,
                clock,
                id,
                Started { holder, execution, extra, deadline: i64::MAX },
            );
            clock.time_of(holder).unwrap_or(clock.now())
        }
        Some(ComputeSlot::Serverless { size, .. }) => {
            clock.now() + extra + assumptions.execution(work, Hardware::serverless(size)).millis()
        }
        None => clock.now() + extra,
    }
}

/// The initial size at first. Later, the smallest on which the latest run would have met the task's target.
fn serverless_size(
    objects: &Objects,
    assumptions: &Assumptions,
    now: i64,
    TaskSession { id, definition, .. }: &TaskSession,
) -> Size {
    let sizes = definition.serverless_sizes();
    // A CRON's target is the time to its next tick.
    let until_next_tick = || Some(definition.schedule.as_ref()?.next_after(now, now)? - now);
    let target = definition.completion_target().or_else(until_next_tick).unwrap_or(HOUR);
    let suffices = |size: &Size| match objects.get_task(*id).and_then(|task| task.latest_work) {
        None => *size >= definition.size("USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE", Size::MEDIUM),
        Some(work) => assumptions.execution(work, Hardware::serverless(*size)).millis() <= target,
    };
    sizes.iter().copied().find(suffices).or(sizes.last().copied()).unwrap_or_default()
}
