//! Joins.

use lagline_engine::plan::{JoinKey, JoinKind};
use lagline_engine::{Expr, OperatorReport};

use super::expression::computing;
use super::group::count_groups;
use super::{Estimate, Estimator};
use crate::column::{ColumnProfile, Layout};
use crate::locality::{prunes, touched_values};
use crate::relation::{Changes, Relation};
use crate::work::{Activity, Work};

/// One input, with what the join makes of it.
struct Side {
    input: Estimate,
    keys: Vec<ColumnProfile>,
    /// Its rows for each value of the keys.
    repeats: f64,
    /// Its rows stay without a match.
    is_outer: bool,
}

impl Estimator<'_> {
    pub(super) fn join(
        &self,
        kind: JoinKind,
        keys: &[JoinKey],
        residual: Option<&Expr>,
        report: &OperatorReport,
        [left, right]: [Estimate; 2],
    ) -> Estimate {
        let side = |input: Estimate, keys: Vec<ColumnProfile>, outer| Side {
            repeats: input.output.rows / count_groups(&keys, &input.output, None).max(1.0),
            is_outer: kind == JoinKind::Full || kind == outer,
            input,
            keys,
        };
        let left_keys = self.profiles(keys.iter().map(|key| &key.left), &left.output);
        let right_keys = self.profiles(keys.iter().map(|key| &key.right), &right.output);
        let (left, right) = (side(left, left_keys, JoinKind::Left), side(right, right_keys, JoinKind::Right));
        let is_left_larger = left.rows() >= right.rows();
        let (large, small) = if is_left_larger { (&left, &right) } else { (&right, &left) };
        let rows = output_rows(large, small, report.total as f64);

        // The smaller side is hashed, and its keys prune the scan of the larger.
        let scanned = match large.is_outer {
            true => 1.0,
            false => self.assumptions.share_holding(&large.input.output, &large.keys, |key| small.keys[key].distinct),
        };
        let columns = [left.columns(is_left_larger), right.columns(!is_left_larger)].concat();
        let pairs = (large.rows() * scanned * small.repeats).max(rows);
        let checking = computing(
            residual,
            if keys.is_empty() { pairs.min(rows * small.input.output.sample) } else { pairs },
            &columns,
        );
        let full =
            large.input.full.times(scanned) + small.input.full + matching(large.rows() * scanned, small.rows(), small);

        let mut incremental = left.input.incremental + right.input.incremental;
        let mut changes = Changes::default();
        for (changed, other) in [(large, small), (small, large)] {
            let own = changed.input.output.changes;
            if own.rows() > 0.0 {
                let share = (own.rows() / changed.rows().max(1.0)).min(2.0);
                incremental += (self.finding_matches(changed, other) + checking.times(share)).unmeasured();
                changes = changes.and(effect_of(changed, other, rows, std::ptr::eq(changed, large)));
            }
        }
        let lies_apart = !large.keys.iter().any(prunes);
        let output = Relation { rows, columns, changes, lies_apart, ..large.input.output.clone() };
        Estimate { output, full: full + checking, incremental, reads_tables: false }
    }

    /// Joining one side's changes with the whole of the other.
    fn finding_matches(&self, changed: &Side, other: &Side) -> Work {
        let touched = |key: usize| touched_values(&changed.keys[key], &changed.input.output);
        let scanned = self.assumptions.share_holding(&other.input.output, &other.keys, touched);
        let rows = changed.input.output.changes.rows();
        let found = (rows * other.repeats).min(other.rows());
        let share = found / other.rows().max(1.0);
        let work =
            other.input.full.pruned(scanned.max(share), share) + matching(rows.max(found), rows.min(found), other);
        if !other.is_outer {
            return work;
        }
        // The rows that gain or lose their last match take a second look at both sides.
        let own = self.assumptions.share_holding(&changed.input.output, &changed.keys, touched);
        work + work + changed.input.full.pruned(own, (rows / changed.rows().max(1.0)).min(1.0))
    }
}

impl Side {
    fn rows(&self) -> f64 {
        self.input.output.rows
    }

    fn is_unique(&self) -> bool {
        !self.keys.is_empty() && self.repeats < 1.5
    }

    /// The output is in the order of the side that probes.
    fn columns(&self, probes: bool) -> Vec<ColumnProfile> {
        let placed = |it: &ColumnProfile| ColumnProfile {
            layout: if probes { it.layout } else { Layout::Scattered },
            ..it.clone()
        };
        self.input.output.columns.iter().map(placed).collect()
    }
}

fn matching(probes: f64, entries: f64, hashed: &Side) -> Work {
    Work::hashing(Activity::Joining, probes + entries, hashed.keys.len(), entries, hashed.input.output.width())
}

/// Samples are made to match each other, so a joined row stands for as many as the row that refers to the other does.
fn output_rows(large: &Side, small: &Side, in_sample: f64) -> f64 {
    let referring = match (large.is_unique(), small.is_unique()) {
        (true, _) => small,
        (false, false) if small.input.output.weight() > large.input.output.weight() => small,
        (false, _) => large,
    };
    let from = &referring.input.output;
    let has_sample = large.input.output.sample > 0.0 && small.input.output.sample > 0.0;
    let matched = if has_sample { in_sample * from.weight() } else { from.rows * small.rows().min(1.0) };
    match [large, small].into_iter().find(|side| side.is_outer) {
        Some(outer) if outer.input.output.sample > 0.0 => in_sample * outer.input.output.weight(),
        Some(outer) => outer.rows(),
        None => matched,
    }
}

/// What one side's changes do to an output of so many rows.
fn effect_of(changed: &Side, other: &Side, rows: f64, probes: bool) -> Changes {
    let mut changes = changed.input.output.changes;
    if !probes && changed.is_unique() {
        // Nothing refers to a new key yet.
        changes.inserted = changes.inserted.min(changes.deleted);
    }
    changes.is_scattered |= !probes && !other.keys.iter().any(prunes);
    changes.times(rows / changed.rows().max(1.0))
}
