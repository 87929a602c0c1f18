//! Versioned tables: a snapshot at a version, and the changes between two.
//!
//! Rows are only ever appended to a row store, so a version is no more than where the store ended and which
//! positions died. Nothing is copied to keep history, and changes are netted by comparing positions.

mod commit_times;
mod history;
mod index;
mod schema;
mod table;

pub use history::{Activity, Version};
pub use table::Table;
