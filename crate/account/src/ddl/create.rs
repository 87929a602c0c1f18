//! CREATE: finds the place, settles what happens to an object already there, and reads the options.

use lagline_engine::{Error, Result};
use lagline_planner::place;
use lagline_syntax::{Create, CreateMode, Definition, ObjectKind, Source};

use super::{already_exists, rules};
use crate::Account;
use crate::catalog::{Object, ObjectId, title};
use crate::routine::signature;
use crate::run::{Flow, Frame, Output, Run};
use crate::table::Table;

/// What a task's CREATE TABLE AS SELECT has made. Like any write, nobody sees it until the statement ends.
#[derive(Clone)]
pub struct PendingTable {
    object: Object,
    table: Table,
    mode: CreateMode,
}

impl Account {
    pub(crate) fn create(&mut self, run: &mut Run, create: &Create, source: &Source) -> Result<Flow> {
        let mut object = Object::new(create.kind, self.new_place(run, create.kind, &create.name)?, self.now);
        if create.modifiers.temporary {
            object.place = object.place.temporary(run.id);
        }
        if let Definition::Routine(routine) = &create.definition {
            object.place.signature = signature(routine.parameters.iter().map(|parameter| &parameter.data_type))?;
        }
        object.modifiers = create.modifiers;
        object.properties = self
            .read(run, |reader| reader.properties(create.kind, rules(create.kind), &create.options, source, false))?;

        let at_name = |error: Error| error.at(place(create.name.span));
        if let Some(existing) = self.catalog.at(&object.place) {
            let adopts = self.catalog[existing].implicit && matches!(create.definition, Definition::Plain);
            match create.mode {
                CreateMode::New | CreateMode::IfNotExists if adopts => return self.adopt(run, existing, object),
                CreateMode::New => return Err(at_name(already_exists(object.name()))),
                CreateMode::IfNotExists => return left_alone(&object).map(Flow::Done),
                CreateMode::OrReplace => self.check_replaceable(existing, create.kind).map_err(at_name)?,
                // A routine holds nothing that altering would keep.
                CreateMode::OrAlter if matches!(create.definition, Definition::Routine(_)) => {}
                CreateMode::OrAlter => {
                    self.check_replaceable(existing, create.kind).map_err(at_name)?;
                    self.redefine(run, existing, create, object)?;
                    return self.defined(run, existing, "ALTER", Output::succeeded()?);
                }
            }
        }

        let output = Output::status(created(&object))?;
        let id = match (&create.definition, create.kind) {
            (Definition::Clone { source, at }, _) => self.create_clone(run, source, at.as_ref(), object)?,
            (_, ObjectKind::DynamicTable) => return self.create_dynamic_table(run, create, object),
            (_, ObjectKind::Database | ObjectKind::Schema | ObjectKind::Warehouse) => self.add_container(object),
            (Definition::Query { .. }, ObjectKind::Table) if run.session.task.is_some() => {
                let table = self.build_table(run, create, &object)?;
                let end = self.end_of_work(run);
                self.wake(run.id, end);
                return Ok(Flow::Wait(Frame::NewTable(Box::new(PendingTable { object, table, mode: create.mode }))));
            }
            (_, ObjectKind::Table | ObjectKind::ExternalTable) => {
                let table = self.build_table(run, create, &object)?;
                self.add_table(object, table)
            }
            (_, ObjectKind::View | ObjectKind::MaterializedView) => self.create_view(run, create, object)?,
            (Definition::Routine(routine), _) => self.create_routine(run, create, routine, source, object)?,
            (_, ObjectKind::Stream) => self.create_stream(run, create, object)?,
            (_, ObjectKind::Task) => self.create_task(run, create, object)?,
            (_, ObjectKind::Stage | ObjectKind::FileFormat) => self.catalog.add(object),
            (_, ObjectKind::Sequence) => self.create_sequence(object),
            (_, kind) => return Err(Error::unsupported(format_args!("CREATE {}", kind.keywords()))),
        };
        self.enter(&mut run.session, id);
        self.defined(run, id, "CREATE", output)
    }

