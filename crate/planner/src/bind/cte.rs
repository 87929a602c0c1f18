//! WITH. A CTE is bound anew wherever it is read, like a view. It is recursive if a later arm of its UNION ALL
//! names it, whether or not the text says RECURSIVE.

use std::cell::Cell;

use lagline_engine::functions;
use lagline_engine::plan::Node;
use lagline_engine::{DataType, Error, Field, Result, Span};
use lagline_syntax::{ast, fold};

use super::query::Tail;
use super::set_operation::{chain, common_types};
use super::{Binder, DEPTH_OF_QUERY, Relation, Scope, refuse_present};
use crate::tree::Tree;
use crate::verdict::Construct;

/// How often the types of a recursive CTE may widen, as its scale does each time it is multiplied by 1.5.
const WIDENINGS_MAX: usize = 16;

/// The CTEs of one WITH that are visible so far.
pub struct Ctes<'a> {
    definitions: &'a [ast::Cte],
    /// The CTE after those, while its later arms are bound.
    working: Option<&'a WorkingTable>,
    /// Where the WITH stands.
    scope: &'a Scope<'a>,
}

struct WorkingTable {
    name: String,
    fields: Vec<Field>,
    read: Cell<bool>,
}

impl<'a> Ctes<'a> {
    pub fn new(with: &'a ast::With, scope: &'a Scope<'a>) -> Result<Ctes<'a>> {
        let mut names = std::collections::BTreeSet::new();
        for ast::Cte { alias, query: _, from, materialized, closing_paren_token: _ } in &with.cte_tables {
            refuse_present(&[(from.is_some() || materialized.is_some(), "This form of WITH")])?;
            if !names.insert(fold(&alias.name)) {
                let message = format!("Duplicate alias '{}' in WITH.", fold(&alias.name));
                return Err(Error::snowflake(message).at(scope.span_of(&alias.name)));
            }
        }
        Ok(Ctes { definitions: &with.cte_tables, working: None, scope })
    }
}

impl Scope<'_> {
    pub(super) fn has_cte(&self, name: &str) -> bool {
        std::iter::successors(self.ctes, |ctes| ctes.scope.ctes).any(|ctes| {
            ctes.working.is_some_and(|working| working.name == name)
                || ctes.definitions.iter().any(|cte| fold(&cte.alias.name) == name)
        })
    }
}

