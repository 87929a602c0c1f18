//! From the rows that operators report to row operations.

use lagline_engine::OperatorReport;

use crate::Assumptions;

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
}
