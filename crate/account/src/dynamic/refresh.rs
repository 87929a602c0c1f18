//! What one refresh does to a table's rows: worked out when it starts, and committed when it ends.

use std::rc::Rc;

use lagline_engine::{Batch, Code, Dataflow, Delta, Error, Lifetime, OperatorReport, Random, Result, RowId};
use lagline_storage::Version;

use super::{Basis, Compiled, Operators, TargetLag, Work};
use crate::Account;
use crate::api::{InputChange, RefreshAction, RefreshMode};
use crate::catalog::ObjectId;
use crate::model::full_work;
use crate::read::{Input, Reader};
use crate::table::Write;

const SOURCE_MISSING: Code = Code::without_state(2037);
pub const NOT_INITIALIZED: Code = Code::without_state(2741);
/// Between the ids of one build of a table and the next. Small enough that ids derived from them stay exact.
const ID_STRIDE: RowId = 1 << 32;
/// Only `numCopiedRows` depends on this.
const ROWS_IN_PARTITION: u64 = 100_000;

/// A refresh whose result is known, waiting for its time to pass.
#[derive(Clone)]
pub struct Prepared {
    /// Absent if it failed before choosing one.
    pub action: Option<RefreshAction>,
    pub outcome: Result<Change>,
    pub work: Work,
    /// Its row operations. Absent if it needs no warehouse.
    pub rows: Option<f64>,
    /// Those of a full refresh.
    pub full_rows: Option<f64>,
    /// Injected.
    pub delay: i64,
}

#[derive(Clone)]
pub struct Change {
    basis: Basis,
    rows: NewRows,
    operators: Operators,
    report: Option<Rc<OperatorReport>>,
}

/// With the ids that the operators gave, if they gave any.
#[derive(Clone)]
enum NewRows {
    Same,
    Changed(Delta),
    Replaced(Batch),
}

impl Account {
    /// Gives nothing if an input was not refreshed at this data timestamp, as when it has just been replaced.
    pub(super) fn prepare_refresh(&mut self, id: ObjectId, data_timestamp: i64) -> Option<Prepared> {
        let mishap = self.take_mishap(id);
        let mut prepared = Prepared {
            action: None,
            outcome: Err(Error::internal("A refresh was not prepared.")),
            work: Work::default(),
            rows: None,
            full_rows: None,
            delay: mishap.delay,
        };
        let from_empty = self.dynamic_tables[&id].basis.is_none();
        prepared.outcome = match self.next_basis(id, data_timestamp).transpose()? {
            Ok(basis) => {
                self.work_out(id, basis, &mut prepared).and_then(|change| mishap.error.map_or(Ok(change), Err))
            }
            Err(error) => Err(error),
        };
        self.pace.add_rows(prepared.rows.unwrap_or(0.0) as u64);
        let action = prepared.action.unwrap_or(RefreshAction::NoData);
        let unhoused_delay = if prepared.rows.is_none() { mishap.delay } else { 0 };
        prepared.work.compilation = self.assumptions.compilation_time(action, from_empty) + unhoused_delay;
        Some(prepared)
    }

    /// The plan as it compiles today, and the version of each source at the data timestamp.
    fn next_basis(&mut self, id: ObjectId, data_timestamp: i64) -> Result<Option<Basis>> {
        let compiled = self.current_plan(id).map_err(|mut error| {
            error.code = error.code.map(|code| if code == Code::DOES_NOT_EXIST { SOURCE_MISSING } else { code });
            error
        })?;
        let table = &self.dynamic_tables[&id];
        if table.schedule.cyclic {
            return Err(Error::snowflake("A dynamic table cannot depend on itself."));
        }
        if self.assumptions.replacing_keeps_tracking > 0.0 {
            self.start_tracking_sources(id);
        }
        let independent = self.dynamic_tables[&id].config.lag == TargetLag::Disabled;
        let versions = compiled.sources.iter().map(|it| self.version_to_read(it.id, data_timestamp, independent));
        let versions: Option<Vec<_>> = versions.collect::<Result<_>>()?;
        Ok(versions.map(|versions| Basis { data_timestamp, compiled, versions }))
    }

    fn version_to_read(&self, source: ObjectId, data_timestamp: i64, independent: bool) -> Result<Option<Version>> {
        let stored = &self.tables[&source];
        let at_timestamp = || stored.storage.version_at(data_timestamp).unwrap_or(0).max(stored.first_version);
        let Some(input) = self.dynamic_tables.get(&source) else { return Ok(Some(at_timestamp())) };
        if independent || input.config.lag == TargetLag::Disabled || input.config.requires_user {
            return self.check_initialized(source).map(|()| Some(stored.storage.version()));
        }
        let refresh = input.history.success_at(data_timestamp).filter(|it| it.data_timestamp == data_timestamp);
        Ok(refresh.map(|refresh| refresh.version))
    }

