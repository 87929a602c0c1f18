//! What can go wrong with a MERGE: source rows that share a key, and effects that pile up when it is repeated.

use lagline_engine::plan::Node;
use lagline_engine::{Expr, Result, Span};

use super::unique::{ScanKeys, is_unique};
use crate::optimize::rearrange;
use crate::predicate::{conjuncts, equality_between, fixed_by, operator};
use crate::tree::{ColumnSet, Tree, columns_of};

const ACCUMULATING: &[&str] = &["+", "-", "*", "/", "||", "CONCAT", "ARRAY_APPEND", "ARRAY_PREPEND", "ARRAY_CAT"];

/// A MERGE with its names bound, and its source apart from its target.
pub struct BoundMerge {
    pub(crate) source: Tree,
    /// The target's names, and what reads each.
    pub(crate) target: Vec<(String, Expr)>,
    pub(crate) on: Expr,
    pub(crate) clauses: Vec<BoundClause>,
}

pub(crate) struct BoundClause {
    pub condition: Option<Expr>,
    pub effect: Effect,
    pub span: Span,
}

pub(crate) enum Effect {
    /// The position of each column that it sets, and the value.
    Update(Vec<(usize, Expr)>),
    Delete,
    /// The positions of the columns that it gives values.
    Insert(Vec<usize>),
}

/// Why running a MERGE twice over the same source rows differs from running it once.
pub enum Repeat {
    /// An update adds to this column's own value.
    Accumulates(String, Span),
    /// An insert leaves out this column, by which ON would find the row again.
    LosesKey(String, Span),
}

impl BoundMerge {
    /// Whether nothing keeps two source rows from meeting on one target row, one of them to update it.
    pub fn may_meet_twice(&self, keys: ScanKeys) -> Result<bool> {
        let matched = self.clauses.iter().filter(|clause| !matches!(clause.effect, Effect::Insert(_)));
        let mut known = Vec::from_iter(self.key_pairs()?.into_iter().map(|(source, _)| source));
        if known.is_empty() || !matched.clone().any(|clause| matches!(clause.effect, Effect::Update(_))) {
            return Ok(false);
        }
        let required = |clause: &BoundClause| clause.condition.clone().map(conjuncts).unwrap_or_default();
        let shared = matched.map(required).reduce(|mut all, own| {
            all.retain(|part| own.contains(part));
            all
        });
        known.extend(conjuncts(self.on.clone()).iter().chain(shared.iter().flatten()).map(fixed_by));
        Ok(!is_unique(&rearrange(self.source.clone())?, known, keys))
    }

    pub fn repeat_hazard(&self) -> Result<Option<Repeat>> {
        let keys = self.key_pairs()?;
        Ok(self.clauses.iter().find_map(|clause| match &clause.effect {
            Effect::Update(values) if !self.is_guarded(clause) => {
                let (position, _) =
                    values.iter().find(|(position, value)| accumulates(value, &self.target[*position].1))?;
                Some(Repeat::Accumulates(self.target[*position].0.clone(), clause.span))
            }
            Effect::Insert(given) => {
                let read = columns_of(keys.iter().map(|(_, target)| target));
                let omitted = (0..self.target.len()).filter(|position| !given.contains(position));
                let (name, _) = omitted.map(|it| &self.target[it]).find(|(_, it)| columns_of([it]).is_subset(&read))?;
                Some(Repeat::LosesKey(name.clone(), clause.span))
            }
            _ => None,
        }))
    }

    /// Whether it picks among a key's rows in the target, as one that keeps old versions picks the current.
    pub fn keeps_history(&self) -> bool {
        let (_, target) = self.sides();
        let closing = self.clauses.iter().filter(|it| matches!(it.effect, Effect::Update(_)));
        let conditions = closing.filter_map(|it| it.condition.clone()).chain([self.on.clone()]).flat_map(conjuncts);
        conditions.map(|part| columns_of([&part])).any(|read| !read.is_empty() && read.is_subset(&target))
    }

    /// A source that is written out as rows is the caller's own argument, as in a counter.
    pub fn reads_tables(&self) -> bool {
        self.source.find(&|tree| matches!(tree.node, Node::Scan { .. } | Node::Shared { .. })).is_some()
    }

    fn sides(&self) -> (ColumnSet, ColumnSet) {
        (self.source.outputs(), columns_of(self.target.iter().map(|(_, column)| column)))
    }

    /// What ON equates: of the source, and of the target.
    fn key_pairs(&self) -> Result<Vec<(Expr, Expr)>> {
        let (source, target) = self.sides();
        let keys = conjuncts(self.on.clone()).into_iter().map(|part| equality_between(&part, &source, &target));
        keys.filter_map(Result::transpose).map(|key| key.map(|key| (key.left, key.right))).collect()
    }

    /// A condition that compares the two rows, such as their times, can tell a repeat.
    fn is_guarded(&self, clause: &BoundClause) -> bool {
        let (source, target) = self.sides();
        let read = columns_of(&clause.condition);
        !read.is_disjoint(&source) && !read.is_disjoint(&target)
    }
}

fn accumulates(value: &Expr, column: &Expr) -> bool {
    if operator(value).is_some_and(|name| ACCUMULATING.contains(&name)) {
        return columns_of([column]).is_subset(&columns_of([value]));
    }
    value.arguments.iter().any(|argument| accumulates(argument, column))
}
