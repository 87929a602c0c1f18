//! Following one change from its source to every table downstream.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use lagline_engine::{Error, Result};

use super::ledger::{Deliveries, Passage};
use super::routes::{Route, Routes};
use crate::Account;
use crate::api::{Hop, Trace, Waits};
use crate::catalog::ObjectId;

#[derive(Clone, Copy)]
pub(super) struct Change {
    pub time: i64,
    pub committed: i64,
}

/// A source, then the tables downstream, each after those that it reads. A route that leads back is left out.
pub(super) struct Itinerary<'a> {
    pub tables: Vec<Rc<str>>,
    /// For each table: the routes into it, and the position of the table that each leaves.
    inward: Vec<Vec<(usize, &'a Route<'a>)>>,
}

pub(super) struct Journey {
    /// For each table of the itinerary, unless the change does not go there.
    pub stops: Vec<Option<Stop>>,
    /// Changes that the source committed up to this time share its refreshes and runs.
    pub same_until: i64,
}

#[derive(Clone, Copy)]
pub(super) struct Stop {
    via: Option<(usize, ObjectId)>,
    pub arrived: Option<i64>,
    changed: bool,
    pub waits: Waits,
}

impl Account {
    /// Follows the first change to a table that happened at or after `time`, or else the latest.
    pub fn trace(&self, table: &str, time: Option<i64>) -> Result<Trace> {
        let name = self.ledger_name(self.find_relation_by_text(table)?);
        let routes = self.routes();
        let deliveries = routes.sources.get(&name).into_iter().flatten();
        let change = match time {
            Some(time) => deliveries.filter_map(|it| it.first_from(time)).min_by_key(|change| change.time),
            None => deliveries.map(|it| it.change(it.count - 1, it.rows - 1)).max_by_key(|change| change.committed),
        };
        let change = change.ok_or_else(|| {
            let when = if time.is_some() { " from that time on" } else { "" };
            Error::usage(format!("No change has entered the pipeline at {name}{when}."))
                .with_hint("Name a table that a feed, a channel or your own statements write to.")
        })?;
        let itinerary = routes.itinerary(&name);
        let hop = |(table, stop): (&Rc<str>, Option<Stop>)| {
            let Stop { via, arrived, changed, waits } = stop?;
            let (from, writer) = via?;
            Some(Hop {
                name: table.to_string(),
                from: itinerary.tables[from].to_string(),
                task: self.tasks.contains_key(&writer).then(|| self.catalog.full_name(writer)),
                arrived,
                changed: changed && arrived.is_some(),
                waits: arrived.map(|_| waits),
            })
        };
        let hops = itinerary.tables.iter().zip(itinerary.follow(change).stops).filter_map(hop).collect();
        Ok(Trace { name: name.to_string(), time: change.time, committed: change.committed, hops })
    }
}

impl Deliveries {
    /// The changes of a commit are taken to be evenly spaced, as a feed's are.
    pub fn change(&self, index: i64, row: u64) -> Change {
        let [oldest, newest] = self.ages;
        let since_first = (oldest - newest) as f64 * row as f64 / (self.rows - 1).max(1) as f64;
        Change { time: self.commit(index) - oldest + since_first.round() as i64, committed: self.commit(index) }
    }

    fn first_from(&self, time: i64) -> Option<Change> {
        let index = Some(self.count_until(time + self.ages[1] - 1)).filter(|&index| index < self.count)?;
        (0..self.rows).map(|row| self.change(index, row)).find(|change| change.time >= time)
    }
}

impl Routes<'_> {
    pub fn itinerary(&self, source: &Rc<str>) -> Itinerary<'_> {
        let onward = |table: &Rc<str>| self.onward.get(table).into_iter().flatten();
        let (mut tables, mut seen) = (Vec::new(), BTreeSet::from([source]));
        let mut path = vec![(source, onward(source))];
        while let Some((table, routes)) = path.last_mut() {
            match routes.rfind(|route| seen.insert(&route.to)) {
                Some(route) => path.push((&route.to, onward(&route.to))),
                None => {
                    tables.push(table.clone());
                    path.pop();
                }
            }
        }
        tables.reverse();

        let positions: BTreeMap<&Rc<str>, usize> = tables.iter().zip(0..).collect();
        let mut inward = vec![Vec::new(); tables.len()];
        for (from, table) in tables.iter().enumerate() {
            for route in onward(table).filter(|route| positions[&route.to] > from) {
                inward[positions[&route.to]].push((from, route));
            }
        }
        Itinerary { tables, inward }
    }
}

impl Itinerary<'_> {
    /// Where paths meet, a change has arrived once it has come by all of them.
    pub fn follow(&self, change: Change) -> Journey {
        let waits = Waits { delivery: change.committed - change.time, ..Waits::default() };
        let mut stops = vec![Some(Stop { via: None, arrived: Some(change.committed), changed: true, waits })];
        for inward in &self.inward[1..] {
            let ways = inward.iter().filter_map(|&(from, route)| route.carry(from, stops[from]?));
            let changed = ways.clone().any(|stop| stop.changed);
            let slowest = ways.max_by_key(|stop| stop.arrived.unwrap_or(i64::MAX));
            stops.push(slowest.map(|stop| Stop { changed, ..stop }));
        }
        let first_routes = self.inward.iter().flatten().filter(|(from, _)| *from == 0);
        let same_until = first_routes.filter_map(|(_, route)| match route.leg(change.committed) {
            _ if change.committed < route.since => Some(route.since - 1),
            leg => leg.map(|&(read, _)| read),
        });
        Journey { stops, same_until: same_until.min().unwrap_or(i64::MAX) }
    }
}

impl<'a> Route<'a> {
    fn leg(&self, committed: i64) -> Option<&(i64, &'a Passage)> {
        self.legs.get(self.legs.partition_point(|&(read, _)| read < committed))
    }

    fn carry(&self, from: usize, stop: Stop) -> Option<Stop> {
        if !stop.changed || stop.arrived.is_some_and(|arrived| arrived < self.since) {
            return None;
        }
        let via = Some((from, self.writer));
        let Some((ready, &(_, passage))) = stop.arrived.and_then(|ready| Some((ready, self.leg(ready)?))) else {
            return Some(Stop { via, arrived: None, ..stop });
        };
        let (mut waits, began) = (stop.waits, passage.began.max(ready));
        waits.schedule += began - ready;
        waits.run += passage.end - began;
        for stall in &passage.stalls {
            let [from, resumed, to] = [stall.from, stall.resumed, stall.to].map(|time| time.max(began));
            waits.resume += resumed - from;
            waits.queue += to - resumed;
            waits.run -= to - from;
        }
        Some(Stop { via, arrived: Some(passage.end), changed: passage.inserted + passage.deleted > 0, waits })
    }
}
