//! One SELECT. Every clause is bound over the columns of FROM first; then the operators are stacked in the order of
//! evaluation: WHERE, GROUP BY, HAVING, windows, QUALIFY, DISTINCT, ORDER BY, LIMIT.

use std::cell::OnceCell;

use lagline_engine::plan::SortKey;
use lagline_engine::{Code, Error, Expr, Result, Span};
use lagline_syntax::{ast, fold};

use super::aggregate::Grouping;
use super::deferred::{is_aggregate, is_window};
use super::hierarchy::Hierarchy;
use super::marked_join::{Marks, join_marked};
use super::query::{Limit, Tail};
use super::scope::Alias;
use super::star::star_item;
use super::{Binder, Column, Deferred, Relation, Scope, check_width, refuse_present};
use crate::tree::{Tree, column_id};
use crate::verdict::{Clause, Construct, Noted};

/// The position of an item that calls a function which a refresh allows only in the select list, and the note of that.
type Restricted = (usize, usize);

/// A SELECT's clauses, bound.
struct Clauses {
    items: Vec<Column>,
    filter: Option<Expr>,
    grouping: Option<Grouping>,
    having: Option<Expr>,
    qualify: Option<Expr>,
    distinct: bool,
    order: Vec<SortKey>,
    limit: Option<Limit>,
    span: Span,
}

impl Clauses {
    /// The expressions that are evaluated after grouping.
    fn after_grouping(&mut self) -> impl Iterator<Item = &mut Expr> {
        let items = self.items.iter_mut().map(|item| &mut item.expr);
        items.chain(&mut self.having).chain(&mut self.qualify).chain(self.order.iter_mut().map(|key| &mut key.expr))
    }
}

