//! What Snowflake would take, in time, for work that we count in rows. It knows nothing of how we compute.

mod assumptions;

use lagline_engine::OperatorReport;

pub use assumptions::Assumptions;

use crate::api::RefreshAction;

/// The row operations of computing a plan from nothing: each operator reads its inputs, and the result is written.
pub fn full_work(root: &OperatorReport) -> f64 {
    root.total as f64 + root.inputs.iter().map(full_work).sum::<f64>()
}

impl Assumptions {
    /// The row operations of an incremental refresh. A changed row costs many scanned ones, since whole
    /// micro-partitions are read and rewritten around it, and every touched group is recomputed.
    pub fn incremental_work(&self, root: &OperatorReport) -> f64 {
        self.changed_rows(root) + self.operator_work(root)
    }

    fn operator_work(&self, operator: &OperatorReport) -> f64 {
        let read: f64 = operator.inputs.iter().map(|input| self.changed_rows(input)).sum();
        read.max(operator.touched as f64) + operator.inputs.iter().map(|input| self.operator_work(input)).sum::<f64>()
    }

    /// An update is a delete and an insert, but one changed row.
    fn changed_rows(&self, operator: &OperatorReport) -> f64 {
        operator.deleted.max(operator.inserted) as f64 / self.incremental_break_even
    }

    /// On a warehouse of so many times the capacity of an X-Small.
    pub fn execution_time(&self, work: f64, capacity: f64) -> i64 {
        let variable = 1000.0 * work * self.scale / (self.rows_per_second * capacity);
        (self.execution_ms + variable).min(1e12) as i64
    }

    /// Compilation runs in cloud services, whatever the warehouse.
    pub fn compilation_time(&self, action: RefreshAction, from_empty: bool) -> i64 {
        (match action {
            RefreshAction::NoData => self.no_data_ms,
            RefreshAction::Full if !from_empty => self.full_compilation_ms,
            RefreshAction::Incremental if !from_empty => self.incremental_compilation_ms,
            _ => self.initial_compilation_ms,
        }) as i64
    }

    /// Whether ADAPTIVE would rebuild the table instead. `plain` queries only filter and project.
    pub fn prefers_rebuild(&self, report: &OperatorReport, capacity: f64, plain: bool) -> bool {
        let [incremental, full] =
            [self.incremental_work(report), full_work(report)].map(|it| self.execution_time(it, capacity));
        incremental as f64 > full as f64 * if plain { self.adaptive_plain_threshold } else { self.adaptive_threshold }
    }

    /// What the scheduler allows for a refresh that it has not seen yet.
    pub fn expected_refresh_time(&self) -> i64 {
        (self.incremental_compilation_ms + self.resume_ms + self.execution_ms) as i64
    }
}