impl Binder<'_> {
    /// The nearest CTE called `name`, if there is one.
    pub(super) fn cte(&mut self, name: &str, span: Span, scope: &Scope) -> Result<Option<Relation>> {
        let mut inside_other_recursion = false;
        for ctes in std::iter::successors(scope.ctes, |ctes| ctes.scope.ctes) {
            if let Some(working) = ctes.working.filter(|working| working.name == name) {
                refuse_present(&[(inside_other_recursion, "Reading one recursive CTE from inside another")])?;
                return Ok(Some(self.working_table(working, span)));
            }
            inside_other_recursion |= ctes.working.is_some();
            if let Some(position) = ctes.definitions.iter().position(|cte| fold(&cte.alias.name) == name) {
                let earlier = Ctes { definitions: &ctes.definitions[..position], working: None, scope: ctes.scope };
                let scope = Scope { ctes: Some(&earlier), behind_boundary: scope.behind_boundary, ..*ctes.scope };
                self.note(Construct::Derived, span);
                return self.definition(&ctes.definitions[position], &earlier, &scope).map(Some);
            }
        }
        Ok(None)
    }

    fn working_table(&mut self, working: &WorkingTable, span: Span) -> Relation {
        working.read.set(true);
        let slots = working.fields.iter().map(|field| self.slot(field.data_type)).collect();
        let tree = Tree::new(Node::WorkingTable, Vec::new(), slots, span);
        Relation::named(tree, working.fields.iter().map(|field| &field.name))
            .called(std::slice::from_ref(&working.name))
    }

    fn definition(&mut self, cte: &ast::Cte, earlier: &Ctes, scope: &Scope) -> Result<Relation> {
        let query = &cte.query;
        let (first, steps) = chain(&query.body);
        let plain = query.with.is_none() && query.order_by.is_none() && query.limit_clause.is_none();
        let all_unions =
            steps.iter().all(|step| (step.0, step.1) == (ast::SetOperator::Union, ast::SetQuantifier::All));
        let relation = if plain && query.fetch.is_none() && all_unions && !steps.is_empty() {
            self.tail(query, scope)?;
            let later: Vec<_> = steps.iter().map(|step| step.2).collect();
            self.nested(DEPTH_OF_QUERY, |binder| binder.maybe_recursive(cte, first, &later, earlier, scope))?
        } else {
            self.query(query, scope)?
        };
        relation.aliased(Some(&cte.alias)).map_err(|error| error.at(scope.span_of(&cte.alias.name)))
    }

    fn maybe_recursive(
        &mut self,
        cte: &ast::Cte,
        first: &ast::SetExpr,
        later: &[&ast::SetExpr],
        earlier: &Ctes,
        scope: &Scope,
    ) -> Result<Relation> {
        let span = scope.span_of(&cte.alias.name);
        let first = self.body(first, Tail::default(), scope)?.aliased(Some(&cte.alias))?;
        let field = |column: &super::Column| Field::new(column.name.clone(), widest(column.expr.data_type));
        let fields = first.columns.iter().map(field).collect();
        let mut working = WorkingTable { name: fold(&cte.alias.name), fields, read: Cell::new(false) };
        let mut arms = vec![first];
        for _ in 0..WIDENINGS_MAX {
            let ctes = Ctes { working: Some(&working), ..*earlier };
            let mut recursive = vec![false];
            arms.truncate(1);
            for arm in later {
                arms.push(self.body(arm, Tail::default(), &Scope { ctes: Some(&ctes), ..*scope })?);
                recursive.push(working.read.take());
            }
            if !recursive.contains(&true) {
                self.note(Construct::UnionAll, span);
                return self.union_all(arms, span);
            }
            if !widen(&mut working.fields, &common_types(&arms)?) {
                return self.recursion(arms, &recursive, &working.fields, span);
            }
        }
        Err(Error::unsupported("A recursive CTE whose types never settle").at(span))
    }

    fn recursion(&mut self, arms: Vec<Relation>, recursive: &[bool], fields: &[Field], span: Span) -> Result<Relation> {
        self.note(Construct::Recursion, span);
        let types: Vec<DataType> = fields.iter().map(|field| field.data_type).collect();
        let mut halves = [Vec::new(), Vec::new()];
        arms.into_iter().zip(recursive).for_each(|(arm, &recursive)| halves[usize::from(recursive)].push(arm));
        let mut inputs = Vec::new();
        for mut half in halves {
            let whole = if half.len() == 1 { half.remove(0) } else { self.union_all(half, span)? };
            inputs.push(self.converted(whole, &types)?);
        }
        let slots = types.iter().map(|&data_type| self.slot(data_type)).collect();
        Ok(Relation::named(Tree::new(Node::Recursive, inputs, slots, span), fields.iter().map(|field| &field.name)))
    }
}

/// A counter that starts at 1, or a path that starts at `'a'`, must have room to grow.
fn widest(data_type: DataType) -> DataType {
    match data_type {
        DataType::Number { scale, .. } => DataType::number(DataType::MAX_PRECISION, scale),
        DataType::Varchar { .. } => DataType::VARCHAR,
        other => other,
    }
}

/// Makes the fields hold `types` too, and says whether any had to change.
fn widen(fields: &mut [Field], types: &[DataType]) -> bool {
    let mut changed = false;
    for (field, &needed) in fields.iter_mut().zip(types) {
        let wider = widest(functions::common_type(field.data_type, needed).unwrap_or(needed));
        changed |= std::mem::replace(&mut field.data_type, wider) != wider;
    }
    changed
}
