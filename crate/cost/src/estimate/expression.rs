//! What an expression costs, and what its values are like.

use lagline_engine::{Batch, Column, Context, Delta, Error, Expr, ExprKind, Host, Random, Result, Volatility};

use super::Estimator;
use crate::column::{ColumnProfile, ColumnSample, Known, Layout, is_text};
use crate::relation::Relation;
use crate::work::Work;

/// The work on a whole table of fewer rows is lost in the fixed part, so its expressions are not tried.
const LEAST_ROWS_TO_TRY: f64 = 100_000.0;

/// Examples are evaluated apart from any account.
struct NoHost;

impl Host for NoHost {
    fn changes(&mut self, _: usize, _: &[usize], _: bool) -> Result<Delta> {
        Err(Error::internal("An example reads no source."))
    }

    fn call(&mut self, _: usize, _: &[Column], _: usize) -> Result<Column> {
        Err(Error::internal("An example calls no handler."))
    }
}

impl Estimator<'_> {
    pub(super) fn profiles<'e>(&self, all: impl IntoIterator<Item = &'e Expr>, input: &Relation) -> Vec<ColumnProfile> {
        all.into_iter().map(|expr| self.profile(expr, input)).collect()
    }

    fn profile(&self, expr: &Expr, input: &Relation) -> ColumnProfile {
        if let Some(column) = plain_column(expr).and_then(|column| input.columns.get(column)) {
            return column.clone();
        }
        let read = columns_in(expr);
        let read = Vec::from_iter(read.into_iter().filter_map(|index| Some((index, input.columns.get(index)?))));
        let product = |figure: fn(&ColumnProfile) -> f64| read.iter().map(|(_, it)| figure(it)).product::<f64>();
        let most = if expr.volatility() == Volatility::Random {
            input.rows
        } else {
            product(|it| it.distinct).min(input.rows)
        };
        let mut profile = ColumnProfile::unseen(expr.data_type, input.rows, Known::Declared(most));
        profile.growth = product(|it| it.growth).min(input.weight());

        let is_worth_trying = !input.is_whole || input.rows >= LEAST_ROWS_TO_TRY;
        if let Some(sample) = is_worth_trying.then(|| self.tried(expr, &read, input)).flatten() {
            let tried = sample.at_size(input.rows, input.sample, Known::Nothing);
            let is_rising =
                tried.layout == Layout::LoadOrder && read.iter().any(|(_, it)| it.layout != Layout::Scattered);
            let layout = if is_rising { Layout::LoadOrder } else { Layout::Scattered };
            profile = match sample.shows_few_values() && tried.distinct < most {
                true => ColumnProfile { layout, ..tried },
                false => ColumnProfile { layout, distinct: profile.distinct, growth: profile.growth, ..tried },
            };
        }
        ColumnProfile { has_bounds: false, ..profile }
    }

    /// What the expression makes of the examples of the columns that it reads.
    fn tried(&self, expr: &Expr, read: &[(usize, &ColumnProfile)], input: &Relation) -> Option<ColumnSample> {
        let rows = read.iter().map(|(_, it)| it.examples.as_ref().map(Column::len)).min()??;
        let places = Vec::from_iter(0..rows as u32);
        let mut columns = vec![Column::all_null(lagline_engine::DataType::Null, rows); input.columns.len()];
        for (index, column) in read {
            columns[*index] = column.examples.as_ref()?.take(&places).ok()?;
        }
        let mut is_closed = expr.volatility() == Volatility::Immutable;
        expr.walk(&mut |part| match part.kind {
            ExprKind::Parameter(_) => is_closed = false,
            ExprKind::Column(index) => is_closed &= columns.get(index).is_some_and(|it| it.data_type == part.data_type),
            _ => {}
        });
        let mut host = NoHost;
        let mut context = Context::new(0, self.settings, Random::new(0, ""), &mut host);
        let values = is_closed.then(|| expr.evaluate(&Batch::new(columns, rows), &mut context))?.ok()?;
        ColumnSample::of(&values, input.sample.max(rows as f64)).ok()
    }
}

pub(super) fn computing<'e>(all: impl IntoIterator<Item = &'e Expr>, rows: f64, columns: &[ColumnProfile]) -> Work {
    let (mut calls, mut text_bytes) = (0.0, 0.0);
    for expr in all.into_iter().filter(|expr| plain_column(expr).is_none()) {
        expr.walk(&mut |part| match part.kind {
            ExprKind::Column(index) if is_text(part.data_type) => {
                text_bytes += columns.get(index).map_or(0.0, |it| it.width)
            }
            _ if part.arguments.iter().any(|it| it.as_literal().is_none()) => calls += 1.0,
            _ => {}
        });
    }
    Work::computing(rows, calls, text_bytes)
}

pub(super) fn is_cast(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Call(function) if function.name() == "CAST")
}

/// The column that an expression is, but for a cast to a wider type of its kind.
pub(super) fn plain_column(expr: &Expr) -> Option<usize> {
    match (&expr.kind, &expr.arguments[..]) {
        (ExprKind::Column(index), _) => Some(*index),
        (_, [inner]) if is_cast(expr) && inner.data_type.name() == expr.data_type.name() => plain_column(inner),
        _ => None,
    }
}

pub(super) fn columns_in(expr: &Expr) -> Vec<usize> {
    let mut columns = Vec::new();
    expr.walk(&mut |part| match part.kind {
        ExprKind::Column(index) if !columns.contains(&index) => columns.push(index),
        _ => {}
    });
    columns
}

/// A column that a condition holds to one value.
pub(super) fn pinned_column(predicate: &Expr) -> Option<usize> {
    let ExprKind::Call(function) = predicate.kind else { return None };
    match (function.name(), &predicate.arguments[..]) {
        ("AND", parts) => parts.iter().find_map(pinned_column),
        ("=", [a, b]) => {
            [(a, b), (b, a)].into_iter().find_map(|(a, b)| plain_column(a).filter(|_| columns_in(b).is_empty()))
        }
        _ => None,
    }
}
