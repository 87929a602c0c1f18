//! From the tree as written to the plan that runs: filters move down, joins get keys and an order, and columns that
//! nothing reads are dropped.

mod first;
mod joins;
mod lower;
mod parts;
mod pushdown;

pub use parts::lower;

use lagline_engine::plan::Node;
use lagline_engine::{Plan, Result};

use crate::tree::Tree;

/// Moves filters, orders joins and finds their keys. The columns keep their ids.
pub fn rearrange(tree: Tree) -> Result<Tree> {
    pushdown::push(tree, Vec::new())
}

/// For a plan whose rows have no order.
pub fn drop_sorts(plan: &mut Plan) {
    plan.inputs.iter_mut().for_each(drop_sorts);
    if let Node::Sort { .. } = plan.node {
        *plan = plan.inputs.remove(0);
    }
}
