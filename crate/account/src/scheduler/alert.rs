//! Runs alerts: on a schedule, on new data or on demand, first the condition and then the action.

use std::rc::Rc;

use lagline_engine::{Error, Result};
use lagline_syntax::ObjectKind;

use crate::api::ActivityEvent;
use crate::clock::Event;
use crate::duration::count_of;
use crate::execution::ddl::drop_temporaries;
use crate::execution::{Flow, Frame, Outcome, Run, Sessions, roll_back};
use crate::id::ObjectId;
use crate::objects::alert::{AlertRun, AlertState, is_on_new_data, next_tick};
use crate::output::Output;
use crate::query::watched_table;
use crate::session::{AlertSession, Session, TaskSession};
use crate::world::World;

/// After any DDL: each alert finds its next tick, or the table that it watches, again.
pub fn reconcile_alerts(world: &mut World) {
    for id in Vec::from_iter(world.objects.ids_of(ObjectKind::Alert)) {
        let (alert, object) = (world.objects.alert(id), &world.objects.catalog[id]);
        let exists = world.objects.catalog.exists(id);
        let watches = exists && alert.started_at.is_some() && is_on_new_data(&object.properties);
        let watched = watches.then(|| watched_table(world, object.place.parent, &alert.condition).ok()?).flatten();
        let Some(alert) = world.objects.get_alert_mut(id) else { continue };
        if !exists {
            alert.suspend();
            alert.is_requested = false;
        }
        if std::mem::replace(&mut alert.watched, watched) != watched {
            alert.new_rows.clear();
        }
        // A tick of this very instant has yet to come.
        if world.clock.time_of(Event::Alert(id)) != Some(world.clock.now()) {
            book_next(world, id);
        }
    }
}

fn book_next(world: &mut World, id: ObjectId) {
    let (alert, now) = (world.objects.alert(id), world.clock.now());
    let has_work = alert.running.is_none() && (alert.is_requested || !alert.new_rows.is_empty());
    match if has_work { Some(now) } else { next_tick(&world.objects, id, now) } {
        Some(time) => world.clock.book(Event::Alert(id), time),
        None => world.clock.cancel(Event::Alert(id)),
    }
}

/// A tick that falls during a run is dropped. New data, or an EXECUTE ALERT, waits for the run's end.
pub fn tick_alert(world: &mut World, sessions: &mut Sessions, id: ObjectId) {
    let (Some(alert), now) = (world.objects.get_alert(id), world.clock.now()) else { return };
    let origin = match alert {
        _ if alert.running.is_some() => None,
        _ if alert.is_requested => Some("EXECUTE ALERT"),
        _ if !alert.new_rows.is_empty() => Some("TRIGGER"),
        _ => {
            (alert.started_at < Some(now) && next_tick(&world.objects, id, now - 1) == Some(now)).then_some("SCHEDULE")
        }
    };
    if let Some(origin) = origin {
        start_run(world, sessions, id, origin);
    }
    book_next(world, id);
}

fn start_run(world: &mut World, sessions: &mut Sessions, id: ObjectId, origin: &'static str) {
    let (catalog, now) = (&world.objects.catalog, world.clock.now());
    let mut session = Session::in_background(catalog.namespace_of(id), Rc::default());
    let warehouse = catalog[id].properties.text("WAREHOUSE").map(String::from);
    let Some(alert) = world.objects.get_alert_mut(id) else { return };
    let new_rows = alert.watched.map(|table| (table, std::mem::take(&mut alert.new_rows)));
    let last_success = alert.last_success;
    session.alert = Some(AlertSession { id, scheduled: now, last_success, condition_query: None, new_rows }.into());
    session.task = Some(TaskSession::of_alert(id, alert.action.clone(), warehouse.as_deref(), now).into());
    session.warehouse = warehouse;
    let mut run = Run::new(sessions.next_task_id(), session);
    (alert.running, alert.is_requested) = (Some((run.id, alert.new_run(origin, now))), false);
    world.clock.wake(run.id, now + world.assumptions.task_start_ms as i64);
    run.push(Frame::Alert);
    sessions.put(run);
}

/// The bottom frame of an alert's run. Woken, it calls the condition; given rows, it calls the action.
pub fn continue_alert(world: &mut World, run: &mut Run, outcome: Outcome) -> Result<Flow> {
    let last_query = run.session.query_id(-1);
    let own = run.session.alert.as_deref_mut().ok_or_else(|| Error::internal("An alert's run lost its session."))?;
    let (id, now) = (own.id, world.clock.now());
    let running = world.objects.get_alert_mut(id).and_then(|alert| alert.running.as_mut());
    let Some((_, record)) = running else { return Ok(end_run(world, run, id, AlertState::ConditionFalse, None)) };
    let AlertRun { condition_query, action_query, .. } = record;
    let is_action = condition_query.is_some();
    if !matches!(outcome, Ok(None)) {
        *if is_action { action_query } else { condition_query } = last_query;
    }
    let (state, error) = match outcome {
        Ok(None) => {
            (record.state, record.start) = (AlertState::Executing, Some(now));
            return Ok(Flow::Call(Frame::Alert, record.condition.clone()));
        }
        Ok(Some(_)) if is_action => (AlertState::Triggered, None),
        Ok(Some(output)) if output.batch.is_empty() => (AlertState::ConditionFalse, None),
        Ok(Some(_)) => {
            (own.condition_query, own.new_rows) = (last_query, None);
            return Ok(Flow::Call(Frame::Alert, record.action.clone()));
        }
        Err(error) => (if is_action { AlertState::ActionFailed } else { AlertState::ConditionFailed }, Some(error)),
    };
    Ok(end_run(world, run, id, state, error))
}

fn end_run(world: &mut World, run: &mut Run, id: ObjectId, state: AlertState, error: Option<Error>) -> Flow {
    let time = world.clock.now();
    roll_back(&mut world.locks, &mut world.clock, run);
    drop_temporaries(&mut world.objects.catalog, time, &mut run.session);
    let limit = world.objects.catalog.get(id).and_then(|it| it.properties.integer("SUSPEND_ALERT_AFTER_NUM_FAILURES"));
    if let Some(alert) = world.objects.get_alert_mut(id) {
        alert.end_run(time, state, error, limit.unwrap_or(0));
        if alert.last_run().is_some_and(|it| it.suspended_it) {
            let reason = format!("{} in a row failed.", count_of(alert.failures_in_a_row, "run"));
            world.journal.announce(ActivityEvent::Suspension {
                time,
                name: world.objects.catalog.full_name(id),
                reason,
            });
        }
        if world.clock.time_of(Event::Alert(id)) != Some(time) {
            book_next(world, id);
        }
    }
    Flow::Done(Output::default())
}
