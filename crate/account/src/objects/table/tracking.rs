//! Change tracking, which streams and incremental refreshes need of their sources.

use lagline_engine::{Code, Error};

use crate::catalog::Catalog;
use crate::id::ObjectId;
use crate::objects::Objects;

const NO_CHANGE_TRACKING: Code = Code::new(91_930, "2F003");

pub fn start_tracking(objects: &mut Objects, id: ObjectId) {
    // A dynamic table always tracks its changes.
    let needs_it = !objects.is_dynamic_table(id);
    if let Some(table) = objects.get_table_mut(id).filter(|table| needs_it && table.tracked_since.is_none()) {
        table.track_changes(true);
        objects.catalog.edit(id).properties.set("CHANGE_TRACKING", true);
    }
}

pub fn untracked_error(catalog: &Catalog, table: ObjectId) -> Error {
    let name = catalog[table].name();
    let message =
        format!("Change tracking is not enabled or has been missing for the time range requested on table '{name}'.");
    Error::coded(NO_CHANGE_TRACKING, message)
}
