//! A task's SCHEDULE: an interval, or a CRON expression.

use lagline_engine::temporal::Zone;
use lagline_engine::{Error, Result};

use super::cron::Cron;
use crate::duration::{DAY, HOUR, MINUTE, SECOND};

const SHORTEST: i64 = 10 * SECOND;
const LONGEST: i64 = 8 * DAY;

pub enum Schedule {
    Every(i64),
    Cron(Cron),
}

impl Schedule {
    pub fn parse(text: &str) -> Result<Schedule> {
        let invalid = || {
            Error::snowflake(format!("Invalid schedule was specified: '{text}'."))
                .with_hint("Write it like '30 SECONDS', '5 MINUTES', '2 HOURS' or 'USING CRON 0 9 * * MON-FRI UTC'.")
        };
        match Vec::from_iter(text.split_whitespace())[..] {
            [using, cron, minutes, hours, days, months, weekdays, zone]
                if using.eq_ignore_ascii_case("USING") && cron.eq_ignore_ascii_case("CRON") =>
            {
                let zone = Zone::named(zone)?.rules().clone();
                Cron::parse([minutes, hours, days, months, weekdays], zone).map(Schedule::Cron).ok_or_else(invalid)
            }
            _ => match interval(text).ok_or_else(invalid)? {
                ..SHORTEST => Err(Error::snowflake("Cannot set schedule less than 10 seconds.")),
                interval @ SHORTEST..=LONGEST => Ok(Schedule::Every(interval)),
                _ => Err(Error::snowflake("Cannot set schedule greater than 11520 minutes.")),
            },
        }
    }

    /// A CRON's ticks are followed for over a week, in leaps of half an hour where they are closer than that.
    pub fn longest_interval(&self, now: i64) -> Option<i64> {
        let mut time = self.next_after(now, now)?;
        let (mut longest, mut gaps) = (0, 0);
        while gaps < 2 || time < now + 8 * DAY {
            let next = self.next_after(now, time)?;
            (longest, gaps) = (longest.max(next - time), gaps + 1);
            time = self.next_after(now, next.max(time + 30 * MINUTE) - 1)?;
        }
        Some(longest)
    }

    /// The first tick after `time`. An interval counts from `anchor`. A CRON date such as 30 February never comes.
    pub fn next_after(&self, anchor: i64, time: i64) -> Option<i64> {
        match self {
            Schedule::Every(interval) => Some(time + interval - (time - anchor).rem_euclid(*interval)),
            Schedule::Cron(cron) => cron.next_after(time),
        }
    }
}

/// Reads a whole number, a space, and seconds, minutes or hours.
pub(super) fn interval(text: &str) -> Option<i64> {
    let [amount, unit] = Vec::from_iter(text.split_whitespace())[..] else { return None };
    let unit = match unit.to_uppercase().as_str() {
        "S" | "SECOND" | "SECONDS" => SECOND,
        "M" | "MINUTE" | "MINUTES" => MINUTE,
        "H" | "HOUR" | "HOURS" => HOUR,
        _ => return None,
    };
    Some(i64::from(amount.parse::<u32>().ok()?) * unit)
}
