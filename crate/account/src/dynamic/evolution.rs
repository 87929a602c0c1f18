//! What a change upstream means for a table's next refresh: nothing, a rebuild, or a failure.

use lagline_engine::plan::Node;
use lagline_engine::{Code, Error, Field, Result, Value};
use lagline_storage::Version;

use super::{Basis, Compiled};
use crate::Account;
use crate::api::RefreshMode;
use crate::catalog::ObjectId;
use crate::table::Table;

const NO_LONGER_INCREMENTAL: Code = Code::without_state(2766);
const HISTORY_EXPIRED: Code = Code::without_state(2841);

impl Account {
    /// Why the stored rows cannot be brought up to date from changes, if they cannot.
    pub(super) fn reason_to_rebuild(&self, id: ObjectId, new: &Compiled) -> Result<Option<String>> {
        let table = &self.dynamic_tables[&id];
        let stored = &self.tables[&id];
        let reshapes = !stored.columns.iter().map(|column| &column.field).eq(&new.fields);
        let keeps_rows = !reshapes || stored.clone().reshape(&new.fields)?;
        let Some(basis) = &table.basis else { return Ok(None) };
        if let Some(reason) = table.invalid {
            return Ok(Some(reason.into()));
        }
        let old = &*basis.compiled;
        if std::ptr::eq(old, new) {
            return Ok(None);
        }
        let replaced = |id| format!("{} was replaced or redefined.", self.catalog[id].name());
        if let Some(&(id, _)) = new.definitions.iter().find(|it| !old.definitions.contains(it)) {
            return Ok(Some(replaced(id)));
        }
        if let Some((new, _)) = new.sources.iter().zip(&old.sources).find(|(new, old)| new.id != old.id) {
            return Ok(Some(replaced(new.id)));
        }
        if new.sources.len() != old.sources.len() || new.externals != old.externals {
            return Ok(Some("An object that the query names was replaced.".into()));
        }
        // Only a star over ungrouped rows can follow its source's columns in place.
        let follows = reshapes && keeps_rows && !new.has(|node| matches!(node, Node::Aggregate { .. }));
        for (new, old) in new.sources.iter().zip(&old.sources).filter(|(new, old)| new.columns != old.columns) {
            let source = &self.tables[&new.id];
            let is_fresh_and_null = |(name, id): &(String, _)| {
                old.columns.iter().all(|old| old.0 != *name && old.1 != *id)
                    && source.position(name).is_some_and(|index| source.columns[index].default.is_none())
            };
            if !follows || !new.columns.difference(&old.columns).all(is_fresh_and_null) {
                return Ok(Some(format!("The columns of {} changed.", self.catalog[new.id].name())));
            }
        }
        Ok((!keeps_rows).then(|| "The table's columns changed.".into()))
    }

    /// Whether an incremental table can still learn its sources' changes. `rebuilds` says that it needs no old ones.
    pub(super) fn check_change_history(&self, id: ObjectId, compiled: &Compiled, rebuilds: bool) -> Result<()> {
        let table = &self.dynamic_tables[&id];
        if table.mode == RefreshMode::Full {
            return Ok(());
        }
        self.check_incremental(compiled).map_err(|cause| {
            let name = self.catalog[id].name();
            Error::coded(
                NO_LONGER_INCREMENTAL,
                format!("Dynamic table '{name}' can no longer be refreshed incrementally. {cause}"),
            )
        })?;
        let pinned = table.basis.as_ref().filter(|_| !rebuilds).map(|basis| &basis.versions);
        for (number, source) in
            compiled.sources.iter().enumerate().filter(|(_, it)| !self.dynamic_tables.contains_key(&it.id))
        {
            let needed = pinned.map_or(Version::MAX, |versions| versions[number]);
            if self.tables[&source.id].tracked_since.is_none_or(|since| since > needed) {
                let hint = format!(
                    "A table made by CREATE OR REPLACE starts without it. Run ALTER TABLE {} SET CHANGE_TRACKING = TRUE, \
                     or reload with INSERT OVERWRITE instead.",
                    self.catalog.full_name(source.id)
                );
                return Err(self.untracked(source.id).with_hint(hint));
            }
        }
        match self.expired_source(id).filter(|_| !rebuilds) {
            Some(source) => {
                let message = format!(
                    "The changes to '{}' since the last refresh are outside the data retention period.",
                    self.catalog[source].name()
                );
                Err(Error::coded(HISTORY_EXPIRED, message).with_hint("Recreate the dynamic table."))
            }
            None => Ok(()),
        }
    }

    /// A source whose history no longer reaches back to an incremental table's data timestamp.
    pub(crate) fn expired_source(&self, id: ObjectId) -> Option<ObjectId> {
        let table = &self.dynamic_tables[&id];
        let basis = table.basis.as_ref().filter(|_| table.mode != RefreshMode::Full && table.invalid.is_none())?;
        let age = self.now - basis.data_timestamp;
        // A table is never stale for having waited as long as its own target lag.
        let overdue = age > table.schedule.target_lag.unwrap_or(0).max(crate::duration::HOUR);
        let expired = |&(source, version): &(ObjectId, Version)| {
            // Raising the retention time does not bring back what is gone.
            overdue && age > self.extended_retention(source) || version < self.tables[&source].storage.oldest_version()
        };
        basis
            .sources()
            .map(|(source, version)| (source.id, version))
            .filter(|&(source, _)| self.catalog.exists(source))
            .find(expired)
            .map(|(source, _)| source)
    }

    /// The oldest version of each source that a refresh may still ask for.
    pub(crate) fn versions_pinned_by_dynamic_tables(&self) -> Vec<(ObjectId, Version)> {
        let reading = self.dynamic_tables.iter().filter(|&(&id, table)| {
            table.mode != RefreshMode::Full && table.invalid.is_none() && self.expired_source(id).is_none()
        });
        reading
            .filter_map(|(_, table)| table.basis.as_ref())
            .flat_map(Basis::sources)
            .map(|(source, version)| (source.id, version))
            .collect()
    }
}

impl Table {
    /// Gives the table these columns. Says whether each column that stays kept its values, which needs the new ones
    /// to come last.
    pub(super) fn reshape(&mut self, fields: &[Field]) -> Result<bool> {
        while let Some(gone) = self.columns.iter().position(|old| fields.iter().all(|new| new.name != old.field.name)) {
            self.drop_column(gone);
        }
        let in_place = self.columns.iter().zip(fields).take_while(|(old, new)| old.field.name == new.name).count();
        let keeps_values = in_place == self.columns.len();
        (in_place..self.columns.len()).rev().for_each(|index| self.drop_column(index));
        for (index, field) in fields.iter().enumerate() {
            match self.columns.get(index) {
                Some(old) if old.field == *field => {}
                Some(_) => self.retype_column(index, field.data_type)?,
                None => self.add_column(field.clone(), &Value::Null)?,
            }
        }
        Ok(keeps_values)
    }
}