impl Binder<'_> {
    pub(super) fn select(&mut self, select: &ast::Select, tail: Tail, outer: &Scope) -> Result<Relation> {
        refuse_other_dialects(select)?;
        let deferred = Deferred::default();
        let aliases = aliases(&select.projection);
        let scope = Scope { aliases: &aliases, windows: &select.named_window, ..outer.inner(&deferred) };
        let from = self.from(None, &select.from, &scope)?;
        self.select_from(from, select, tail, &scope)
    }

    /// Apart from `select`, whose frame stays on the stack while the subqueries of FROM are bound.
    #[inline(never)]
    fn select_from(&mut self, from: Relation, select: &ast::Select, tail: Tail, scope: &Scope) -> Result<Relation> {
        let (hierarchy, marks) = ((!select.connect_by.is_empty()).then(Hierarchy::default), Marks::default());
        let scope = &Scope { hierarchy: hierarchy.as_ref(), ..scope.over(&from.columns) };
        let mut clauses = self.clauses(select, tail, &marks, scope)?;
        let mut tree = join_marked(self, from.tree, &mut clauses.filter, &marks, scope)?;
        if let Some(hierarchy) = &hierarchy {
            tree = self.connect_by(tree, select, hierarchy, scope)?;
        }
        self.stack_clauses(tree, clauses, scope)
    }

    fn clauses(&mut self, select: &ast::Select, tail: Tail, marks: &Marks, scope: &Scope) -> Result<Clauses> {
        let span = scope.span_of(select);
        let (items, restricted) = self.select_items(select, &scope.within(Clause::Select))?;
        let mut condition = |written: &Option<ast::Expr>, marks| {
            let scope = Scope { marks, ..scope.within(Clause::Filter) };
            written.as_ref().map(|written| self.condition(written, &scope)).transpose()
        };
        let filter = condition(&select.selection, Some(marks))?;
        let (having, qualify) = (condition(&select.having, None)?, condition(&select.qualify, None)?);
        if let Some(qualify) = qualify.as_ref().filter(|_| !scope.deferred.holds(is_window)) {
            return Err(Error::snowflake("Found a QUALIFY clause but no window function.").at(qualify.span));
        }
        let grouping = self.group_by(&select.group_by, &items, scope)?;
        for (item, noted) in restricted {
            if grouping.as_ref().is_some_and(|grouping| grouping.position(&items[item].expr).is_some()) {
                self.note_again(noted, Clause::Other);
            }
        }
        let order = self.order_by(tail.order_by, &items, scope)?;
        let grouping = grouping.or_else(|| scope.deferred.holds(is_aggregate).then(|| Grouping::plain(vec![], span)));
        let distinct = select.distinct == Some(ast::Distinct::Distinct);
        let limit = self.top(select.top.as_ref(), tail.limit, span, scope)?;
        Ok(Clauses { items, filter, grouping, having, qualify, distinct, order, limit, span })
    }

    fn stack_clauses(&mut self, tree: Tree, mut clauses: Clauses, scope: &Scope) -> Result<Relation> {
        let deferred = scope.deferred;
        let mut tree = deferred.filter(tree, clauses.filter.take())?;
        if let Some(grouping) = clauses.grouping.take() {
            tree = self.group(tree, grouping, clauses.after_grouping().collect(), scope)?;
        }
        if let Some(having) = &clauses.having {
            self.note(Construct::Having, having.span);
        }
        tree = deferred.filter(tree, clauses.having.take())?;
        tree = self.stack_windows(tree, clauses.qualify.as_ref(), deferred)?;
        tree = deferred.filter(tree, clauses.qualify.take())?;
        if clauses.distinct {
            self.note(Construct::Distinct, clauses.span);
            let keys = clauses.items.iter().map(|item| item.expr.clone()).collect();
            let grouping = Grouping::distinct(keys, clauses.span);
            tree = self.group(tree, grouping, clauses.after_grouping().collect(), scope)?;
        }
        tree = self.sort_and_limit(tree, clauses.order, clauses.limit, deferred)?;

        let expressions: Vec<Expr> = clauses.items.iter().map(|item| item.expr.clone()).collect();
        let (tree, slots) = self.compute(deferred.attach(tree, &expressions)?, expressions);
        Ok(Relation::rebuilt(tree, clauses.items, &slots))
    }

    /// An item can use the aliases to its left.
    fn select_items(&mut self, select: &ast::Select, scope: &Scope) -> Result<(Vec<Column>, Vec<Restricted>)> {
        let spans = OnceCell::new();
        let (mut items, mut restricted) = (Vec::new(), Vec::new());
        let mut aliases_seen = 0;
        for (position, item) in select.projection.iter().enumerate() {
            let here = Scope { aliases: &scope.aliases[..aliases_seen], ..*scope };
            let notes = self.noted.len();
            match item {
                ast::SelectItem::ExprWithAlias { alias, .. } => {
                    items.push(Column::new(fold(alias), self.alias(aliases_seen, scope)?));
                    aliases_seen += 1;
                }
                ast::SelectItem::UnnamedExpr(written) => {
                    let expr = self.expression(written, &here)?;
                    let text =
                        || scope.text.slice(spans.get_or_init(|| scope.text.select_item_spans(select))[position]);
                    let name = self.own_name(written, &expr, &here);
                    let named = name.is_some();
                    let name = name.unwrap_or_else(|| text().to_uppercase());
                    items.push(Column { named, ..Column::new(name, self.draw_once(expr, &here)) });
                }
                ast::SelectItem::Wildcard(options) => items.extend(star_item(self, None, options, item, &here)?),
                ast::SelectItem::QualifiedWildcard(table, options) => {
                    items.extend(star_item(self, Some(table), options, item, &here)?);
                }
                _ => return Err(Error::unsupported("This kind of select item").at(scope.span_of(item))),
            }
            restricted.extend(self.restriction_since(notes).map(|noted| (items.len() - 1, noted)));
            check_width("SELECT", items.len())?;
        }
        if items.is_empty() {
            return Err(Error::coded(Code::SYNTAX, "SELECT needs at least one column."));
        }
        Ok((items, restricted))
    }

    /// The name that a plain reference to a column keeps.
    fn own_name(&mut self, written: &ast::Expr, bound: &Expr, scope: &Scope) -> Option<String> {
        match written {
            ast::Expr::Identifier(name) => Some(fold(name)),
            ast::Expr::Value(ast::ValueWithSpan { value: ast::Value::Placeholder(position), .. }) => {
                column_id(bound).map(|_| position.clone())
            }
            ast::Expr::CompoundIdentifier(parts) => parts.last().map(fold),
            ast::Expr::CompoundFieldAccess { .. } | ast::Expr::Function(_) if is_by_identifier(written) => {
                let same = |column: &&Column| column.expr == *bound;
                scope.columns.iter().find(same).map(|column| column.name.clone())
            }
            _ => None,
        }
    }

    /// The value of the select list's alias at `position`.
    pub(super) fn alias(&mut self, position: usize, scope: &Scope) -> Result<Expr> {
        let alias = &scope.aliases[position];
        let expr = match alias.bound.get() {
            Some((bound, _)) => self.copy(bound)?,
            None => {
                let scope = Scope { aliases: &scope.aliases[..position], clause: Clause::Select, ..*scope };
                let notes = self.noted.len();
                let expr = self.expression(alias.definition, &scope)?;
                let expr = self.draw_once(expr, &scope);
                alias.bound.get_or_init(|| (expr, self.restriction_since(notes))).0.clone()
            }
        };
        if let Some(&(_, Some(noted))) = alias.bound.get() {
            self.note_again(noted, scope.clause);
        }
        Ok(expr)
    }

    /// The first note, from `start` on, of a function that a refresh allows only in the select list.
    fn restriction_since(&self, start: usize) -> Option<usize> {
        (start..self.noted.len()).find(|&at| matches!(self.noted[at].construct, Construct::ForSelectList { .. }))
    }

    /// Notes that such a function's value is used in `clause` too.
    fn note_again(&mut self, noted: usize, clause: Clause) {
        if let Noted { construct: Construct::ForSelectList { name, .. }, span } = self.noted[noted].clone() {
            self.note(Construct::ForSelectList { name, clause }, span);
        }
    }

    fn top(
        &mut self,
        top: Option<&ast::Top>,
        limit: Option<Limit>,
        span: Span,
        scope: &Scope,
    ) -> Result<Option<Limit>> {
        let Some(ast::Top { with_ties, percent, quantity }) = top else { return Ok(limit) };
        refuse_present(&[(*with_ties || *percent, "TOP with PERCENT or TIES")])?;
        if limit.is_some() {
            return Err(Error::snowflake("Duplicate LIMIT: a query cannot have both TOP and LIMIT.").at(span));
        }
        let count = match quantity {
            Some(ast::TopQuantity::Constant(count)) => Some(*count),
            Some(ast::TopQuantity::Expr(count)) => self.row_count(Some(count), scope)?,
            None => None,
        };
        Ok(Some(Limit { offset: 0, count, span }))
    }
}

