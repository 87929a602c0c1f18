//! Tells a mistyped function name from one that we do not simulate.

use super::families;
use crate::{Error, aggregates, windows};

/// Shorter names are too often one letter apart by chance.
const MIN_LENGTH: usize = 4;

/// Snowflake's own functions that are one edit from one of ours.
const LOOK_ALIKES: &[&str] = &["TO_FILE", "CURRENT_SCHEMAS", "IS_ROLE"];

/// The error for a function that is not in the registry.
pub fn unknown(name: &str) -> Error {
    match intended(name) {
        Some(known) => {
            Error::snowflake(format!("Unknown function {name}.")).with_hint(format!("Did you mean {known}?"))
        }
        None => Error::unsupported(format_args!("The function {name}")),
    }
}

fn intended(name: &str) -> Option<&'static str> {
    // A digit is seldom a slip: it usually names a variant of a function.
    if name.len() < MIN_LENGTH || LOOK_ALIKES.contains(&name) || name.contains(|letter: char| letter.is_ascii_digit()) {
        return None;
    }
    let mut known =
        families().into_iter().flat_map(|(_, names)| names).chain(aggregates::names()).chain(windows::names());
    known.find(|known| known.len().abs_diff(name.len()) <= 1 && strsim::osa_distance(known, name) == 1)
}
