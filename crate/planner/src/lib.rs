//! Queries as typed, optimised plans, and whether Snowflake could refresh them incrementally.
//!
//! `bind` turns sqlparser's tree into a `Tree` that says what the text says, asking the [`Catalog`] about names.
//! `optimize` rearranges that and lowers it to the engine's [`Plan`]. `verdict` judges the query as it was written.

mod bind;
mod catalog;
mod optimize;
mod predicate;
mod tree;
mod types;
mod verdict;

use std::rc::Rc;

use lagline_engine::{Code, Error, ErrorKind, Expr, Field, Plan, Result, Span};
use lagline_syntax::{self as syntax, Expression, Name, Query, SyntaxError, SyntaxErrorKind, ast};

use bind::{Binder, Column, Deferred, Scope};
pub use catalog::*;
use tree::Tree;
pub use types::{resolve_type, resolve_written_type, with_collation};
pub use verdict::{BoundMerge, Obstacle, Reason, Repeat, Traits};

#[derive(Clone, Debug)]
pub struct PlannedQuery {
    pub plan: Plan,
    pub fields: Vec<Field>,
    /// One for each field.
    pub origins: Vec<Origin>,
    pub traits: Traits,
}

/// Where a result column comes from.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    /// False for an expression without an alias, which a table or a view cannot take its column's name from.
    pub named: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct PlannedUpdate {
    /// The row id, then the new values of `columns`. With FROM, an id may come more than once.
    pub plan: Plan,
    pub columns: Vec<usize>,
}

pub fn plan_query(query: &Query, namespace: &Namespace, catalog: &mut dyn Catalog) -> Result<PlannedQuery> {
    bind_statement(&query.source, namespace, catalog, |binder, scope| {
        let relation = binder.query(query, scope)?;
        let fields = relation.columns.iter().map(|column| Field::new(&column.name, column.expr.data_type)).collect();
        let origins =
            relation.columns.iter().map(|column| Origin { named: column.named, span: column.expr.span }).collect();
        let expressions = relation.expressions();
        let written = binder.forest(relation.tree, expressions);
        let shape = verdict::Shape::of(&written);
        let forest = bind::rearranged(written)?;
        let unique_key = verdict::unique_key(&forest, binder.catalog);
        let plan = optimize::lower(forest)?;
        let traits = verdict::judge(std::mem::take(&mut binder.noted), shape, unique_key, &plan);
        Ok(PlannedQuery { plan, fields, origins, traits })
    })
}

/// Plans the query of a dynamic table, a materialized view or a view under a stream: if it can be
/// maintained, its ORDER BY is dropped.
pub fn plan_definition(query: &Query, namespace: &Namespace, catalog: &mut dyn Catalog) -> Result<PlannedQuery> {
    let mut planned = plan_query(query, namespace, catalog)?;
    if planned.traits.not_incremental.is_none() {
        optimize::drop_sorts(&mut planned.plan);
    }
    Ok(planned)
}

/// A standalone expression, subqueries allowed, as a plan of one row and one column.
pub fn plan_expression(expression: &Expression, namespace: &Namespace, catalog: &mut dyn Catalog) -> Result<Plan> {
    bind_statement(&expression.source, namespace, catalog, |binder, scope| {
        let expr = binder.expression(expression, &Scope { script_variables: true, ..*scope })?;
        if scope.deferred.is_empty() {
            return Ok(one_row(vec![expr]));
        }
        binder.finish(scope.deferred.attach(Tree::unit(), [&expr])?, vec![expr])
    })
}

/// An expression over the given columns, without subqueries, aggregates or windows: a default, a CHECK, a frozen
/// predicate. `text` is the source that `expression` was parsed from.
pub fn bind_row_expression(
    expression: &ast::Expr,
    text: &Rc<syntax::Source>,
    fields: &[Field],
    namespace: &Namespace,
    catalog: &mut dyn Catalog,
) -> Result<Expr> {
    bind_aliased_row_expression(expression, text, None, fields, namespace, catalog)
}

/// Like [`bind_row_expression`], but the columns also answer to `alias.name`.
pub fn bind_aliased_row_expression(
    expression: &ast::Expr,
    text: &Rc<syntax::Source>,
    alias: Option<&str>,
    fields: &[Field],
    namespace: &Namespace,
    catalog: &mut dyn Catalog,
) -> Result<Expr> {
    let table: Rc<[String]> = alias.into_iter().map(String::from).collect();
    bind_statement(text, namespace, catalog, |binder, scope| {
        // The ids are the positions, and those that the binder makes must not meet them.
        binder.skip_columns(fields.len());
        let column = |(position, field): (usize, &Field)| Column {
            table: table.clone(),
            ..Column::new(&field.name, Expr::column(position, field.data_type))
        };
        let columns: Vec<Column> = fields.iter().enumerate().map(column).collect();
        let expr = binder.expression(expression, &scope.over(&columns))?;
        scope.deferred.put_back(expr)
    })
}

