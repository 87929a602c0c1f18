//! When a feed's events happen, and when they are delivered. They are evenly spaced, so a rate gives an exact count.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::traffic::Traffic;
use crate::duration::{DAY, HOUR, MINUTE, SECOND};

#[derive(Clone)]
pub struct Arrivals {
    pub traffic: Traffic,
    zone: TimeZone,
    /// Batches are counted from here.
    start: i64,
    /// The one that holds the next event.
    stretch: Stretch,
    next_event: Option<i64>,
    /// No event happens after its start and before its end, if it has one yet.
    pause: Option<(i64, Option<i64>)>,
}

/// A time over which the rate is constant.
#[derive(Clone, Copy, Default)]
struct Stretch {
    from: i64,
    until: i64,
    /// In each of the rate's periods.
    rows: f64,
    /// The events that were owed at its start, less those that have happened in it.
    balance: f64,
}

/// The events of one delivery.
pub struct Events {
    /// Of those for which a row is made.
    pub times: Vec<i64>,
    pub count: u64,
    /// When the first and the last happened.
    pub happened: [i64; 2],
}

impl Events {
    /// There is at least one.
    pub fn each_made(times: Vec<i64>) -> Events {
        Events { count: times.len() as u64, happened: [times[0], times[times.len() - 1]], times }
    }
}

impl Arrivals {
    pub fn new(traffic: Traffic, zone: TimeZone, now: i64) -> Arrivals {
        let mut arrivals =
            Arrivals { traffic, zone, start: now, stretch: Stretch::default(), next_event: None, pause: None };
        arrivals.restart(now);
        arrivals
    }

    /// Forgets the events before `now`.
    pub fn restart(&mut self, now: i64) {
        self.start = now;
        self.stretch = self.stretch_from(now, 0.0);
        self.next_event = (self.traffic.rate.rows > 0.0).then(|| self.draw_event());
        self.apply_pause();
    }

    pub fn is_paused(&self) -> bool {
        matches!(self.pause, Some((_, None)))
    }

    pub fn pause(&mut self, now: i64) {
        self.pause = Some((self.pause.map_or(now, |(from, _)| from), None));
        self.apply_pause();
    }

    pub fn resume(&mut self, now: i64) {
        self.pause = self.pause.map(|(from, _)| (from, Some(now)));
        self.apply_pause();
    }

    /// A pause takes hold once the events before it have been delivered.
    fn apply_pause(&mut self) {
        let Some((from, until)) = self.pause else { return };
        self.next_event.take_if(|time| *time > from);
        if let (None, Some(until)) = (self.next_event, until) {
            self.pause = None;
            self.restart(until);
        }
    }

    pub fn next_delivery(&self) -> Option<i64> {
        let batch = self.traffic.batch;
        let batches = (self.next_event? - self.start + batch - 1) / batch;
        Some(self.start + batches * batch + self.traffic.delay)
    }

    /// The times of the events in the next delivery.
    pub fn take_batch(&mut self, most: usize) -> Vec<i64> {
        let Some(last) = self.next_delivery().map(|delivery| delivery - self.traffic.delay) else { return Vec::new() };
        let mut times = Vec::new();
        while let Some(time) = self.next_event.filter(|&time| time <= last && times.len() < most) {
            times.push(time);
            self.next_event = Some(self.draw_event());
            self.apply_pause();
        }
        times
    }

    /// The next delivery, however large, with a row for each minute that it covers and at least one.
    pub fn take_sample(&mut self) -> Events {
        let last = self.next_delivery().map_or(0, |delivery| delivery - self.traffic.delay);
        let mut events = Events::each_made(self.take_batch((self.traffic.batch / MINUTE).max(1) as usize));
        while let Some(time) = self.next_event.filter(|&time| time <= last) {
            let (skipped, latest) = self.skip_until(self.pause.map_or(last, |(from, _)| from.min(last)));
            (events.count, events.happened[1]) = (events.count + 1 + skipped, time.max(latest));
            self.next_event = Some(self.draw_event());
            self.apply_pause();
        }
        let ([first, last], made) = (events.happened, events.times.len() as i64);
        if events.count > made as u64 {
            events.times = (1..=made).map(|nth| first + (last - first) * nth / made).collect();
        }
        events
    }

    /// Passes the events of this stretch up to a time. Gives their number, and the time of the last.
    fn skip_until(&mut self, time: i64) -> (u64, i64) {
        let Stretch { from, until, rows, balance } = self.stretch;
        let (period, reach) = (self.traffic.rate.period as f64, time.min(until - 1) - from);
        let skipped = (((reach as f64 + 0.5) * rows / period + balance).ceil() - 1.0).max(0.0);
        self.stretch.balance -= skipped;
        (skipped as u64, from + reach.min(((skipped - balance) * period / rows).round() as i64))
    }

    fn draw_event(&mut self) -> i64 {
        let period = self.traffic.rate.period as f64;
        loop {
            let Stretch { from, until, rows, balance } = self.stretch;
            let (offset, length) = (((1.0 - balance) * period / rows).round().max(0.0), (until - from) as f64);
            if rows > 0.0 && offset < length {
                self.stretch.balance -= 1.0;
                return from + offset as i64;
            }
            self.stretch = self.stretch_from(until, balance + length * rows / period);
        }
    }

    fn stretch_from(&self, from: i64, balance: f64) -> Stretch {
        let mut stretch = Stretch { from, until: i64::MAX, rows: self.traffic.rate.rows, balance };
        if let Some(bursts) = self.traffic.bursts {
            let phase = from % bursts.every;
            let (factor, end) =
                if phase < bursts.length { (bursts.factor, bursts.length) } else { (1.0, bursts.every) };
            (stretch.rows, stretch.until) = (stretch.rows * factor, from + end - phase);
        }
        if let Some((first, last)) = self.traffic.quiet_hours {
            let offset = self.zone.to_offset(Timestamp::from_millisecond(from).unwrap_or_default());
            let local = from + i64::from(offset.seconds()) * SECOND;
            let wait_for = |time_of_day: i64| (time_of_day - local - 1).rem_euclid(DAY) + 1;
            if wait_for(last) < wait_for(first) {
                stretch.rows = 0.0;
            }
            // Looking again each hour catches a change of the clocks.
            let wait = wait_for(first).min(wait_for(last)).min(HOUR - local.rem_euclid(HOUR));
            stretch.until = stretch.until.min(from + wait);
        }
        stretch
    }
}
