//! Delivered freshness. A trace and the statistics are both worked out from the account's lineage when they are asked for.

mod measure;
mod routes;
mod trace;

pub use measure::freshness;
pub use trace::trace;
