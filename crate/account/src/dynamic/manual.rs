//! Refreshes that a statement waits for: a table's first, and ALTER DYNAMIC TABLE ... REFRESH.

use lagline_engine::{Code, Error, Result, Value, json};
use lagline_planner::place;
use lagline_syntax::{Alter, CreateMode, ObjectKind, Property};

use super::round::{Round, RoundId};
use super::topology::period_for;
use super::{Record, TargetLag};
use crate::Account;
use crate::api::{RefreshState, RefreshTrigger};
use crate::catalog::ObjectId;
use crate::ddl::ignoring_absence;
use crate::run::{Flow, Frame, Listing, Outcome, Output, Run};

const LISTED_TWICE: Code = Code::without_state(2008);

#[derive(Clone)]
pub struct AwaitedRefresh {
    round: RoundId,
    tables: Vec<ObjectId>,
    /// If the table is being created: how, and what CREATE answers.
    creation: Option<(CreateMode, Output)>,
}

impl Account {
    pub(super) fn initialize(&mut self, run: &Run, id: ObjectId, mode: CreateMode, output: Output) -> Flow {
        self.dynamic_mut(id).schedule.upstream = self.upstream_by_name(&self.dynamic_tables[&id]);
        let (tables, data_timestamp) = match self.reusable_data_timestamp(id) {
            Some(data_timestamp) => (vec![id], data_timestamp),
            None => (self.with_upstream(&[id]), self.now),
        };
        let round = self.open_round(&tables, data_timestamp, RefreshTrigger::Creation, Some((run.id, id)));
        Flow::Wait(Frame::Refresh(AwaitedRefresh { round, tables: vec![id], creation: Some((mode, output)) }))
    }

    pub(super) fn is_being_created(&self, id: ObjectId) -> bool {
        let object = &self.catalog[id];
        object.dropped_on.is_none() && self.catalog.exists(object.place.parent) && !self.catalog.exists(id)
    }

    /// A new table spares its inputs a refresh if they share a data timestamp that will keep it within its lag.
    fn reusable_data_timestamp(&self, id: ObjectId) -> Option<i64> {
        let table = &self.dynamic_tables[&id];
        let inputs = || table.schedule.upstream.iter().map(|input| &self.dynamic_tables[input]);
        let lag = table.config.lag.duration()?;
        let candidate = inputs().map(|input| input.data_timestamp()).min()??;
        let wait = inputs().map(|input| input.schedule.expected_delay).max()?;
        let delay = wait + self.assumptions.expected_refresh_time();
        let first_commit = self.tick_after(self.now + delay, period_for(lag, delay)) + delay;

        let shared = inputs().all(|input| {
            input.config.lag != TargetLag::Disabled
                && input.invalid.is_none()
                && input.history.success_at(candidate).is_some_and(|it| it.data_timestamp == candidate)
        });
        let readable = table.compiled.sources.iter().all(|source| {
            let stored = &self.tables[&source.id];
            let existed =
                self.dynamic_tables.contains_key(&source.id) || self.catalog[source.id].created_on <= candidate;
            let version = stored.storage.version_at(candidate).filter(|_| existed);
            version.is_some_and(|version| stored.tracked_since.is_none_or(|since| since <= version))
        });
        (shared && readable && first_commit - candidate < lag).then_some(candidate)
    }

    pub(crate) fn refresh_by_hand(&mut self, run: &mut Run, alter: &Alter, options: &[Property]) -> Result<Flow> {
        let copies_session = options.iter().any(|option| option.name.text == "COPY SESSION");
        let mut tables = Vec::new();
        for name in &alter.names {
            let found = self.read(run, |reader| reader.find(ObjectKind::DynamicTable, name));
            let Some(id) = ignoring_absence(found, alter.if_exists)? else { continue };
            let label = self.catalog[id].name();
            if tables.contains(&id) {
                return Err(
                    Error::coded(LISTED_TWICE, format!("Duplicate Dynamic Table: {label}")).at(place(name.span))
                );
            }
            if self.dynamic_tables[&id].config.requires_user && !copies_session {
                let message = format!("{label} has REQUIRE USER, so it needs REFRESH COPY SESSION.");
                return Err(Error::snowflake(message).at(place(name.span)));
            }
            tables.push(id);
        }
        let Some(&first) = tables.first() else { return Output::succeeded().map(Flow::Done) };
        let members = self.with_upstream(&tables);
        let round = self.open_round(&members, self.now, RefreshTrigger::Manual, Some((run.id, first)));
        if let Some(warehouse) = run.session.warehouse.as_deref().filter(|_| copies_session) {
            for id in members {
                self.dynamic_mut(id)
                    .jobs
                    .back_mut()
                    .into_iter()
                    .for_each(|job| job.record.warehouse = warehouse.into());
            }
        }
        Ok(Flow::Wait(Frame::Refresh(AwaitedRefresh { round, tables, creation: None })))
    }

    pub(crate) fn end_awaited_refresh(
        &mut self,
        run: &mut Run,
        awaited: AwaitedRefresh,
        outcome: Outcome,
    ) -> Result<Flow> {
        let round = self.leave_round(awaited.round);
        let round = outcome.and_then(|_| round.ok_or_else(|| Error::internal("A refresh woke its statement early.")));
        let round = round.and_then(|round| first_error(&round).map_or(Ok(round), Err));
        let id = awaited.tables[0];
        match (round, awaited.creation) {
            (Ok(round), None) => {
                run.access(|accessed| accessed.written.extend(&awaited.tables));
                self.refresh_statistics(&round, &awaited.tables).map(Flow::Done)
            }
            (Err(error), None) => Err(error.moved_to(0..0)),
            (round, Some((mode, output))) => {
                if let Some(answer) = round.and_then(|_| self.overtaken(&self.catalog[id], mode)).transpose() {
                    self.cancel_jobs(id);
                    self.forget_object(id);
                    return answer.map(Flow::Done);
                }
                self.catalog.publish(id, self.now);
                self.defined(run, id, "CREATE", output)
            }
        }
    }

    fn refresh_statistics(&self, round: &Round, tables: &[ObjectId]) -> Result<Output> {
        let changed = |record: &Record| record.work.clone().filter(|work| work.inserted + work.deleted > 0);
        let work_of = |id| round.members[id].ended.as_ref().and_then(changed);
        let refreshed = round.members.keys().filter_map(work_of).count();
        let statistics = |id| {
            work_of(id).map_or("No new data".into(), |work| {
                let counts =
                    [("insertedRows", work.inserted), ("copiedRows", work.copied), ("deletedRows", work.deleted)];
                json::to_text(
                    &Value::object(counts.map(|(name, count)| (name, Value::integer(count)))),
                    &Default::default(),
                )
            })
        };
        Listing::of(tables)
            .text("dt_name", |&&id| self.catalog.full_name(id))
            .text("statistics", |id| statistics(*id))
            .number("refreshed_dt_count", |_| refreshed)
            .time("data_timestamp", |_| round.data_timestamp)
            .finish()
    }
}

/// The root cause, rather than the failures that followed from it.
fn first_error(round: &Round) -> Option<Error> {
    let failed = round.members.values().filter_map(|member| member.ended.as_ref()).filter(|record| !record.succeeded());
    let record = failed.min_by_key(|record| record.state == RefreshState::UpstreamFailed)?;
    Some(record.error().cloned().unwrap_or_else(|| Error::snowflake("An input was replaced during the refresh.")))
}
