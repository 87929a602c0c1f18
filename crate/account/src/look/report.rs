//! Freshness and cost so far.

use lagline_syntax::ObjectKind;

use crate::Account;
use crate::api::{Report, TableReport, WarehouseReport};
use crate::catalog::ObjectId;

impl Account {
    pub fn report(&self) -> Report {
        Report {
            from: self.start,
            to: self.now,
            credits: self.credits(),
            tables: self.catalog.of_kind(ObjectKind::DynamicTable).map(|id| self.table_report(id)).collect(),
            tasks: self.catalog.of_kind(ObjectKind::Task).map(|id| self.task_report(id)).collect(),
            warehouses: self.warehouses_in_use().map(|id| self.warehouse_report(id)).collect(),
            feeds: self.feed_reports().collect(),
        }
    }

    pub(crate) fn credits(&self) -> f64 {
        self.warehouses
            .values()
            .fold(self.serverless_bill.credits, |sum, warehouse| sum + warehouse.meter.total(self.now).credits)
    }

    /// A dynamic table's or task's share of the warehouses' busy time.
    pub(crate) fn credits_of(&self, consumer: ObjectId) -> f64 {
        self.warehouses.values().fold(0.0, |sum, warehouse| sum + warehouse.meter.share(consumer, self.now))
    }

    /// Those that a script created or that have run, dropped ones too, since their credits were spent.
    pub(super) fn warehouses_in_use(&self) -> impl Iterator<Item = ObjectId> {
        let declared = |id| self.catalog.exists(id) && !self.catalog[id].implicit;
        self.warehouses.iter().filter(move |&(&id, warehouse)| warehouse.resumes > 0 || declared(id)).map(|(&id, _)| id)
    }

    fn table_report(&self, id: ObjectId) -> TableReport {
        let table = &self.dynamic_tables[&id];
        let mut totals = table.history.totals();
        if let Some(data_timestamp) = table.data_timestamp() {
            totals.add_wait(self.catalog[id].created_on, self.now, data_timestamp, table.schedule.target_lag);
        }
        TableReport {
            name: self.catalog.full_name(id),
            mode: table.mode,
            target_lag: table.schedule.target_lag,
            interval: table.schedule.period,
            lag: table.data_timestamp().map(|data_timestamp| self.now - data_timestamp),
            mean_lag: totals.mean_lag(),
            max_lag: totals.max_lag,
            time_above_target: totals.time_above_target,
            refreshes: totals.counts,
            credits: self.credits_of(id),
        }
    }

    fn warehouse_report(&self, id: ObjectId) -> WarehouseReport {
        let warehouse = &self.warehouses[&id];
        let usage = warehouse.meter.total(self.now);
        WarehouseReport {
            name: self.catalog.full_name(id),
            size: self.warehouse_config(id).size.name().into(),
            running: warehouse.ready_at.is_some(),
            resumes: warehouse.resumes,
            credits: usage.credits,
            idle_credits: usage.credits - usage.busy,
        }
    }
}
