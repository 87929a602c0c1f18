//! Which queries Snowflake refreshes from the values that the dynamic table already holds.

use lagline_engine::plan::{AggregateCall, Node, WindowCall, WindowFunction};
use lagline_engine::{DataType, Expr, ExprKind, Plan, TimestampKind, Volatility};

use super::expression::{pinned_column, plain_column};
use crate::column::is_text;

const REUSED_AGGREGATES: &str = "AVG BOOLAND_AGG BOOLOR_AGG BOOLXOR_AGG CORR COUNT COUNT_IF COVAR_POP COVAR_SAMP KURTOSIS \
    MAX MIN SKEW STDDEV STDDEV_POP STDDEV_SAMP SUM VARIANCE VARIANCE_POP VARIANCE_SAMP VAR_POP VAR_SAMP";

/// A top-level GROUP BY, DISTINCT or QUALIFY ... = 1 of a form that Snowflake documents as reusing what is stored.
pub(super) fn reusing_operator(mut plan: &Plan) -> Option<&Plan> {
    let mut selected = Vec::from_iter(0..plan.types.len());
    let mut pinned = None;
    loop {
        match &plan.node {
            Node::With => {}
            Node::Project { expressions } => {
                selected = selected.iter().filter_map(|&column| plain_column(&expressions[column])).collect();
            }
            Node::Filter { predicate } if predicate.volatility() == Volatility::Immutable => {
                pinned = pinned_column(predicate).filter(|_| mentions_one(predicate));
            }
            Node::Aggregate { keys, calls } => {
                // Snowflake adds hidden columns for what is not selected, but none of text.
                let is_stored = |(column, &data_type): (usize, _)| selected.contains(&column) || !is_text(data_type);
                let fits = keys.iter().all(has_one_form) && calls.iter().all(is_reused);
                return (fits && !keys.is_empty() && plan.types.iter().enumerate().all(is_stored)).then_some(plan);
            }
            Node::First { .. } => return Some(plan),
            Node::Window { calls, .. } => {
                let is_ranked = matches!(&calls[..], [call] if is_rank(call)) && pinned == Some(plan.types.len() - 1);
                return is_ranked.then_some(plan);
            }
            _ => return None,
        }
        plan = plan.inputs.last()?;
    }
}

fn mentions_one(predicate: &Expr) -> bool {
    let mut found = false;
    predicate
        .walk(&mut |part| found |= matches!(&part.kind, ExprKind::Literal(value) if value.as_integer() == Some(1)));
    found
}

fn has_one_form(key: &Expr) -> bool {
    !key.data_type.is_semi_structured() && !matches!(key.data_type, DataType::Timestamp { kind: TimestampKind::Tz, .. })
}

fn is_reused(call: &AggregateCall) -> bool {
    let name = call.function.name;
    !call.distinct && (name.starts_with("REGR_") || REUSED_AGGREGATES.split_whitespace().any(|known| known == name))
}

fn is_rank(call: &WindowCall) -> bool {
    let ranks = ["ROW_NUMBER", "RANK", "DENSE_RANK"];
    matches!(&call.function, WindowFunction::Positional { function, .. } if ranks.contains(&function.name))
}
