//! Who reads whom, and from that each table's period.

use std::collections::{BTreeMap, BTreeSet};

use lagline_syntax::ObjectKind;

use super::tick::BASE_PERIOD;
use super::{DynamicTable, Suspension, TargetLag};
use crate::Account;
use crate::catalog::ObjectId;

/// A table's place in the graph. It follows from the catalog, and is worked out again whenever that changes.
#[derive(Clone, Default)]
pub struct Schedule {
    /// The dynamic tables that it reads.
    pub upstream: Vec<ObjectId>,
    pub consumers: Vec<ObjectId>,
    /// Its own suspension, or the nearest upstream.
    pub suspension: Option<Suspension>,
    /// Its own, or for DOWNSTREAM the shortest among its consumers.
    pub target_lag: Option<i64>,
    /// Absent if no tick refreshes it.
    pub period: Option<i64>,
    /// The consumer that sets its period, if it does not itself.
    pub paced_by: Option<ObjectId>,
    /// It is in, or downstream of, a cycle that renaming has made.
    pub cyclic: bool,
    /// From a tick to its commit, as far as the scheduler can foresee.
    pub expected_delay: i64,
    /// Greater than that of any table that it reads.
    pub(super) depth: u32,
}

impl Account {
    pub(crate) fn reschedule_all(&mut self) {
        self.reschedule(self.dynamic_tables.keys().copied().collect());
    }

    /// After DDL about an object.
    pub(crate) fn reschedule_after(&mut self, id: ObjectId, verb: &str) {
        match (self.catalog[id].kind, verb) {
            (ObjectKind::DynamicTable, "CREATE") => {
                let name = self.catalog[id].name();
                let may_read = |table: &DynamicTable| {
                    table.compiled.sources.iter().any(|source| source.path.last().is_some_and(|last| last == name))
                };
                let readers = self.dynamic_tables.iter().filter(|(_, table)| may_read(table)).map(|(&id, _)| id);
                let just_dropped = self.catalog.all().filter(|(_, object)| object.dropped_on == Some(self.now));
                let replaced = just_dropped.map(|(id, _)| id).filter(|id| self.dynamic_tables.contains_key(id));
                self.reschedule(readers.chain(replaced).chain([id]).collect());
            }
            (ObjectKind::DynamicTable | ObjectKind::Schema | ObjectKind::Database, _) => self.reschedule_all(),
            _ => {}
        }
    }

    /// Suspensions and delays flow downstream from the changed tables, and then periods flow back upstream.
    pub(super) fn reschedule(&mut self, mut changed: BTreeSet<ObjectId>) {
        // Tables in a cycle have lost their links, so nothing would lead to them.
        if self.scheduler.has_cycle {
            changed.extend(self.dynamic_tables.keys());
        }
        let mut unpaced = self.relink(&changed);
        let live = Vec::from_iter(changed.into_iter().filter(|&id| self.catalog.exists(id)));
        let downstream = self.reach(&live, |table| &table.schedule.consumers);
        unpaced.extend(&downstream);
        let mut upstream = Vec::from_iter(self.reach(&unpaced, |table| &table.schedule.upstream));

        self.inherit_in_order(&downstream);
        upstream.sort_by_key(|id| self.dynamic_tables[id].schedule.depth);
        for &id in upstream.iter().rev() {
            self.choose_period(id);
            self.note_revision(id);
            self.add_ticks(id);
        }
        self.plan_next_tick();
    }

    /// Links these tables to what their names now lead to, and gives the tables that they read before.
    fn relink(&mut self, changed: &BTreeSet<ObjectId>) -> Vec<ObjectId> {
        let upstream = changed.iter().flat_map(|id| &self.dynamic_tables[id].schedule.upstream);
        let mut former = BTreeSet::from_iter(upstream.copied());
        former.retain(|&id| self.catalog.exists(id));
        for &id in former.union(changed) {
            self.dynamic_mut(id).schedule.consumers.retain(|consumer| !changed.contains(consumer));
        }
        for &id in changed {
            self.remove_ticks(id);
            if !self.catalog.exists(id) {
                if !self.is_being_created(id) {
                    self.cancel_jobs(id);
                }
                self.dynamic_mut(id).schedule = Schedule::default();
                continue;
            }
            let upstream = self.upstream_by_name(&self.dynamic_tables[&id]);
            for &input in &upstream {
                let consumers = &mut self.dynamic_mut(input).schedule.consumers;
                if let Err(place) = consumers.binary_search(&id) {
                    consumers.insert(place, id);
                }
            }
            self.dynamic_mut(id).schedule.upstream = upstream;
        }
        Vec::from_iter(former)
    }

