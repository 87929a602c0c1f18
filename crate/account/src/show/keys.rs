//! SHOW PRIMARY KEYS and SHOW UNIQUE KEYS.

use lagline_engine::Result;

use super::entry::{Entry, TRUE_FALSE};
use crate::objects::table::ConstraintKind;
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
        table.constraints.iter().filter(move |key| is_wanted(&key.kind)).map(move |key| Key {
            owner,
            name: key.name.clone().unwrap_or_else(|| format!("SYS_CONSTRAINT_{}", owner.id.number())),
            columns: table.positions(key),
            rely: key.rely,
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
