//! What only the whole tree can tell: how its operators stack, what its joins compare, whether it has a key.

use lagline_engine::plan::{JoinKind, Node};
use lagline_engine::{Expr, Span, functions};

use crate::predicate::{conjuncts, equality_between};
use crate::tree::{Slot, Tree, columns_of};

/// The first place of each finding, in the tree as it was written.
#[derive(Default)]
pub struct Shape {
    pub aggregate_without_keys: Option<Span>,
    pub aggregate_with_keys: Option<Span>,
    pub inner_join_without_equality: Option<Span>,
    pub outer_join_without_equality: Option<Span>,
    /// An operator that keeps state, over one of another kind: their names, and the upper one's place.
    pub stacked: Option<(&'static str, &'static str, Span)>,
}

impl Shape {
    pub fn of(tree: &Tree) -> Shape {
        let mut shape = Shape::default();
        tree.walk(&mut |tree| shape.inspect(tree));
        shape
    }

    fn inspect(&mut self, tree: &Tree) {
        let finding = match &tree.node {
            Node::Aggregate { keys, .. } if keys.is_empty() => Some(&mut self.aggregate_without_keys),
            Node::Aggregate { .. } => Some(&mut self.aggregate_with_keys),
            Node::Join { kind: JoinKind::Inner, residual: Some(condition), .. } => {
                (comparisons(condition, tree).1 > 0).then_some(&mut self.inner_join_without_equality)
            }
            Node::Join { kind: JoinKind::Inner, .. } => None,
            Node::Join { residual, .. } => {
                let (equalities, others) = residual.as_ref().map_or((0, 0), |condition| comparisons(condition, tree));
                (equalities == 0 || others > 0).then_some(&mut self.outer_join_without_equality)
            }
            Node::Filter { predicate } if matches!(tree.inputs[0].node, Node::Join { residual: None, .. }) => {
                (comparisons(predicate, &tree.inputs[0]).1 > 0).then_some(&mut self.inner_join_without_equality)
            }
            _ => None,
        };
        if let Some(finding) = finding {
            finding.get_or_insert(tree.span);
        }
        if let Some(upper) = stateful_kind(tree).filter(|_| self.stacked.is_none()) {
            let lower = tree.find(&|part| stateful_kind(part).is_some_and(|kind| kind != upper));
            self.stacked = lower.and_then(stateful_kind).map(|lower| (upper, lower, tree.span));
        }
    }
}

/// Of the parts of `condition` that read both sides of `join`: how many are equalities, and how many are not.
fn comparisons(condition: &Expr, join: &Tree) -> (usize, usize) {
    let (left, right) = (join.inputs[0].outputs(), join.inputs[1].outputs());
    let mut across = conjuncts(condition.clone());
    across.retain(|part| [&left, &right].iter().all(|side| !columns_of([part]).is_disjoint(side)));
    let equalities = across.iter().filter(|part| matches!(equality_between(part, &left, &right), Ok(Some(_)))).count();
    (equalities, across.len() - equalities)
}

fn stateful_kind(tree: &Tree) -> Option<&'static str> {
    match &tree.node {
        Node::Join { .. } | Node::AsOf(_) => Some("a join"),
        Node::Window { .. } => Some("a window function"),
        Node::Aggregate { calls, .. } if calls.iter().all(|call| call.function.name == "ANY_VALUE") => Some("DISTINCT"),
        Node::Aggregate { .. } => Some("GROUP BY"),
        _ => None,
    }
}

/// Where `outputs` hold the keys of the grouping, or of the `First`, that the optimised tree ends in, if they hold all.
pub fn unique_key(mut tree: &Tree, outputs: &[Slot]) -> Option<Vec<usize>> {
    type Shown = Vec<(usize, Expr)>;
    let mut shown: Shown = outputs.iter().map(|slot| slot.read()).enumerate().collect();
    let definitions_shown = |shown: &Shown, slots: &[Slot], definitions: &[Expr]| -> Shown {
        let position = |slot: &Slot| Some(shown.iter().find(|(_, expr)| *expr == slot.read())?.0);
        let pairs = slots.iter().zip(definitions);
        pairs.filter_map(|(slot, definition)| Some((position(slot)?, definition.clone()))).collect()
    };
    let keys = loop {
        match &tree.node {
            Node::Project { expressions } => shown.extend(definitions_shown(&shown, &tree.defines, expressions)),
            Node::Filter { .. } | Node::Sort { .. } | Node::Limit { .. } | Node::Window { .. } => {}
            Node::First { partition, .. } => break partition,
            Node::Aggregate { keys, calls } => {
                let (key_slots, call_slots) = tree.defines.split_at(keys.len());
                let representatives =
                    calls.iter().zip(call_slots).filter(|(call, _)| call.function.name == "ANY_VALUE");
                let (slots, values): (Vec<_>, Vec<_>) =
                    representatives.map(|(call, slot)| (*slot, call.arguments[0].clone())).unzip();
                shown =
                    [definitions_shown(&shown, key_slots, keys), definitions_shown(&shown, &slots, &values)].concat();
                break keys;
            }
            _ => return None,
        }
        tree = &tree.inputs[0];
    };
    let position =
        |key: &Expr| Some(shown.iter().find(|(_, expr)| expr == key || functions::comparable(expr.clone()) == *key)?.0);
    keys.iter().map(position).collect::<Option<_>>().filter(|_| !keys.is_empty())
}
