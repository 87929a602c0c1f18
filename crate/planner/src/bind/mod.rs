//! Resolves the names and types in sqlparser's trees and builds a [`Tree`] that says what the text says, in the order
//! in which it says it. Along the way it notes the constructs that decide how a query can be refreshed.

mod aggregate;
mod call;
mod cte;
mod deferred;
mod definition;
mod dml;
mod expression;
mod from;
mod hierarchy;
mod join;
mod lambda;
mod marked_join;
mod merge;
mod name;
mod operator;
mod pivot;
mod policy;
mod query;
mod routine;
mod scope;
mod search;
mod select;
mod set_operation;
mod star;
mod subquery;
mod table;
mod table_function;
mod view;
mod window;

pub use deferred::Deferred;
pub use scope::{Column, Relation, Scope};

use lagline_engine::{DataType, Error, Expr, Plan, Result, Span};
use lagline_syntax::Source as Text;

use crate::tree::{Forest, Part, Slot, Tree, column_id};
use crate::verdict::{Construct, Noted};
use crate::{Catalog, optimize};

/// Bounds on recursion, so that binding, optimising and running all fit the half megabyte of stack that a
/// browser gives a worker.
const DEPTH_MAX: usize = 500;
/// A term in a chain of operators counts one, and takes under a kilobyte.
const DEPTH_OF_EXPRESSION: usize = 5;
const DEPTH_OF_QUERY: usize = 6;
const TREE_HEIGHT_MAX: usize = 300;
/// How many expressions a statement may grow by, beyond one for each byte of its text, through views and stars,
/// and through aliases and functions that are used more than once.
const GROWTH_MAX: usize = 1_000_000;
/// Finding a column takes time in proportion to their number.
const COLUMNS_MAX: usize = 5_000;
/// What a table or a query counts for against that.
const SIZE_OF_RELATION: usize = 20;

pub struct Binder<'c> {
    pub catalog: &'c mut dyn Catalog,
    pub noted: Vec<Noted>,
    columns_made: usize,
    depth: usize,
    size_left: usize,
    definitions: definition::Definitions,
    views: view::Views,
}

