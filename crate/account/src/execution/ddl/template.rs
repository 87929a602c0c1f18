//! CREATE TABLE ... USING TEMPLATE.

use lagline_engine::{Error, Field, Result, Value};
use lagline_planner::{place, plan_query, resolve_written_type};
use lagline_syntax::{Query, parse_data_type};

use crate::objects::table::{Table, with_unique_names};
use crate::query::Reader;

/// The query gives one array of objects, each of which is a row of INFER_SCHEMA.
pub(super) fn table_of_template(reader: &mut Reader, query: &Query) -> Result<Table> {
    let planned = plan_query(query, reader.namespace(), reader)?;
    let rows = reader.run_plan(&planned.plan)?;
    let invalid = || {
        Error::snowflake(
            "Invalid template: it must be an array of objects with COLUMN_NAME, TYPE and NULLABLE, and not empty.",
        )
        .with_hint("Select ARRAY_AGG(OBJECT_CONSTRUCT(*)) from INFER_SCHEMA, at a location that has files.")
        .at(place(query.span()))
    };
    let row = if rows.rows == 1 { rows.row(0) } else { Vec::new() };
    let [Value::Array(items)] = &row[..] else { return Err(invalid()) };
    let column = |item: &Value| {
        let Value::Object(members) = item else { return None };
        let data_type = resolve_written_type(&parse_data_type(members.get("TYPE")?.as_text()?).ok()?).ok()?;
        Some((Field::new(members.get("COLUMN_NAME")?.as_text()?, data_type), *members.get("NULLABLE")? == false.into()))
    };
    let columns: Option<Vec<_>> = items.iter().map(column).collect();
    let (fields, required): (Vec<_>, Vec<_>) =
        columns.filter(|it| !it.is_empty()).ok_or_else(invalid)?.into_iter().unzip();
    let mut table = Table::new(with_unique_names(fields)?);
    table.columns.iter_mut().zip(required).for_each(|(column, is_required)| column.not_null = is_required);
    Ok(table)
}
