//! Change tracking, which streams and incremental refreshes need of their sources.

use lagline_engine::{Code, Error};

use crate::Account;
use crate::catalog::ObjectId;

const NO_CHANGE_TRACKING: Code = Code::new(91_930, "2F003");

impl Account {
    pub(crate) fn start_tracking(&mut self, id: ObjectId) {
        // A dynamic table always tracks its changes.
        let needs_it = !self.dynamic_tables.contains_key(&id);
        if let Some(table) = self.tables.get_mut(&id).filter(|table| needs_it && table.tracked_since.is_none()) {
            table.track_changes(true);
            self.catalog.edit(id).properties.set("CHANGE_TRACKING", true);
        }
    }

    pub(crate) fn untracked(&self, table: ObjectId) -> Error {
        let name = self.catalog[table].name();
        let message = format!(
            "Change tracking is not enabled or has been missing for the time range requested on table '{name}'."
        );
        Error::coded(NO_CHANGE_TRACKING, message)
    }
}
