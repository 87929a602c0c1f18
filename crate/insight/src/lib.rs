//! Questions about an account. Each takes it by shared reference, so asking changes nothing.

mod alert;
mod buckets;
mod catalog;
mod check;
mod credits;
mod details;
mod digest;
mod freshness;
mod graph;
mod lag;
mod node;
mod pipe;
mod place;
mod reasons;
mod report;
mod rows;
mod stream;
mod task;
mod timeline;

pub use catalog::catalog;
pub use check::check;
pub use details::{details, refresh_details};
pub use digest::{digest, digest_of_version_one};
pub use freshness::{freshness, trace};
pub use graph::graph;
pub use report::{assumptions, report};
pub use rows::preview;
pub use timeline::timeline;
