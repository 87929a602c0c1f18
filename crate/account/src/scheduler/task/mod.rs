//! Runs tasks. A root's tick launches a graph run, which gives each of its tasks a session of its own.

mod execute;
mod graph_run;
mod outcome;
mod run;
mod tick;

pub(crate) use execute::{end_awaited_task, execute_root};
pub(crate) use run::{continue_task, reason_to_stop};
pub(crate) use tick::tick_task;
