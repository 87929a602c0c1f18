//! CREATE TABLE, with columns, from a query, or like another.

use lagline_engine::{Collation, DataType, Error, Field, Result};
use lagline_planner::{bind_row_expression, place, plan_query, resolve_name};
use lagline_syntax::{Create, Definition, ObjectKind};

use super::restrictions::check_clustering;
use super::template::table_of_template;
use crate::catalog::Object;
use crate::execution::size::size_new_table;
use crate::execution::{Run, with_reader};
use crate::objects::event_table::event_fields;
use crate::objects::routine::External;
use crate::objects::sequence::Sequence;
use crate::objects::table::{
    ColumnDefault, Constraint, ConstraintKind, References, Table, declared_fields, default_collation, query_fields,
    table_like,
};
use crate::query::Reader;
use crate::world::World;
use ::lagline_syntax as syntax;

pub(super) fn build_table(world: &mut World, run: &mut Run, create: &Create, object: &Object) -> Result<Table> {
    let collation = default_collation(&world.objects.catalog, object)?;
    let (mut table, rows) = match &create.definition {
        Definition::Like(name) => {
            let source = with_reader(world, run, |reader| reader.find(ObjectKind::Table, name))?;
            (table_like(&mut world.objects, source), None)
        }
        Definition::Query { columns, constraints, query } => {
            let (fields, rows) = with_reader(world, run, |reader| {
                let planned = plan_query(query, reader.namespace(), reader)?;
                reader.note_pending_changes();
                let fields = query_fields(&planned, columns)?;
                let rows = reader.run_plan(&planned.plan)?;
                Ok((fields.clone(), reader.convert(&rows, &fields)?))
            })?;
            (define_table(world, run, fields, columns, constraints)?, Some(rows))
        }
        Definition::Plain if object.modifiers.event => (Table::new(event_fields()), None),
        Definition::Template(query) => (with_reader(world, run, |reader| table_of_template(reader, query))?, None),
        Definition::Columns { columns, constraints } if create.kind == ObjectKind::Table => {
            (define_table(world, run, declared_fields(columns, collation)?, columns, constraints)?, None)
        }
        Definition::Columns { columns, .. } => (external_table(declared_fields(columns, Collation::NONE)?), None),
        _ if create.kind == ObjectKind::ExternalTable => (external_table(Vec::new()), None),
        _ => return Err(Error::snowflake("A table needs columns, a query, LIKE or CLONE.")),
    };
    check_clustering(world, &table.fields(), &object.properties)?;
    table.storage.keep_commit_times(object.properties.boolean("ROW_TIMESTAMP") == Some(true));
    if let Some(rows) = rows {
        with_reader(world, run, |reader| reader.check_rows(object.name(), &table, &rows))?;
        world.purger.check_room_for(&mut world.objects, &mut world.lineage, world.clock.now(), &rows)?;
        let rows = table.storage.with_new_ids(rows);
        table.first_version = table.storage.commit(world.clock.now(), &[], rows)?;
        size_new_table(world, run, &mut table);
    }
    table.track_changes(object.properties.boolean("CHANGE_TRACKING") == Some(true));
    Ok(table)
}

pub(super) fn define_table(
    world: &mut World,
    run: &mut Run,
    fields: Vec<Field>,
    columns: &[syntax::Column],
    constraints: &[syntax::Constraint],
) -> Result<Table> {
    let mut table = Table::new(fields);
    for (index, column) in columns.iter().enumerate() {
        define_column(world, run, &mut table, index, column)?;
    }
    for constraint in columns.iter().flat_map(|column| &column.constraints).chain(constraints) {
        with_reader(world, run, |reader| add_constraint(reader, &mut table, constraint))?;
    }
    Ok(table)
}

/// Applies all that a column's definition says but its name, type and constraints.
pub(super) fn define_column(
    world: &mut World,
    run: &mut Run,
    table: &mut Table,
    index: usize,
    definition: &syntax::Column,
) -> Result<()> {
    let span = place(definition.span);
    if definition.computed.is_some() {
        return Err(Error::unsupported("A virtual column").at(span));
    }
    let is_identity = matches!(definition.default, Some(syntax::ColumnDefault::Identity { .. }));
    if is_identity && !table.columns[index].field.data_type.is_numeric() {
        return Err(Error::snowflake("AUTOINCREMENT and IDENTITY are for numeric columns.").at(span));
    }
    let column = &mut table.columns[index];
    column.not_null = definition.not_null;
    column.comment = definition.comment.clone();
    column.default = definition.default.as_ref().map(|default| match *default {
        syntax::ColumnDefault::Expression(ref expression) => {
            ColumnDefault::written(expression, &world.objects.catalog, &run.session.namespace)
        }
        syntax::ColumnDefault::Identity { start, increment } => {
            ColumnDefault::Identity(world.objects.add_identity(Sequence::new(start, increment)))
        }
    });
    with_reader(world, run, |reader| {
        definition.governance.iter().for_each(|it| reader.note_governance(it));
        reader.bind_default(column).and_then(|_| check_default_functions(reader)).map_err(|error| error.at(span))
    })
}

fn check_default_functions(reader: &Reader) -> Result<()> {
    let is_secure = reader.effects.references.iter().any(|it| reader.world.objects.catalog[it.id].modifiers.secure);
    if is_secure || reader.externals.iter().any(|it| matches!(it, External::Handler(_))) {
        return Err(Error::snowflake("A default can call a user's function only if it is in SQL and not secure."));
    }
    Ok(())
}

pub(super) fn add_constraint(reader: &mut Reader, table: &mut Table, constraint: &syntax::Constraint) -> Result<()> {
    let (kind, names) = match &constraint.kind {
        syntax::ConstraintKind::PrimaryKey(_) if table.primary_key().is_some() => {
            return Err(Error::snowflake("primary key already exists for table").at(place(constraint.span)));
        }
        syntax::ConstraintKind::PrimaryKey(names) => (ConstraintKind::PrimaryKey, names.as_slice()),
        syntax::ConstraintKind::Unique(names) => (ConstraintKind::Unique, names.as_slice()),
        syntax::ConstraintKind::ForeignKey { columns, table, referenced } => {
            let referenced = referenced.iter().map(|name| name.text.clone()).collect();
            let target = References { table: resolve_name(table, reader)?.into(), columns: referenced };
            (ConstraintKind::ForeignKey(target), columns.as_slice())
        }
        syntax::ConstraintKind::Check(check) => {
            bind_row_expression(check, &check.source, &table.fields(), reader.namespace(), reader)?;
            (ConstraintKind::Check(check.clone()), &[][..])
        }
    };
    let mut columns = Vec::new();
    for name in names {
        let index = table.find_column(name)?;
        table.columns[index].not_null |= matches!(kind, ConstraintKind::PrimaryKey);
        columns.push(table.columns[index].id);
    }
    let name = constraint.name.as_ref().map(|name| name.text.clone());
    table.constraints.push(Constraint { name, kind, columns, rely: constraint.rely });
    Ok(())
}

fn external_table(declared: Vec<Field>) -> Table {
    Table::new([Field::new("VALUE", DataType::Variant)].into_iter().chain(declared).collect())
}
