//! CRON expressions: the minutes of a zone's wall clock at which a task runs.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;

use crate::duration::{DAY, MINUTE, SECOND};

const MONTHS: [&str; 12] = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];
const WEEKDAYS: [&str; 7] = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

/// The longest wait for a date that does come: 29 February, across a century's end.
const HORIZON: i64 = 8 * 366 * DAY;

pub struct Cron {
    minutes: Set,
    hours: Set,
    days: Set,
    months: Set,
    weekdays: Set,
    /// `L` among the days of the month.
    last_day: bool,
    /// Those written like `1L`, the last Monday of the month.
    last_weekdays: Set,
    /// Both day fields are restricted, so a match in either is enough.
    either_day: bool,
    zone: TimeZone,
}

/// Small numbers, a bit each.
#[derive(Clone, Copy, Default)]
struct Set(u64);

impl Set {
    fn has(self, number: i8) -> bool {
        self.0 >> number & 1 == 1
    }

    /// Reads items such as `*`, `5`, `MON-FRI`, `0/15` and `10-30/5`.
    fn parse<'a>(items: impl IntoIterator<Item = &'a str>, range: RangeInclusive<u8>, names: &[&str]) -> Option<Set> {
        let number = |text: &str| {
            let named = || names.iter().position(|name| *name == text).map(|index| range.start() + index as u8);
            text.parse().ok().or_else(named).filter(|number| range.contains(number))
        };
        let mut set = 0;
        for item in items {
            let (span, step) = match item.split_once('/') {
                Some((span, step)) => (span, Some(step.parse().ok().filter(|&step: &usize| step > 0)?)),
                None => (item, None),
            };
            let (low, high) = match span.split_once('-') {
                Some((low, high)) => (number(low)?, number(high)?),
                None if span == "*" => (*range.start(), *range.end()),
                None => (number(span)?, if step.is_some() { *range.end() } else { number(span)? }),
            };
            // A range such as FRI-MON wraps around.
            let onwards = range.clone().cycle().skip_while(|&it| it != low).take_while(|&it| it != high).chain([high]);
            set = onwards.step_by(step.unwrap_or(1)).fold(set, |set, number| set | 1 << number);
        }
        Some(Set(set))
    }
}

impl Cron {
    pub fn parse(fields: [&str; 5], zone: TimeZone) -> Option<Cron> {
        let [minutes, hours, days, months, weekdays] = fields.map(str::to_uppercase);
        // Alone, L is the last day of the week.
        let weekdays = || weekdays.split(',').map(|item| if item == "L" { "SAT" } else { item });
        Some(Cron {
            minutes: Set::parse(minutes.split(','), 0..=59, &[])?,
            hours: Set::parse(hours.split(','), 0..=23, &[])?,
            days: Set::parse(days.split(',').filter(|item| *item != "L"), 1..=31, &[])?,
            months: Set::parse(months.split(','), 1..=12, &MONTHS)?,
            weekdays: Set::parse(weekdays().filter(|item| !item.ends_with('L')), 0..=6, &WEEKDAYS)?,
            last_day: days.split(',').any(|item| item == "L"),
            last_weekdays: Set::parse(weekdays().filter_map(|item| item.strip_suffix('L')), 0..=6, &WEEKDAYS)?,
            either_day: fields[2] != "*" && fields[4] != "*",
            zone,
        })
    }

    /// The first matching minute after `time`. Between two changes of its offset a zone's clock runs evenly, so each
    /// such stretch is searched by itself: a repeated local time then matches twice, and a skipped one never.
    pub fn next_after(&self, time: i64) -> Option<i64> {
        let mut from = (time.div_euclid(MINUTE) + 1) * MINUTE;
        while from < time + HORIZON {
            let start = Timestamp::from_millisecond(from).ok()?;
            let offset = self.zone.to_offset(start);
            let change = self.zone.following(start).next().map(|it| it.timestamp().as_millisecond());
            let until = change.unwrap_or(time + HORIZON);
            let last_date = offset.to_datetime(Timestamp::from_millisecond(until).ok()?).date();
            let found = self.first_match(offset.to_datetime(start), last_date);
            match found.and_then(|wall| offset.to_timestamp(wall).ok()).map(|it| it.as_second() * SECOND) {
                Some(found) if (from..until).contains(&found) => return Some(found),
                _ => from = until,
            }
        }
        None
    }

