//! FROM: its list of items, and each kind of table in it.

use lagline_engine::functions;
use lagline_engine::plan::{JoinKind, Node, SortKey};
use lagline_engine::{Error, Expr, Result, Span};
use lagline_syntax::ast;

use super::table_function::Written;
use super::{Binder, Column, Relation, SIZE_OF_RELATION, Scope, refuse_present};
use crate::tree::Tree;
use crate::verdict::Construct;

impl Binder<'_> {
    /// Joins the items to `first`, or to each other.
    pub(super) fn from(
        &mut self,
        first: Option<Relation>,
        items: &[ast::TableWithJoins],
        scope: &Scope,
    ) -> Result<Relation> {
        let mut joined = first;
        for item in items {
            joined = Some(self.list_item(joined, item, scope)?);
        }
        Ok(joined.unwrap_or_else(Relation::unit))
    }

    /// An item's joins continue from the items before it, so that their conditions and lateral tables can read those.
    /// That would change the meaning of a right or full join, so an item that has one is joined apart.
    fn list_item(&mut self, left: Option<Relation>, item: &ast::TableWithJoins, scope: &Scope) -> Result<Relation> {
        let span = scope.span_of(&item.relation);
        let (before, apart) = match item.joins.iter().any(super::join::keeps_right_rows) {
            true => (None, left),
            false => (left, None),
        };
        let start = before.as_ref().map_or(0, |before| before.columns.len());
        let table = self.factor(&item.relation, before.as_ref().map_or(&[], |before| &before.columns), scope)?;
        let mut joined = self.cross(before, table, span, scope)?;
        for join in &item.joins {
            joined = self.join(joined, start, join, scope)?;
        }
        self.cross(apart, joined, span, scope)
    }

    fn cross(&mut self, left: Option<Relation>, right: Relation, span: Span, scope: &Scope) -> Result<Relation> {
        let Some(left) = left else { return Ok(right) };
        let columns = super::join::side_by_side(left.columns, right.columns).map_err(|error| error.at(span))?;
        Ok(Relation { tree: self.join_trees(left.tree, right.tree, JoinKind::Inner, None, span, scope)?, columns })
    }

    /// One table. A lateral one can read the columns to its `left`.
    pub(super) fn factor(&mut self, factor: &ast::TableFactor, left: &[Column], scope: &Scope) -> Result<Relation> {
        let bound = self.nested(1, |binder| {
            binder.spend(SIZE_OF_RELATION)?;
            binder.factor_kind(factor, left, &Scope { aliases: &[], ..*scope })
        });
        bound.map_err(|error| if error.span.is_some() { error } else { error.at(scope.span_of(factor)) })
    }

    fn factor_kind(&mut self, factor: &ast::TableFactor, left: &[Column], scope: &Scope) -> Result<Relation> {
        use ast::TableFactor as Factor;
        let (relation, alias, sample) = match factor {
            Factor::Table { alias, sample, .. } => (self.table(factor, left, scope), alias, sample),
            Factor::Derived { lateral, subquery, alias, sample } => {
                self.note(Construct::Derived, scope.span_of(factor));
                (self.query(subquery, &scope.over(if *lateral { left } else { &[] })), alias, sample)
            }
            Factor::TableFunction { expr, alias } => (self.table_expression(expr, left, scope), alias, &None),
            Factor::Function { lateral: _, name, args, with_ordinality, alias } => {
                refuse_present(&[(*with_ordinality, "WITH ORDINALITY")])?;
                (self.table_function(name, Written::List(args), None, left, scope), alias, &None)
            }
            Factor::NestedJoin { table_with_joins, alias } => {
                (self.list_item(None, table_with_joins, scope), alias, &None)
            }
            Factor::Pivot { alias, .. } => (self.pivot(factor, scope), alias, &None),
            Factor::Unpivot { alias, .. } => (self.unpivot(factor, scope), alias, &None),
            Factor::MatchRecognize { .. } => return Err(Error::unsupported("MATCH_RECOGNIZE")),
            Factor::SemanticView { .. } => return Err(Error::unsupported("SEMANTIC_VIEW")),
            _ => return Err(Error::unsupported("This kind of table")),
        };
        let mut relation = relation?.aliased(alias.as_ref())?;
        if let Some(ast::TableSampleKind::BeforeTableAlias(sample) | ast::TableSampleKind::AfterTableAlias(sample)) =
            sample
        {
            relation.tree = self.sample(relation.tree, sample, scope.span_of(factor), scope)?;
        }
        Ok(relation)
    }

    /// Block sampling is done by row: a small table is one block, which would give all of it or nothing.
    fn sample(&mut self, tree: Tree, sample: &ast::TableSample, span: Span, scope: &Scope) -> Result<Tree> {
        const ROWS_MAX: u64 = 1_000_000;
        let ast::TableSample { modifier: _, name: method, quantity: Some(quantity), seed, bucket: None, offset: None } =
            sample
        else {
            return Err(Error::unsupported("This form of SAMPLE"));
        };
        self.note(Construct::Sample, span);
        let seed = seed.iter().map(|seed| self.literal(&seed.value, scope)).collect::<Result<Vec<_>>>()?;
        let seeded = !seed.is_empty();
        let random = functions::call("RANDOM", seed, span)?;
        if quantity.unit == Some(ast::TableSampleUnit::Rows) {
            let by_block = matches!(method, Some(ast::TableSampleMethod::System | ast::TableSampleMethod::Block));
            let count = self.row_count(Some(&quantity.value), scope)?.filter(|&count| count <= ROWS_MAX);
            if by_block || seeded || count.is_none() {
                return Err(Error::snowflake(
                    "A sample of a fixed size takes up to 1000000 rows, by row, with no seed.",
                ));
            }
            let keys = vec![SortKey { expr: random, descending: false, nulls_first: false }];
            let shuffled = tree.then(Node::Sort { keys }, Vec::new(), span);
            return Ok(shuffled.then(Node::Limit { offset: 0, count }, Vec::new(), span));
        }
        let percent: Expr = self.constant(&quantity.value, scope)?.into();
        let percent = functions::cast(percent, lagline_engine::DataType::Float, functions::CastKind::Implicit)?;
        if !matches!(percent.fold(), Some(lagline_engine::Value::Float(0.0..=100.0))) {
            return Err(Error::snowflake("The probability of a sample must be between 0 and 100."));
        }
        let draw = functions::call("UNIFORM", vec![Expr::constant(0.0), Expr::constant(100.0), random], span)?;
        Ok(tree.filter(functions::call("<", vec![draw, percent], span)?))
    }
}