/// `IDENTIFIER(...)`, perhaps before or after a dot.
fn is_by_identifier(written: &ast::Expr) -> bool {
    match written {
        ast::Expr::CompoundFieldAccess { root, .. } => is_by_identifier(root),
        ast::Expr::Function(call) => {
            call.name.0.last().and_then(ast::ObjectNamePart::as_ident).is_some_and(|last| fold(last) == "IDENTIFIER")
        }
        _ => false,
    }
}

fn aliases(items: &[ast::SelectItem]) -> Vec<Alias<'_>> {
    let aliases = items.iter().filter_map(|item| match item {
        ast::SelectItem::ExprWithAlias { expr, alias } => {
            Some(Alias { name: fold(alias), definition: expr, bound: OnceCell::new() })
        }
        _ => None,
    });
    aliases.collect()
}

fn refuse_other_dialects(select: &ast::Select) -> Result<()> {
    let ast::Select {
        select_token: _,
        optimizer_hints: _,
        distinct,
        select_modifiers,
        top: _,
        top_before_distinct: _,
        projection: _,
        exclude,
        into,
        from: _,
        lateral_views,
        prewhere,
        selection: _,
        connect_by: _,
        group_by: _,
        cluster_by,
        distribute_by,
        sort_by,
        having: _,
        named_window: _,
        qualify: _,
        window_before_qualify: _,
        value_table_mode,
        flavor,
    } = select;
    if matches!(distinct, Some(ast::Distinct::On(_))) {
        let error = Error::coded(Code::SYNTAX, "Snowflake has no DISTINCT ON.");
        return Err(error.with_hint("Use QUALIFY ROW_NUMBER() OVER (PARTITION BY ... ORDER BY ...) = 1."));
    }
    refuse_present(&[
        (into.is_some(), "SELECT ... INTO in this place"),
        (select_modifiers.is_some() || value_table_mode.is_some(), "This modifier of SELECT"),
        (exclude.is_some(), "EXCLUDE without a star"),
        (!lateral_views.is_empty(), "LATERAL VIEW"),
        (prewhere.is_some(), "PREWHERE"),
        (!cluster_by.is_empty() || !distribute_by.is_empty() || !sort_by.is_empty(), "CLUSTER, DISTRIBUTE or SORT BY"),
        (*flavor != ast::SelectFlavor::Standard, "FROM before SELECT"),
    ])
}
