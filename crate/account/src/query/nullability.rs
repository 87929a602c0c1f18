//! Which columns of a query can never be NULL, as a driver is told.

use lagline_engine::plan::{JoinKind, Node};
use lagline_engine::{Expr, ExprKind, Plan, Value};

use super::{Input, Reader};

/// True for a column that is NOT NULL in its table and meets no outer join, for a constant, and for a count.
pub fn never_null(reader: &Reader, plan: &Plan) -> Vec<bool> {
    let input = |index: usize| never_null(reader, &plan.inputs[index]);
    let of_expression = |expression: &Expr, columns: &[bool]| match &expression.kind {
        ExprKind::Column(column) => columns.get(*column) == Some(&true),
        ExprKind::Literal(value) => *value != Value::Null,
        _ => false,
    };
    let over_input = |expressions: &[Expr]| {
        let columns = input(0);
        Vec::from_iter(expressions.iter().map(|it| of_expression(it, &columns)))
    };
    let mut known: Vec<bool> = match &plan.node {
        Node::Scan { source, columns, .. } => match reader.inputs.get(*source) {
            Some(Input::Snapshot { table, .. } | Input::Uncommitted(table)) => {
                let declared = &reader.world.objects.table(*table).columns;
                columns.iter().map(|&column| declared.get(column).is_some_and(|it| it.not_null)).collect()
            }
            _ => Vec::new(),
        },
        Node::Values { rows } => {
            (0..plan.types.len()).map(|column| rows.iter().all(|row| of_expression(&row[column], &[]))).collect()
        }
        Node::Project { expressions } => over_input(expressions),
        Node::Aggregate { keys, calls } => {
            over_input(keys).into_iter().chain(calls.iter().map(|call| call.function.name == "COUNT")).collect()
        }
        Node::Join { kind, .. } => {
            let side = |index, may_lack: bool| input(index).into_iter().map(move |it| it && !may_lack);
            let left = side(0, matches!(kind, JoinKind::Right | JoinKind::Full));
            left.chain(side(1, matches!(kind, JoinKind::Left | JoinKind::Full))).collect()
        }
        Node::UnionAll => {
            let both = |one: Vec<bool>, other: Vec<bool>| one.into_iter().zip(other).map(|(a, b)| a && b).collect();
            (0..plan.inputs.len()).map(input).reduce(both).unwrap_or_default()
        }
        // These pass on their first input's columns, and may add some.
        Node::Filter { .. }
        | Node::First { .. }
        | Node::Sort { .. }
        | Node::Limit { .. }
        | Node::Window { .. }
        | Node::Subquery { .. }
        | Node::AsOf(_) => input(0),
        _ => Vec::new(),
    };
    known.resize(plan.types.len(), false);
    known
}
