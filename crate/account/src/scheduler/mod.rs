//! What is due, and what follows from an outcome. No scheduler calls another.

pub(crate) mod alert;
pub mod channel;
pub(crate) mod event_table;
pub mod feed;
pub(crate) mod pipe;
pub mod refresh;
pub mod task;
