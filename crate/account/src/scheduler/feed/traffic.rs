//! A feed's settings, checked: how many changes, of which kinds, and when.

use std::fmt;
use std::ops::RangeInclusive;

use lagline_engine::Error;
use lagline_syntax::Property;

use crate::api::FeedSettings;
use crate::catalog::span_of_option;
use crate::duration::{DAY, HOUR, MINUTE, SECOND, parse_duration, spell_exactly};

const MOST_PER_SECOND: f64 = 1e9;
/// For a table that holds every row.
const MOST_MADE_PER_SECOND: f64 = 100_000.0;
const MOST_INITIAL_ROWS: f64 = 100_000.0;
const LONGEST_GAP: i64 = 31 * DAY;

#[derive(Clone)]
pub struct Traffic {
    pub rate: Rate,
    /// Shares of the changes. The rest are inserts.
    pub updates: f64,
    pub deletes: f64,
    pub delay: i64,
    /// The changes of each such stretch of time commit together.
    pub batch: i64,
    pub bursts: Option<Bursts>,
    /// From and until, in milliseconds after local midnight.
    pub quiet_hours: Option<(i64, i64)>,
}

#[derive(Clone, Copy)]
pub struct Rate {
    pub rows: f64,
    pub period: i64,
}

#[derive(Clone, Copy)]
pub struct Bursts {
    pub factor: f64,
    pub every: i64,
    pub length: i64,
}

/// An error, and the option that it is about.
pub struct BadOption {
    name: &'static str,
    pub error: Error,
}

type Checked<T> = Result<T, BadOption>;

impl BadOption {
    fn new(name: &'static str, requirement: impl fmt::Display) -> BadOption {
        BadOption { name, error: Error::usage(format!("A feed's {} must be {requirement}.", name.to_lowercase())) }
    }

    pub fn among(self, options: &[Property]) -> Error {
        self.error.at(span_of_option(options, &[self.name]))
    }
}

impl Traffic {
    pub fn check_unsampled(&self) -> Result<(), Error> {
        if self.rate.peak_per_second(self.bursts) <= MOST_MADE_PER_SECOND {
            return Ok(());
        }
        let BadOption { error, .. } =
            BadOption::new("RATE", format_args!("at most {MOST_MADE_PER_SECOND}/second, in bursts too"));
        Err(error.with_hint("For a real rate, declare the table's size first: -- @size TABLE rows = N"))
    }

    pub fn new(settings: &FeedSettings) -> Checked<Traffic> {
        let rate =
            Rate::parse(&settings.rate).ok_or_else(|| BadOption::new("RATE", "such as '10/second', '3/hour' or 0"))?;
        let bursts = Bursts::new(settings)?;
        if rate.peak_per_second(bursts) > MOST_PER_SECOND {
            return Err(BadOption::new("RATE", format_args!("at most {MOST_PER_SECOND}/second, in bursts too")));
        }
        if rate.rows > 0.0 && rate.period as f64 / rate.rows > LONGEST_GAP as f64 {
            return Err(BadOption::new("RATE", format_args!("0, or at least 1/{}", spell_exactly(LONGEST_GAP))));
        }
        if settings.initial_rows.is_some_and(|rows| rows.fract() != 0.0 || !(0.0..=MOST_INITIAL_ROWS).contains(&rows)) {
            return Err(BadOption::new("INITIAL_ROWS", format_args!("a whole number from 0 to {MOST_INITIAL_ROWS}")));
        }
        let (updates, deletes) = (share("UPDATES", settings.updates)?, share("DELETES", settings.deletes)?);
        if updates + deletes > 1.0 + f64::EPSILON {
            return Err(BadOption::new("DELETES", "no more than the share that its updates leave"));
        }
        if settings.stage.is_some() && updates + deletes > 0.0 {
            return Err(BadOption::new("STAGE", "left out if it has updates or deletes, since a file only adds rows"));
        }
        let usual_batch = if settings.stage.is_some() { MINUTE } else { SECOND };
        let bad_hours = || BadOption::new("QUIET_HOURS", "two different times of day, such as '22:00-06:00'");
        Ok(Traffic {
            rate,
            updates,
            deletes,
            delay: within("DELAY", settings.delay.unwrap_or(0), 0..=LONGEST_GAP)?,
            batch: within("BATCH", settings.batch.unwrap_or(usual_batch), SECOND..=DAY)?,
            bursts,
            quiet_hours: settings
                .quiet_hours
                .as_deref()
                .map(|text| parse_hours(text).ok_or_else(bad_hours))
                .transpose()?,
        })
    }
}

impl Bursts {
    fn new(settings: &FeedSettings) -> Checked<Option<Bursts>> {
        if settings.burst.is_none() && settings.burst_every.is_none() && settings.burst_length.is_none() {
            return Ok(None);
        }
        let factor = settings.burst.filter(|&factor| factor >= 1.0 && factor.is_finite());
        let factor = factor.ok_or_else(|| BadOption::new("BURST", "the multiple of the rate in a burst, 1 or more"))?;
        let every = within("BURST_EVERY", settings.burst_every.unwrap_or(HOUR), MINUTE..=LONGEST_GAP)?;
        let length = within("BURST_LENGTH", settings.burst_length.unwrap_or(every / 12), SECOND..=every)?;
        Ok(Some(Bursts { factor, every, length }))
    }
}

impl Rate {
    fn peak_per_second(self, bursts: Option<Bursts>) -> f64 {
        self.rows * SECOND as f64 / self.period as f64 * bursts.map_or(1.0, |bursts| bursts.factor)
    }

    /// Reads `10/second`, `10 rows/second`, `1/5 minutes` or `0`.
    fn parse(text: &str) -> Option<Rate> {
        let Some((rows, period)) = text.split_once('/') else {
            return (text.trim() == "0").then_some(Rate { rows: 0.0, period: SECOND });
        };
        let rows: f64 = rows.trim().trim_end_matches("rows").trim_end_matches("row").trim_end().parse().ok()?;
        let period = parse_duration(period).or_else(|_| parse_duration(&format!("1 {period}"))).ok()?;
        (rows >= 0.0 && period > 0).then_some(Rate { rows, period })
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.rows == 0.0 {
            return f.write_str("stopped");
        }
        let (noun, period) = (if self.rows == 1.0 { "row" } else { "rows" }, spell_exactly(self.period));
        write!(f, "{} {noun}/{}", self.rows, period.strip_prefix("1 ").unwrap_or(&period))
    }
}

fn share(name: &'static str, given: Option<f64>) -> Checked<f64> {
    Some(given.unwrap_or(0.0))
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or_else(|| BadOption::new(name, "a share, from 0 to 1"))
}

fn within(name: &'static str, millis: i64, range: RangeInclusive<i64>) -> Checked<i64> {
    if range.contains(&millis) {
        return Ok(millis);
    }
    Err(BadOption::new(name, format_args!("from {} to {}", spell_exactly(*range.start()), spell_exactly(*range.end()))))
}

fn parse_hours(text: &str) -> Option<(i64, i64)> {
    let time_of_day = |text: &str| {
        let (hours, minutes) = text.trim().split_once(':').unwrap_or((text.trim(), "0"));
        let minutes = minutes.parse::<u8>().ok().filter(|&minutes| minutes < 60)?;
        let millis = i64::from(hours.parse::<u8>().ok()?) * HOUR + i64::from(minutes) * MINUTE;
        (millis <= DAY).then_some(millis % DAY)
    };
    let (from, until) = text.split_once('-')?;
    Some((time_of_day(from)?, time_of_day(until)?)).filter(|(from, until)| from != until)
}
