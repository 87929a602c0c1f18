//! CREATE ... CLONE. A clone shares its source's rows until either changes.

use std::collections::BTreeMap;

use lagline_engine::{Error, Result};
use lagline_planner::{Argument, place};
use lagline_storage::Version;
use lagline_syntax::{Name, ObjectKind, TimeTravel};

use crate::Account;
use crate::catalog::{Object, ObjectId};
use crate::run::Run;
use crate::table::ColumnDefault;

/// One object to copy. A table is copied as of `version`.
struct Original {
    id: ObjectId,
    version: Option<Version>,
}

impl Account {
    pub(super) fn create_clone(
        &mut self,
        run: &mut Run,
        source: &Name,
        at: Option<&TimeTravel>,
        mut object: Object,
    ) -> Result<ObjectId> {
        if object.kind == ObjectKind::Warehouse {
            return Err(Error::snowflake("A warehouse cannot be cloned.").at(place(source.span)));
        }
        // Everything that can fail comes first, so that no half-made schema is left.
        let originals = self.read(run, |reader| {
            let root = reader.find_loosely(object.kind, source)?;
            let point = at.map(|clause| reader.point(clause)).transpose()?;
            let before = at.is_some_and(|clause| clause.before);
            let cutoff = point.as_ref().map(|point| reader.instant(point)).transpose()?.unwrap_or(i64::MAX);
            let catalog = &reader.account.catalog;
            let mut ids: Vec<_> = (catalog.existing())
                .filter(|&(id, it)| id == root || it.created_on <= cutoff && !it.modifiers.temporary)
                .filter(|&(id, _)| catalog.ancestry(id).any(|(ancestor, _)| ancestor == root))
                .map(|(id, _)| id)
                .collect();
            ids.sort_by_key(|&id| catalog.ancestry(id).count());
            let version = |id, point: &Argument| reader.version_at(id, before, point);
            let original = |id| {
                let point = point.as_ref().filter(|_| reader.account.tables.contains_key(&id));
                Ok(Original { id, version: point.map(|point| version(id, point)).transpose()? })
            };
            ids.into_iter().map(original).collect::<Result<Vec<_>>>()
        })?;
        let (root, descendants) = originals.split_first().ok_or_else(|| Error::internal("A clone has no source."))?;
        let source = &self.catalog[root.id];
        object.modifiers.iceberg = source.modifiers.iceberg;
        object.properties = source.properties.with(object.properties);
        if object.kind == ObjectKind::DynamicTable {
            self.mention_warehouses(run, &object.properties, &[])?;
        }

        let mut copies = vec![(root.id, self.copy_object(root, object)?)];
        for original in descendants {
            let mut copy = Object { created_on: self.now, implicit: false, ..self.catalog[original.id].clone() };
            if let Some(&(_, parent)) = copies.iter().find(|(id, _)| *id == copy.place.parent) {
                copy.place.parent = parent;
                copies.push((original.id, self.copy_object(original, copy)?));
            }
        }
        self.bind_cloned_defaults(&copies);
        self.bind_cloned_dynamic_tables(&copies);
        self.clone_streams(&copies);
        self.clone_tasks(&copies);
        Ok(copies[0].1)
    }

    /// A default that was written in a cloned schema draws on that schema's clone.
    fn bind_cloned_defaults(&mut self, copies: &[(ObjectId, ObjectId)]) {
        let copy_of = BTreeMap::from_iter(copies.iter().copied());
        for (_, id) in copies {
            for column in self.tables.get_mut(id).into_iter().flat_map(|table| &mut table.columns) {
                if let Some(ColumnDefault::Expression { written_in, .. }) = &mut column.default {
                    written_in.iter_mut().for_each(|id| *id = *copy_of.get(id).unwrap_or(id));
                }
            }
        }
    }

    fn copy_object(&mut self, original: &Original, object: Object) -> Result<ObjectId> {
        let table = match (self.tables.get(&original.id).cloned(), original.version) {
            (Some(mut table), version) => {
                if let Some(version) = version {
                    let rows = table.storage.snapshot(version, &table.all_columns(), true)?;
                    table.storage.commit(self.now, &table.ids()?, rows)?;
                }
                if self.catalog[original.id].kind != object.kind {
                    table.renumber_rows(self.now)?;
                }
                self.fork_identities(&mut table, false);
                table.first_version = table.storage.version();
                table.tracked_since = None;
                table.track_changes(object.properties.boolean("CHANGE_TRACKING") == Some(true));
                Some(table)
            }
            (None, _) => None,
        };
        let kind = object.kind;
        let id = self.catalog.add(object);
        self.tables.extend(table.map(|table| (id, table)));
        self.views.extend(self.views.get(&original.id).cloned().map(|view| (id, view)));
        self.routines.extend(self.routines.get(&original.id).cloned().map(|routine| (id, routine)));
        self.sequences.extend(self.sequences.get(&original.id).cloned().map(|sequence| (id, sequence)));
        if kind == ObjectKind::Stage && self.catalog[id].properties.get("URL").is_some() {
            self.ingestion.share_files(original.id, id);
        }
        if kind == ObjectKind::DynamicTable {
            self.clone_dynamic_table(original.id, id, original.version);
        }
        Ok(id)
    }
}
