//! SHOW, DESCRIBE and GET_DDL for functions and procedures. Snowflake's built-in ones are not listed.

use lagline_engine::{Error, Field, Result};
use lagline_planner::{Namespace, Parameter};
use lagline_syntax::{DropObject, NameForm, ObjectKind, StatementKind, quote};

use super::entry::{Entry, Y_N};
use crate::catalog::{Catalog, literal};
use crate::id::{ObjectId, SessionId};
use crate::objects::routine::{Returns, Routine};
use crate::output::{Listing, Output};
use crate::text::parse_one;

pub fn show(rows: Listing<Entry>, kind: ObjectKind) -> Listing<Entry> {
    let description = format!("user-defined {}", kind.keywords().to_lowercase());
    let rows = rows
        .named()
        .text("schema_name", Entry::schema)
        .fixed(&[("is_builtin", Some("N")), ("is_aggregate", Some("N")), ("is_ansi", Some("N"))])
        .number("min_num_arguments", |entry| {
            entry.routine().parameters.iter().filter(|it| it.default.is_none()).count()
        })
        .number("max_num_arguments", |entry| entry.routine().parameters.len())
        .text("arguments", arguments)
        .text("description", |entry| entry.option("COMMENT").unwrap_or(&description).to_owned())
        .text("catalog_name", Entry::database)
        .flag("is_table_function", Y_N, |entry| matches!(entry.routine().returns, Returns::Table(_)))
        .fixed(&[("valid_for_clustering", Some("N"))])
        .flag("is_secure", Y_N, |entry| entry.object.modifiers.secure);
    if kind == ObjectKind::Procedure {
        return rows;
    }
    rows.text("secrets", |entry| entry.option("SECRETS"))
        .text("external_access_integrations", |entry| entry.option("EXTERNAL_ACCESS_INTEGRATIONS"))
        .flag("is_external_function", Y_N, |entry| entry.object.modifiers.external)
        .text("language", Entry::language)
        .flag("is_memoizable", Y_N, |entry| entry.object.properties.boolean("MEMOIZABLE") == Some(true))
        .fixed(&[("is_data_metric", Some("N"))])
}

pub fn describe(entry: Entry) -> Result<Output> {
    let routine = entry.routine();
    let named = |it: &Parameter| format!("{} {}", quote(&it.field.name), it.field.data_type.name());
    let mut properties = vec![
        ("signature", listed(&routine.parameters, named)),
        ("returns", returns(routine)),
        ("language", entry.language().into()),
    ];
    if entry.is(ObjectKind::Procedure) {
        properties.push(("execute as", entry.option("EXECUTE AS").unwrap_or("OWNER").into()));
    }
    properties.push(("body", routine.text.to_string()));
    Listing::of(properties).text("property", |(name, _)| *name).text("value", |(_, value)| value.clone()).finish()
}

/// What follows the name in its CREATE statement.
pub(super) fn definition(entry: &Entry) -> String {
    let routine = entry.routine();
    let parameter = |it: &Parameter| {
        typed(&it.field)
            + &it.default.as_ref().map(|default| format!(" default {}", default.text())).unwrap_or_default()
    };
    let body = if routine.text.is_empty() { String::new() } else { format!("\nas {}", literal(&routine.text)) };
    format!("{}\nreturns {}{}{body}", listed(&routine.parameters, parameter), returns(routine), entry.options())
}

/// For text such as `total(number, varchar)`, which is how DROP names a routine too.
pub(super) fn find_routine_by_text(
    catalog: &Catalog,
    viewer: SessionId,
    namespace: &Namespace,
    kind: ObjectKind,
    text: &str,
) -> Result<ObjectId> {
    let statement = parse_one(&format!("drop {} {text}", kind.keywords())).ok();
    match statement.as_ref().map(|statement| &statement.kind) {
        Some(StatementKind::Drop(DropObject { name, signature: Some(types), .. }))
            if let NameForm::Parts(parts) = &name.form =>
        {
            catalog.find_routine(viewer, namespace, kind, parts, types)
        }
        _ => Err(Error::snowflake(format!("'{text}' is not a name followed by argument types in parentheses."))),
    }
}

impl<'a> Entry<'a> {
    fn routine(&self) -> &'a Routine {
        self.world.objects.routine(self.id)
    }

    fn language(&self) -> &'a str {
        self.option("LANGUAGE").unwrap_or(if self.object.modifiers.external { "EXTERNAL" } else { "SQL" })
    }
}

fn arguments(entry: &Entry) -> String {
    let routine = entry.routine();
    let parameter =
        |it: &Parameter| format!("{}{}", if it.default.is_some() { "DEFAULT " } else { "" }, it.field.data_type.name());
    let returned = match &routine.returns {
        Returns::Value(data_type) => data_type.name().into(),
        Returns::Table(fields) => {
            format!("TABLE {}", listed(fields, |it| format!("{} {}", it.name, it.data_type.name())))
        }
    };
    format!("{}{} RETURN {returned}", entry.name(), listed(&routine.parameters, parameter))
}

fn returns(routine: &Routine) -> String {
    match &routine.returns {
        Returns::Value(data_type) => data_type.to_string(),
        Returns::Table(fields) => format!("TABLE {}", listed(fields, typed)),
    }
}

fn typed(field: &Field) -> String {
    format!("{} {}", quote(&field.name), field.data_type)
}

fn listed<T>(items: &[T], spell: impl Fn(&T) -> String) -> String {
    format!("({})", Vec::from_iter(items.iter().map(spell)).join(", "))
}
