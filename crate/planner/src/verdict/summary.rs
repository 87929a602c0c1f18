//! Which columns an aggregate or a window function goes into.

use lagline_engine::plan::Node;
use lagline_engine::{Expr, functions};

use crate::tree::{ColumnSet, Forest, Tree, columns_of};

/// One answer for each column of the result.
pub fn columns(forest: &Forest) -> Vec<bool> {
    let mut found = ColumnSet::new();
    forest.parts.values().chain([&forest.root]).for_each(|part| gather(&part.tree, forest, &mut found));
    forest.root.outputs.iter().map(|slot| found.contains(&slot.id)).collect()
}

fn gather(tree: &Tree, forest: &Forest, found: &mut ColumnSet) {
    for input in &tree.inputs {
        gather(input, forest, found);
    }
    note_own(tree, forest, found);
}

#[inline(never)]
fn note_own(tree: &Tree, forest: &Forest, found: &mut ColumnSet) {
    for (place, slot) in tree.defines.iter().enumerate() {
        let reads = |expr: &Expr| !found.is_empty() && !columns_of([expr]).is_disjoint(found);
        let is_summary = match &tree.node {
            Node::Project { expressions } => reads(&expressions[place]),
            Node::Window { .. } => true,
            Node::Aggregate { keys, calls } => match place.checked_sub(keys.len()).map(|place| &calls[place]) {
                None => reads(&keys[place]),
                // It only stands for a key.
                Some(call) if call.function.name == "ANY_VALUE" => {
                    reads(&call.arguments[0]) || !keys.contains(&functions::comparable(call.arguments[0].clone()))
                }
                Some(_) => true,
            },
            Node::UnionAll | Node::Recursive => tree.inputs.iter().any(|arm| found.contains(&arm.defines[place].id)),
            Node::Shared { part, .. } => found.contains(&forest.parts[part].outputs[place].id),
            Node::Flatten(flatten) => reads(&flatten.input),
            _ => false,
        };
        if is_summary {
            found.insert(slot.id);
        }
    }
}
