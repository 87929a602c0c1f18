//! What Snowflake would take, in time and credits, for work that we do on samples.
//!
//! Everything here is a pure function of its arguments and the [`Assumptions`]. It knows no account, and nothing of how
//! we compute. [`estimate`] carries real sizes through a plan and gives its [`Work`], and a [`Hardware`] turns that into
//! time.

mod assumptions;
mod column;
mod credits;
mod estimate;
mod locality;
mod relation;
mod sharing;
mod size;
mod spread;
mod time;
mod work;

pub use assumptions::{Assumptions, Figure};
pub use column::{ColumnProfile, ColumnSample, Known, Layout};
pub use credits::{Generation, Hardware};
pub use estimate::{Estimate, Sources, estimate};
pub use relation::{Changes, Relation};
pub use sharing::{Load, finish_times, share_time};
pub use size::Size;
pub use spread::{Billing, Spread};
pub use time::{Compilation, Execution};
pub use work::{Activity, Work};
