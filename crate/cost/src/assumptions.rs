//! The named figures of the model, each with its bounds and its source.

use std::collections::BTreeMap;

use lagline_engine::{Error, Result};

/// One of the assumptions, as it is listed.
pub struct Figure {
    pub name: &'static str,
    pub value: f64,
    pub default: f64,
    pub description: &'static str,
    /// Where the default comes from.
    pub source: &'static str,
}

macro_rules! assumptions {
    ($($field:ident $name:literal = $default:literal in $range:expr, $description:literal, $source:expr;)*) => {
        #[derive(Clone)]
        pub struct Assumptions {
            $(#[doc = $description] pub $field: f64),*
        }

        impl Default for Assumptions {
            fn default() -> Assumptions {
                Assumptions { $($field: $default),* }
            }
        }

        impl Assumptions {
            pub fn list(&self) -> Vec<Figure> {
                vec![$(Figure {
                    name: $name,
                    value: self.$field,
                    default: $default,
                    description: $description,
                    source: $source,
                }),*]
            }

            fn slot(&mut self, name: &str) -> Option<(&mut f64, std::ops::RangeInclusive<f64>)> {
                match name {
                    $($name => Some((&mut self.$field, $range)),)*
                    _ => None,
                }
            }
        }
    };
}

const RUN_LOG: &str = "Observed: a published run log of 10,000 rows summed into 50 groups on an X-Small.";
const IDLE_HISTORY: &str = "Observed: the published refresh history of an idle table with a one-minute lag.";
const TIMINGS: &str = "Observed: fitted to published timings of 100 million to 10 billion rows.";
const UNPUBLISHED: &str = "Assumed: Snowflake publishes no figure.";

assumptions! {
    credit_price "creditPrice" = 3.0 in 0.0..=1e6,
        "What you pay for a credit, in dollars.", "Reported: the list price of Enterprise Edition on AWS in the US.";
    scale "scale" = 1.0 in 1.0..=1e12,
        "How many real rows each simulated row stands for, in a table that declares no size.", "Yours to choose.";
    rows_per_second "rowsPerSecond" = 2e8 in 1.0..=1e15,
        "Rows that a first-generation X-Small joins to a small table in a second. All other work speeds up with it.", TIMINGS;
    size_speedup "sizeSpeedup" = 1.92 in 1.0..=2.0, "How many times as fast each size is as the one below.", TIMINGS;
    generation_two_speedup "generationTwoSpeedup" = 1.4 in 0.1..=10.0,
        "How many times as fast the second generation is as the first, unless work spills to disk.", TIMINGS;
    rows_rewritten_per_change "rowsRewrittenPerChange" = 15.0 in 1.0..=1e9,
        "The rows that share a micro-partition with each updated or deleted row, when changes lie near each other.",
        "Assumed, to agree with Snowflake's advice that incremental refresh stops paying at about 5%.";
    measured_error "measuredError" = 1.5 in 1.0..=100.0,
        "The factor by which a duration may be off, for work of a kind that was measured.", TIMINGS;
    extrapolated_error "extrapolatedError" = 2.5 in 1.0..=100.0,
        "The same for other work, such as a MERGE, an incremental join or a table under 100 million rows.", UNPUBLISHED;
    range_position "rangePosition" = 0.0 in -1.0..=1.0,
        "Where in its range each execution falls: -1 at the fast end, 0 at the estimate, 1 at the slow end.",
        "Yours to choose.";
    incremental_break_even "incrementalBreakEven" = 0.05 in 1e-4..=1.0,
        "The share of changed rows above which a check warns that a full refresh may be cheaper.",
        "Documented: Snowflake's tuning advice.";
    adaptive_threshold "adaptiveThreshold" = 1.25 in 1.0..=1e9,
        "ADAPTIVE reinitializes when an incremental refresh would take this many times as long.", UNPUBLISHED;
    adaptive_plain_threshold "adaptivePlainThreshold" = 8.0 in 1.0..=1e9,
        "The same for a query that only filters and projects, which Snowflake says it rarely reinitializes.", UNPUBLISHED;
    scheduler_wait_ms "schedulerWaitMs" = 1200.0 in 1.0..=1e7,
        "From a scheduled data timestamp to the start of its first refreshes.", IDLE_HISTORY;
    no_data_ms "noDataMs" = 400.0 in 1.0..=1e7, "A refresh that finds no new data.", IDLE_HISTORY;
    initial_compilation_ms "initialCompilationMs" = 520.0 in 1.0..=1e7,
        "Compiling a table's first refresh, or a reinitialization.", RUN_LOG;
    full_compilation_ms "fullCompilationMs" = 330.0 in 1.0..=1e7, "Compiling a full refresh.", RUN_LOG;
    incremental_compilation_ms "incrementalCompilationMs" = 1800.0 in 1.0..=1e7,
        "Compiling an incremental refresh.", RUN_LOG;
    execution_ms "executionMs" = 360.0 in 1.0..=1e7, "The part of an execution that does not depend on its rows.", RUN_LOG;
    task_start_ms "taskStartMs" = 1000.0 in 1.0..=1e7,
        "From the moment a task is due, or its predecessor ends, to the start of its body.", UNPUBLISHED;
    task_compilation_ms "taskCompilationMs" = 330.0 in 1.0..=1e7,
        "Compiling one statement of a task.", "Assumed: the same as for a full refresh.";
    serverless_rate "serverlessRate" = 0.9 in 0.0..=100.0,
        "The credits of a serverless task against those of a warehouse of the same size.",
        "Reported: copies of Snowflake's Service Consumption Table.";
    resume_ms "resumeMs" = 100.0 in 0.0..=1e7, "Resuming a suspended warehouse.", UNPUBLISHED;
    auto_suspend_seconds "autoSuspendSeconds" = 600.0 in 0.0..=1e9,
        "AUTO_SUSPEND of a warehouse that does not state it. Zero is never.", "Documented: Snowflake's default.";
    suspend_poll_seconds "suspendPollSeconds" = 30.0 in 1.0..=3600.0,
        "How often idle warehouses are looked for.", "Documented, as approximate.";
    default_generation "defaultGeneration" = 2.0 in 1.0..=2.0,
        "GENERATION of a warehouse that does not state it.", "Documented, for nearly all regions.";
    generation_two_rate "generationTwoRate" = 1.35 in 1.0..=10.0,
        "The credits of a second-generation warehouse against a first.", "Reported for AWS and GCP; 1.25 on Azure.";
    streaming_latency_ms "streamingLatencyMs" = 5000.0 in 1.0..=600_000.0,
        "From an append to a Snowpipe Streaming channel to the commit of its rows.", "Documented, as the best case.";
    pipe_latency_ms "pipeLatencyMs" = 30_000.0 in 1.0..=86_400_000.0,
        "From a file's arrival, or a pipe's REFRESH, to the commit of its rows.", "Assumed: documented as typically within a minute.";
    pipe_credits_per_gb "pipeCreditsPerGb" = 0.0037 in 0.0..=100.0,
        "What a pipe is billed for a gigabyte: of text before compression, or of Parquet as stored.", "Documented, since December 2025.";
    auto_picks_adaptive "autoPicksAdaptive" = 1.0 in 0.0..=1.0,
        "1 if AUTO resolves to ADAPTIVE or FULL; 0 for the older INCREMENTAL or FULL.", "Documented and observed in 2026.";
    replacing_keeps_tracking "replacingKeepsTracking" = 0.0 in 0.0..=1.0,
        "1 if a refresh switches change tracking back on for a replaced source; 0 if it fails.",
        "Documented, but Snowflake's pages disagree.";
}

impl Assumptions {
    pub fn overridden(&self, overrides: &BTreeMap<String, f64>) -> Result<Assumptions> {
        let mut changed = self.clone();
        for (name, &value) in overrides {
            let Some((slot, range)) = changed.slot(name) else {
                let names: Vec<_> = self.list().iter().map(|assumption| assumption.name).collect();
                let hint = format!("The assumptions are {}.", names.join(", "));
                return Err(Error::usage(format!("There is no assumption called '{name}'.")).with_hint(hint));
            };
            if !range.contains(&value) {
                let (low, high) = range.into_inner();
                return Err(Error::limit(format!("The assumption {name} must be from {low} to {high}, not {value}.")));
            }
            *slot = value;
        }
        Ok(changed)
    }
}
