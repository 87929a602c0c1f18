//! Lists the expressions in a plan's node, without those of its inputs.

use crate::Expr;
use crate::plan::{AggregateCall, Frame, Node, RangeBound, SubqueryKind, WindowCall, WindowFunction};

/// Used once for shared and once for mutable references.
macro_rules! expression_lists {
    ($list:ident, $iter:ident $(, $mutable:tt)?) => {
        impl Node {
            pub fn $list(&$($mutable)? self) -> Vec<&$($mutable)? Expr> {
                match self {
                    Node::Values { rows } => rows.$iter().flatten().collect(),
                    Node::Filter { predicate } => vec![predicate],
                    Node::Project { expressions } => expressions.$iter().collect(),
                    Node::Join { keys, residual, .. } => {
                        let sides = keys.$iter().flat_map(|key| [&$($mutable)? key.left, &$($mutable)? key.right]);
                        sides.chain(residual).collect()
                    }
                    Node::AsOf(join) => {
                        let sides = join.keys.$iter().flat_map(|key| [&$($mutable)? key.left, &$($mutable)? key.right]);
                        sides.chain([&$($mutable)? join.left, &$($mutable)? join.right]).collect()
                    }
                    Node::Aggregate { keys, calls } => {
                        keys.$iter().chain(calls.$iter().flat_map(AggregateCall::$list)).collect()
                    }
                    Node::Window { partition, order, calls } => {
                        let keys = partition.$iter().chain(order.$iter().map(|key| &$($mutable)? key.expr));
                        keys.chain(calls.$iter().flat_map(WindowCall::$list)).collect()
                    }
                    Node::First { partition, order } => {
                        partition.$iter().chain(order.$iter().map(|key| &$($mutable)? key.expr)).collect()
                    }
                    Node::TableFunction { arguments, partition, order, .. } => {
                        let keys = partition.$iter().chain(order.$iter().map(|key| &$($mutable)? key.expr));
                        arguments.$iter().chain(keys).collect()
                    }
                    Node::Flatten(flatten) => vec![&$($mutable)? flatten.input],
                    Node::Sort { keys } => keys.$iter().map(|key| &$($mutable)? key.expr).collect(),
                    Node::Subquery { kind: SubqueryKind::In { tested }, .. } => tested.$iter().collect(),
                    Node::Lookup { keys, probes } => keys.$iter().chain(probes).collect(),
                    Node::Scan { .. }
                    | Node::Generate { .. }
                    | Node::UnionAll
                    | Node::With
                    | Node::Shared { .. }
                    | Node::Limit { .. }
                    | Node::Subquery { .. }
                    | Node::Recursive
                    | Node::WorkingTable => Vec::new(),
                }
            }
        }

        impl AggregateCall {
            pub fn $list(&$($mutable)? self) -> Vec<&$($mutable)? Expr> {
                self.arguments.$iter().chain(self.order.$iter().map(|key| &$($mutable)? key.expr)).collect()
            }
        }

        impl WindowCall {
            fn $list(&$($mutable)? self) -> Vec<&$($mutable)? Expr> {
                let mut all = match &$($mutable)? self.function {
                    WindowFunction::Aggregate(aggregate) => aggregate.$list(),
                    WindowFunction::Positional { arguments, .. } => arguments.$iter().collect(),
                };
                if let Frame::Range { start, end } = &$($mutable)? self.frame {
                    for bound in [start, end] {
                        if let Some(RangeBound::Value(expr)) = bound {
                            all.push(expr);
                        }
                    }
                }
                all
            }
        }
    };
}
expression_lists!(expressions, iter);
expression_lists!(expressions_mut, iter_mut, mut);