/// Full rows in the target's types.
pub fn plan_insert(
    insert: &syntax::Insert,
    target: &Target,
    namespace: &Namespace,
    catalog: &mut dyn Catalog,
) -> Result<Plan> {
    bind_statement(&insert.query.source, namespace, catalog, |binder, scope| binder.insert(insert, target, scope))
}

/// `targets` has one entry for each INTO clause, those of ELSE last. For each in turn, the plan has a BOOLEAN that
/// is TRUE where the row goes there, and then a full row of that target.
pub fn plan_multi_insert(
    insert: &syntax::MultiInsert,
    targets: &[Target],
    namespace: &Namespace,
    catalog: &mut dyn Catalog,
) -> Result<Plan> {
    bind_statement(&insert.query.source, namespace, catalog, |binder, scope| {
        binder.multi_insert(insert, targets, scope)
    })
}

/// `text` is the statement's source.
pub fn plan_update(
    update: &syntax::Update,
    text: &Rc<syntax::Source>,
    target: &Target,
    namespace: &Namespace,
    catalog: &mut dyn Catalog,
) -> Result<PlannedUpdate> {
    bind_statement(text, namespace, catalog, |binder, scope| binder.update(update, target, scope))
}

/// Row ids. With USING, an id may come more than once.
pub fn plan_delete(
    delete: &syntax::Delete,
    text: &Rc<syntax::Source>,
    target: &Target,
    namespace: &Namespace,
    catalog: &mut dyn Catalog,
) -> Result<Plan> {
    bind_statement(text, namespace, catalog, |binder, scope| binder.delete(delete, target, scope))
}

/// A row for each pair, or unmatched source row, that some clause takes: the index of that clause, the target's
/// row id (NULL for an insert), then the full new row (all NULL for a delete).
pub fn plan_merge(
    merge: &syntax::Merge,
    text: &Rc<syntax::Source>,
    target: &Target,
    namespace: &Namespace,
    catalog: &mut dyn Catalog,
) -> Result<Plan> {
    bind_statement(text, namespace, catalog, |binder, scope| binder.merge(merge, target, scope))
}

/// A MERGE to be judged rather than run.
pub fn bind_merge(
    merge: &syntax::Merge,
    text: &Rc<syntax::Source>,
    target: &Target,
    namespace: &Namespace,
    catalog: &mut dyn Catalog,
) -> Result<BoundMerge> {
    bind_statement(text, namespace, catalog, |binder, scope| binder.merge_parts(merge, target, scope))
}

/// A plan of one row, from expressions that read no column.
pub fn one_row(expressions: Vec<Expr>) -> Plan {
    let types = expressions.iter().map(|expression| expression.data_type).collect();
    let node = lagline_engine::plan::Node::Values { rows: vec![expressions] };
    Plan { node, inputs: Vec::new(), types, span: Span::default() }
}

/// The folded parts of a name, reading the variable in `IDENTIFIER($name)`.
pub fn resolve_name(name: &Name, catalog: &mut dyn Catalog) -> Result<Vec<String>> {
    let variable = match &name.form {
        syntax::NameForm::Parts(parts) => return Ok(parts.clone()),
        syntax::NameForm::Variable(variable) => variable,
    };
    let parts = catalog.variable(variable).and_then(|constant| {
        let text = constant.value.as_text().ok_or_else(|| Error::snowflake("IDENTIFIER needs a string."))?;
        syntax::parse_name(text).map_err(|_| Error::snowflake(format!("'{text}' is not a valid name.")))
    });
    parts.map_err(|error| error.at(place(name.span)))
}

fn bind_statement<T>(
    text: &syntax::Source,
    namespace: &Namespace,
    catalog: &mut dyn Catalog,
    bind: impl Fn(&mut Binder, &Scope) -> Result<T>,
) -> Result<T> {
    let attempt = |binder: &mut Binder| bind(binder, &Scope::new(text, namespace, &Deferred::default()));
    let bound = Binder::new(catalog, text).statement(&attempt);
    bound.map_err(|error| error.at(place(text.span())))
}

/// The syntax crate's span as the engine's.
pub fn place(span: syntax::Span) -> Span {
    Span { start: span.start, end: span.end }
}

/// The syntax crate's error as the engine's.
pub fn syntax_error(error: SyntaxError) -> Error {
    let mut converted = match error.kind {
        SyntaxErrorKind::Snowflake => Error::coded(Code::SYNTAX, error.message),
        SyntaxErrorKind::Unsupported => Error::new(ErrorKind::Unsupported, error.message),
        SyntaxErrorKind::Limit => Error::limit(error.message),
        SyntaxErrorKind::Usage => Error::usage(error.message),
    };
    converted.hint = error.hint;
    converted.at(place(error.span))
}
