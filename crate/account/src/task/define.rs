//! CREATE TASK and ALTER TASK, and what other DDL does to tasks.

use std::rc::Rc;

use lagline_engine::{Error, Result};
use lagline_planner::{place, resolve_name, syntax_error};
use lagline_syntax::{
    self as syntax, AlterAction, Create, Name, ObjectKind, Property, ValueKind, parse_name, same_tokens,
};

use super::schedule::Schedule;
use super::{Definition, Suspension, Task};
use crate::Account;
use crate::catalog::{Object, ObjectId, Properties};
use crate::read::Reader;
use crate::run::Run;

impl Account {
    pub(crate) fn create_task(&mut self, run: &mut Run, create: &Create, object: Object) -> Result<ObjectId> {
        let replaced = self.catalog.at(&object.place);
        let definition = self.read(run, |reader| reader.define_task(create, &object))?;
        self.check_task(run, replaced, &object, &definition, &create.options)?;
        let id = self.catalog.add(object);
        self.tasks.insert(id, Task::new(definition));
        Ok(id)
    }

    /// CREATE OR ALTER of a task that exists.
    pub(crate) fn redefine_task(
        &mut self,
        run: &mut Run,
        id: ObjectId,
        create: &Create,
        object: &Object,
    ) -> Result<()> {
        let definition = self.read(run, |reader| reader.define_task(create, object))?;
        self.replace_definition(run, id, definition, &create.options)
    }

    /// SET and UNSET.
    pub(crate) fn configure_task(
        &mut self,
        run: &mut Run,
        id: ObjectId,
        new: &Properties,
        written: &[Property],
    ) -> Result<()> {
        let (old, schema) = (self.tasks[&id].definition.clone(), self.catalog[id].place.parent);
        let definition = self.read(run, |reader| reader.with_options(Definition::clone(&old), schema, new, written))?;
        self.replace_definition(run, id, definition, written)
    }

    /// The forms of ALTER that only a task has.
    pub(crate) fn alter_task(&mut self, run: &mut Run, id: ObjectId, action: &AlterAction) -> Result<()> {
        let (mut definition, schema) = (Definition::clone(&self.tasks[&id].definition), self.catalog[id].place.parent);
        match action {
            AlterAction::Resume { .. } => return self.check_task_removable(id).and_then(|()| self.resume_task(id)),
            AlterAction::Suspend => {
                return self.check_task_removable(id).map(|()| self.suspend_task(id, Suspension::ByUser));
            }
            AlterAction::AddAfter(names) => {
                self.read(run, |reader| reader.add_predecessors(&mut definition, schema, names))?
            }
            AlterAction::RemoveAfter(names) => {
                for name in names {
                    let removed = self.read(run, |reader| reader.predecessor(schema, name))?;
                    definition.after.retain(|&predecessor| predecessor != removed);
                }
            }
            AlterAction::ModifyBody(body) => definition.body = body.clone(),
            AlterAction::ModifyWhen(when) => definition.when = when.clone(),
            _ => return Err(Error::unsupported("This form of ALTER TASK")),
        }
        self.replace_definition(run, id, definition, &[])
    }

    fn replace_definition(
        &mut self,
        run: &mut Run,
        id: ObjectId,
        definition: Definition,
        written: &[Property],
    ) -> Result<()> {
        self.check_editable([id])?;
        self.check_task(run, Some(id), &self.catalog[id].clone(), &definition, written)?;
        self.catalog.edit(id).properties = definition.properties.clone();
        self.set_definition(id, definition);
        Ok(())
    }

    fn check_task(
        &mut self,
        run: &mut Run,
        own: Option<ObjectId>,
        object: &Object,
        definition: &Definition,
        written: &[Property],
    ) -> Result<()> {
        definition.check_options(object.name())?;
        self.check_links(own, object.place.parent, definition)?;
        self.mention_warehouses(run, &definition.properties, written)
    }

    /// A child that loses its last parent becomes a root, and a suspended one.
    fn set_definition(&mut self, id: ObjectId, mut definition: Definition) {
        if definition.is_root() && !self.tasks[&id].definition.is_root() {
            self.suspend_task(id, Suspension::BecameRoot);
        }
        let old = &self.tasks[&id].definition;
        let is_same_body = same_tokens(definition.body.text(), old.body.text());
        definition.rewritten_at = if is_same_body { old.rewritten_at } else { Some(self.now) };
        self.edit_task(id, |task| (task.definition, task.footprints) = (Rc::new(definition), Default::default()));
    }

    /// A task may be forgotten while a run of it goes on.
    pub(super) fn edit_task(&mut self, id: ObjectId, edit: impl FnOnce(&mut Task)) {
        self.tasks.entry(id).and_modify(edit);
    }