    fn first_match(&self, from: DateTime, last_date: Date) -> Option<DateTime> {
        let dates = std::iter::successors(Some(from.date()), |date| date.tomorrow().ok());
        dates.take_while(|date| *date <= last_date).filter(|date| self.matches(*date)).find_map(|date| {
            let earliest = if date == from.date() { from.time() } else { Time::MIN };
            (earliest.hour()..24).filter(|&hour| self.hours.has(hour)).find_map(|hour| {
                let first = if hour == earliest.hour() { earliest.minute() } else { 0 };
                (first..60).find(|&minute| self.minutes.has(minute)).map(|minute| date.at(hour, minute, 0, 0))
            })
        })
    }

    fn matches(&self, date: Date) -> bool {
        let (days_left, weekday) = (date.days_in_month() - date.day(), date.weekday().to_sunday_zero_offset());
        let by_day = self.days.has(date.day()) || self.last_day && days_left == 0;
        let by_weekday = self.weekdays.has(weekday) || self.last_weekdays.has(weekday) && days_left < 7;
        self.months.has(date.month()) && if self.either_day { by_day || by_weekday } else { by_day && by_weekday }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cron(fields: &str, zone: &str) -> Option<Cron> {
        Cron::parse(Vec::from_iter(fields.split(' ')).try_into().unwrap(), TimeZone::get(zone).unwrap())
    }

    fn runs(fields: &str, zone: &str, after: &str, count: usize) -> Vec<String> {
        let (cron, after) = (cron(fields, zone).unwrap(), after.parse::<Timestamp>().unwrap().as_millisecond());
        let times = std::iter::successors(cron.next_after(after), |&time| cron.next_after(time)).take(count);
        times.map(|time| Timestamp::from_millisecond(time).unwrap().strftime("%y-%m-%d %H:%M").to_string()).collect()
    }

    #[test]
    fn steps_restart_in_each_hour() {
        assert_eq!(runs("*/25 * * * *", "UTC", "2026-01-05T17:25:00Z", 2), ["26-01-05 17:50", "26-01-05 18:00"]);
        assert_eq!(runs("10/40 * * * *", "UTC", "2026-01-05T17:10:30Z", 2), ["26-01-05 17:50", "26-01-05 18:10"]);
    }

    #[test]
    fn either_restricted_day_field_matches() {
        let found = runs("0 0 7 * fri-sat", "UTC", "2026-01-05T17:00:00Z", 3);
        assert_eq!(found, ["26-01-07 00:00", "26-01-09 00:00", "26-01-10 00:00"]);
    }

    #[test]
    fn finds_last_days_and_leap_days() {
        assert_eq!(runs("0 0 L * *", "UTC", "2026-02-01T00:00:00Z", 2), ["26-02-28 00:00", "26-03-31 00:00"]);
        assert_eq!(runs("0 0 * JUL 1L", "UTC", "2026-02-01T00:00:00Z", 1), ["26-07-27 00:00"]);
        assert_eq!(runs("0 0 29 2 *", "Europe/London", "2026-02-01T00:00:00Z", 1), ["28-02-29 00:00"]);
        assert!(runs("0 0 30 2 *", "UTC", "2026-02-01T00:00:00Z", 1).is_empty());
    }

    #[test]
    fn a_repeated_time_runs_twice_and_a_skipped_one_never() {
        let autumn = runs("30 1 * * *", "America/Los_Angeles", "2026-11-01T00:00:00Z", 3);
        assert_eq!(autumn, ["26-11-01 08:30", "26-11-01 09:30", "26-11-02 09:30"]);
        let spring = runs("30 2 * * *", "America/Los_Angeles", "2026-03-07T00:00:00Z", 2);
        assert_eq!(spring, ["26-03-07 10:30", "26-03-09 09:30"]);
    }

    #[test]
    fn refuses_what_is_out_of_range() {
        for fields in ["60 * * * *", "* 24 * * *", "* * 0 * *", "* * * 13 *", "* * * * 7", "*/0 * * * *", "1, * * * *"]
        {
            assert!(cron(fields, "UTC").is_none(), "{fields}");
        }
    }
}
