//! ALTER: renaming, swapping and options, which work alike for every kind.

use lagline_engine::{Error, Result};
use lagline_planner::place;
use lagline_syntax::{Alter, AlterAction, Name, ObjectKind, Property, Source};

use super::{already_exists, ignoring_absence, rules};
use crate::Account;
use crate::catalog::{ObjectId, Place, Properties};
use crate::read::Reader;
use crate::run::{Flow, Note, Output, Run};

impl Account {
    pub(crate) fn alter(&mut self, run: &mut Run, alter: &Alter, source: &Source) -> Result<Flow> {
        if let (AlterAction::Refresh(options), ObjectKind::DynamicTable) = (&alter.action, alter.kind) {
            return self.refresh_by_hand(run, alter, options);
        }
        let found = self.alter_target(run, alter);
        let Some(id) = ignoring_absence(found, alter.if_exists)? else { return Output::succeeded().map(Flow::Done) };
        self.apply_action(run, id, &alter.action, source).map_err(|error| error.at(place(alter.action_span)))?;
        self.defined(run, id, "ALTER", Output::succeeded()?)
    }

    fn alter_target(&mut self, run: &mut Run, alter: &Alter) -> Result<ObjectId> {
        match alter.names.first() {
            Some(name) if alter.kind == ObjectKind::Warehouse && !alter.if_exists => {
                self.mention(run, alter.kind, name)
            }
            Some(name) => self.read(run, |reader| reader.find_signed(alter.kind, name, alter.signature.as_deref())),
            None => {
                let name = run.session.warehouse.clone();
                let name = name.ok_or_else(|| Error::snowflake("This session does not have a current warehouse."))?;
                self.catalog.find(&run.session.namespace, alter.kind, &[name])
            }
        }
    }

    fn apply_action(&mut self, run: &mut Run, id: ObjectId, action: &AlterAction, source: &Source) -> Result<()> {
        let kind = self.catalog[id].kind;
        match (action, kind) {
            (AlterAction::Rename(_), ObjectKind::Task) => Err(Error::snowflake("A task cannot be renamed.")),
            (AlterAction::Rename(name), _) => self.rename(run, id, name),
            (AlterAction::Swap(name), _) => {
                let other = self.read(run, |reader| reader.find(kind, name))?;
                let places = [other, id].map(|id| self.catalog[id].place.clone());
                self.relocate(run, &Vec::from_iter([id, other].into_iter().zip(places)));
                Ok(())
            }
            (AlterAction::Set(options), _) => {
                let changes = self.read(run, |reader| reader.properties(kind, rules(kind), options, source, true))?;
                let properties = match kind {
                    ObjectKind::DynamicTable => crate::dynamic::with_changes(&self.catalog[id].properties, changes),
                    _ => self.catalog[id].properties.with(changes),
                };
                self.set_properties(run, id, properties, options)
            }
            (AlterAction::Unset(names), _) => {
                let properties = self.catalog[id].properties.without(kind, rules(kind), names)?;
                self.set_properties(run, id, properties, &[])
            }
            (AlterAction::Table(action), _) => self.alter_table(run, id, action),
            (AlterAction::Unenforced { what }, _) => {
                run.notes.push(Note::unenforced(what, Default::default()));
                Ok(())
            }
            (_, ObjectKind::Task) => self.alter_task(run, id, action),
            (AlterAction::Suspend, ObjectKind::DynamicTable) => {
                self.suspend_dynamic_table(id);
                Ok(())
            }
            (AlterAction::Resume { .. }, ObjectKind::DynamicTable) => self.resume_dynamic_table(id),
            // A directory table is always up to date here.
            (AlterAction::Refresh(_), ObjectKind::Stage) => Ok(()),
            (AlterAction::Suspend, ObjectKind::Warehouse) => {
                self.suspend_warehouse(id);
                Ok(())
            }
            (AlterAction::Resume { .. }, ObjectKind::Warehouse) => {
                self.resume_warehouse(id);
                Ok(())
            }
            _ => Err(Error::unsupported(format_args!("This form of ALTER {}", kind.keywords()))),
        }
    }

    /// Gives an object a whole new set of options. `written` are those of the statement, for the place of an error.
    pub(crate) fn set_properties(
        &mut self,
        run: &mut Run,
        id: ObjectId,
        properties: Properties,
        written: &[Property],
    ) -> Result<()> {
        self.mark_expired_streams();
        match self.catalog[id].kind {
            ObjectKind::Task => self.configure_task(run, id, &properties, written)?,
            ObjectKind::DynamicTable => self.configure_dynamic_table(run, id, &properties, written)?,
            ObjectKind::Sequence => self.configure_sequence(id, &properties),
            ObjectKind::Table => self.table_mut(id)?.track_changes(properties.boolean("CHANGE_TRACKING") == Some(true)),
            _ => {}
        }
        self.catalog.edit(id).properties = properties;
        Ok(())
    }

    fn relocate(&mut self, run: &Run, moves: &[(ObjectId, Place)]) {
        let names = Vec::from_iter(moves.iter().map(|&(id, _)| (id, self.catalog.full_name(id))));
        self.catalog.relocate(moves);
        moves.iter().for_each(|&(id, _)| self.recompile_within(id));
        names.iter().for_each(|(id, name)| self.note_move(run, *id, name));
    }

    fn rename(&mut self, run: &mut Run, id: ObjectId, name: &Name) -> Result<()> {
        let Place { parent, name: new_name, .. } = self.new_place(run, self.catalog[id].kind, name)?;
        let mut moved = self.catalog[id].place.clone();
        (moved.parent, moved.name) = (parent, new_name);
        if self.catalog.at(&moved).is_some() {
            return Err(already_exists(&moved.name).at(place(name.span)));
        }
        let in_use = self.is_in_use(run, id);
        self.relocate(run, &[(id, moved)]);
        if in_use {
            let schema = run.session.namespace.schema.clone();
            self.enter(&mut run.session, id);
            if self.catalog[id].kind == ObjectKind::Database {
                run.session.namespace.schema = schema;
            }
        }
        Ok(())
    }
}

impl Reader<'_> {
    /// Snowflake lets TABLE stand for a dynamic table in ALTER and DROP.
    pub fn find_loosely(&mut self, kind: ObjectKind, name: &Name) -> Result<ObjectId> {
        let id = self.find_any(kind, name)?;
        match (kind, self.account.catalog[id].kind) {
            (ObjectKind::Table, ObjectKind::DynamicTable) => Ok(id),
            _ => self.find(kind, name),
        }
    }
}
