//! From compute and time to credits.

use crate::{Assumptions, Size};

/// Of a warehouse's hardware.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Generation {
    First,
    Second,
}

impl Assumptions {
    /// That of a warehouse that does not state one.
    pub fn generation(&self) -> Generation {
        if self.default_generation >= 2.0 { Generation::Second } else { Generation::First }
    }

    pub fn credits_per_hour(&self, size: Size, generation: Generation) -> f64 {
        match generation {
            Generation::First => size.capacity(),
            Generation::Second => size.capacity() * self.generation_two_rate,
        }
    }

    /// Serverless compute is billed for the time that it was held, with no minimum and no idling.
    pub fn serverless_credits(&self, size: Size, hours: f64) -> f64 {
        hours * size.capacity() * self.serverless_rate
    }
}
