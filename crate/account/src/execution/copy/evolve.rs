//! Schema evolution: a table takes the columns that its files bring, and lets go of NOT NULL on those that they lack.

use lagline_engine::{Column, DataType, Error, Field, Result, Value};

use super::convert::Converter;
use crate::execution::{Request, Run, Sessions};
use crate::id::ObjectId;
use crate::journal::Verb;
use crate::objects::stage::StagedFile;
use crate::objects::stage::read::{add_columns, columns_in, read_file};
use crate::objects::table::{Table, Write};
use crate::query::Reader;
use crate::world::World;

const MOST_NEW_COLUMNS: usize = 100;

/// Nothing if the table stays as it is.
pub(super) fn evolved_table(reader: &Reader, converter: &Converter, files: &[StagedFile]) -> Result<Option<Table>> {
    let Converter { table: id, format, options, .. } = converter;
    let (objects, settings) = (&reader.world.objects, &reader.session.settings);
    let is_enabled = objects.catalog[*id].properties.boolean("ENABLE_SCHEMA_EVOLUTION") == Some(true);
    let counts_fields = !format.is_semi_structured() && format.is("ERROR_ON_COLUMN_COUNT_MISMATCH");
    if !is_enabled || !options.matches_by_name() || counts_fields {
        return Ok(None);
    }
    let old = objects.table(*id);
    let (mut found, mut lacking) = (Vec::new(), Vec::new());
    for StagedFile { file, .. } in files.iter().filter(|it| it.file.fed_rows().is_none()) {
        // A file that cannot be read is reported when it is loaded.
        let records = read_file(file, format, settings).map(|parsed| parsed.records).unwrap_or_default();
        let mut own = columns_in(file, &records, format, settings);
        own.iter_mut().for_each(|column| column.name = options.column_name(&column.name));
        let is_lacking = |&index: &usize| {
            let column = &old.columns[index];
            column.not_null
                && !records.is_empty()
                && !own.iter().any(|it| options.names_match(&it.name, &column.field.name))
        };
        lacking.extend(converter.columns_by_name().filter(is_lacking));
        add_columns(&mut found, &own);
    }
    found.retain(|new| !old.columns.iter().any(|column| options.names_match(&new.name, &column.field.name)));
    if found.is_empty() && lacking.is_empty() {
        return Ok(None);
    }
    if found.len() > MOST_NEW_COLUMNS {
        return Err(Error::snowflake(format!(
            "Schema evolution adds at most {MOST_NEW_COLUMNS} columns in one COPY, and these files bring {}.",
            found.len()
        )));
    }
    let mut table = old.clone();
    lacking.into_iter().for_each(|index| table.columns[index].not_null = false);
    for column in found {
        // Later files will bring larger numbers.
        let data_type = match column.sql_type() {
            DataType::Number { scale, .. } => DataType::number(DataType::MAX_PRECISION, scale),
            other => other,
        };
        table.add_column(Field::new(column.name, data_type), &Value::Null)?;
    }
    Ok(Some(table))
}

/// Rows that any session has written, and not yet committed, take the new columns too.
pub(super) fn install(
    world: &mut World,
    sessions: &mut Sessions,
    run: &mut Run,
    id: ObjectId,
    table: Table,
) -> Result<()> {
    let pad = |write: &mut Write| {
        let rows = &mut write.inserted;
        let added = table.storage.types().iter().skip(rows.columns.len());
        rows.columns.extend(added.map(|&data_type| Column::all_null(data_type, rows.rows)));
        Ok(())
    };
    for each in sessions.iter_mut().chain([&mut *run]) {
        each.pending_writes().iter_mut().filter(|write| write.table == id).try_for_each(pad)?;
        each.session.transactions.edit_writes(id, pad)?;
    }
    *world.objects.table_mut(id) = table;
    world.objects.catalog.edit(id).altered_on = world.clock.now();
    run.request(Request::Defined(id, Verb::Alter));
    Ok(())
}
