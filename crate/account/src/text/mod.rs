//! SQL as text: its length, places in it, and statements inside strings.

mod embedding;
mod position;

use lagline_engine::{Error, Result};

pub(crate) use embedding::{Embedding, parse_one};
pub(crate) use position::Position;
pub use position::{locate_all, statement_spans};

/// A script is parsed whole, and its trees take many times the room of its text.
const MAX_SCRIPT_BYTES: usize = 16 << 20;

pub fn check_length(sql: &str) -> Result<()> {
    if sql.len() > MAX_SCRIPT_BYTES {
        let error = Error::limit(format!("A script can be at most {} MiB long.", MAX_SCRIPT_BYTES >> 20));
        return Err(error.with_hint("Run it in parts, or load its rows from a stage."));
    }
    Ok(())
}
