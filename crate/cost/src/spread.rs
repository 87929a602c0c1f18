//! How far a warehouse's bill would move if its work took as much longer or shorter as the model may be wrong.
//!
//! Work comes in cycles: a busy time, then a pause. Slower work first eats into the pause, so it costs nothing more on a
//! warehouse that never suspends, and never more than the whole cycle. The moment of suspending is uncertain too.

/// A shorter pause is one step of a pipeline waiting for the last, and moves with it.
const LEAST_PAUSE_MILLIS: f64 = 10_000.0;
const HOUR_MILLIS: f64 = 3_600_000.0;

#[derive(Clone, Copy, Default)]
pub struct Spread {
    /// The credits that the cycles before this one would save and add.
    closed: [f64; 2],
    /// The milliseconds of this cycle: all of them, and those of the pause at its end so far.
    length: f64,
    pause: f64,
    /// Those that its work would save and add.
    swing: [f64; 2],
    billing: Billing,
}

/// How a warehouse's time is billed. Times are in milliseconds.
#[derive(Clone, Copy, Default)]
pub struct Billing {
    pub credits_per_hour: f64,
    /// How long it idles, at least, before it suspends.
    pub auto_suspend: f64,
    /// How much longer it may take to notice.
    pub poll: f64,
}

impl Spread {
    pub fn add_work(&mut self, millis: f64, error: f64, billing: Billing) {
        if self.pause >= LEAST_PAUSE_MILLIS {
            *self = Spread { closed: self.credits(), ..Spread::default() };
        }
        (self.length, self.pause) = (self.length + millis, 0.0);
        self.swing = [self.swing[0] + millis * (1.0 - 1.0 / error), self.swing[1] + millis * (error - 1.0)];
        self.billing = billing;
    }

    pub fn add_pause(&mut self, millis: f64) {
        (self.length, self.pause) = (self.length + millis, self.pause + millis);
    }

    /// The credits below and above the estimate.
    pub fn credits(&self) -> [f64; 2] {
        let (length, busy) = (self.length, self.length - self.pause);
        let Billing { credits_per_hour, auto_suspend, poll } = self.billing;
        let billed = |busy: f64| (busy + auto_suspend + poll / 2.0).min(length) * credits_per_hour / HOUR_MILLIS;
        let [saved, added] = self.swing.map(|millis| millis + poll / 2.0);
        [self.closed[0] + billed(busy) - billed(busy - saved), self.closed[1] + billed(busy + added) - billed(busy)]
    }
}
