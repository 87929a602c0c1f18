//! Statements. What one needs of a scheduler it gives back as a [`Request`] or a [`Command`].

mod attempt;
mod call;
mod compute;
mod context;
pub mod copy;
pub mod ddl;
mod describe;
pub mod dml;
mod handler;
mod lineage;
mod read;
mod request;
mod run;
mod script;
pub mod scripting;
mod sessions;
mod stage;
mod statement;
mod task;
mod transaction;

pub(crate) use attempt::{attempt_statement, finish_work};
pub(crate) use compute::end_of_work;
pub(crate) use describe::describe_statement;
pub(crate) use handler::{continue_hosted_call, start_hosted_call};
pub(crate) use lineage::{note_commit, note_empty_streams, note_move};
pub(crate) use read::with_reader;
pub(crate) use request::{Command, Request};
pub use run::Run;
pub(crate) use run::{Flow, Frame, Outcome, cancelled, sleep};
pub(crate) use script::{Script, continue_script, open_script};
pub use sessions::Sessions;
pub(crate) use stage::put_file;
pub(crate) use statement::{end_statement, start_statement};
pub(crate) use task::raise_injected_fault;
pub(crate) use transaction::{commit_transaction, keep_writes, leave_scope, roll_back};
