//! Keys and row ids as 128-bit numbers, maps from them, and sort keys as bytes.

mod fingerprint;
mod groups;
pub(crate) mod id;
mod map;
mod sort;

pub(crate) use fingerprint::combine;
pub use fingerprint::{Fingerprint, Fingerprints, any_null};
pub(crate) use groups::{Group, Groups};
pub(crate) use map::KeyMap;
pub(crate) use sort::SortKeys;
pub use sort::sort_key_of;
