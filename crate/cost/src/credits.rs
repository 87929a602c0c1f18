//! From compute and time to credits.

use crate::{Assumptions, Size};

/// The credits of a Snowpark-optimized warehouse against a first-generation one.
const SNOWPARK_RATE: f64 = 1.5;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Generation {
    #[default]
    First,
    Second,
}

/// One cluster of a warehouse.
#[derive(Clone, Copy, Default)]
pub struct Hardware {
    pub size: Size,
    pub generation: Generation,
    pub is_snowpark: bool,
}

impl Hardware {
    /// Serverless compute is priced against the first generation, so it is taken to be as fast.
    pub fn serverless(size: Size) -> Hardware {
        Hardware { size, ..Hardware::default() }
    }
}

impl Assumptions {
    /// That of a warehouse that does not state one.
    pub fn generation(&self) -> Generation {
        if self.default_generation >= 2.0 { Generation::Second } else { Generation::First }
    }

    pub fn credits_per_hour(&self, hardware: Hardware) -> f64 {
        hardware.size.capacity()
            * match hardware.generation {
                _ if hardware.is_snowpark => SNOWPARK_RATE,
                Generation::First => 1.0,
                Generation::Second => self.generation_two_rate,
            }
    }

    /// Serverless compute is billed for the time that it was held, rounded up to a second, with no idling.
    pub fn serverless_credits(&self, size: Size, millis: i64) -> f64 {
        (millis as f64 / 1000.0).ceil() / 3600.0 * size.capacity() * self.serverless_rate
    }
}
