//! EXECUTE TASK, with its CONFIG, AWAIT and RETRY.

use std::rc::Rc;

use lagline_engine::{Error, Result, Value, json};

use super::graph_run::{begin_graph_run, is_busy, launch, launch_queued, members_of};
use crate::api::TaskRunState;
use crate::catalog::Properties;
use crate::duration::DAY;
use crate::execution::{Flow, Frame, Outcome, Run, Sessions, sleep};
use crate::id::ObjectId;
use crate::objects::Objects;
use crate::objects::task::queue_launch;
use crate::objects::task::{GraphRun, Launch, Origin, graph_runs_of, parse_config, timed_out};
use crate::output::{Listing, Output};
use crate::world::World;

const RETRY_WINDOW: i64 = 14 * DAY;

pub fn execute_root(
    world: &mut World,
    sessions: &mut Sessions,
    run: &Run,
    root: ObjectId,
    options: &Properties,
) -> Result<Flow> {
    let label = world.objects.catalog[root].name().to_string();
    let (awaits, group) = (options.get("AWAIT").is_some(), options.text("RETRY GRAPH RUN GROUP"));
    let config = options.text("CONFIG").map(|text| merged_config(&world.objects, root, text, run)).transpose()?;
    if group.is_some() || options.get("RETRY LAST").is_some() {
        if awaits || config.is_some() {
            return Err(Error::snowflake("A retry takes neither AWAIT nor USING CONFIG."));
        }
        let mut graph = retriable_run(&world.objects, world.clock.now(), root, group)?.clone();
        graph.retry(Origin::ManualRetry, world.clock.now());
        begin_graph_run(world, sessions, graph);
    } else if awaits {
        if is_busy(&world.objects, root) {
            return Err(Error::snowflake(format!("Task {label} is running, so a run to AWAIT cannot start now.")));
        }
        if let Some(timeout) = run.session.statement_timeout() {
            world.clock.wake(run.id, world.clock.now() + timeout);
        }
        launch(world, sessions, root, Launch { origin: Origin::ExecuteTask, config, waiter: Some(run.id) });
        return Ok(Flow::Wait(Frame::AwaitedTask));
    } else {
        queue_launch(&mut world.objects, root, Launch { origin: Origin::ExecuteTask, config, waiter: None });
        launch_queued(world, sessions, root);
    }
    let (end, output) =
        (world.clock.now() + 1, Output::status(format!("Task {label} is scheduled to run immediately."))?);
    Ok(sleep(&mut world.clock, run, end, output))
}

/// The end of EXECUTE TASK ... AWAIT, which fails if the graph run did. If it is cut short, the graph run goes on.
pub fn end_awaited_task(objects: &mut Objects, run: &Run, outcome: Outcome) -> Result<Flow> {
    let ended = objects.graph_runs.stop_awaiting(run.id);
    let graph = outcome.and(ended.ok_or_else(|| timed_out(run.session.statement_timeout().unwrap_or(0))))?;
    let (name, group) = (objects.catalog.full_name(graph.attempt.root), graph.attempt.group_id());
    if let Some(error) = graph.error() {
        let mut error = error.clone().moved_to(0..0);
        error.message = format!("Task graph '{name}' failed in graph run group {group}: {}", error.message);
        return Err(error);
    }
    let was_skipped = graph.root().state() == Some(TaskRunState::Skipped);
    Listing::of([if was_skipped { ("was skipped", "SKIPPED") } else { ("completed", "SUCCEEDED") }])
        .text("MESSAGE", |(verb, _)| format!("Task graph '{name}' {verb}."))
        .text("GRAPH_RUN_GROUP_ID", |_| group.as_str())
        .text("STATUS", |&(_, status)| status)
        .finish()
        .map(Flow::Done)
}

fn retriable_run<'a>(objects: &'a Objects, now: i64, root: ObjectId, group: Option<&str>) -> Result<&'a GraphRun> {
    let refuse =
        |reason| Error::snowflake(format!("Task {} cannot be retried: {reason}.", objects.catalog[root].name()));
    let is_in_the_way = |graph: &GraphRun| group.is_none_or(|group| graph.attempt.group_id() == group);
    let failed = objects.task(root).failed_run(group).filter(|_| !graph_runs_of(objects, root).any(is_in_the_way));
    let graph = failed.ok_or_else(|| match group {
        Some(_) => refuse("none of its graph runs that failed, or were cancelled, has that id"),
        None => refuse("its latest graph run did not fail, and was not cancelled"),
    })?;
    let members = members_of(objects, root);
    let unchanged = members.keys().eq(graph.members.keys())
        && members.iter().all(|(id, member)| Rc::ptr_eq(&member.definition, &graph.members[id].definition));
    if !unchanged {
        return Err(refuse("its graph has changed since it last ran"));
    }
    if now - graph.attempt.scheduled > RETRY_WINDOW {
        return Err(refuse("the run is more than 14 days old"));
    }
    Ok(graph)
}

/// The root's CONFIG, with the fields of `given` laid over it.
fn merged_config(objects: &Objects, root: ObjectId, given: &str, run: &Run) -> Result<Rc<str>> {
    let own = parse_config(objects.task(root).definition.properties.text("CONFIG").unwrap_or("{}"))?;
    Ok(json::to_text(&merged(&own, &parse_config(given)?), &run.session.settings).into())
}

fn merged(under: &Value, over: &Value) -> Value {
    let (Value::Object(under), Value::Object(over)) = (under, over) else { return over.clone() };
    let laid = over.iter().map(|(key, value)| (key.clone(), merged(under.get(key).unwrap_or(&Value::Null), value)));
    Value::object(under.iter().map(|(key, value)| (key.clone(), value.clone())).chain(laid))
}
