//! What must hold for any input. Each target panics at a fault, and says whether its input was accepted.
//!
//! libFuzzer drives these through `targets/`, and `crate/account/tests/account/fuzz.rs` drives them from a seed.

mod calls;
mod choices;
mod queries;
mod sandbox;
mod texts;

pub use calls::calls;
pub use queries::queries;
pub use texts::{cron, formats, json, scripts, statements};
