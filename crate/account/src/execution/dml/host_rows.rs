//! Rows that the host inserts without SQL.

use lagline_engine::functions::{CastKind, case, cast};
use lagline_engine::{Batch, Column, DataType, Error, Expr, Field, Result, Value};

use super::INSERT_COUNT;
use super::write::begin_write;
use crate::api::InputColumn;
use crate::execution::{Flow, Run, with_reader};
use crate::id::ObjectId;
use crate::objects::table::{failed_on_column, insertion_of, position_of};
use crate::output::Output;
use crate::query::{Dml, Reader};
use crate::world::World;

/// Rows that the host gives as columns.
pub fn insert_columns(
    world: &mut World,
    run: &mut Run,
    table: ObjectId,
    columns: &[InputColumn],
    rows: usize,
) -> Result<Flow> {
    let batch = with_reader(world, run, |reader| whole_rows(reader, table, columns, rows))?;
    let write = insertion_of(&mut world.objects, table, batch)?;
    begin_write(world, run, vec![write], Output::counts(&[(INSERT_COUNT, rows)])?)
}

/// Rows of a table from some of its columns, in any order and of any types that can be cast.
fn whole_rows(reader: &mut Reader, table: ObjectId, given: &[InputColumn], rows: usize) -> Result<Batch> {
    let target = reader.target_of(table, Dml::Insert)?;
    let mut inputs = vec![Vec::new(); target.fields.len()];
    for column in given {
        inputs[position_of(&column.name, &target.name, &target.fields)?].push(column);
    }
    let columns = target.fields.iter().zip(inputs).enumerate().map(|(index, (field, inputs))| {
        let is_whole = inputs.iter().any(|input| input.absent.is_empty());
        let default = if is_whole { None } else { Some(target.default_of(index)?) };
        whole_column(reader, field, default, &inputs, rows)
            .map_err(|it| failed_on_column(it, &target.name, &field.name))
    });
    Ok(Batch::new(columns.collect::<Result<_>>()?, rows))
}

/// As [`whole_rows`], and they meet the table's constraints.
pub fn checked_rows(reader: &mut Reader, table: ObjectId, given: &[InputColumn], rows: usize) -> Result<Batch> {
    let (rows, world) = (whole_rows(reader, table, given, rows)?, reader.world);
    reader.check_rows(world.objects.catalog[table].name(), world.objects.table(table), &rows).map(|()| rows)
}

/// There are several inputs when rows spell the column's name in different letter cases.
fn whole_column(
    reader: &mut Reader,
    field: &Field,
    default: Option<Expr>,
    inputs: &[&InputColumn],
    rows: usize,
) -> Result<Column> {
    let mut batch = Batch::new(Vec::new(), rows);
    let mut add = |column: Column| {
        let reference = Expr::column(batch.columns.len(), column.data_type);
        batch.columns.push(column);
        reference
    };
    let mut value = default.unwrap_or(Expr::literal(Value::Null, field.data_type));
    let mut filled = vec![false; rows];
    for input in inputs {
        let mut present = vec![true; rows];
        input.absent.iter().for_each(|&row| present[row as usize] = false);
        if let Some(row) = (0..rows).find(|&row| present[row] && std::mem::replace(&mut filled[row], true)) {
            return Err(Error::snowflake(format!("Row {} gives it twice, in different letter cases.", row + 1)));
        }
        let given = cast(add(input.values.clone()), field.data_type, CastKind::Explicit)?;
        value = if input.absent.is_empty() {
            given
        } else {
            let present: Vec<Value> = present.into_iter().map(Into::into).collect();
            case(vec![(add(Column::from_values(DataType::Boolean, &present)?), given)], Some(value))?
        };
    }
    reader.evaluate_over(&value, &batch)
}
