//! What is due, and what follows from an outcome. No scheduler calls another.

pub mod channel;
pub mod feed;
pub mod refresh;
pub mod task;
