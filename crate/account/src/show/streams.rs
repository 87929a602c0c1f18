//! SHOW STREAMS and DESCRIBE STREAM.

use lagline_syntax::ObjectKind;

use super::entry::{Entry, TRUE_FALSE};
use crate::id::ObjectId;
use crate::objects::stream::{Stream, check_fresh, stale_after};
use crate::output::Listing;

pub fn show(rows: Listing<Entry>) -> Listing<Entry> {
    rows.named()
        .located()
        .owner()
        .comment()
        .text("table_name", |entry| entry.name_of_source(entry.stream().source))
        .text("source_type", |entry| match entry.source_kind() {
            ObjectKind::View => "View",
            ObjectKind::Stage => "Stage",
            ObjectKind::DynamicTable => "Dynamic Table",
            ObjectKind::ExternalTable => "External Table",
            _ => "Table",
        })
        .text("base_tables", |entry| {
            Vec::from_iter(entry.stream().offset.keys().map(|&id| entry.name_of_source(id))).join(", ")
        })
        .text("type", |_| "DELTA")
        .flag("stale", TRUE_FALSE, |entry| {
            check_fresh(&entry.world.objects, entry.world.clock.now(), entry.id).is_err()
        })
        .text("mode", |entry| {
            let is_set = |flag: &&str| entry.object.properties.boolean(flag) == Some(true);
            ["INSERT_ONLY", "APPEND_ONLY"].into_iter().find(is_set).unwrap_or("DEFAULT")
        })
        .time("stale_after", |entry| stale_after(&entry.world.objects.catalog, entry.stream()))
        .text("invalid_reason", |_| "N/A")
        .owner_role_type()
}

pub fn show_tersely(rows: Listing<Entry>) -> Listing<Entry> {
    rows.named()
        .text("kind", |_| "DELTA")
        .located()
        .text("tableOn", |entry| entry.name_of_source(entry.stream().source))
}

impl Entry<'_> {
    /// The ON clause of a stream's definition.
    pub fn stream_source(&self) -> String {
        let name = self.world.objects.catalog.full_name(self.stream().source);
        format!(" on {} {name}", self.source_kind().keywords().to_lowercase())
    }

    fn stream(&self) -> &Stream {
        self.world.objects.stream(self.id)
    }

    fn source_kind(&self) -> ObjectKind {
        self.world.objects.catalog.get(self.stream().source).map_or(ObjectKind::Table, |object| object.kind)
    }

    fn name_of_source(&self, id: ObjectId) -> String {
        let catalog = &self.world.objects.catalog;
        if catalog.exists(id) { catalog.full_name(id) } else { "No privilege or table dropped".into() }
    }
}
