//! A running warehouse's clusters, and the work that shares them.

use lagline_cost::{Billing, Execution, Load, Spread, finish_times, share_time};

use super::config::WarehouseConfig;
use crate::clock::{Clock, Event};
use crate::duration::MINUTE;

/// How long a cluster stays after it was last needed, under the standard and the economy policy.
const SPARE_CLUSTER_STAYS: [i64; 2] = [2 * MINUTE, 6 * MINUTE];
/// The economy policy starts a cluster only for this much work.
const ECONOMY_BACKLOG: f64 = 6.0 * MINUTE as f64;

#[derive(Clone, Default)]
pub struct Capacity {
    /// Zero while the warehouse is suspended.
    pub clusters: usize,
    /// When all of them were last needed.
    needed_at: i64,
    running: Vec<Running>,
    /// The time as of which the loads and the spread stand.
    as_of: i64,
    spread: Spread,
    /// Since then: the error of the work, and how it is billed. Absent without work.
    busy: Option<(f64, Billing)>,
}

#[derive(Clone, Copy)]
struct Running {
    /// Booked for `end`.
    holder: Event,
    load: Load,
    error: f64,
    end: i64,
    /// It is cut short then.
    deadline: i64,
}

impl Capacity {
    /// To be called before anything changes.
    pub(super) fn catch_up(&mut self, now: i64) {
        let passed = (now - std::mem::replace(&mut self.as_of, now)) as f64;
        match self.busy {
            Some((error, billing)) => self.spread.add_work(passed, error, billing),
            None => self.spread.add_pause(passed),
        }
        let mut loads = self.loads();
        share_time(&mut loads, self.clusters, passed);
        self.running.iter_mut().zip(loads).for_each(|(running, load)| running.load = load);
        self.running.retain(|running| running.end > now);
    }

    /// `extra` is time besides the execution's own in which the holder keeps its slot.
    pub(super) fn start(&mut self, holder: Event, execution: Execution, extra: i64, deadline: i64) {
        self.stop(holder);
        let load = Load { parallel: execution.parallel(), fixed: execution.fixed + extra as f64 };
        self.running.push(Running { holder, load, error: execution.error, end: i64::MAX, deadline });
    }

    pub(super) fn stop(&mut self, holder: Event) {
        self.running.retain(|running| running.holder != holder);
    }

    /// Starts and stops clusters for so many statements. Gives when a spare one is to stop.
    pub(super) fn scale(&mut self, config: &WarehouseConfig, now: i64, statements: usize) -> Option<i64> {
        let needed = statements.div_ceil(config.concurrency).clamp(config.min_clusters, config.max_clusters);
        let backlog: f64 = self.running.iter().map(|running| running.load.parallel).sum();
        let stays = SPARE_CLUSTER_STAYS[usize::from(config.is_economical)];
        let may_grow = !config.is_economical || backlog >= ECONOMY_BACKLOG * self.clusters as f64;
        if needed > self.clusters && may_grow
            || needed < self.clusters && now >= self.needed_at + stays && self.needed_at != i64::MAX
        {
            self.clusters = needed;
        }
        self.clusters = self.clusters.clamp(config.min_clusters, config.max_clusters);
        self.needed_at = if needed >= self.clusters { i64::MAX } else { self.needed_at.min(now) };
        (needed < self.clusters).then(|| self.needed_at + stays)
    }

    /// Moves the end of each load to where the present sharing puts it.
    pub(super) fn book_ends(&mut self, clock: &mut Clock) {
        let times = finish_times(&self.loads(), self.clusters);
        for (running, time) in self.running.iter_mut().zip(times) {
            let end = (clock.now() + time.round() as i64).min(running.deadline);
            if std::mem::replace(&mut running.end, end) != end {
                clock.book(running.holder, end);
            }
        }
    }

    /// Notes how the time from now on is billed, if there is work.
    pub(super) fn set_busy(&mut self, billing: Option<Billing>) {
        let error = self.running.iter().map(|running| running.error).fold(1.0, f64::max);
        self.busy = billing.map(|billing| (error, billing));
    }

    /// The credits that the warehouse may have cost below and above the estimate.
    pub fn spread(&self, now: i64) -> [f64; 2] {
        let mut ahead = self.clone();
        ahead.catch_up(now);
        ahead.spread.credits()
    }

    fn loads(&self) -> Vec<Load> {
        self.running.iter().map(|running| running.load).collect()
    }
}
