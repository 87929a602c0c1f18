//! Parts of an expression that need an operator of their own: aggregates, windows, subqueries, and random values
//! that must be drawn once. The expression reads a column, and the operator waits here until its clause is built.

use std::cell::RefCell;

use lagline_engine::plan::{Node, SubqueryKind};
use lagline_engine::{Error, Expr, ExprKind, Result, Span, Volatility, functions};

use super::{Binder, Scope, TREE_HEIGHT_MAX, check_height, too_deep};
use crate::predicate::{conjuncts, operator};
use crate::tree::{ColumnSet, Slot, Tree, columns_of};

/// The waiting operators of one SELECT, each a tree without its first input, and each after those that it reads.
/// An `Aggregate` holds either one call, or as its keys the arguments of one GROUPING.
#[derive(Default)]
pub struct Deferred(RefCell<Vec<Tree>>);

impl Deferred {
    pub fn push(&self, operator: Tree) {
        self.0.borrow_mut().push(operator);
    }

    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    pub fn holds(&self, test: fn(&Node) -> bool) -> bool {
        self.0.borrow().iter().any(|operator| test(&operator.node))
    }

    pub fn take(&self, test: fn(&Node) -> bool) -> Vec<Tree> {
        self.0.borrow_mut().extract_if(.., |operator| test(&operator.node)).collect()
    }

    /// Whether `expr` depends on a waiting operator that passes `test`.
    pub fn feeds(&self, expr: &Expr, test: fn(&Node) -> bool) -> bool {
        let needed = self.closure(columns_of([expr]));
        self.0.borrow().iter().any(|operator| test(&operator.node) && defines_any(operator, &needed))
    }

    pub fn try_for_each_expression(&self, visit: impl FnMut(&mut Expr) -> Result<()>) -> Result<()> {
        self.0.borrow_mut().iter_mut().flat_map(Tree::expressions_mut).try_for_each(visit)
    }

    /// Puts on `tree` the subqueries and random values that `readers` need.
    pub fn attach<'e>(&self, tree: Tree, readers: impl IntoIterator<Item = &'e Expr>) -> Result<Tree> {
        if self.is_empty() {
            return Ok(tree);
        }
        self.attach_columns(tree, columns_of(readers))
    }

    /// Filters `tree`. The parts that need no waiting operator go first, so that subqueries run for fewer rows;
    /// but one that can fail keeps its guards, unless a join may need it as a key.
    pub fn filter(&self, tree: Tree, predicate: Option<Expr>) -> Result<Tree> {
        let parts = predicate.into_iter().flat_map(conjuncts);
        if self.is_empty() {
            return tree.filter_by(parts.collect());
        }
        let may_be_key = |part: &Expr| {
            operator(part) == Some("=") && part.arguments.iter().all(|side| !columns_of([side]).is_empty())
        };
        let (late, early): (Vec<_>, _) =
            parts.partition(|part| self.feeds(part, |_| true) || functions::can_fail(part) && !may_be_key(part));
        self.attach(tree.filter_by(early)?, &late)?.filter_by(late)
    }

    /// Puts on `tree` what the waiting operators that pass `test` need, and hands those over.
    pub fn prepare(&self, tree: Tree, test: fn(&Node) -> bool) -> Result<(Tree, Vec<Tree>)> {
        let waiting = self.0.borrow();
        let read = waiting.iter().filter(|operator| test(&operator.node)).flat_map(Tree::outer_columns).collect();
        drop(waiting);
        Ok((self.attach_columns(tree, read)?, self.take(test)))
    }

    pub fn attach_columns(&self, mut tree: Tree, columns: ColumnSet) -> Result<Tree> {
        let needed = self.closure(columns);
        for operator in self.0.borrow_mut().extract_if(.., |operator| defines_any(operator, &needed)) {
            tree = match operator.node {
                Node::Aggregate { .. } => return Err(misplaced("An aggregate function", operator.span)),
                Node::Window { .. } => return Err(misplaced("A window function", operator.span)),
                _ => stack(operator, tree),
            };
            check_height(&tree)?;
        }
        Ok(tree)
    }

    /// Makes `expr` draw the waiting random values itself, for a place that has no operators to do it.
    pub fn put_back(&self, mut expr: Expr) -> Result<Expr> {
        let (mut slots, mut values) = (Vec::new(), Vec::new());
        for operator in self.take(|_| true) {
            let Node::Project { expressions } = operator.node else {
                let message = "A subquery, an aggregate or a window function is not allowed here.";
                return Err(Error::snowflake(message).at(operator.span));
            };
            slots.extend(operator.defines);
            values.extend(expressions);
        }
        if values.len() > TREE_HEIGHT_MAX {
            return Err(too_deep());
        }
        let ids = Vec::from_iter(slots.iter().map(|slot| slot.id));
        expr.bind_columns(&ids);
        for (position, mut value) in values.into_iter().enumerate().rev() {
            value.bind_columns(&ids[..position]);
            let (data_type, span) = (expr.data_type, expr.span);
            expr = Expr::new(ExprKind::Let, vec![value, expr], data_type).at(span);
        }
        Ok(expr)
    }

    /// `columns`, and those that their operators read in turn.
    pub fn closure(&self, mut columns: ColumnSet) -> ColumnSet {
        for operator in self.0.borrow().iter().rev() {
            if defines_any(operator, &columns) {
                columns.extend(operator.outer_columns());
            }
        }
        columns
    }
}

