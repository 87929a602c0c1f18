//! The columns of SHOW for databases, schemas, tables, views and sequences.

use lagline_engine::Value;
use lagline_syntax::ObjectKind;

use super::entry::{Entry, ON_OFF, TRUE_FALSE, Y_N, entries_within};
use crate::id::SessionId;
use crate::output::Listing;
use crate::session::Session;

pub type Rows<'a> = Listing<Entry<'a>>;

/// What SHOW TERSE gives for every kind.
pub fn terse(rows: Rows) -> Rows {
    let kind = |entry: &Entry| match entry.object.kind {
        ObjectKind::Database => Some("STANDARD".into()),
        ObjectKind::Schema => None,
        _ => Some(entry.kind()),
    };
    let above = |entry: &Entry, name: Option<&str>, kind| name.filter(|_| !entry.is(kind)).map(String::from);
    (rows.named().text("kind", kind))
        .text("database_name", |entry| above(entry, entry.database(), ObjectKind::Database))
        .text("schema_name", |entry| above(entry, entry.schema(), ObjectKind::Schema))
}

/// What DESCRIBE gives for a database or a schema.
pub fn contents(container: Entry, viewer: SessionId) -> Rows {
    let is_listed = |entry: &Entry| entry.is(ObjectKind::Schema) || entry.has_columns();
    let inside =
        |entry: &Entry| entry.object.place.parent == container.id && is_listed(entry) && entry.exists_for(viewer);
    Listing::of(entries_within(container.world, container.id, &inside)).named().text("kind", Entry::kind)
}

pub fn databases<'a>(rows: Rows<'a>, session: &Session, is_history: bool) -> Rows<'a> {
    let rows = rows.named().flag("is_default", Y_N, |_| false);
    let rows = rows
        .flag("is_current", Y_N, |entry| entry.exists() && entry.database() == session.namespace.database.as_deref());
    container(rows.text("origin", |_| ""), is_history).text("kind", |_| "STANDARD").owner_role_type()
}

pub fn schemas<'a>(rows: Rows<'a>, session: &Session, is_history: bool) -> Rows<'a> {
    let is_current =
        |entry: &Entry| entry.exists() && entry.world.objects.catalog.namespace_of(entry.id) == session.namespace;
    let rows = rows.named().flag("is_default", Y_N, |_| false).flag("is_current", Y_N, is_current);
    container(rows.text("database_name", Entry::database), is_history).owner_role_type()
}

fn container(rows: Rows, is_history: bool) -> Rows {
    let options = |entry: &Entry| if entry.is_transient() { "TRANSIENT" } else { "" };
    rows.owner().comment().text("options", options).retention_time().dropped_on(is_history)
}

pub fn tables(rows: Rows, is_history: bool) -> Rows {
    let kind = |entry: &Entry| match entry.object.modifiers.temporary {
        true => "TEMPORARY",
        false if entry.is_transient() => "TRANSIENT",
        false => "TABLE",
    };
    (rows.named().located().text("kind", kind).comment().storage().owner().retention_time().dropped_on(is_history))
        .flag("automatic_clustering", ON_OFF, |entry| entry.clustering_key().is_some())
        .flag("change_tracking", ON_OFF, |entry| {
            entry.object.modifiers.iceberg || entry.table().is_some_and(|table| table.tracked_since.is_some())
        })
        .flag("search_optimization", ON_OFF, |_| false)
        .empty("search_optimization_progress search_optimization_bytes")
        .flag("is_external", Y_N, |entry| entry.is(ObjectKind::ExternalTable))
        .flag("enable_schema_evolution", Y_N, |_| false)
        .owner_role_type()
        .fixed(&[("is_event", Some("N")), ("is_hybrid", Some("N"))])
        .flag("is_iceberg", Y_N, |entry| entry.object.modifiers.iceberg)
        .flag("is_dynamic", Y_N, |entry| entry.is(ObjectKind::DynamicTable))
        .flag("is_immutable", Y_N, |_| false)
}

pub fn objects(rows: Rows) -> Rows {
    (rows.named().located().flag("kind", ["VIEW", "TABLE"], Entry::is_view))
        .comment()
        .storage()
        .owner()
        .retention_time()
        .owner_role_type()
        .flag("is_hybrid", Y_N, |_| false)
        .flag("is_dynamic", Y_N, |entry| entry.is(ObjectKind::DynamicTable))
        .flag("is_iceberg", Y_N, |entry| entry.object.modifiers.iceberg)
}

pub fn iceberg_tables(rows: Rows) -> Rows {
    let is_managed =
        |entry: &Entry| entry.unquoted_option("CATALOG").is_none_or(|name| name.eq_ignore_ascii_case("SNOWFLAKE"));
    (rows.named().located().owner())
        .text("external_volume_name", |entry| entry.unquoted_option("EXTERNAL_VOLUME"))
        .text("catalog_name", |entry| entry.unquoted_option("CATALOG").unwrap_or("SNOWFLAKE"))
        .flag("iceberg_table_type", ["MANAGED", "UNMANAGED"], is_managed)
        .empty("catalog_table_name catalog_namespace")
        .text("base_location", |entry| entry.unquoted_option("BASE_LOCATION"))
        .empty("can_write_metadata")
        .comment()
        .empty("name_mapping")
        .owner_role_type()
        .text("catalog_sync_name", |entry| entry.unquoted_option("CATALOG_SYNC"))
        .empty("auto_refresh_status partition_specs current_partition_spec_id")
}

pub fn external_tables(rows: Rows) -> Rows {
    (rows.named().located().flag("invalid", TRUE_FALSE, |_| false).empty("invalid_reason").owner().comment())
        .text("stage", |entry| entry.option("LOCATION").and_then(|location| location.split('/').next()))
        .text("location", |entry| entry.option("LOCATION"))
        .empty("file_format_name file_format_type cloud region notification_channel last_refreshed_on")
        .text("table_format", |entry| entry.unquoted_option("TABLE_FORMAT").unwrap_or("UNSPECIFIED"))
        .empty("last_refresh_details")
        .owner_role_type()
}

pub fn views(rows: Rows) -> Rows {
    (rows.named().text("reserved", |_| "").located().owner().comment().text("text", Entry::definition))
        .flag("is_secure", TRUE_FALSE, |entry| entry.object.modifiers.secure)
        .flag("is_materialized", TRUE_FALSE, |entry| entry.is(ObjectKind::MaterializedView))
        .owner_role_type()
        .flag("change_tracking", ON_OFF, |entry| entry.object.properties.boolean("CHANGE_TRACKING") == Some(true))
}

pub fn sequences(rows: Rows) -> Rows {
    (rows.text("name", Entry::name).located())
        .number("next_value", |entry| Value::integer(entry.world.objects.sequence(entry.id).next))
        .number("interval", |entry| entry.world.objects.sequence(entry.id).increment)
        .time("created_on", |entry| entry.object.created_on)
        .owner()
        .comment()
        .owner_role_type()
        .flag("ordered", Y_N, |entry| entry.object.properties.boolean("ORDER") == Some(true))
}
