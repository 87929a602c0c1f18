//! The key that Snowflake derives for a query's result.

use std::collections::BTreeMap;

use lagline_engine::plan::Node;
use lagline_engine::{Expr, functions};

use crate::tree::{Forest, Slot, column_id};

/// Where the result holds the keys of the grouping, or of the `First`, that the optimised tree ends in, if it holds all.
pub fn unique_key(forest: &Forest) -> Option<Vec<usize>> {
    let mut tree = &forest.root.tree;
    let mut shown = Vec::from_iter(forest.root.outputs.iter().map(|slot| slot.read()));
    let keys = loop {
        match &tree.node {
            Node::Project { expressions } => replace(&mut shown, tree.defines.iter().zip(expressions)),
            Node::Filter { .. } | Node::Sort { .. } | Node::Limit { .. } | Node::Window { .. } => {}
            Node::Shared { part, .. } => {
                let part = &forest.parts[part];
                let outputs = Vec::from_iter(part.outputs.iter().map(|slot| slot.read()));
                replace(&mut shown, tree.defines.iter().zip(&outputs));
                tree = &part.tree;
                continue;
            }
            Node::First { partition, .. } => break partition,
            Node::Aggregate { keys, calls } => {
                let calls = tree.defines[keys.len()..].iter().zip(calls);
                let representatives = calls.filter(|(_, call)| call.function.name == "ANY_VALUE");
                let representatives = representatives.map(|(slot, call)| (slot, &call.arguments[0]));
                replace(&mut shown, tree.defines.iter().zip(keys).chain(representatives));
                break keys;
            }
            _ => return None,
        }
        tree = &tree.inputs[0];
    };
    let position =
        |key: &Expr| shown.iter().position(|expr| expr == key || functions::comparable(expr.clone()) == *key);
    keys.iter().map(position).collect::<Option<_>>().filter(|_| !keys.is_empty())
}

/// Puts in place of each plain column what defines it.
fn replace<'a>(shown: &mut [Expr], definitions: impl Iterator<Item = (&'a Slot, &'a Expr)>) {
    let definitions = BTreeMap::from_iter(definitions.map(|(slot, definition)| (slot.id, definition)));
    for expr in shown {
        if let Some(&definition) = column_id(expr).and_then(|id| definitions.get(&id)) {
            *expr = definition.clone();
        }
    }
}
