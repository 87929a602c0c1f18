//! From row operations to milliseconds.

use lagline_engine::OperatorReport;

use crate::{Assumptions, Size, full_work};

/// What a refresh has to compile.
#[derive(Clone, Copy)]
pub enum Compilation {
    /// It only finds that no source has changed.
    NoData,
    /// A table's first refresh, or a reinitialization.
    Initial,
    Full,
    Incremental,
}

impl Assumptions {
    pub fn execution_time(&self, work: f64, size: Size) -> i64 {
        let variable = 1000.0 * work * self.scale / (self.rows_per_second * size.capacity());
        (self.execution_ms + variable).min(1e12) as i64
    }

    /// Compilation runs in cloud services, whatever the warehouse.
    pub fn compilation_time(&self, compilation: Compilation) -> i64 {
        (match compilation {
            Compilation::NoData => self.no_data_ms,
            Compilation::Initial => self.initial_compilation_ms,
            Compilation::Full => self.full_compilation_ms,
            Compilation::Incremental => self.incremental_compilation_ms,
        }) as i64
    }

    /// Whether ADAPTIVE would rebuild the table instead. `plain` queries only filter and project.
    pub fn prefers_rebuild(&self, report: &OperatorReport, size: Size, plain: bool) -> bool {
        let [incremental, full] =
            [self.incremental_work(report), full_work(report)].map(|it| self.execution_time(it, size));
        incremental as f64 > full as f64 * if plain { self.adaptive_plain_threshold } else { self.adaptive_threshold }
    }

    /// What the scheduler allows for a refresh that it has not seen yet.
    pub fn expected_refresh_time(&self) -> i64 {
        (self.incremental_compilation_ms + self.resume_ms + self.execution_ms) as i64
    }
}
