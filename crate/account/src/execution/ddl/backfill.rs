//! BACKFILL FROM: a new dynamic table starts with another table's rows.

use lagline_engine::{Error, Result};
use lagline_planner::place;
use lagline_syntax::{Create, Definition, Name, ObjectKind, TimeTravel, ValueKind, same_tokens};

use crate::catalog::Object;
use crate::execution::{Run, with_reader};
use crate::objects::dynamic_table::{Compiled, check_initialized};
use crate::objects::stream::{Versions, current_versions};
use crate::objects::table::Table;
use crate::query::Reader;
use crate::world::World;

/// The first refresh then replaces the rows that lie outside the frozen region.
pub(super) fn backfill(
    world: &mut World,
    run: &mut Run,
    create: &Create,
    object: &Object,
    table: &mut Table,
) -> Result<()> {
    for option in &create.options {
        let ValueKind::Table(name, at) = &option.value.kind else { continue };
        if let Some(governance) = create.options.iter().find(|it| matches!(it.value.kind, ValueKind::Governance(_))) {
            let message = "A backfilled table takes its policies and tags from the table that fills it.";
            return Err(Error::snowflake(message).at(place(governance.span())));
        }
        with_reader(world, run, |reader| copy_rows(reader, name, at.as_ref(), object, table))
            .map_err(|error| error.at(place(option.span())))?;
    }
    Ok(())
}

/// Under REFRESH USING, the backfill stands for the sources' rows up to START AT, or else up to now.
pub(super) fn start_of_backfilled_changes(
    reader: &mut Reader,
    create: &Create,
    compiled: &Compiled,
) -> Result<Versions> {
    let (Definition::Refresh { .. }, true) =
        (&create.definition, create.options.iter().any(|it| it.name.text == "BACKFILL FROM"))
    else {
        return Ok(Versions::new());
    };
    let tables = Vec::from_iter(compiled.sources.iter().map(|source| source.id));
    for option in &create.options {
        if let ValueKind::Point(clause) = &option.value.kind {
            return reader.point(clause).and_then(|point| reader.versions_at(&tables, false, &point));
        }
    }
    Ok(current_versions(&reader.world.objects, tables))
}

fn copy_rows(
    reader: &mut Reader,
    name: &Name,
    at: Option<&TimeTravel>,
    object: &Object,
    table: &mut Table,
) -> Result<()> {
    let objects = &reader.world.objects;
    let id = reader.find_any(ObjectKind::Table, name)?;
    let source = &objects.catalog[id];
    let refuse =
        |why| Err(Error::snowflake(format!("{} cannot be backfilled from {}: {why}.", object.name(), source.name())));
    if !matches!(source.kind, ObjectKind::Table | ObjectKind::DynamicTable) || source.modifiers.iceberg {
        return refuse("only a regular or a dynamic table will do");
    }
    check_initialized(objects, id)?;
    let [own_key, source_key] = [object, source].map(|it| it.properties.text("CLUSTER BY").unwrap_or_default());
    if !same_tokens(own_key, source_key) {
        return refuse("their clustering keys differ");
    }
    let (stored, fields) = (objects.table(id), table.fields());
    let shape = |table: &Table| Vec::from_iter(table.columns.iter().map(|it| it.field.data_type.name()));
    if shape(stored) != shape(table) {
        return refuse("they must have as many columns, of compatible types and in the same order");
    }
    let version = match at {
        Some(clause) => reader.point(clause).and_then(|point| reader.version_at(id, clause.before, &point))?,
        None => stored.storage.version(),
    };
    let rows = reader.convert(&stored.storage.snapshot(version, &stored.all_columns(), false)?, &fields)?;
    let rows = table.with_private_ids(rows);
    table.storage.commit(reader.now, &[], rows).map(drop)
}