    /// Takes each table after those of its inputs that are among them. Cyclic ones are left over, and cut loose.
    fn inherit_in_order(&mut self, tables: &BTreeSet<ObjectId>) {
        let inputs = |id| self.dynamic_tables[id].schedule.upstream.iter().filter(|it| tables.contains(it)).count();
        let mut unmet = BTreeMap::from_iter(tables.iter().map(|id| (*id, inputs(id))));
        let mut ready = Vec::from_iter(unmet.extract_if(.., |_, inputs| *inputs == 0).map(|(id, _)| id));
        tables.iter().for_each(|&id| self.remove_ticks(id));
        while let Some(id) = ready.pop() {
            self.inherit(id);
            for &consumer in &self.dynamic_tables[&id].schedule.consumers {
                if *unmet.entry(consumer).and_modify(|inputs| *inputs -= 1).or_default() == 0 {
                    unmet.remove(&consumer);
                    ready.push(consumer);
                }
            }
        }
        self.scheduler.has_cycle = !unmet.is_empty();
        for id in unmet.into_keys() {
            self.dynamic_mut(id).schedule = Schedule { cyclic: true, depth: u32::MAX, ..Schedule::default() };
        }
    }

    fn inherit(&mut self, id: ObjectId) {
        let table = &self.dynamic_tables[&id];
        let upstream = || table.schedule.upstream.iter().map(|input| &self.dynamic_tables[input].schedule);
        let suspension = table.suspension.or_else(|| upstream().find_map(|input| input.suspension));
        let wait =
            upstream().map(|input| input.expected_delay).fold(self.assumptions.scheduler_wait_ms as i64, i64::max);
        let expected_delay = table.observed_delay.max(wait + self.assumptions.expected_refresh_time());
        let depth = upstream().map(|input| input.depth + 1).max().unwrap_or(0);
        let own = &mut self.dynamic_mut(id).schedule;
        (own.suspension, own.expected_delay, own.depth, own.cyclic) = (suspension, expected_delay, depth, false);
    }

    /// A table ticks at least as often as each of its consumers, whose schedules are complete.
    fn choose_period(&mut self, id: ObjectId) {
        let DynamicTable { config, schedule: own, .. } = &self.dynamic_tables[&id];
        let followed = if config.lag == TargetLag::Disabled { &[][..] } else { &own.consumers };
        let consumers = || followed.iter().map(|id| (*id, &self.dynamic_tables[id].schedule));
        let stated = config.lag.duration();
        let target_lag = stated.or_else(|| consumers().filter_map(|(_, consumer)| consumer.target_lag).min());
        let own_period = stated.map(|lag| (period_for(lag, own.expected_delay), None));
        let periods = consumers().filter_map(|(id, consumer)| Some((consumer.period?, Some(id))));
        let fastest = periods.chain(own_period).min().filter(|_| own.suspension.is_none() && !config.requires_user);
        let own = &mut self.dynamic_mut(id).schedule;
        own.target_lag = target_lag;
        (own.period, own.paced_by) = (fastest.map(|(period, _)| period), fastest.and_then(|(_, consumer)| consumer));
    }

    /// By name, since a table that was replaced upstream is read in its new form from the next refresh on.
    pub(super) fn upstream_by_name(&self, table: &DynamicTable) -> Vec<ObjectId> {
        let named = table
            .compiled
            .sources
            .iter()
            .filter_map(|it| self.catalog.at(&self.catalog.place(ObjectKind::Table, &it.path).ok()?));
        Vec::from_iter(BTreeSet::from_iter(named.filter(|id| self.dynamic_tables.contains_key(id))))
    }

    /// These tables, and all that `next` leads to from them.
    pub(crate) fn reach(&self, from: &[ObjectId], next: impl Fn(&DynamicTable) -> &[ObjectId]) -> BTreeSet<ObjectId> {
        crate::catalog::reach(from.iter().copied(), |id| next(&self.dynamic_tables[&id]).iter().copied())
    }
}

/// The longest of 48 × 2ⁿ seconds that leaves time for the refresh within the lag, with a quarter to spare.
pub(super) fn period_for(lag: i64, delay: i64) -> i64 {
    let fitting = (lag - delay - delay / 4 - 1) / BASE_PERIOD;
    BASE_PERIOD << fitting.max(1).ilog2()
}