    /// `copies` pairs originals with their clones. Tasks that are cloned together keep their links to each other.
    pub(crate) fn clone_tasks(&mut self, copies: &[(ObjectId, ObjectId)]) {
        for &(original, copy) in copies {
            let Some(Task { definition, .. }) = self.tasks.get(&original) else { continue };
            let in_its_schema = |id: &ObjectId| self.catalog[*id].place.parent == self.catalog[copy].place.parent;
            let relink =
                |id| copies.iter().find(|pair| pair.0 == id).map(|pair| pair.1).or(Some(id)).filter(in_its_schema);
            let after = definition.after.iter().filter_map(|&id| relink(id)).collect();
            let finalizes = definition.finalizes.and_then(relink).filter(|&root| Some(root) != definition.finalizes);
            if finalizes.is_none() {
                self.catalog.edit(copy).properties.remove("FINALIZE");
            }
            let properties = self.catalog[copy].properties.clone();
            let schedule = schedule_of(&properties).unwrap_or_default();
            let definition = Definition { after, finalizes, properties, schedule, ..Definition::clone(definition) };
            self.tasks.insert(copy, Task::new(definition));
        }
    }

    /// After any DDL: dropped tasks stop, their children lose them, and every WHEN may have a new answer.
    pub(crate) fn reconcile_tasks(&mut self) {
        for id in Vec::from_iter(self.tasks.keys().copied()) {
            let is_gone = |id| !self.catalog.exists(id);
            if is_gone(id) {
                self.suspend_task(id, Suspension::ByUser);
            } else if self.tasks[&id].definition.parents().any(is_gone) {
                let mut definition = Definition::clone(&self.tasks[&id].definition);
                definition.after.retain(|&id| !is_gone(id));
                definition.finalizes = None;
                definition.properties.remove("FINALIZE");
                self.catalog.edit(id).properties.remove("FINALIZE");
                self.set_definition(id, definition);
            }
            self.rouse_task(id);
        }
    }
}

impl Reader<'_> {
    fn define_task(&mut self, create: &Create, object: &Object) -> Result<Definition> {
        let syntax::Definition::Task { after, when, body } = &create.definition else {
            return Err(Error::snowflake("A task needs a body, after AS."));
        };
        let mut definition = Definition {
            after: Vec::new(),
            finalizes: None,
            when: when.clone(),
            body: body.clone(),
            properties: Properties::default(),
            rewritten_at: None,
            schedule: None,
        };
        self.add_predecessors(&mut definition, object.place.parent, after)?;
        self.with_options(definition, object.place.parent, &object.properties, &create.options)
    }

    fn with_options(
        &mut self,
        old: Definition,
        schema: ObjectId,
        new: &Properties,
        written: &[Property],
    ) -> Result<Definition> {
        let finalizes = match written.iter().find(|option| option.name.text == "FINALIZE").map(|option| &option.value) {
            Some(syntax::Value { kind: ValueKind::Name(name), .. }) => Some(self.predecessor(schema, name)?),
            Some(value) => {
                let name = parse_name(new.text("FINALIZE").unwrap_or_default()).map_err(syntax_error);
                Some(name.and_then(|name| self.task_in(schema, &name)).map_err(|it| it.moved_to(place(value.span)))?)
            }
            None => old.finalizes.filter(|_| new.get("FINALIZE").is_some()),
        };
        Ok(Definition { finalizes, properties: new.clone(), schedule: schedule_of(new)?, ..old })
    }

    fn add_predecessors(&mut self, definition: &mut Definition, schema: ObjectId, names: &[Name]) -> Result<()> {
        for name in names {
            let id = self.predecessor(schema, name)?;
            if !definition.after.contains(&id) {
                definition.after.push(id);
            }
        }
        Ok(())
    }

    fn predecessor(&mut self, schema: ObjectId, name: &Name) -> Result<ObjectId> {
        let parts = resolve_name(name, self)?;
        self.task_in(schema, &parts).map_err(|error| error.at(place(name.span)))
    }

    fn task_in(&self, schema: ObjectId, name: &[String]) -> Result<ObjectId> {
        let catalog = &self.account.catalog;
        catalog.find(&catalog.namespace_of(schema), ObjectKind::Task, name).map_err(|missing| {
            let error = Error::snowflake(format!("Invalid predecessor {} was specified.", name.join(".")));
            error.with_hint(missing.hint.as_ref().unwrap_or(&missing.message))
        })
    }
}

fn schedule_of(properties: &Properties) -> Result<Option<Rc<Schedule>>> {
    properties.text("SCHEDULE").map(|text| Schedule::parse(text).map(Rc::new)).transpose()
}
