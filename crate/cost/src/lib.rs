//! What Snowflake would take, in time and credits, for work that we count in rows.
//!
//! Everything here is a pure function of its arguments and the [`Assumptions`]. It knows no account, and nothing of how
//! we compute.

mod assumptions;
mod credits;
mod size;
mod time;
mod work;

pub use assumptions::{Assumptions, Figure};
pub use credits::Generation;
pub use size::Size;
pub use time::Compilation;
pub use work::full_work;
