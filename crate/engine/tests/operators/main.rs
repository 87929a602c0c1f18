//! Holds each operator against a recompute in plain Rust, which shares no code with it.
//!
//! Two tables of `(key, value)` change at random. Their domains are small, so rows collide and changes cancel.
//! SEEDS=1000 tries more histories.

mod harness;
mod history;
mod maintained;
mod one_off;
mod plans;
