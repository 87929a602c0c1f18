//! How a feed fills each column of its table. It is worked out again after any DDL.

use lagline_engine::functions::{CastKind, cast};
use lagline_engine::{Error, Expr, ExprKind, Field, Result, Volatility};
use lagline_planner::{bind_row_expression, place};

use super::Override;
use super::pattern::Pattern;
use super::profile::TableProfile;
use crate::id::ObjectId;
use crate::objects::routine::External;
use crate::objects::table::keys::{foreign_keys, is_countable, is_identifier, key_columns};
use crate::objects::table::{ColumnId, Table, position_of};
use crate::query::{Dml, Reader};

pub struct Recipe {
    /// That of the catalog when it was made.
    pub epoch: u64,
    pub columns: Vec<ColumnRecipe>,
    /// Columns and their expressions, each after those that it reads.
    pub overrides: Vec<(usize, Expr)>,
    /// What the defaults and the overrides call.
    pub externals: Vec<External>,
    /// The tables that its rows refer to, once for each foreign key.
    pub parents: Vec<ObjectId>,
    /// A primary key whose values may come up twice.
    pub repeatable_key: Option<Vec<usize>>,
}

pub struct ColumnRecipe {
    pub id: ColumnId,
    pub field: Field,
    /// It comes before the origin, for a new row.
    pub default: Option<Expr>,
    pub origin: Origin,
    pub pattern: Pattern,
    /// An update leaves it alone.
    pub is_lasting: bool,
    pub is_overridden: bool,
    /// Its override reads the value that it would have had otherwise, or in an update the old one.
    pub reads_itself: bool,
}

pub enum Origin {
    Counter,
    /// A column of one of the recipe's parents.
    Reference {
        parent: usize,
        column: usize,
    },
    Pattern,
}

impl ColumnRecipe {
    /// Whether its override gives the value without a look at what it would have been.
    pub fn is_replaced(&self) -> bool {
        self.is_overridden && !self.reads_itself
    }

    fn never_repeats(&self) -> bool {
        let from_origin = matches!(self.origin, Origin::Counter);
        !self.is_overridden && self.default.as_ref().map_or(from_origin, |it| it.volatility() == Volatility::Random)
    }
}

impl Recipe {
    pub fn reads_parent(&self, number: usize) -> bool {
        let refers =
            |column: &ColumnRecipe| matches!(column.origin, Origin::Reference { parent, .. } if parent == number);
        self.columns.iter().any(|column| refers(column) && !column.is_replaced())
    }

    pub fn new(mut reader: Reader, id: ObjectId, overrides: &[Override], profile: &mut TableProfile) -> Result<Recipe> {
        let world = reader.world;
        let table = world.objects.table(id);
        let overrides = in_order_of_need(bind(&mut reader, table, overrides)?, table)?;
        let defaults = reader.target_of(id, Dml::Insert)?.defaults.into_iter().collect::<Result<Vec<_>>>()?;
        let (keys, links) = (key_columns(&world.objects, id), foreign_keys(&world.objects, id));
        let mut columns = Vec::new();
        for (index, (column, default)) in table.columns.iter().zip(defaults).enumerate() {
            let field = column.field.clone();
            let reference = links.iter().enumerate().find_map(|(parent, link)| {
                link.columns
                    .iter()
                    .find(|(own, _)| *own == index)
                    .map(|&(_, column)| Origin::Reference { parent, column })
            });
            let guessed = Pattern::for_column(&field, world.objects.catalog[id].name());
            let pattern =
                profile.vocabulary(table, index)?.and_then(|seen| guessed.keeping_to(seen)).unwrap_or(guessed);
            let counts = keys.contains(&index) && is_countable(&field);
            let origin = reference.unwrap_or(if counts { Origin::Counter } else { Origin::Pattern });
            let is_lasting = keys.contains(&index)
                || !matches!(origin, Origin::Pattern)
                || is_identifier(&field.name)
                || pattern.is_lasting()
                || default.as_ref().is_some_and(|default| default.volatility() == Volatility::Random);
            let own = overrides.iter().find(|(column, _)| *column == index);
            let (is_overridden, reads_itself) = (own.is_some(), own.is_some_and(|(_, it)| reads(it, index)));
            columns.push(ColumnRecipe {
                id: column.id,
                field,
                default,
                origin,
                pattern,
                is_lasting,
                is_overridden,
                reads_itself,
            });
        }
        let primary_key = table.primary_key().map(|key| table.positions(key));
        Ok(Recipe {
            epoch: world.objects.catalog.epoch(),
            repeatable_key: primary_key.filter(|key| !key.iter().any(|&index| columns[index].never_repeats())),
            parents: links.iter().map(|link| link.parent).collect(),
            externals: reader.externals,
            columns,
            overrides,
        })
    }
}

/// The overrides, with their columns spelled as the table does.
pub(super) fn with_stored_names(mut overrides: Vec<Override>, name: &str, table: &Table) -> Result<Vec<Override>> {
    let (fields, mut seen) = (table.fields(), Vec::new());
    for (column, _) in &mut overrides {
        let span = place(column.span);
        let index = position_of(&column.text, name, &fields).map_err(|error| error.at(span))?;
        column.text = fields[index].name.clone();
        if seen.contains(&index) {
            return Err(Error::usage(format!("The feed sets {} twice.", column.text)).at(span));
        }
        seen.push(index);
    }
    Ok(overrides)
}

/// An override is passed over while the table lacks its column.
fn bind(reader: &mut Reader, table: &Table, overrides: &[Override]) -> Result<Vec<(usize, Expr)>> {
    let fields = table.fields();
    let present = overrides.iter().filter_map(|(column, expression)| Some((table.position(&column.text)?, expression)));
    present
        .map(|(index, expression)| {
            let bound = bind_row_expression(expression, &expression.source, &fields, reader.namespace(), reader)?;
            Ok((index, cast(bound, fields[index].data_type, CastKind::Explicit)?))
        })
        .collect()
}

fn in_order_of_need(mut waiting: Vec<(usize, Expr)>, table: &Table) -> Result<Vec<(usize, Expr)>> {
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let is_ready = |(own, expression): &(usize, Expr)| {
            waiting.iter().all(|(other, _)| other == own || !reads(expression, *other))
        };
        let Some(ready) = waiting.iter().position(is_ready) else {
            let names: Vec<_> = waiting.iter().map(|(index, _)| table.columns[*index].field.name.as_str()).collect();
            let message = format!("The feed's expressions for {} wait for each other.", names.join(", "));
            return Err(Error::usage(message).at(waiting[0].1.span));
        };
        ordered.push(waiting.remove(ready));
    }
    Ok(ordered)
}

fn reads(expression: &Expr, column: usize) -> bool {
    let mut found = false;
    expression.walk(&mut |part| found |= part.kind == ExprKind::Column(column));
    found
}
