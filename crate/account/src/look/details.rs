//! One node, or one refresh, seen closely.

use lagline_engine::{Error, OperatorReport, Result};
use lagline_syntax::ObjectKind;

use crate::Account;
use crate::api::{NodeDetails, PlanStep, RefreshDetails, RowPage};
use crate::catalog::ObjectId;
use crate::dynamic::Record;

const RECENT_REFRESHES: usize = 100;
const SAMPLE_ROWS: usize = 100;

impl Account {
    /// `name` is a node's id, or any name that SQL would accept.
    pub fn details(&self, name: &str) -> Result<NodeDetails> {
        if let Some(table) = name.strip_prefix(crate::feed::NODE_PREFIX) {
            return self.feed_details(table);
        }
        if let Some(task) = name.strip_prefix(crate::task::NODE_PREFIX) {
            return self.task_details(task);
        }
        let id = match self.find_node(name) {
            Ok(id) => id,
            Err(error) => return self.task_details(name).map_err(|_| error),
        };
        let table = self.dynamic_tables.get(&id);
        let refreshes = table.into_iter().flat_map(|table| {
            let ended = table.history.records().iter().rev().map(|record| record.nth(record.count - 1));
            table.executing().into_iter().chain(ended).take(RECENT_REFRESHES)
        });
        Ok(NodeDetails {
            node: self.node(id).ok_or_else(|| Error::usage(format!("{name} is not part of the graph.")))?,
            definition: self.entry(id).definition().unwrap_or_default(),
            place: self.place_of_name(id),
            columns: self.fields_of(id).unwrap_or_default().iter().map(Into::into).collect(),
            reasons: match table {
                Some(table) => self.table_reasons(id, table),
                None if self.streams.contains_key(&id) => self.stream_reasons(id),
                None => Vec::new(),
            },
            refreshes: refreshes.map(|record| self.describe_refresh(id, &record)).collect(),
            task_runs: Vec::new(),
            has_fault: self.faults.contains_key(&id),
        })
    }

    pub fn refresh_details(&self, name: &str, data_timestamp: i64) -> Result<RefreshDetails> {
        let id = self
            .find_node(name)
            .ok()
            .filter(|id| self.dynamic_tables.contains_key(id))
            .map_or_else(|| self.find_by_text(name, ObjectKind::DynamicTable), Ok)?;
        let table = &self.dynamic_tables[&id];
        let record = (table.history.between(data_timestamp, data_timestamp).max_by_key(|record| record.work.is_some()))
            .or_else(|| table.executing().filter(|record| record.data_timestamp == data_timestamp))
            .ok_or_else(|| Error::usage(format!("The history of {name} has no refresh at that data timestamp.")))?;
        let work = record.work.as_deref().cloned().unwrap_or_default();
        let [deleted, inserted] = self.changed_rows(id, &record).map_or([None, None], |pages| pages.map(Some));
        Ok(RefreshDetails {
            refresh: self.describe_refresh(id, &record),
            reasons: self.refresh_reasons(id, &record),
            queued: work.queued(),
            compilation: if record.work.is_some() { work.compilation } else { record.end - record.start },
            execution: work.execution,
            full_execution: work.full_execution,
            inserted,
            deleted,
            plan: table.history.plan(data_timestamp).map(plan_step),
        })
    }

    /// The rows that a refresh deleted and inserted are read back from storage, so a refresh keeps no copy.
    fn changed_rows(&self, id: ObjectId, record: &Record) -> Option<[RowPage; 2]> {
        record.work.as_ref().filter(|work| work.inserted + work.deleted > 0)?;
        let table = &self.tables[&id];
        let delta = table.storage.changes(record.version.checked_sub(1)?, record.version, &table.all_columns()).ok()?;
        Some([delta.deleted, delta.inserted].map(|rows| self.page_of(&table.fields(), &rows, 0, SAMPLE_ROWS)))
    }
}

fn plan_step(report: &OperatorReport) -> PlanStep {
    PlanStep {
        operator: report.name.into(),
        detail: report.detail.to_string(),
        inserted: report.inserted,
        deleted: report.deleted,
        total: report.total,
        inputs: report.inputs.iter().map(plan_step).collect(),
    }
}
