//! Dates and times that fall on both sides of every bound that a script sets, and on the bound itself.

use jiff::civil::DateTime;
use lagline_engine::DataType;

use crate::account::words;
use crate::clock::DAY;
use crate::facts::is_listed;
use crate::values::{INITIAL_ROWS, Inventor, Place, one_in};

/// The furthest that a value is moved, which keeps it within the years that SQL can spell.
const FURTHEST: f64 = 200.0 * 366.0 * DAY;
const SECONDS_A_DAY: i64 = 86_400;

impl Inventor<'_> {
    /// `own` is the time of the event.
    pub fn moment(&mut self, place: &Place, own: &str) -> String {
        let Place { facts, name, role, data_type, .. } = *place;
        let has_word = |list| words(name).iter().any(|word| is_listed(word, list));
        if matches!(data_type, DataType::Time { .. }) {
            return facts.around.map_or(own.into(), |_| format!("dateadd(minute, uniform(0, 1439, random()), {own})"));
        }
        // Rows must fall between the start of a period and its end.
        if facts.is_ranked && has_word("TO END UNTIL") && facts.around.is_none() {
            return format!("dateadd(year, 1, {own})");
        }
        // A task takes rows as they arrive, and a query by their time. They agree only if those orders are the same.
        let is_sorted = facts.is_ordered && !(role.is_grouped && data_type == DataType::Date);
        let keeps_order = is_sorted || facts.is_ranked && facts.lead == 0.0;
        let mut options = Vec::new();
        if let Some(bounds) = Bounds::of(&facts.dates, facts.has_ceiling) {
            if keeps_order && facts.around.is_none() {
                return bounds.in_order(&self.counter(name), data_type == DataType::Date);
            }
            options.push(bounds.at_random());
        }
        if let Some((early, late)) = facts.around {
            let (early, late) = ((1.5 * early).max(-FURTHEST), (1.5 * late).min(FURTHEST));
            if keeps_order && late <= 0.0 && options.is_empty() && data_type != DataType::Date {
                return self.history(name, -early);
            }
            // A bound at the present has rows a little before it and after it.
            let (early, late) = if late >= 0.0 { (early.min(-2.0 * DAY), late.max(2.0 * DAY)) } else { (early, 0.0) };
            options.push(between(early, late, "current_timestamp"));
        }
        if let Some(spread) = options.into_iter().reduce(|one, other| one_in(2, &one, &other)) {
            return one_in(4, own, &spread);
        }
        let history = if facts.is_ordered && !is_sorted { facts.history.max(30.0 * DAY) } else { facts.history };
        // The initial rows are delivered together, and a document's fields know only the time of that.
        let has_ties = own.starts_with("current_") || has_word("LOADED LOAD INGESTED INGEST INGESTION SYNCED RECEIVED");
        if is_sorted && data_type == DataType::Date {
            format!("dateadd(day, mod({}, 3650) - 3650, current_date)", self.counter(name))
        } else if history > 0.0 || is_sorted && has_ties {
            self.history(name, history)
        } else if facts.lead > 0.0 && !is_sorted {
            one_in(4, own, &between(-facts.lead.min(FURTHEST), 0.0, own))
        } else {
            own.into()
        }
    }

    /// The initial rows are spread over so many minutes up to now, in order. Later rows have the time of their event.
    fn history(&mut self, name: &str, minutes: f64) -> String {
        let step = (minutes.min(FURTHEST) / f64::from(INITIAL_ROWS)).ceil().max(1.0) as i64;
        let times = if step > 1 { format!("{step} * ") } else { String::new() };
        format!("dateadd(minute, {times}least({} - {INITIAL_ROWS}, 0), current_timestamp)", self.counter(name))
    }
}

/// At so many minutes from a moment.
fn between(early: f64, late: f64, moment: &str) -> String {
    let (unit, length) = if late - early > 7.0 * DAY { ("hour", 60.0) } else { ("minute", 1.0) };
    let [early, late] = [(early / length).floor() as i64, (late / length).ceil() as i64];
    format!("dateadd({unit}, uniform({early}, {late}, random()), {moment})")
}

/// The literal moments that a value is ranked against.
struct Bounds<'a> {
    first: &'a str,
    /// From the first to the last.
    seconds: i64,
    has_ceiling: bool,
}

impl<'a> Bounds<'a> {
    fn of(dates: &'a [String], has_ceiling: bool) -> Option<Bounds<'a>> {
        // A year such as 9999 stands for no bound at all.
        let parse = |date: &'a String| {
            let moment: DateTime = date.trim_matches('\'').parse().or_else(|_| date[1..11].parse()).ok()?;
            (1901..2200).contains(&moment.year()).then_some((moment, date))
        };
        let ((start, first), (end, _)) = (dates.iter().filter_map(parse).min()?, dates.iter().filter_map(parse).max()?);
        Some(Bounds { first, seconds: end.duration_since(start).as_secs(), has_ceiling })
    }

    fn at_random(&self) -> String {
        let span = self.seconds as f64 / 60.0;
        let margin = if span == 0.0 { 30.0 * DAY } else { (span / 5.0).ceil() };
        between(-margin, span + margin, &format!("{}::timestamp", self.first))
    }

    /// Each row is later than the one before, until the values pass a ceiling and start again.
    fn in_order(&self, counter: &str, is_date: bool) -> String {
        let (first, least) = (self.first, if is_date { SECONDS_A_DAY } else { 60 });
        // 480 divides a day's seconds, so the steps land on both bounds.
        let step = if is_date { least } else { (self.seconds / 480).max(least) };
        let within = self.seconds / step;
        let (before, period) = match (self.has_ceiling, within) {
            (true, 0) => (400, 500),
            (true, _) => (within / 8 + 1, within + within / 4 + 3),
            (false, _) => (30, if is_date { within + 3650 } else { 10_000_000 }),
        };
        format!("dateadd(second, (mod({counter}, {period}) - {before}) * {step}, {first}::timestamp)")
    }
}
