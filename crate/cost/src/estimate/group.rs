//! GROUP BY, DISTINCT, windows and the first row of each partition.

use lagline_engine::plan::{AggregateCall, Node};
use lagline_engine::{Expr, OperatorReport, Plan};

use super::expression::{computing, plain_column};
use super::{Estimate, Estimator};
use crate::column::{ColumnProfile, Layout, domain_of, is_text};
use crate::locality::{touched_groups, touched_values};
use crate::relation::{Changes, Relation};
use crate::work::{Activity, Work};

const ACCUMULATOR_BYTES: f64 = 8.0;

impl Estimator<'_> {
    pub(super) fn aggregate(
        &self,
        plan: &Plan,
        key_expressions: &[Expr],
        calls: &[AggregateCall],
        report: &OperatorReport,
        input: Estimate,
    ) -> Estimate {
        let from = &input.output;
        let keys = self.profiles(key_expressions, from);
        let groups = count_groups(&keys, from, Some(report.total as f64));
        let key_width: f64 = keys.iter().map(|key| key.width).sum();
        let arguments = || calls.iter().flat_map(|call| &call.arguments);

        let mut own = computing(key_expressions.iter().chain(arguments()), from.rows, &from.columns);
        own += Work::accumulating(from.rows, calls.len());
        if !keys.is_empty() {
            let width = key_width + calls.len() as f64 * ACCUMULATOR_BYTES;
            own += Work::hashing(Activity::Grouping, from.rows, keys.len(), groups, width);
        }
        for call in calls {
            let values = if keeps_values(call) { self.profiles(&call.arguments, from) } else { continue };
            let width = key_width + values.iter().map(|it| it.width).sum::<f64>();
            // A value mostly stays within one group.
            let entries = count_groups(&values, from, None).max(groups);
            own += match call.distinct {
                true => Work::hashing(Activity::Grouping, from.rows, keys.len() + values.len(), entries, width),
                false => Work::sorting(from.rows, from.rows / groups.max(1.0), width).unmeasured(),
            };
        }
        let mut grouped = self.grouped(&keys, groups, own, self.reuses(plan), input);
        grouped.output.columns = keys;
        let reads_table = matches!(plan.inputs[0].node, Node::Scan { source, .. } if !self.sources.is_stream(source));
        if key_expressions.is_empty() && reads_table && calls.iter().all(is_in_metadata) {
            grouped.full = Work::default();
        }
        grouped
    }

    pub(super) fn first(&self, plan: &Plan, partition: &[Expr], report: &OperatorReport, input: Estimate) -> Estimate {
        let from = &input.output;
        let keys = self.profiles(partition, from);
        let groups = count_groups(&keys, from, Some(report.total as f64));
        let own = Work::hashing(Activity::Grouping, from.rows, keys.len(), groups, from.width()).unmeasured();
        let reuses = self.reuses(plan) && from.changes.deleted == 0.0;
        self.grouped(&keys, groups, own, reuses, input)
    }

    pub(super) fn window(&self, plan: &Plan, partition: &[Expr], calls: usize, input: Estimate) -> Estimate {
        let from = input.output.clone();
        let keys = self.profiles(partition, &from);
        let groups = count_groups(&keys, &from, None).max(1.0);
        let own = Work::sorting(from.rows, from.rows / groups, from.width()) + Work::accumulating(from.rows, calls);
        let reuses = self.reuses(plan) && from.changes.deleted == 0.0;
        let mut grouped = self.grouped(&keys, groups, own.unmeasured(), reuses, input);

        // Every row of a touched partition is deleted and inserted again.
        let touched = grouped.output.changes;
        let again = if reuses { 0.0 } else { (touched.inserted * from.rows / groups - from.changes.inserted).max(0.0) };
        let changes = from.changes.and(Changes { inserted: again, deleted: again, ..touched });
        grouped.output = Relation { changes, ..from };
        grouped
    }

    /// One row for each group. A refresh does `own` work on the changed rows alone if it `reuses` what is stored.
    /// If not, it finds all the rows of the touched groups, and does the work on those.
    fn grouped(&self, keys: &[ColumnProfile], groups: f64, own: Work, reuses: bool, input: Estimate) -> Estimate {
        let from = &input.output;
        let touched = touched_groups(keys, from, groups);
        let mut incremental = input.incremental;
        if reuses {
            incremental += own.times((from.changes.rows() / from.rows.max(1.0)).min(2.0)).unmeasured();
        } else if touched > 0.0 {
            let share = (touched / groups.max(1.0)).min(1.0);
            let scanned = self.assumptions.share_holding(from, keys, |key| touched_values(&keys[key], from));
            incremental += input.full.pruned(scanned.max(share), share) + own.times(share);
        }
        let added =
            ((from.changes.inserted - from.changes.deleted) * groups / from.rows.max(1.0)).clamp(-touched, touched);
        let is_local = keys.iter().any(|key| key.layout != Layout::Scattered) && !from.changes.is_scattered;
        let changes = Changes {
            inserted: touched + added.min(0.0),
            deleted: touched - added.max(0.0),
            copied: 0.0,
            is_scattered: !is_local,
        };
        Estimate {
            full: input.full + own,
            incremental,
            output: Relation { rows: groups, changes, ..input.output },
            ..input
        }
    }
}

/// Whether the counts and bounds that Snowflake keeps of each micro-partition answer it for a whole table.
fn is_in_metadata(call: &AggregateCall) -> bool {
    let is_bounded = |it: &Expr| plain_column(it).is_some() && !is_text(it.data_type);
    !call.distinct && ["COUNT", "MIN", "MAX"].contains(&call.function.name) && call.arguments.iter().all(is_bounded)
}

/// Whether an aggregate must hold its input, rather than a running figure.
fn keeps_values(call: &AggregateCall) -> bool {
    let name = call.function.name;
    call.distinct || ["MEDIAN", "MODE", "LISTAGG", "ARRAY_AGG"].contains(&name) || name.starts_with("PERCENTILE")
}

/// The real groups that some keys make, given those that they made of the sample, if that is known.
pub(super) fn count_groups(keys: &[ColumnProfile], input: &Relation, in_sample: Option<f64>) -> f64 {
    if let Some(count) = in_sample.filter(|_| input.is_whole || keys.is_empty()) {
        return count;
    }
    let identifying = keys.iter().filter(|key| key.identifies).map(|key| key.distinct).reduce(f64::max);
    let most = identifying.unwrap_or_else(|| keys.iter().map(|key| key.distinct).product());
    // Keys often go together, as a city does with its state, and only the sample shows that.
    let growth: f64 = keys.iter().map(|key| key.growth).product();
    let shown = in_sample.map_or(f64::INFINITY, |count| domain_of(count, input.sample) * growth);
    shown.min(most).min(input.rows).max(in_sample.unwrap_or(0.0))
}
