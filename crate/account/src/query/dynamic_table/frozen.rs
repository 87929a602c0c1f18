//! Frozen regions: rows of a dynamic table that refreshes leave alone.

use lagline_engine::{Batch, Code, DataType, Error, Expr, ExprKind, Result, Value, Volatility, functions};
use lagline_planner::{bind_row_expression, syntax_error};
use lagline_syntax::parse_expression;

use super::compile::rows_of_query;
use super::trend::may_fall;
use crate::catalog::Properties;
use crate::id::ObjectId;
use crate::objects::dynamic_table::Compiled;
use crate::objects::table::Table;
use crate::query::Reader;
use crate::session::Session;
use crate::world::World;

const OUTSIDE_TRUSTED_KEY: Code = Code::new(2857, "55000");

pub fn bind_frozen_region(
    world: &World,
    table: &Table,
    properties: &Properties,
    session: &Session,
) -> Result<Option<Expr>> {
    let Some(text) = properties.text("FROZEN WHERE") else { return Ok(None) };
    let mut reader = Reader::new(world, session);
    let mut predicate = (parse_expression(text).map_err(syntax_error))
        .and_then(|it| bind_row_expression(&it, &it.source, &table.fields(), &session.namespace, &mut reader))
        .and_then(|bound| functions::assign(bound, DataType::Boolean))
        .map_err(|error| error.moved_to(0..0))?;
    if predicate.volatility() == Volatility::Random || !reader.effects.references.is_empty() {
        return Err(Error::snowflake("A frozen region cannot use a user's function or a non-deterministic one."));
    }
    if parse_expression(text).is_ok_and(|it| may_fall(&it.tree)) {
        return Err(Error::snowflake("A frozen region cannot shrink as time passes.")
            .with_hint("Freeze the rows that lie before a reading of the clock, as in day < CURRENT_DATE() - 30."));
    }
    predicate.rewrite(&mut |part| part.span = Default::default());
    Ok(Some(predicate))
}

/// Checks a table as it is about to be, with these options.
pub fn check_frozen_region(world: &World, id: ObjectId, table: &Table, properties: &Properties) -> Result<()> {
    let Some(dynamic) = world.objects.get_dynamic_table(id) else { return Ok(()) };
    check_frozen_region_over(world, &dynamic.compiled, table, properties)
}

pub fn check_frozen_region_over(world: &World, query: &Compiled, table: &Table, properties: &Properties) -> Result<()> {
    let Some(predicate) = bind_frozen_region(world, table, properties, &Session::of_refresh(query))? else {
        return Ok(());
    };
    let (mut outside, mut summary) = (false, None);
    let summaries = query.fields.iter().zip(&query.traits.is_summary).filter(|(_, is)| **is);
    predicate.walk(&mut |part| {
        if let ExprKind::Column(index) = part.kind {
            outside |= table.constraints.iter().any(|key| key.rely && !table.positions(key).contains(&index));
            let name = &table.columns[index].field.name;
            summary = summary.or(summaries.clone().any(|(field, _)| field.name == *name).then_some(name));
        }
    });
    if let Some(name) = summary {
        return Err(Error::snowflake(format!(
            "FROZEN WHERE cannot use the column {name}, which an aggregate or a window function computes."
        )));
    }
    if outside {
        return Err(Error::coded(
            OUTSIDE_TRUSTED_KEY,
            "The columns of FROZEN WHERE must be in every RELY key of the table.",
        ));
    }
    Ok(())
}

/// Which of these rows of a dynamic table are frozen at a time.
pub fn frozen_rows(world: &World, id: ObjectId, rows: &Batch, time: i64) -> Result<Vec<bool>> {
    rows_frozen_by(world, id, &world.objects.catalog[id].properties, rows, time)
}

fn rows_frozen_by(world: &World, id: ObjectId, properties: &Properties, rows: &Batch, time: i64) -> Result<Vec<bool>> {
    if properties.get("FROZEN WHERE").is_none() {
        return Ok(vec![false; rows.rows]);
    }
    let session = &Session::of_refresh(&world.objects.dynamic_table(id).compiled);
    let Some(predicate) = bind_frozen_region(world, world.objects.table(id), properties, session)? else {
        return Ok(vec![false; rows.rows]);
    };
    let matches = Reader { now: time, ..Reader::new(world, session) }.evaluate_over(&predicate, rows)?;
    Ok(matches.values().map(|value| value == Value::Boolean(true)).collect())
}

/// Whether new options let go of a row that is frozen, or that was kept out for being frozen.
pub fn frozen_region_shrinks(world: &World, id: ObjectId, new: &Properties) -> Result<bool> {
    let old = &world.objects.catalog[id].properties;
    match (old.text("FROZEN WHERE"), new.text("FROZEN WHERE")) {
        (None, _) => Ok(false),
        (Some(_), None) => Ok(true),
        (Some(old), Some(new)) if old == new => Ok(false),
        _ => {
            let table = world.objects.table(id);
            let mut rows = table.storage.snapshot(table.storage.version(), &table.all_columns(), false)?;
            if let Some(unfrozen) = rows_of_query(world, id).ok().filter(|it| it.types() == rows.types()) {
                rows = Batch::concat(&rows.types(), &[&rows, &unfrozen])?;
            }
            let Ok(before) = rows_frozen_by(world, id, old, &rows, world.clock.now()) else { return Ok(true) };
            Ok(before
                .into_iter()
                .zip(rows_frozen_by(world, id, new, &rows, world.clock.now())?)
                .any(|(was, is)| was && !is))
        }
    }
}

/// The share of a table's rows that a full refresh has to compute.
pub fn active_share(world: &World, id: ObjectId, time: i64) -> Result<f64> {
    let table = world.objects.table(id);
    if world.objects.catalog[id].properties.get("FROZEN WHERE").is_none() || table.storage.rows() == 0 {
        return Ok(1.0);
    }
    let rows = table.storage.snapshot(table.storage.version(), &table.all_columns(), false)?;
    Ok(unfrozen_positions(&frozen_rows(world, id, &rows, time)?).len() as f64 / rows.rows as f64)
}

pub fn unfrozen_positions(frozen: &[bool]) -> Vec<u32> {
    (0..).zip(frozen).filter(|(_, frozen)| !**frozen).map(|(row, _)| row).collect()
}
