//! Moves each predicate as near to the scans as it can go without changing a result or raising a new error.

use lagline_engine::plan::{JoinKind, Node};
use lagline_engine::{Expr, ExprKind, Result, Volatility, functions};

use super::{first, joins};
use crate::predicate::{conjuncts, equality_between, reads_only};
use crate::tree::{ColumnSet, Tree, column_id, columns_of};

/// Optimises `tree` and applies `predicates` to its output. An earlier predicate may guard a later one.
pub fn push(mut tree: Tree, mut predicates: Vec<Expr>) -> Result<Tree> {
    match tree.node {
        Node::Filter { predicate } if predicate.volatility() != Volatility::Random => {
            let mut all = conjuncts(predicate);
            all.extend(predicates);
            push(tree.inputs.remove(0), all)
        }
        Node::Filter { predicate } => {
            let (steady, random) = conjuncts(predicate).into_iter().partition(|part| !is_random(part));
            let input = push(tree.inputs.remove(0), steady)?;
            place(place(input, random)?, predicates)
        }
        Node::Join { kind: JoinKind::Inner, .. } => joins::inner(tree, predicates),
        Node::Join { .. } => joins::outer(tree, predicates),
        Node::Window { .. } => {
            let tree = first::from_row_number(tree, &mut predicates);
            through(tree, predicates)
        }
        _ => through(tree, predicates),
    }
}

/// Sends down the predicates that mean the same below this node, and keeps the others above it.
fn through(tree: Tree, predicates: Vec<Expr>) -> Result<Tree> {
    let mut below = vec![Vec::new(); tree.inputs.len()];
    let mut above = Vec::new();
    if !predicates.is_empty() {
        let outputs = tree.outputs();
        for predicate in predicates {
            let guarded = !above.is_empty() && functions::can_fail(&predicate);
            let translated = (!guarded && reads_only(&predicate, &outputs)).then(|| translate(&tree, &predicate));
            match translated.flatten() {
                Some(each) => below.iter_mut().zip(each).for_each(|(list, predicate)| list.push(predicate)),
                None => above.push(predicate),
            }
        }
    }
    let Tree { node, inputs, defines, span, .. } = tree;
    let mut pushed = Vec::with_capacity(inputs.len());
    for (input, predicates) in inputs.into_iter().zip(below) {
        pushed.push(push(input, predicates)?);
    }
    place(Tree::new(node, pushed, defines, span), above)
}

/// The predicate as each of the first inputs would have it, if it can pass this node.
fn translate(tree: &Tree, predicate: &Expr) -> Option<Vec<Expr>> {
    // Filtering first would change which rows get which values of SEQ4() or of a seeded RANDOM().
    if tree.inputs.is_empty() || tree.node.expressions().into_iter().any(is_random) {
        return None;
    }
    let immutable = predicate.volatility() == Volatility::Immutable;
    let infallible = !functions::can_fail(predicate);
    let read = columns_of([predicate]);
    let unchanged = || vec![predicate.clone()];
    match &tree.node {
        Node::Project { expressions } => Some(vec![substitute(predicate, tree, expressions)?]),
        Node::Aggregate { keys, .. } if immutable && !keys.is_empty() => Some(vec![substitute(predicate, tree, keys)?]),
        Node::UnionAll => tree.inputs.iter().map(|arm| for_arm(predicate, tree, arm)).collect(),
        Node::Window { partition, .. } | Node::First { partition, .. } if immutable => {
            read.is_subset(&partition.iter().filter_map(column_id).collect()).then(unchanged)
        }
        Node::Flatten(_) | Node::Subquery { .. } | Node::AsOf(_) if infallible => {
            read.is_subset(&tree.inputs[0].outputs()).then(unchanged)
        }
        Node::Sort { .. } => Some(unchanged()),
        _ => None,
    }
}

/// Replaces the columns that `tree` defines with their definitions, unless that would compute something twice.
fn substitute(predicate: &Expr, tree: &Tree, definitions: &[Expr]) -> Option<Expr> {
    let mut substituted = predicate.clone();
    let mut possible = true;
    substituted.rewrite(&mut |part| {
        let Some(position) = tree.defines.iter().position(|slot| Some(slot.id) == column_id(part)) else { return };
        match definitions.get(position) {
            Some(definition) if matches!(definition.kind, ExprKind::Column(_) | ExprKind::Literal(_)) => {
                *part = definition.clone();
            }
            _ => possible = false,
        }
    });
    possible.then_some(substituted)
}

/// The predicate in terms of the columns that one arm of a union gives, if it can get below that arm's projection.
/// The arm must keep the projection on top, so a filter cannot stay there.
fn for_arm(predicate: &Expr, union: &Tree, arm: &Tree) -> Option<Expr> {
    let columns: Vec<Expr> = arm.defines.iter().map(|slot| slot.read()).collect();
    let renamed = substitute(predicate, union, &columns)?;
    translate(arm, &renamed).map(|_| renamed)
}

/// Puts the predicates directly above `tree`. Equalities with an outer query's columns become an index look-up.
pub fn place(mut tree: Tree, mut predicates: Vec<Expr>) -> Result<Tree> {
    if predicates.is_empty() {
        return Ok(tree);
    }
    let outputs = tree.outputs();
    let outer: ColumnSet = &columns_of(&predicates) - &outputs;
    if !outer.is_empty() && is_self_contained(&tree) {
        let found = joins::take_keys(&mut predicates, |predicate| {
            Ok(equality_between(predicate, &outputs, &outer)?.filter(|key| !key.nulls_match))
        })?;
        if !found.is_empty() {
            let (keys, probes) = found.into_iter().map(|key| (key.left, key.right)).unzip();
            let span = tree.span;
            tree = tree.filter_by(joins::take_movable(&mut predicates, &outputs))?;
            tree = tree.then(Node::Lookup { keys, probes }, Vec::new(), span);
        }
    }
    tree.filter_by(predicates)
}

fn is_self_contained(tree: &Tree) -> bool {
    tree.outer_columns().is_empty() && tree.find(&|part| part.node == Node::WorkingTable).is_none()
}

fn is_random(expr: &Expr) -> bool {
    expr.volatility() == Volatility::Random
}
