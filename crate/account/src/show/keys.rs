//! SHOW PRIMARY KEYS, SHOW UNIQUE KEYS and SHOW IMPORTED KEYS.

use lagline_engine::Result;
use lagline_syntax::{ObjectKind, QualifiedName};

use super::entry::{Entry, TRUE_FALSE};
use crate::catalog::Catalog;
use crate::objects::table::{ConstraintKind, References};
use crate::output::{Listing, Output};

#[derive(Clone)]
struct Key<'a> {
    owner: Entry<'a>,
    name: String,
    columns: Vec<usize>,
    rely: bool,
}

pub fn primary_keys(owners: Vec<Entry>) -> Result<Output> {
    list(owners.into_iter().flat_map(|owner| declared(owner, |kind| matches!(kind, ConstraintKind::PrimaryKey))))
}

/// With the key that a dynamic table derives from its query.
pub fn unique_keys(owners: Vec<Entry>) -> Result<Output> {
    list(owners.into_iter().flat_map(|owner| {
        let dynamic = owner.world.objects.get_dynamic_table(owner.id);
        let derived = dynamic.and_then(|table| table.compiled.traits.unique_key.clone());
        let derived =
            derived.map(|columns| Key { owner, name: "SYS_CONSTRAINT_DERIVED_PK".into(), columns, rely: true });
        declared(owner, |kind| matches!(kind, ConstraintKind::Unique)).chain(derived)
    }))
}

fn declared(owner: Entry, is_wanted: fn(&ConstraintKind) -> bool) -> impl Iterator<Item = Key> {
    owner.table().into_iter().flat_map(move |table| {
        table.constraints.iter().enumerate().filter(move |(_, key)| is_wanted(&key.kind)).map(move |(index, key)| {
            // Tools tell keys apart by their names.
            let suffix =
                if matches!(key.kind, ConstraintKind::PrimaryKey) { String::new() } else { format!("_{index}") };
            let name = key.name.clone().unwrap_or_else(|| format!("SYS_CONSTRAINT_{}{suffix}", owner.id.number()));
            Key { owner, name, columns: table.positions(key), rely: key.rely }
        })
    })
}

/// A row for each column of each key.
fn list<'a>(keys: impl Iterator<Item = Key<'a>>) -> Result<Output> {
    Listing::of(keys.flat_map(|key| (0..key.columns.len()).map(move |part| (key.clone(), part))))
        .time("created_on", |(key, _)| key.owner.object.created_on)
        .text("database_name", |(key, _)| key.owner.database())
        .text("schema_name", |(key, _)| key.owner.schema())
        .text("table_name", |(key, _)| key.owner.name())
        .text("column_name", |(key, part)| Some(key.owner.table()?.columns.get(key.columns[*part])?.field.name.clone()))
        .number("key_sequence", |(_, part)| part + 1)
        .text("constraint_name", |(key, _)| key.name.clone())
        .flag("rely", TRUE_FALSE, |(key, _)| key.rely)
        .empty("comment")
        .finish()
}

pub fn imported_keys(owners: Vec<Entry>) -> Result<Output> {
    let mut rows = Vec::new();
    for (owner, table) in owners.into_iter().filter_map(|owner| Some((owner, owner.table()?))) {
        let targets = table.constraints.iter().filter_map(|key| match &key.kind {
            ConstraintKind::ForeignKey(references) => Some(referenced(owner, references)),
            _ => None,
        });
        for (key, (path, names)) in declared(owner, |kind| matches!(kind, ConstraintKind::ForeignKey(_))).zip(targets) {
            for (part, &column) in key.columns.iter().enumerate() {
                let columns = [names.get(part).cloned(), Some(table.columns[column].field.name.clone())];
                rows.push((key.clone(), part, path.clone(), columns));
            }
        }
    }
    let level = |path: &Option<QualifiedName>, level: usize| path.as_ref().and_then(|path| path.get(level).cloned());
    Listing::of(rows)
        .time("created_on", |(key, ..)| key.owner.object.created_on)
        .text("pk_database_name", |(_, _, path, _)| level(path, 0))
        .text("pk_schema_name", |(_, _, path, _)| level(path, 1))
        .text("pk_table_name", |(_, _, path, _)| level(path, 2))
        .text("pk_column_name", |(.., columns)| columns[0].clone())
        .text("fk_database_name", |(key, ..)| key.owner.database())
        .text("fk_schema_name", |(key, ..)| key.owner.schema())
        .text("fk_table_name", |(key, ..)| key.owner.name())
        .text("fk_column_name", |(.., columns)| columns[1].clone())
        .number("key_sequence", |(_, part, ..)| part + 1)
        .fixed(&[("update_rule", Some("NO ACTION")), ("delete_rule", Some("NO ACTION"))])
        .text("fk_name", |(key, ..)| key.name.clone())
        .fixed(&[("pk_name", None), ("deferrability", Some("NOT DEFERRABLE"))])
        .flag("rely", TRUE_FALSE, |(key, ..)| key.rely)
        .empty("comment")
        .finish()
}

/// The full name of the table that a foreign key refers to, and the columns: by default, those of its primary key.
fn referenced(owner: Entry, references: &References) -> (Option<QualifiedName>, Vec<String>) {
    let objects = &owner.world.objects;
    let namespace = objects.catalog.namespace_of(owner.id);
    let primary_key = || {
        let table = objects.get_table(objects.catalog.find(&namespace, ObjectKind::Table, &references.table).ok()?)?;
        Some(table.positions(table.primary_key()?).iter().map(|&it| table.columns[it].field.name.clone()).collect())
    };
    let columns =
        if references.columns.is_empty() { primary_key().unwrap_or_default() } else { references.columns.clone() };
    (Catalog::qualify(&namespace, ObjectKind::Table, &references.table).ok(), columns)
}