    pub(crate) fn check_initialized(&self, id: ObjectId) -> Result<()> {
        if self.dynamic_tables.get(&id).is_none_or(|table| table.basis.is_some()) {
            return Ok(());
        }
        let message =
            format!("Dynamic table is not initialized. {} has not been refreshed yet.", self.catalog[id].name());
        Err(Error::coded(NOT_INITIALIZED, message)
            .with_hint("Wait for its schedule, or run ALTER DYNAMIC TABLE ... REFRESH."))
    }

    /// Chooses the action and computes the rows, noting both in `prepared` as it goes, so that a failure shows them.
    fn work_out(&mut self, id: ObjectId, basis: Basis, prepared: &mut Prepared) -> Result<Change> {
        let rebuild = self.reason_to_rebuild(id, &basis.compiled)?;
        self.check_change_history(id, &basis.compiled, rebuild.is_some())?;
        let table = self.dynamic_mut(id);
        let (mode, first) = (table.mode, table.basis.is_none());
        let old = table.basis.clone().filter(|_| rebuild.is_none());
        let same_plan =
            |old: &Basis| Rc::ptr_eq(&old.compiled, &basis.compiled) || old.compiled.plan == basis.compiled.plan;
        let operators = Operators(table.operators.0.take().filter(|_| old.as_ref().is_some_and(same_plan)));

        if old.as_ref().is_some_and(|old| old.versions == basis.versions) && !basis.compiled.traits.reads_clock {
            prepared.action = Some(RefreshAction::NoData);
            return Ok(Change { basis, rows: NewRows::Same, operators, report: None });
        }
        prepared.rows = Some(0.0);
        prepared.work.inputs = old.as_ref().map(|old| self.input_changes(old, &basis)).unwrap_or_default();
        prepared.action = Some(match mode {
            RefreshMode::Full => RefreshAction::Full,
            _ if old.is_none() && !first => RefreshAction::Reinitialize,
            _ => RefreshAction::Incremental,
        });
        prepared.work.reinit_reason = rebuild.filter(|_| mode != RefreshMode::Full);

        let old = old.filter(|_| mode != RefreshMode::Full);
        let (dataflow, delta) = self.compute(id, operators, old.as_ref(), &basis)?;
        let report = dataflow.report();
        let full_rows = full_work(&report) * self.active_share(id, basis.data_timestamp)?;
        (prepared.rows, prepared.full_rows) = (Some(full_rows), Some(full_rows));
        let rows = if old.is_none() {
            NewRows::Replaced(delta.inserted)
        } else if mode == RefreshMode::Adaptive && self.prefers_rebuild(id, &basis.compiled, &report) {
            prepared.action = Some(RefreshAction::Reinitialize);
            prepared.work.reinit_reason = Some("So much had changed that rebuilding was cheaper.".into());
            NewRows::Replaced(self.compute(id, Operators::default(), None, &basis)?.1.inserted)
        } else {
            prepared.rows = Some(self.assumptions.incremental_work(&report));
            NewRows::Changed(delta)
        };
        let operators = Operators((mode != RefreshMode::Full).then_some(dataflow));
        Ok(Change { basis, rows, operators, report: Some(Rc::new(report)) })
    }

    fn prefers_rebuild(&self, id: ObjectId, compiled: &Compiled, report: &OperatorReport) -> bool {
        let warehouse = self.find_warehouse(&self.dynamic_tables[&id].config.warehouse);
        let capacity = warehouse.map_or(1.0, |warehouse| self.warehouse_config(warehouse).size.capacity());
        self.assumptions.prefers_rebuild(report, capacity, compiled.is_plain())
    }

    /// Steps the operators from `old`, or from empty, to `new`. Lost state is first rebuilt from the pinned versions.
    fn compute(
        &mut self,
        id: ObjectId,
        operators: Operators,
        old: Option<&Basis>,
        new: &Basis,
    ) -> Result<(Dataflow, Delta)> {
        let compiled = &*new.compiled;
        let sources = || compiled.sources.iter().map(|source| source.id);
        let snapshots = |at: &Basis| {
            sources().zip(&at.versions).map(|(table, &version)| Input::Snapshot { table, version }).collect()
        };
        let full = self.dynamic_tables[&id].mode == RefreshMode::Full;
        let mut reader = self.refresh_reader(id, compiled, new.data_timestamp);

        let has_state = operators.0.is_some();
        let lifetime = if full { Lifetime::Once } else { Lifetime::Maintained };
        let mut dataflow = operators.0.map_or_else(|| Dataflow::new(&compiled.plan, lifetime), Ok)?;
        if let Some(old) = old.filter(|_| !has_state) {
            let mut past = Reader { inputs: snapshots(old), ..self.refresh_reader(id, compiled, old.data_timestamp) };
            past.in_context(|context| dataflow.step(context))?;
        }
        reader.inputs = old.map_or_else(
            || snapshots(new),
            |old| {
                sources()
                    .zip(old.versions.iter().zip(&new.versions))
                    .map(|(table, (&from, &to))| Input::Changes { table, from, to })
                    .collect()
            },
        );
        let mut delta = reader.in_context(|context| dataflow.step(context))?;
        if delta.inserted.types().into_iter().ne(compiled.fields.iter().map(|field| field.data_type)) {
            delta.inserted = reader.convert(&delta.inserted, &compiled.fields)?;
        }
        let drawn = reader.effects.sequences;
        self.advance_sequences(&drawn);
        Ok((dataflow, delta))
    }

