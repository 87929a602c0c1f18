//! Refreshes that a statement waits for: a table's first, and ALTER DYNAMIC TABLE ... REFRESH.

use lagline_engine::{Error, Result, Value, json};
use lagline_syntax::CreateMode;

use super::RefreshScheduler;
use super::round::{Round, with_upstream};
use super::tick::tick_after;
use super::topology::period_for;
use crate::api::{RefreshState, RefreshTrigger};
use crate::catalog::Catalog;
use crate::execution::ddl::{AwaitedRefresh, RefreshCommand, check_name_still_free, finish_definition};
use crate::execution::{Flow, Frame, Outcome, Run};
use crate::id::ObjectId;
use crate::journal::Verb;
use crate::objects::dynamic_table::{Record, TargetLag, upstream_by_name};
use crate::output::{Listing, Output};
use crate::world::World;

impl RefreshScheduler {
    pub fn start_awaited_refresh(&mut self, world: &mut World, run: &Run, command: RefreshCommand) -> Flow {
        match command {
            RefreshCommand::Initialize { table, mode, output } => self.initialize(world, run, table, mode, output),
            RefreshCommand::Manual { tables, copies_session } => {
                self.start_manual_refresh(world, run, tables, copies_session)
            }
        }
    }

    fn initialize(&mut self, world: &mut World, run: &Run, id: ObjectId, mode: CreateMode, output: Output) -> Flow {
        world.objects.dynamic_table_mut(id).schedule.upstream =
            upstream_by_name(&world.objects, world.objects.dynamic_table(id));
        let (tables, data_timestamp) = match reusable_data_timestamp(world, id) {
            Some(data_timestamp) => (vec![id], data_timestamp),
            None => (with_upstream(&world.objects, &[id]), world.clock.now()),
        };
        let round = self.open_round(world, &tables, data_timestamp, RefreshTrigger::Creation, Some((run.id, id)));
        Flow::Wait(Frame::Refresh(AwaitedRefresh { round, tables: vec![id], creation: Some((mode, output)) }))
    }

    fn start_manual_refresh(
        &mut self,
        world: &mut World,
        run: &Run,
        tables: Vec<ObjectId>,
        copies_session: bool,
    ) -> Flow {
        let members = with_upstream(&world.objects, &tables);
        let round =
            self.open_round(world, &members, world.clock.now(), RefreshTrigger::Manual, Some((run.id, tables[0])));
        if let Some(warehouse) = run.session.warehouse.as_deref().filter(|_| copies_session) {
            for id in members {
                world
                    .objects
                    .dynamic_table_mut(id)
                    .jobs
                    .back_mut()
                    .into_iter()
                    .for_each(|job| job.record.warehouse = warehouse.into());
            }
        }
        Flow::Wait(Frame::Refresh(AwaitedRefresh { round, tables, creation: None }))
    }

    pub fn end_awaited_refresh(
        &mut self,
        world: &mut World,
        run: &mut Run,
        awaited: AwaitedRefresh,
        outcome: Outcome,
    ) -> Result<Flow> {
        let round = self.leave_round(&mut world.purger, awaited.round);
        let round = outcome.and_then(|_| round.ok_or_else(|| Error::internal("A refresh woke its statement early.")));
        let round = round.and_then(|round| first_error(&round).map_or(Ok(round), Err));
        let id = awaited.tables[0];
        match (round, awaited.creation) {
            (Ok(round), None) => {
                run.access(|accessed| accessed.written.extend(&awaited.tables));
                refresh_statistics(&world.objects.catalog, &round, &awaited.tables).map(Flow::Done)
            }
            (Err(error), None) => Err(error.moved_to(0..0)),
            (round, Some((mode, output))) => {
                if let Some(answer) = round
                    .and_then(|_| check_name_still_free(&world.objects, &world.objects.catalog[id], mode))
                    .transpose()
                {
                    self.cancel_jobs(world, id);
                    world.objects.forget(id);
                    return answer.map(Flow::Done);
                }
                world.objects.catalog.publish(id, world.clock.now());
                finish_definition(
                    &mut world.objects,
                    &mut world.lineage,
                    &mut world.clock,
                    run,
                    id,
                    Verb::Create,
                    output,
                )
            }
        }
    }
}

pub(super) fn is_being_created(catalog: &Catalog, id: ObjectId) -> bool {
    let object = &catalog[id];
    object.dropped_on.is_none() && catalog.exists(object.place.parent) && !catalog.exists(id)
}

/// A new table spares its inputs a refresh if they share a data timestamp that will keep it within its lag.
fn reusable_data_timestamp(world: &World, id: ObjectId) -> Option<i64> {
    let table = world.objects.dynamic_table(id);
    let inputs = || table.schedule.upstream.iter().map(|input| world.objects.dynamic_table(*input));
    let lag = table.config.lag.duration()?;
    let candidate = inputs().map(|input| input.data_timestamp()).min()??;
    let wait = inputs().map(|input| input.schedule.expected_delay).max()?;
    let delay = wait + world.assumptions.expected_refresh_time();
    let first_commit = tick_after(&world.clock, world.clock.now() + delay, period_for(lag, delay)) + delay;

    let shared = inputs().all(|input| {
        input.config.lag != TargetLag::Disabled
            && input.invalid.is_none()
            && input.history.success_at(candidate).is_some_and(|it| it.data_timestamp == candidate)
    });
    let readable = table.compiled.sources.iter().all(|source| {
        let stored = world.objects.table(source.id);
        let existed =
            world.objects.is_dynamic_table(source.id) || world.objects.catalog[source.id].created_on <= candidate;
        let version = stored.storage.version_at(candidate).filter(|_| existed);
        version.is_some_and(|version| stored.tracked_since.is_none_or(|since| since <= version))
    });
    (shared && readable && first_commit - candidate < lag).then_some(candidate)
}

fn refresh_statistics(catalog: &Catalog, round: &Round, tables: &[ObjectId]) -> Result<Output> {
    let changed = |record: &Record| record.work.clone().filter(|work| work.shown_rows() != [0; 3]);
    let work_of = |id| round.members[id].ended.as_ref().and_then(changed);
    let refreshed = round.members.keys().filter_map(work_of).count();
    let statistics = |id| {
        work_of(id).map_or("No new data".into(), |work| {
            let [inserted, deleted, copied] = work.shown_rows();
            let counts = [("insertedRows", inserted), ("copiedRows", copied), ("deletedRows", deleted)];
            json::to_text(
                &Value::object(counts.map(|(name, count)| (name, Value::integer(count)))),
                &Default::default(),
            )
        })
    };
    Listing::of(tables)
        .text("dt_name", |&&id| catalog.full_name(id))
        .text("statistics", |id| statistics(*id))
        .number("refreshed_dt_count", |_| refreshed)
        .time("data_timestamp", |_| round.data_timestamp)
        .finish()
}

/// The root cause, rather than the failures that followed from it.
fn first_error(round: &Round) -> Option<Error> {
    let failed = round.members.values().filter_map(|member| member.ended.as_ref()).filter(|record| !record.succeeded());
    let record = failed.min_by_key(|record| record.state == RefreshState::UpstreamFailed)?;
    Some(record.error().cloned().unwrap_or_else(|| Error::snowflake("An input was replaced during the refresh.")))
}
