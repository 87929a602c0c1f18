//! The simulated account: catalog, statements, scheduler, warehouses and history.
//!
//! The host starts an action, then calls [`Account::step`] until it is done. Only that loop moves the clock.

mod account;
mod agenda;
pub mod api;
mod catalog;
mod check;
pub mod contents;
mod ddl;
mod duration;
mod dynamic;
mod fault;
mod feed;
mod freshness;
mod ingest;
mod journal;
mod look;
mod model;
mod monitor;
mod pace;
mod read;
mod routine;
mod run;
mod scripting;
mod stream;
mod table;
mod task;
mod transaction;
mod warehouse;

pub use account::Account;
pub use api::{ErrorInfo, InputColumn, StatementResult, StatementSummary};
pub use duration::parse_duration;
pub use pace::MAX_EVENTS;
pub use run::statement_spans;
