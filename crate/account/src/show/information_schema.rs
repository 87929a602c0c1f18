//! The views of a database's INFORMATION_SCHEMA.

use lagline_engine::{Error, Result};
use lagline_syntax::ObjectKind;

use super::entry::{Entry, YES_NO, entries_within};
use super::{columns, pipes};
use crate::id::{ObjectId, SessionId};
use crate::objects::sequence::Sequence;
use crate::output::{Listing, Output};
use crate::session::{ROLE, USER};
use crate::world::World;

pub(super) fn information_schema(world: &World, viewer: SessionId, database: ObjectId, view: &str) -> Result<Output> {
    let entries = |is_wanted: fn(&Entry) -> bool| {
        entries_within(world, database, &|entry| is_wanted(entry) && entry.exists_for(viewer))
    };
    match view {
        "TABLES" => tables(entries(|entry| entry.has_columns())),
        "VIEWS" => views(entries(|entry| entry.is_view())),
        "COLUMNS" => columns::information_schema(entries(|entry| entry.has_columns())),
        "SCHEMATA" => schemata(entries(|entry| entry.is(ObjectKind::Schema))),
        "DATABASES" => {
            databases(entries_within(world, ObjectId::ACCOUNT, &|it| it.is(ObjectKind::Database) && it.exists()))
        }
        "SEQUENCES" => sequences(entries(|entry| entry.is(ObjectKind::Sequence))),
        "LOAD_HISTORY" => pipes::load_history(&world.objects, entries(|entry| entry.is(ObjectKind::Table))),
        _ => Err(Error::unsupported(format_args!("INFORMATION_SCHEMA.{view}"))
            .with_hint("TABLES, VIEWS, COLUMNS, SEQUENCES, SCHEMATA, DATABASES and LOAD_HISTORY are.")),
    }
}

impl Listing<Entry<'_>> {
    fn table_names(self) -> Self {
        self.text("TABLE_CATALOG", Entry::database)
            .text("TABLE_SCHEMA", Entry::schema)
            .text("TABLE_NAME", Entry::name)
            .text("TABLE_OWNER", |_| ROLE)
    }

    fn life(self) -> Self {
        let last_write =
            |entry: &Entry| entry.table().and_then(|table| table.storage.committed_at(table.storage.version()));
        self.time("CREATED", |entry| entry.object.created_on)
            .time("LAST_ALTERED", |entry| last_write(entry).max(Some(entry.object.altered_on)))
    }

    fn last_ddl(self) -> Self {
        self.time("LAST_DDL", |entry| entry.object.altered_on).text("LAST_DDL_BY", |_| USER)
    }
}

fn tables(entries: Vec<Entry>) -> Result<Output> {
    let table_type = |entry: &Entry| match entry.object.kind {
        ObjectKind::Table if entry.object.modifiers.temporary => "TEMPORARY TABLE",
        ObjectKind::Table | ObjectKind::DynamicTable => "BASE TABLE",
        kind => kind.keywords(),
    };
    (Listing::of(entries).table_names().text("TABLE_TYPE", table_type))
        .flag("IS_TRANSIENT", YES_NO, Entry::is_transient)
        .text("CLUSTERING_KEY", Entry::clustering_key)
        .number("ROW_COUNT", Entry::rows)
        .number("BYTES", Entry::bytes)
        .number("RETENTION_TIME", |entry| entry.table().map(|_| entry.retention_days()))
        .empty("SELF_REFERENCING_COLUMN_NAME REFERENCE_GENERATION")
        .empty("USER_DEFINED_TYPE_CATALOG USER_DEFINED_TYPE_SCHEMA USER_DEFINED_TYPE_NAME")
        .fixed(&[("IS_INSERTABLE_INTO", Some("YES")), ("IS_TYPED", Some("YES")), ("COMMIT_ACTION", None)])
        .life()
        .last_ddl()
        .flag("AUTO_CLUSTERING_ON", YES_NO, |entry| entry.clustering_key().is_some())
        .text("COMMENT", |entry| entry.option("COMMENT"))
        .flag("IS_TEMPORARY", YES_NO, |entry| entry.object.modifiers.temporary)
        .flag("IS_ICEBERG", YES_NO, |entry| entry.object.modifiers.iceberg)
        .flag("IS_DYNAMIC", YES_NO, |entry| entry.is(ObjectKind::DynamicTable))
        .fixed(&[("IS_IMMUTABLE", Some("NO")), ("IS_HYBRID", Some("NO"))])
        .finish()
}

fn views(entries: Vec<Entry>) -> Result<Output> {
    (Listing::of(entries).table_names().text("VIEW_DEFINITION", Entry::definition))
        .fixed(&[("CHECK_OPTION", Some("NONE")), ("IS_UPDATABLE", Some("NO")), ("INSERTABLE_INTO", Some("NO"))])
        .flag("IS_SECURE", YES_NO, |entry| entry.object.modifiers.secure)
        .life()
        .last_ddl()
        .text("COMMENT", |entry| entry.option("COMMENT"))
        .finish()
}

fn schemata(entries: Vec<Entry>) -> Result<Output> {
    Listing::of(entries)
        .text("CATALOG_NAME", Entry::database)
        .text("SCHEMA_NAME", Entry::name)
        .text("SCHEMA_OWNER", |_| ROLE)
        .flag("IS_TRANSIENT", YES_NO, Entry::is_transient)
        .flag("IS_MANAGED_ACCESS", YES_NO, |entry| entry.option("MANAGED ACCESS").is_some())
        .number("RETENTION_TIME", Entry::retention_days)
        .empty("DEFAULT_CHARACTER_SET_CATALOG DEFAULT_CHARACTER_SET_SCHEMA DEFAULT_CHARACTER_SET_NAME SQL_PATH")
        .life()
        .text("COMMENT", |entry| entry.option("COMMENT"))
        .finish()
}

fn databases(entries: Vec<Entry>) -> Result<Output> {
    Listing::of(entries)
        .text("DATABASE_NAME", Entry::name)
        .text("DATABASE_OWNER", |_| ROLE)
        .flag("IS_TRANSIENT", YES_NO, Entry::is_transient)
        .text("COMMENT", |entry| entry.option("COMMENT"))
        .life()
        .number("RETENTION_TIME", Entry::retention_days)
        .fixed(&[("TYPE", Some("STANDARD")), ("OWNER_ROLE_TYPE", Some("ROLE"))])
        .finish()
}

fn sequences(entries: Vec<Entry>) -> Result<Output> {
    let figure = |entry: &Entry, of: fn(&Sequence) -> i128| {
        entry.world.objects.get_sequence(entry.id).map(|it| of(it).to_string())
    };
    Listing::of(entries)
        .text("SEQUENCE_CATALOG", Entry::database)
        .text("SEQUENCE_SCHEMA", Entry::schema)
        .text("SEQUENCE_NAME", Entry::name)
        .text("SEQUENCE_OWNER", |_| ROLE)
        .text("DATA_TYPE", |_| "NUMBER")
        .text("START_VALUE", |entry| figure(entry, |it| it.start.into()))
        .text("NEXT_VALUE", |entry| figure(entry, |it| it.next))
        .text("INCREMENT", |entry| figure(entry, |it| it.increment.into()))
        .text("CYCLE_OPTION", |_| "NO")
        .life()
        .text("COMMENT", |entry| entry.option("COMMENT"))
        .finish()
}
