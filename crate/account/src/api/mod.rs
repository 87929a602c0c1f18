//! What crosses the edge to JavaScript. The TypeScript types in `pkg/src/wire.ts` are generated from these.
//!
//! Times are milliseconds since the epoch, and durations are milliseconds. An object's `name` is fully qualified and
//! quoted where it must be, so it can stand in SQL.

/// Declares types that the host reads.
macro_rules! outgoing {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

/// Declares types that the host writes.
macro_rules! incoming {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        $item
    )*};
}

/// Declares enums that the host reads as Snowflake spells them.
macro_rules! keywords {
    ($($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal),* $(,)? })*) => {$(
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $text)] $variant),*
        }

        impl $name {
            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $text),*
                }
            }
        }
    )*};
}

mod action;
mod activity;
mod check;
mod client;
mod details;
mod digest;
mod freshness;
mod graph;
mod handler;
mod ingest;
mod loading;
mod report;
mod result;
mod session;
mod timeline;
#[cfg(test)]
mod typescript;

pub use action::*;
pub use activity::*;
pub use check::*;
pub use client::*;
pub use details::*;
pub use digest::*;
pub use freshness::*;
pub use graph::*;
pub use handler::*;
pub use ingest::*;
pub use loading::*;
pub use report::*;
pub use result::*;
pub use session::*;
pub use timeline::*;
