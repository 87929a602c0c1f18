//! From work to milliseconds.

use crate::work::{SPILLED_BYTE, Work};
use crate::{Assumptions, Generation, Hardware};

/// The `rowsPerSecond` at which the rates of work hold as they are written.
const FITTED_ROWS_PER_SECOND: f64 = 2e8;
/// What one operator may hold on each X-Small's worth of a warehouse: half of the memory that is reported for one.
const MEMORY_BYTES: f64 = 8e9;
const SNOWPARK_MEMORY: f64 = 16.0;
/// So that no sum of times overflows.
const LONGEST_MILLIS: f64 = 1e12;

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

/// How long some work executes on a warehouse that it has to itself, in milliseconds.
#[derive(Clone, Copy, Default)]
pub struct Execution {
    /// No warehouse shortens this.
    pub fixed: f64,
    /// By [`crate::Activity`].
    pub activities: [f64; 6],
    pub spilling: f64,
    /// The factor by which Snowflake may take longer or shorter.
    pub error: f64,
}

impl Execution {
    /// The part that needs the warehouse's capacity.
    pub fn parallel(&self) -> f64 {
        (self.activities.iter().sum::<f64>() + self.spilling).min(LONGEST_MILLIS)
    }

    pub fn millis(&self) -> i64 {
        (self.fixed + self.parallel()) as i64
    }
}

impl Assumptions {
    pub fn execution(&self, work: Work, hardware: Hardware) -> Execution {
        let capacity = hardware.size.capacity();
        let memory = MEMORY_BYTES * capacity * if hardware.is_snowpark { SNOWPARK_MEMORY } else { 1.0 };
        let spilled = work.passed * (1.0 - memory / work.held.max(memory)) * SPILLED_BYTE;

        let unmeasured = work.extrapolated / work.total().max(1.0);
        let error = self.measured_error + (self.extrapolated_error - self.measured_error).max(0.0) * unmeasured;
        let slowdown = error.powf(self.range_position);
        let speed = self.rows_per_second / FITTED_ROWS_PER_SECOND * self.size_speedup.powf(capacity.log2()) / slowdown;
        let processors = if hardware.generation == Generation::Second { self.generation_two_speedup } else { 1.0 };
        Execution {
            fixed: self.execution_ms * slowdown,
            activities: work.nanos.map(|nanos| nanos / 1e6 / speed / processors),
            // Work that spills was measured to be no faster on the second generation.
            spilling: spilled / 1e6 / speed,
            error,
        }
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
    pub fn prefers_rebuild(&self, incremental: Work, full: Work, hardware: Hardware, plain: bool) -> bool {
        let [incremental, full] = [incremental, full].map(|it| self.execution(it, hardware).millis() as f64);
        incremental > full * if plain { self.adaptive_plain_threshold } else { self.adaptive_threshold }
    }

    /// What the scheduler allows for a refresh that it has not seen yet.
    pub fn expected_refresh_time(&self) -> i64 {
        (self.incremental_compilation_ms + self.resume_ms + self.execution_ms) as i64
    }
}
