//! Warehouses: they resume for work, queue it past their concurrency, and suspend when idle.

mod meter;

use std::collections::VecDeque;

use lagline_cost::{Assumptions, Generation, Size};
use lagline_engine::{Error, Result, Value};
use lagline_syntax::ObjectKind;

use crate::api::ActivityEvent;
use crate::catalog::{Catalog, Rule, Shape};
use crate::clock::{Clock, Event};
use crate::duration::SECOND;
use crate::id::ObjectId;
use crate::journal::Journal;
use crate::lineage::QueueTime;
use crate::objects::Objects;
use meter::Meter;

pub(crate) use meter::Usage;

pub const RULES: &[Rule] = &[
    Rule::new("WAREHOUSE_SIZE", Shape::Parsed(|text| Ok(Size::parse(text)?.name().into()))),
    Rule::new("AUTO_SUSPEND", Shape::Parsed(parse_auto_suspend)),
    Rule::new("AUTO_RESUME", Shape::Boolean),
    Rule::new("INITIALLY_SUSPENDED", Shape::Boolean).fixed(),
    Rule::new("MAX_CONCURRENCY_LEVEL", Shape::Integer(1, 1000)),
    Rule::new("STATEMENT_TIMEOUT_IN_SECONDS", Shape::Integer(0, MAX_TIMEOUT_SECONDS)),
    Rule::new("GENERATION", Shape::Word(&["1", "2"])),
    Rule::new("WAIT_FOR_COMPLETION", Shape::Boolean),
    Rule::unenforced("WAREHOUSE_TYPE"),
    Rule::unenforced("RESOURCE_CONSTRAINT"),
    Rule::unenforced("MIN_CLUSTER_COUNT"),
    Rule::unenforced("MAX_CLUSTER_COUNT"),
    Rule::unenforced("SCALING_POLICY"),
    Rule::unenforced("RESOURCE_MONITOR"),
    Rule::unenforced("ENABLE_QUERY_ACCELERATION"),
    Rule::unenforced("QUERY_ACCELERATION_MAX_SCALE_FACTOR"),
    Rule::unenforced("STATEMENT_QUEUED_TIMEOUT_IN_SECONDS"),
];

const DEFAULT_CONCURRENCY: i64 = 8;
const DEFAULT_TIMEOUT_SECONDS: i64 = 172_800;
const MAX_TIMEOUT_SECONDS: i64 = 604_800;

#[derive(Clone, Default)]
pub struct Warehouse {
    pub meter: Meter,
    pub resumes: u64,
    pub resumed_on: Option<i64>,
    /// When it can take work. Absent while it is suspended.
    pub ready_at: Option<i64>,
    pub active: Vec<Lease>,
    pub queue: VecDeque<Lease>,
    idle_since: i64,
    /// It was told to suspend, and does so when its work has ended.
    draining: bool,
}

/// One slot's worth of work.
#[derive(Clone, Copy)]
pub struct Lease {
    /// Booked when the slot is granted.
    pub holder: Event,
    /// The dynamic table or task that is billed.
    pub consumer: ObjectId,
}

/// A warehouse's options, with the defaults filled in.
pub struct WarehouseConfig {
    pub size: Size,
    pub generation: Generation,
    pub credits_per_hour: f64,
    /// Absent for never.
    pub auto_suspend: Option<i64>,
    pub auto_resume: bool,
    pub concurrency: usize,
    pub timeout: i64,
}

pub fn warehouse_config(catalog: &Catalog, assumptions: &Assumptions, id: ObjectId) -> WarehouseConfig {
    let properties = &catalog[id].properties;
    let size = properties.text("WAREHOUSE_SIZE").and_then(|name| Size::parse(name).ok()).unwrap_or_default();
    let stated = properties.text("GENERATION").map(|it| if it == "2" { Generation::Second } else { Generation::First });
    let generation = stated.unwrap_or(assumptions.generation());
    let auto_suspend = properties.integer("AUTO_SUSPEND").unwrap_or(assumptions.auto_suspend_seconds as i64);
    let timeout = properties.integer("STATEMENT_TIMEOUT_IN_SECONDS").unwrap_or(DEFAULT_TIMEOUT_SECONDS);
    WarehouseConfig {
        size,
        generation,
        credits_per_hour: assumptions.credits_per_hour(size, generation),
        auto_suspend: (auto_suspend > 0).then_some(auto_suspend * SECOND),
        auto_resume: properties.boolean("AUTO_RESUME").unwrap_or(true),
        concurrency: properties.integer("MAX_CONCURRENCY_LEVEL").unwrap_or(DEFAULT_CONCURRENCY) as usize,
        timeout: SECOND * if timeout == 0 { MAX_TIMEOUT_SECONDS } else { timeout },
    }
}

/// Only the pipeline's work is billed, so a new warehouse waits suspended, unless it could not resume by itself.
pub fn start_new_warehouse(
    objects: &mut Objects,
    journal: &mut Journal,
    assumptions: &Assumptions,
    clock: &mut Clock,
    id: ObjectId,
) {
    let suspended = objects.catalog[id].properties.boolean("INITIALLY_SUSPENDED") == Some(true);
    if !suspended && !warehouse_config(&objects.catalog, assumptions, id).auto_resume {
        resume_warehouse(objects, journal, assumptions, clock, id);
    }
}