pub fn is_aggregate(node: &Node) -> bool {
    matches!(node, Node::Aggregate { .. })
}

pub fn is_window(node: &Node) -> bool {
    matches!(node, Node::Window { .. })
}

fn defines_any(operator: &Tree, columns: &ColumnSet) -> bool {
    let lateral = matches!(operator.node, Node::Subquery { kind: SubqueryKind::Lateral { .. }, .. });
    let defines = if lateral { &operator.inputs[operator.inputs.len() - 1].defines } else { &operator.defines };
    defines.iter().any(|slot| columns.contains(&slot.id))
}

/// Gives a waiting operator its first input. Projections that do not read each other become one.
fn stack(mut operator: Tree, mut input: Tree) -> Tree {
    let independent = !defines_any(&input, &columns_of(operator.node.expressions()));
    if let (Node::Project { expressions: added }, Node::Project { expressions }, true) =
        (&mut operator.node, &mut input.node, independent)
    {
        expressions.append(added);
        input.defines.extend(operator.defines);
        return input;
    }
    operator.inputs.insert(0, input);
    Tree::new(operator.node, operator.inputs, operator.defines, operator.span)
}

fn misplaced(what: &str, span: Span) -> Error {
    Error::snowflake(format!("{what} is not allowed here.")).at(span).with_hint(
        "Aggregates belong in the select list, HAVING, QUALIFY or ORDER BY, and windows in the select list, QUALIFY \
         or ORDER BY. Neither can be nested in its own kind.",
    )
}

impl Binder<'_> {
    /// The column of a waiting aggregate or window call. Equal calls share one.
    pub(super) fn defer_call(&mut self, node: Node, slot: Slot, span: Span, scope: &Scope) -> Expr {
        let steady = node.expressions().iter().all(|expr| expr.volatility() != Volatility::Random);
        let waiting = scope.deferred.0.borrow();
        let equal = waiting.iter().find(|operator| steady && operator.node == node).map(|operator| operator.defines[0]);
        drop(waiting);
        if equal.is_none() {
            scope.deferred.push(Tree::new(node, Vec::new(), vec![slot], span));
        }
        equal.unwrap_or(slot).read().at(span)
    }

    /// An expression that gives the same value wherever it is copied to within a row.
    pub(super) fn draw_once(&mut self, expr: Expr, scope: &Scope) -> Expr {
        if expr.volatility() != Volatility::Random {
            return expr;
        }
        let (slot, span) = (self.slot(expr.data_type), expr.span);
        scope.deferred.push(Tree::new(Node::Project { expressions: vec![expr] }, Vec::new(), vec![slot], span));
        slot.read().at(span)
    }
}
