//! Notes what a query groups, partitions and orders its rows by.

use lagline_engine::aggregates;
use lagline_syntax::ast::{Expr, SelectItem};

use crate::facts::{Evidence, Kind};
use crate::relation::{Grain, Relation, Scope, Term};
use crate::walker::{Grouping, Purpose, Walker};
use crate::written::last_part;

/// How many of the periods that a window is ordered by should have rows from the start.
const PERIODS: f64 = 10.0;

impl Walker<'_> {
    /// Those of a GROUP BY or an ORDER BY, where a number stands for a column of the result.
    pub fn keys<'a>(&mut self, written: impl Iterator<Item = &'a Expr>, scope: &Scope, result: &Relation) -> Vec<Term> {
        let key = |written| {
            let term = self.expression(written, scope);
            let position = term.literal.as_ref().and_then(|it| it.parse::<usize>().ok()?.checked_sub(1));
            position.and_then(|position| result.columns.get(position)).map_or(term, |column| column.term.clone())
        };
        written.map(key).collect()
    }

    /// Those of GROUP BY ALL. Only a plain call can hide an aggregate behind a source's column, as MAX does.
    pub fn keys_of_all(&self, items: &[SelectItem], result: &Relation) -> Vec<Term> {
        let is_aggregate = |item: &SelectItem| match item {
            SelectItem::UnnamedExpr(Expr::Function(call))
            | SelectItem::ExprWithAlias { expr: Expr::Function(call), .. } => {
                last_part(&call.name).is_some_and(|name| aggregates::exists(&name))
            }
            _ => false,
        };
        let is_key = |position: usize| items.len() != result.columns.len() || !is_aggregate(&items[position]);
        result
            .columns
            .iter()
            .enumerate()
            .filter(|(position, _)| is_key(*position))
            .map(|it| it.1.term.clone())
            .collect()
    }

    pub fn group_by(&mut self, keys: &[Term], purpose: Purpose, scope: &Scope) {
        // Rounding makes a moment repeat by itself.
        let keys = Vec::from_iter(keys.iter().filter(|key| key.literal.is_none() && key.rounding == 0.0));
        let columns = keys.iter().map(|key| (key.slot, grain_in(scope, key))).collect();
        self.groupings.push(Grouping { columns, purpose, is_of_stream: keys.iter().any(|key| key.is_of_stream) });
    }

    pub fn order_by(&mut self, key: &Term) {
        self.knowledge.learn(key.slot, Kind::Number, Evidence::Faint);
        let facts = self.knowledge.edit(key.slot);
        facts.is_ordered |= key.rounding == 0.0;
        facts.history = facts.history.max(PERIODS * key.rounding);
    }

    /// For the columns of a SELECT, whose groupings are those from `first` on.
    pub fn set_grains(&mut self, result: &mut Relation, scope: &Scope, first: usize, is_distinct: bool) {
        // A key of an id and a name leaves the id repeated, unless its source has it once.
        let merges = |grouping: &&Grouping| match grouping.purpose {
            Purpose::Compare => is_distinct && grouping.columns.len() == 1,
            Purpose::Deduplicate => true,
            Purpose::Aggregate => {
                grouping.columns.len() == 1
                    || grouping.columns.iter().all(|it| self.knowledge.of(it.0).kind != Kind::Text)
            }
        };
        let merged = Vec::from_iter(self.groupings[first..].iter().filter(merges).flat_map(|it| &it.columns));
        for term in result.columns.iter_mut().map(|column| &mut column.term) {
            term.grain = if merged.iter().any(|it| it.0 == term.slot) { Grain::Merged } else { grain_in(scope, term) };
        }
    }
}

fn grain_in(scope: &Scope, term: &Term) -> Grain {
    if term.grain == Grain::Source && scope.sources.len() > 1 { Grain::Joined } else { term.grain }
}