    pub(crate) fn end_table_creation(&mut self, run: &mut Run, pending: PendingTable) -> Result<Flow> {
        let PendingTable { object, table, mode } = pending;
        self.spring_fault(run)?;
        if let Some(output) = self.overtaken(&object, mode)? {
            return Ok(Flow::Done(output));
        }
        let output = Output::status(created(&object))?;
        let id = self.add_table(Object { created_on: self.now, ..object }, table);
        self.take_effect(run, id, "CREATE");
        Ok(Flow::Done(output))
    }

    /// Another session may take a name while a CREATE is under way. Gives that statement's answer, if it must yield.
    pub(crate) fn overtaken(&self, object: &Object, mode: CreateMode) -> Result<Option<Output>> {
        if !self.catalog.exists(object.place.parent) {
            return Err(Error::snowflake(format!("The schema was dropped while {} was being created.", object.name())));
        }
        match (self.catalog.at(&object.place), mode) {
            (None, _) => Ok(None),
            (Some(existing), CreateMode::OrReplace) => self.check_replaceable(existing, object.kind).map(|()| None),
            (Some(_), CreateMode::IfNotExists) => left_alone(object).map(Some),
            (Some(_), _) => Err(already_exists(object.name())),
        }
    }

    /// The script now creates what was made for it on first mention, so that stays, with what it holds.
    fn adopt(&mut self, run: &mut Run, id: ObjectId, object: Object) -> Result<Flow> {
        let output = Output::status(created(&object))?;
        self.set_properties(run, id, object.properties, &[])?;
        let adopted = self.catalog.edit(id);
        (adopted.implicit, adopted.modifiers) = (false, object.modifiers);
        self.enter(&mut run.session, id);
        self.defined(run, id, "CREATE", output)
    }

    fn check_replaceable(&self, existing: ObjectId, kind: ObjectKind) -> Result<()> {
        let object = &self.catalog[existing];
        if object.kind == kind {
            return self.check_task_removable(existing);
        }
        let mut error = already_exists(object.name());
        error.message =
            format!("Object '{}' already exists as {}", object.name(), object.kind.keywords().replace(' ', "_"));
        Err(error.with_hint(format!("Run DROP {} first.", object.kind.keywords())))
    }

    /// CREATE OR ALTER of an object that exists: it stays the same object, and options left out go back to default.
    fn redefine(&mut self, run: &mut Run, id: ObjectId, create: &Create, mut object: Object) -> Result<()> {
        let old = &self.catalog[id];
        if (old.modifiers.transient, old.modifiers.iceberg) != (object.modifiers.transient, object.modifiers.iceberg) {
            return Err(Error::snowflake("CREATE OR ALTER cannot change whether an object is TRANSIENT or ICEBERG."));
        }
        for lasting in ["CHANGE_TRACKING", "ROW_TIMESTAMP"] {
            if let (None, Some(value)) = (object.properties.get(lasting), old.properties.get(lasting)) {
                object.properties.set(lasting, value.clone());
            }
        }
        match (&create.definition, create.kind) {
            (Definition::Plain, _) => {}
            (Definition::Columns { columns, constraints }, ObjectKind::Table) => {
                self.redefine_table(run, id, columns, constraints)?;
            }
            (Definition::Stream { .. }, _) => self.redefine_stream(run, id, create, &object.properties)?,
            (Definition::Task { .. }, _) => return self.redefine_task(run, id, create, &object),
            (Definition::Query { .. }, ObjectKind::View) => self.redefine_view(run, id, create)?,
            (Definition::Query { .. }, ObjectKind::DynamicTable) => {
                return self.redefine_dynamic_table(run, id, create, object.properties);
            }
            _ => return Err(Error::unsupported("This form of CREATE OR ALTER")),
        }
        self.set_properties(run, id, object.properties, &create.options)
    }
}

fn left_alone(object: &Object) -> Result<Output> {
    Output::status(format!("{} already exists, statement succeeded.", object.name()))
}

/// What CREATE answers.
pub fn created(object: &Object) -> String {
    format!("{} {} successfully created.", title(object.kind), object.name())
}