impl<'c> Binder<'c> {
    pub fn new(catalog: &'c mut dyn Catalog, text: &Text) -> Binder<'c> {
        let (noted, definitions, views) = Default::default();
        Binder {
            catalog,
            noted,
            columns_made: 0,
            depth: 0,
            size_left: GROWTH_MAX + text.text().len(),
            definitions,
            views,
        }
    }

    /// The optimised plan that computes `expressions` over `tree`.
    pub fn finish(&mut self, tree: Tree, expressions: Vec<Expr>) -> Result<Plan> {
        optimize::lower(rearranged(self.forest(tree, expressions))?)
    }

    /// All that computing `expressions` over `tree` takes, as it was written.
    pub fn forest(&mut self, tree: Tree, expressions: Vec<Expr>) -> Forest {
        let (tree, outputs) = self.compute(tree, expressions);
        Forest::new(Part { tree, outputs }, &self.definitions.parts)
    }

    pub fn skip_columns(&mut self, count: usize) {
        self.columns_made += count;
    }

    fn slot(&mut self, data_type: DataType) -> Slot {
        Slot { id: self.new_id(), data_type }
    }

    fn new_id(&mut self) -> usize {
        self.columns_made += 1;
        self.columns_made
    }

    fn slots_for(&mut self, expressions: &[Expr]) -> Vec<Slot> {
        expressions.iter().map(|expr| self.slot(expr.data_type)).collect()
    }

    /// Puts a projection of exactly `expressions` on top.
    fn project(&mut self, tree: Tree, expressions: Vec<Expr>) -> Tree {
        let slots = self.slots_for(&expressions);
        tree.project(expressions, slots)
    }

    /// Makes a column of each expression that is not a column of the tree already. No two share a column,
    /// since grouping sets and PIVOT tell columns apart by their ids.
    fn compute(&mut self, tree: Tree, expressions: Vec<Expr>) -> (Tree, Vec<Slot>) {
        let mut unclaimed = tree.outputs();
        let (mut slots, mut computed, mut defines) = (Vec::new(), Vec::new(), Vec::new());
        for expr in expressions {
            if let Some(id) = column_id(&expr).filter(|id| unclaimed.remove(id)) {
                slots.push(Slot { id, data_type: expr.data_type });
            } else {
                let slot = self.slot(expr.data_type);
                slots.push(slot);
                defines.push(slot);
                computed.push(expr);
            }
        }
        (if computed.is_empty() { tree } else { tree.project(computed, defines) }, slots)
    }

    fn note(&mut self, construct: Construct, span: Span) {
        self.noted.push(Noted { construct, span });
    }

    fn spend(&mut self, size: usize) -> Result<()> {
        let too_large = || Error::limit("The statement is too large once its views, CTEs and aliases are expanded.");
        self.definitions.count(size);
        self.size_left = self.size_left.checked_sub(size).ok_or_else(too_large)?;
        Ok(())
    }

    /// Runs `bind` so many levels further down.
    fn nested<T>(&mut self, levels: usize, bind: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth + levels > DEPTH_MAX {
            return Err(too_deep());
        }
        self.depth += levels;
        let result = bind(self);
        self.depth -= levels;
        result
    }

    /// Another use of an expression, counted against the bounds.
    fn copy(&mut self, expr: &Expr) -> Result<Expr> {
        self.spend(size(expr))?;
        self.nested(height(expr), |_| Ok(expr.clone()))
    }

    /// Another use of a tree, counted against the bounds. Its columns keep their ids, so the two must stay in
    /// different arms of a union.
    fn copy_tree(&mut self, tree: &Tree) -> Result<Tree> {
        self.spend(size_of_tree(tree))?;
        Ok(tree.clone())
    }
}

fn size_of_tree(tree: &Tree) -> usize {
    let mut total = 0;
    tree.walk(&mut |part| total += SIZE_OF_RELATION + part.node.expressions().into_iter().map(size).sum::<usize>());
    total
}

fn size(expr: &Expr) -> usize {
    1 + expr.arguments.iter().map(size).sum::<usize>()
}

fn height(expr: &Expr) -> usize {
    1 + expr.arguments.iter().map(height).max().unwrap_or(0)
}

/// Casts and rewrites make an expression taller than its text.
fn within_height(expr: Expr) -> Result<Expr> {
    if height(&expr) > DEPTH_MAX { Err(too_deep()) } else { Ok(expr) }
}

pub fn check_height(tree: &Tree) -> Result<()> {
    if tree.height > TREE_HEIGHT_MAX { Err(too_deep().at(tree.span)) } else { Ok(()) }
}

/// The optimiser recurses, and can add to a tree's height.
pub fn rearranged(mut forest: Forest) -> Result<Forest> {
    for Part { tree, .. } in forest.parts.values_mut().chain([&mut forest.root]) {
        check_height(tree)?;
        *tree = optimize::rearrange(std::mem::replace(tree, Tree::unit()))?;
        check_height(tree)?;
    }
    Ok(forest)
}

fn check_width(clause: &str, columns: usize) -> Result<()> {
    if columns > COLUMNS_MAX {
        return Err(Error::limit(format!("{clause} can have at most {COLUMNS_MAX} columns.")));
    }
    Ok(())
}

fn too_deep() -> Error {
    Error::limit("The statement is nested too deeply once its views, CTEs and aliases are expanded.")
}

/// Fails on the first clause that is present: sqlparser reads those of every dialect.
fn refuse_present(clauses: &[(bool, &str)]) -> Result<()> {
    clauses.iter().find(|(present, _)| *present).map_or(Ok(()), |(_, name)| Err(Error::unsupported(name)))
}
