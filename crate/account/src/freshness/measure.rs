//! Freshness as statistics: the worst of all changes, and percentiles of an even sample.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::journey::{Change, Itinerary, Stop};
use super::ledger::Deliveries;
use crate::Account;
use crate::api::{Freshness, SourceChange, Waits};

/// Of each source's changes. With no more than this, the percentiles are exact.
const SAMPLE_SIZE: u64 = 2000;
/// Its multiples spread evenly over a stretch, so that a sample cannot fall in step with a schedule.
const GOLDEN_RATIO: f64 = 0.618_033_988_749_895;

#[derive(Default)]
struct Tally {
    /// How many changes took each time.
    arrived: BTreeMap<i64, f64>,
    /// The same for the age of those on their way.
    on_the_way: Vec<(i64, f64)>,
    waits: [f64; 5],
    changes: u64,
    waiting: Option<i64>,
    worst: Option<(i64, SourceChange)>,
}

type Tallies = BTreeMap<Rc<str>, Tally>;

impl Account {
    /// Covers the changes committed from `from` on, as far back as history is kept.
    pub fn freshness(&self, from: i64) -> Vec<Freshness> {
        let routes = self.routes();
        let mut tallies: Tallies =
            routes.onward.values().flatten().map(|it| (it.to.clone(), Tally::default())).collect();
        for (source, deliveries) in &routes.sources {
            let deliveries = Vec::from_iter(deliveries.iter().filter_map(|it| it.committed_from(from)));
            if !deliveries.is_empty() {
                let itinerary = routes.itinerary(source);
                self.tally_all(&mut tallies, &itinerary, &deliveries);
                self.tally_sample(&mut tallies, &itinerary, &deliveries);
            }
        }
        let tables = self.tables.keys().filter(|&&id| self.catalog.exists(id));
        let summary = |&id| {
            let name = self.catalog.full_name(id);
            Some(tallies.remove(name.as_str())?.summed_up(name, self.longest_lag(id, from)))
        };
        tables.filter_map(summary).collect()
    }

    /// Of the changes that travel together, the oldest takes longest, so it stands for them all.
    fn tally_all(&self, tallies: &mut Tallies, itinerary: &Itinerary, deliveries: &[Deliveries]) {
        for deliveries in deliveries {
            let mut index = 0;
            while index < deliveries.count {
                let change = deliveries.change(index, 0);
                let journey = itinerary.follow(change);
                let next = deliveries.count_until(journey.same_until).max(index + 1);
                visit(tallies, itinerary, journey.stops, &mut |tally, stop| {
                    let age = stop.arrived.unwrap_or(self.now) - change.time;
                    match stop.arrived {
                        Some(_) => tally.changes += (next - index) as u64 * deliveries.rows,
                        None => tally.waiting = tally.waiting.max(Some(age)),
                    }
                    if tally.worst.as_ref().is_none_or(|(worst, _)| age > *worst) {
                        tally.worst =
                            Some((age, SourceChange { name: itinerary.tables[0].to_string(), time: change.time }));
                    }
                });
                index = next;
            }
        }
    }

    fn tally_sample(&self, tallies: &mut Tallies, itinerary: &Itinerary, deliveries: &[Deliveries]) {
        let (changes, weight) = sample(deliveries);
        for change in changes {
            visit(tallies, itinerary, itinerary.follow(change).stops, &mut |tally, stop| {
                let Some(arrived) = stop.arrived else {
                    return tally.on_the_way.push((self.now - change.time, weight));
                };
                *tally.arrived.entry(arrived - change.time).or_default() += weight;
                let Waits { delivery, schedule, queue, resume, run } = stop.waits;
                for (sum, wait) in tally.waits.iter_mut().zip([delivery, schedule, queue, resume, run]) {
                    *sum += weight * wait as f64;
                }
            });
        }
    }
}

fn visit(
    tallies: &mut Tallies,
    itinerary: &Itinerary,
    stops: Vec<Option<Stop>>,
    note: &mut dyn FnMut(&mut Tally, Stop),
) {
    for (table, stop) in itinerary.tables.iter().zip(stops).skip(1) {
        if let (Some(tally), Some(stop)) = (tallies.get_mut(table), stop) {
            note(tally, stop);
        }
    }
}

/// Some changes, and how many each stands for.
fn sample(deliveries: &[Deliveries]) -> (Vec<Change>, f64) {
    let size_of = |it: &Deliveries| it.count as u64 * it.rows;
    let total: u64 = deliveries.iter().map(size_of).sum();
    let size = total.min(SAMPLE_SIZE);
    let weight = total as f64 / size as f64;
    let mut picks = (0..size).map(|n| ((n as f64 + (n as f64 * GOLDEN_RATIO).fract()) * weight) as u64).peekable();
    let (mut changes, mut passed) = (Vec::new(), 0);
    for it in deliveries {
        while let Some(pick) = picks.next_if(|&pick| pick < passed + size_of(it)) {
            changes.push(it.change(((pick - passed) / it.rows) as i64, (pick - passed) % it.rows));
        }
        passed += size_of(it);
    }
    (changes, weight)
}

impl Deliveries {
    fn committed_from(&self, time: i64) -> Option<Deliveries> {
        let skipped = self.count_until(time - 1);
        (skipped < self.count).then(|| Deliveries { first: self.commit(skipped), count: self.count - skipped, ..*self })
    }
}

impl Tally {
    fn summed_up(mut self, name: String, longest_lag: Option<i64>) -> Freshness {
        let longest = self.arrived.last_key_value().map(|(&longest, _)| longest);
        let arrivals: f64 = self.arrived.values().sum();
        let [delivery, schedule, queue, resume, run] = self.waits.map(|sum| (sum / arrivals).round() as i64);
        // A table that has stopped must not look fresh for what it once delivered.
        for (age, weight) in self.on_the_way.into_iter().filter(|&(age, _)| longest.is_some_and(|it| age > it)) {
            *self.arrived.entry(age).or_default() += weight;
        }
        let percentile = |share: f64| {
            let mut left = share * self.arrived.values().sum::<f64>();
            let mut times = self.arrived.iter().skip_while(|(_, weight)| {
                left -= **weight;
                left > 0.0
            });
            times.next().map(|(&time, _)| time)
        };
        let (worst, slowest) = self.worst.unzip();
        Freshness {
            name,
            changes: self.changes,
            median: percentile(0.5),
            p95: percentile(0.95),
            worst,
            longest_lag,
            waiting: self.waiting,
            waits: longest.map(|_| Waits { delivery, schedule, queue, resume, run }),
            slowest,
        }
    }
}