    fn refresh_reader<'a>(&'a self, id: ObjectId, compiled: &'a Compiled, now: i64) -> Reader<'a> {
        let random = Random::new(self.seed.wrapping_add(now as u64), self.catalog[id].name());
        Reader { now, random, externals: compiled.externals.clone(), ..Reader::new(self, &compiled.session) }
    }

    /// What a table's query gives now, frozen region or not.
    pub(super) fn rows_of_query(&self, id: ObjectId) -> Result<Batch> {
        let compiled = self.compile(&self.dynamic_tables[&id].definition, self.catalog.namespace_of(id))?;
        let latest = |table| Input::Snapshot { table, version: self.tables[&table].storage.version() };
        let inputs = compiled.sources.iter().map(|source| latest(source.id)).collect();
        let mut reader = Reader { inputs, ..self.refresh_reader(id, &compiled, self.now) };
        reader.run_plan(&compiled.plan).and_then(|rows| reader.convert(&rows, &compiled.fields))
    }

    fn input_changes(&self, old: &Basis, new: &Basis) -> Vec<InputChange> {
        let mut changes: Vec<InputChange> = Vec::new();
        for (source, (&from, &to)) in new.compiled.sources.iter().zip(old.versions.iter().zip(&new.versions)) {
            if let Some(activity) = self.tables[&source.id].storage.activity(from, to).ok().filter(|_| from != to) {
                let (inserted, deleted) = (activity.inserted + activity.updated, activity.deleted + activity.updated);
                let change = InputChange { name: self.catalog.full_name(source.id), inserted, deleted };
                if !changes.contains(&change) {
                    changes.push(change);
                }
            }
        }
        changes
    }

    pub(super) fn commit_refresh(&mut self, id: ObjectId, change: Change, work: &mut Work) -> Result<()> {
        let stored = self.table_mut(id)?;
        if stored.columns.iter().map(|column| &column.field).eq(&change.basis.compiled.fields) {
            return self.commit_change(id, change, work);
        }
        let before = stored.clone();
        let reshaped = stored.reshape(&change.basis.compiled.fields);
        if let Err(error) = reshaped.and_then(|_| self.commit_change(id, change, work)) {
            self.tables.insert(id, before);
            return Err(error);
        }
        // To the plans of its consumers, this is DDL.
        self.catalog.edit(id).altered_on = self.now;
        Ok(())
    }

    fn commit_change(&mut self, id: ObjectId, change: Change, work: &mut Work) -> Result<()> {
        let Change { basis, rows, operators, report } = change;
        let (first, mut id_offset) = (self.dynamic_tables[&id].basis.is_none(), self.dynamic_tables[&id].id_offset);
        let stored = self.table_mut(id)?;
        let rows_before = stored.storage.rows() as u64;
        let write = match rows {
            NewRows::Same => None,
            NewRows::Changed(Delta { deleted, inserted }) => {
                Some((shifted(deleted, id_offset).row_ids()?.to_vec(), shifted(inserted, id_offset)))
            }
            NewRows::Replaced(rows) if rows.ids.is_none() => Some((stored.ids()?, stored.storage.with_new_ids(rows))),
            NewRows::Replaced(rows) => {
                id_offset += if first { 0 } else { ID_STRIDE };
                Some((stored.ids()?, shifted(rows, id_offset)))
            }
        };
        if let Some((deleted, inserted)) = write {
            let write = Write { table: id, deleted, inserted };
            let write = if first { write } else { self.outside_frozen_region(write, basis.data_timestamp)? };
            let (deleted, inserted) = (write.deleted.len() as u64, write.inserted.rows as u64);
            if deleted + inserted > 0 {
                Reader::new(self, &basis.compiled.session).check_rows(
                    self.catalog[id].name(),
                    &self.tables[&id],
                    &write.inserted,
                )?;
                self.check_room_for(&write.inserted)?;
                self.commit(write)?;
            }
            (work.deleted, work.inserted, work.copied) =
                (deleted, inserted, (rows_before - deleted).min(deleted * ROWS_IN_PARTITION));
        }
        let table = self.dynamic_mut(id);
        report.into_iter().for_each(|report| table.history.add_plan(basis.data_timestamp, report));
        if work.reinit_reason.as_deref() == table.invalid || table.mode == RefreshMode::Full || first {
            table.invalid = None;
        }
        (table.basis, table.operators, table.id_offset) = (Some(basis), operators, id_offset);
        Ok(())
    }
}

fn shifted(mut rows: Batch, offset: RowId) -> Batch {
    if offset != 0 {
        rows.ids = rows.ids.map(|ids| ids.iter().map(|id| id.wrapping_add(offset)).collect());
    }
    rows
}