/// Asks for a slot. The lease's event is booked for when the work can begin.
pub fn acquire_slot(
    objects: &mut Objects,
    journal: &mut Journal,
    assumptions: &Assumptions,
    clock: &mut Clock,
    id: ObjectId,
    lease: Lease,
) -> Result<()> {
    if objects.warehouse(id).ready_at.is_none() && !warehouse_config(&objects.catalog, assumptions, id).auto_resume {
        let name = objects.catalog[id].name();
        return Err(Error::snowflake(format!("Warehouse '{name}' is suspended, and AUTO_RESUME is off.")));
    }
    change_warehouse(objects, journal, assumptions, clock, id, |warehouse| warehouse.queue.push_back(lease));
    Ok(())
}

/// Gives up a slot, or a place in the queue.
pub fn release_slot(
    objects: &mut Objects,
    journal: &mut Journal,
    assumptions: &Assumptions,
    clock: &mut Clock,
    id: ObjectId,
    holder: Event,
) {
    change_warehouse(objects, journal, assumptions, clock, id, |warehouse| {
        warehouse.active.retain(|lease| lease.holder != holder);
        warehouse.queue.retain(|lease| lease.holder != holder);
    });
}

pub fn resume_warehouse(
    objects: &mut Objects,
    journal: &mut Journal,
    assumptions: &Assumptions,
    clock: &mut Clock,
    id: ObjectId,
) {
    switch_on(objects, journal, assumptions, clock.now(), id);
    change_warehouse(objects, journal, assumptions, clock, id, |warehouse| warehouse.draining = false);
}

pub fn suspend_warehouse(
    objects: &mut Objects,
    journal: &mut Journal,
    assumptions: &Assumptions,
    clock: &mut Clock,
    id: ObjectId,
) {
    change_warehouse(objects, journal, assumptions, clock, id, |warehouse| {
        warehouse.draining = warehouse.ready_at.is_some()
    });
}

/// Brings every warehouse in line with the catalog and the assumptions.
pub fn reconfigure_warehouses(
    objects: &mut Objects,
    journal: &mut Journal,
    assumptions: &Assumptions,
    clock: &mut Clock,
) {
    for id in Vec::from_iter(objects.ids_of(ObjectKind::Warehouse)) {
        let dropped = !objects.catalog.exists(id);
        change_warehouse(objects, journal, assumptions, clock, id, |warehouse| {
            warehouse.draining |= dropped && warehouse.ready_at.is_some()
        });
    }
}

fn switch_on(objects: &mut Objects, journal: &mut Journal, assumptions: &Assumptions, now: i64, id: ObjectId) {
    let Some(warehouse) = objects.get_warehouse_mut(id).filter(|it| it.ready_at.is_none()) else {
        return;
    };
    warehouse.ready_at = Some(now + assumptions.resume_ms as i64);
    (warehouse.resumed_on, warehouse.idle_since) = (Some(now), now);
    warehouse.resumes += 1;
    announce_warehouse(&objects.catalog, journal, now, id, true);
}

/// Every change goes through here, so that slots, the meter and the idle timer always follow.
fn change_warehouse(
    objects: &mut Objects,
    journal: &mut Journal,
    assumptions: &Assumptions,
    clock: &mut Clock,
    id: ObjectId,
    change: impl FnOnce(&mut Warehouse),
) {
    let Some(warehouse) = objects.get_warehouse_mut(id) else { return };
    if !warehouse.active.is_empty() {
        warehouse.idle_since = clock.now();
    }
    change(warehouse);
    if !warehouse.queue.is_empty() {
        switch_on(objects, journal, assumptions, clock.now(), id);
    }
    let config = warehouse_config(&objects.catalog, assumptions, id);
    let Some(warehouse) = objects.get_warehouse_mut(id) else { return };
    let Some(ready_at) = warehouse.ready_at else { return };
    while warehouse.active.len() < config.concurrency
        && let Some(lease) = warehouse.queue.pop_front()
    {
        clock.book(lease.holder, ready_at.max(clock.now()));
        warehouse.active.push(lease);
    }
    let idle = warehouse.active.is_empty();
    let stops = idle && warehouse.draining;
    let consumers = warehouse.active.iter().map(|lease| lease.consumer).collect();
    warehouse.meter.set(clock.now(), if stops { 0.0 } else { config.credits_per_hour }, consumers);

    match config.auto_suspend.filter(|_| idle && !stops) {
        Some(after) => {
            let poll = (assumptions.suspend_poll_seconds * SECOND as f64) as u64;
            let due = (warehouse.idle_since + after).max(clock.now()) - clock.start();
            clock.book(Event::AutoSuspend(id), clock.start() + (due as u64).next_multiple_of(poll) as i64);
        }
        None => clock.cancel(Event::AutoSuspend(id)),
    }
    if stops {
        (warehouse.ready_at, warehouse.draining) = (None, false);
        announce_warehouse(&objects.catalog, journal, clock.now(), id, false);
    }
}

fn announce_warehouse(catalog: &Catalog, journal: &mut Journal, now: i64, id: ObjectId, running: bool) {
    journal.announce(ActivityEvent::Warehouse { time: now, name: catalog.full_name(id), running });
}

/// NULL, like zero, is never.
fn parse_auto_suspend(text: &str) -> Result<Value> {
    let seconds = if text.eq_ignore_ascii_case("null") { Ok(0) } else { text.parse::<u32>() };
    seconds
        .map(Value::integer)
        .map_err(|_| Error::snowflake(format!("invalid value [{text}] for parameter 'AUTO_SUSPEND'")))
}

/// A wait that began at `from` and ends now.
pub fn queued_since(objects: &Objects, now: i64, from: i64, warehouse: Option<ObjectId>) -> QueueTime {
    let ready_at = warehouse.and_then(|id| objects.get_warehouse(id)?.ready_at).unwrap_or(from);
    QueueTime { from, resumed: ready_at.clamp(from, now), to: now }
}
