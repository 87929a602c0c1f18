//! What a change upstream means for a table's next refresh: nothing, a rebuild, or a failure.

use lagline_engine::plan::Node;
use lagline_engine::{Code, Error, Result};
use lagline_storage::Version;

use super::mode::check_incremental;
use super::plan::Compiled;
use super::{Basis, DynamicTable};
use crate::api::RefreshMode;
use crate::duration::HOUR;
use crate::id::ObjectId;
use crate::objects::Objects;
use crate::objects::table::untracked_error;

const NO_LONGER_INCREMENTAL: Code = Code::without_state(2766);
const HISTORY_EXPIRED: Code = Code::without_state(2841);

/// Why the stored rows cannot be brought up to date from changes, if they cannot.
pub fn reason_to_rebuild(objects: &Objects, id: ObjectId, new: &Compiled) -> Result<Option<String>> {
    let table = objects.dynamic_table(id);
    let stored = objects.table(id);
    let reshapes = !stored.columns.iter().map(|column| &column.field).eq(&new.fields);
    let keeps_rows = !reshapes || stored.clone().reshape(&new.fields)?;
    let Some(basis) = &table.basis else { return Ok(None) };
    if let Some(reason) = table.invalid {
        return Ok(Some(reason.sentence().into()));
    }
    let old = &*basis.compiled;
    if std::ptr::eq(old, new) {
        return Ok(None);
    }
    let replaced = |id| format!("{} was replaced or redefined.", objects.catalog[id].name());
    if let Some(&(id, _)) = new.definitions.iter().find(|it| !old.definitions.contains(it)) {
        return Ok(Some(replaced(id)));
    }
    if let Some((new, _)) = new.sources.iter().zip(&old.sources).find(|(new, old)| new.id != old.id) {
        return Ok(Some(replaced(new.id)));
    }
    if new.definitions.len() != old.definitions.len()
        || new.sources.len() != old.sources.len()
        || new.externals != old.externals
    {
        return Ok(Some("An object that the query names was replaced.".into()));
    }
    // Only a star over ungrouped rows can follow its source's columns in place.
    let follows = reshapes && keeps_rows && !new.has(|node| matches!(node, Node::Aggregate { .. }));
    for (new, old) in new.sources.iter().zip(&old.sources).filter(|(new, old)| new.columns != old.columns) {
        let source = objects.table(new.id);
        let is_fresh_and_null = |(name, id): &(String, _)| {
            old.columns.iter().all(|old| old.0 != *name && old.1 != *id)
                && source.position(name).is_some_and(|index| source.columns[index].default.is_none())
        };
        if !follows || !new.columns.difference(&old.columns).all(is_fresh_and_null) {
            return Ok(Some(format!("The columns of {} changed.", objects.catalog[new.id].name())));
        }
    }
    Ok((!keeps_rows).then(|| "The table's columns changed.".into()))
}

/// Whether an incremental table can still learn its sources' changes. `rebuilds` says that it needs no old ones.
pub fn check_change_history(
    objects: &Objects,
    now: i64,
    id: ObjectId,
    compiled: &Compiled,
    rebuilds: bool,
) -> Result<()> {
    let table = objects.dynamic_table(id);
    if matches!(table.mode, RefreshMode::Full | RefreshMode::Custom) {
        return Ok(());
    }
    check_incremental(objects, compiled).map_err(|cause| {
        let name = objects.catalog[id].name();
        Error::coded(
            NO_LONGER_INCREMENTAL,
            format!("Dynamic table '{name}' can no longer be refreshed incrementally. {cause}"),
        )
    })?;
    let pinned = table.basis.as_ref().filter(|_| !rebuilds).map(|basis| &basis.versions);
    for (number, source) in
        compiled.sources.iter().enumerate().filter(|(_, it)| !objects.is_dynamic_table(it.id) && !it.behind_boundary)
    {
        let needed = pinned.map_or(Version::MAX, |versions| versions[number]);
        if objects.table(source.id).tracked_since.is_none_or(|since| since > needed) {
            let hint = format!(
                "A table made by CREATE OR REPLACE starts without it. Run ALTER TABLE {} SET CHANGE_TRACKING = TRUE, \
                     or reload with INSERT OVERWRITE instead.",
                objects.catalog.full_name(source.id)
            );
            return Err(untracked_error(&objects.catalog, source.id).with_hint(hint));
        }
    }
    match expired_source(objects, now, id).filter(|_| !rebuilds) {
        Some(source) => {
            let message = format!(
                "The changes to '{}' since the last refresh are outside the data retention period.",
                objects.catalog[source].name()
            );
            Err(Error::coded(HISTORY_EXPIRED, message).with_hint("Recreate the dynamic table."))
        }
        None => Ok(()),
    }
}

/// A source whose history no longer reaches back to an incremental table's data timestamp.
pub fn expired_source(objects: &Objects, now: i64, id: ObjectId) -> Option<ObjectId> {
    let table = objects.dynamic_table(id);
    let basis = table.basis.as_ref().filter(|_| table.mode != RefreshMode::Full && table.invalid.is_none())?;
    let age = now - basis.data_timestamp;
    // A table is never stale for having waited as long as its own target lag.
    let overdue = age > table.schedule.target_lag.unwrap_or(0).max(HOUR);
    let expired = |&(source, version): &(ObjectId, Version)| {
        // Raising the retention time does not bring back what is gone.
        overdue && age > objects.catalog.extended_retention(source)
            || version < objects.table(source).storage.oldest_version()
    };
    basis
        .sources()
        .map(|(source, version)| (source.id, version))
        .filter(|&(source, _)| objects.catalog.exists(source))
        .find(expired)
        .map(|(source, _)| source)
}

/// The oldest version of each source that a refresh may still ask for.
pub fn versions_pinned_by_dynamic_tables(objects: &Objects, now: i64) -> Vec<(ObjectId, Version)> {
    let reading = objects.dynamic_tables().filter(|&(id, table)| {
        table.mode != RefreshMode::Full && table.invalid.is_none() && expired_source(objects, now, id).is_none()
    });
    reading
        .filter_map(|(_, table)| table.basis.as_ref())
        .flat_map(Basis::sources)
        .map(|(source, version)| (source.id, version))
        .collect()
}

/// Whether a source has a version that the table has not read.
pub fn has_changed_source(objects: &Objects, table: &DynamicTable) -> bool {
    table.basis.as_ref().is_none_or(|basis| {
        let current =
            basis.compiled.sources.iter().map(|it| objects.get_table(it.id).filter(|_| objects.catalog.exists(it.id)));
        !current.map(|source| source.map(|it| it.storage.version())).eq(basis.versions.iter().copied().map(Some))
    })
}
