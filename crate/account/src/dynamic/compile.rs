//! From a dynamic table's query to a plan over today's objects, and the sources that it may not have.

use std::collections::BTreeSet;
use std::rc::Rc;

use lagline_engine::functions::common_type;
use lagline_engine::plan::Node;
use lagline_engine::{DataType, Error, Field, Plan, Result, Settings};
use lagline_planner::{Namespace, Traits, plan_definition};
use lagline_syntax::{Column, ObjectKind, Query};

use crate::Account;
use crate::catalog::ObjectId;
use crate::read::{External, Input, Reader, Referenced};
use crate::run::Session;
use crate::table::{ColumnId, Table, query_fields};

pub struct Definition {
    pub query: Query,
    /// Empty without a column list.
    pub columns: Vec<Column>,
    /// Those of the session that defined it.
    pub settings: Rc<Settings>,
    /// When it was defined.
    pub newest_object: ObjectId,
}

pub struct Compiled {
    pub plan: Plan,
    pub fields: Vec<Field>,
    pub traits: Traits,
    pub session: Session,
    /// By the numbers that the plan knows them under.
    pub sources: Vec<CompiledSource>,
    pub externals: Vec<External>,
    /// The views and functions that it goes through, each with its revision.
    pub definitions: Vec<(ObjectId, u32)>,
    /// The full names of what the query itself names.
    pub inputs: Vec<Vec<String>>,
}

pub struct CompiledSource {
    pub id: ObjectId,
    pub path: Vec<String>,
    /// The columns that the plan reads.
    pub columns: BTreeSet<(String, ColumnId)>,
}

impl Account {
    pub(super) fn compile(&self, definition: &Definition, namespace: Namespace) -> Result<Compiled> {
        self.compile_in(definition, Session::in_background(namespace, definition.settings.clone()))
    }

    /// A statement that defines a table passes its own variables along, so that using one gets the right refusal.
    pub(super) fn compile_in(&self, definition: &Definition, session: Session) -> Result<Compiled> {
        let mut reader = Reader { defining: true, ..Reader::new(self, &session) };
        let planned = plan_definition(&definition.query, &session.namespace, &mut reader)?;
        let Reader { inputs, externals, effects, .. } = reader;
        effects.references.iter().try_for_each(|it| self.check_source(it).map_err(|error| error.at(it.span)))?;
        if !effects.polled.is_empty() {
            return Err(Error::snowflake("Dynamic Tables cannot depend on a stream."));
        }
        if let Some(refusal) = &planned.traits.refused_in_dynamic_table {
            return Err(refusal.clone());
        }
        let source = |(number, input): (usize, &Input)| match *input {
            Input::Snapshot { table: id, .. } => {
                let columns = &self.tables[&id].columns;
                let read = columns_read(&planned.plan, number).into_iter().map(|index| {
                    let column =
                        columns.get(index).ok_or_else(|| Error::unsupported("METADATA$IS_FROZEN in a definition"))?;
                    Ok((column.field.name.clone(), column.id))
                });
                Ok(CompiledSource { id, path: self.catalog.path(id), columns: read.collect::<Result<_>>()? })
            }
            _ => Err(Error::snowflake("A dynamic table can only read tables, views and other dynamic tables.")),
        };
        let definitions = effects.references.iter().filter(|it| !self.tables.contains_key(&it.id));
        Ok(Compiled {
            fields: query_fields(&planned, &definition.columns)?,
            sources: inputs.iter().enumerate().map(source).collect::<Result<_>>()?,
            definitions: definitions
                .map(|it| (it.id, self.views.get(&it.id).map_or(0, |view| view.revision)))
                .collect(),
            inputs: effects.named_relations(&self.catalog).map(|it| self.catalog.path(it.id)).collect(),
            session: Session::in_background(session.namespace, session.settings),
            plan: planned.plan,
            traits: planned.traits,
            externals,
        })
    }

    fn check_source(&self, reference: &Referenced) -> Result<()> {
        let object = &self.catalog[reference.id];
        let refuse =
            |why: &str| Err(Error::snowflake(format!("Dynamic Tables cannot depend on {why} ({}).", object.name())));
        match object.kind {
            _ if reference.behind_boundary => Err(Error::unsupported("DYNAMIC_TABLE_REFRESH_BOUNDARY")),
            _ if reference.time_travel => refuse("a table read with AT, BEFORE or CHANGES"),
            _ if object.modifiers.temporary => refuse("a temporary object"),
            _ if object.modifiers.external => refuse("an external function"),
            // A refresh cannot stop to ask the host.
            ObjectKind::Function if self.routines[&reference.id].is_hosted() => {
                Err(Error::unsupported(format_args!("A dynamic table that calls {}, which is not SQL,", object.name())))
            }
            ObjectKind::Stream => refuse("a stream"),
            ObjectKind::MaterializedView => refuse("a materialized view"),
            ObjectKind::ExternalTable => refuse("an external table"),
            ObjectKind::Stage => refuse("a directory table"),
            ObjectKind::DynamicTable if reference.through_view => refuse("a view that reads a dynamic table"),
            _ => Ok(()),
        }
    }

    /// The table's plan, compiled afresh if any DDL has run since.
    pub(super) fn current_plan(&mut self, id: ObjectId) -> Result<Rc<Compiled>> {
        let table = &self.dynamic_tables[&id];
        if table.compiled_at != self.catalog.epoch {
            let compiled = self.compile(&table.definition, self.catalog.namespace_of(id))?.fitted_to(&self.tables[&id]);
            let moved =
                !compiled.sources.iter().map(|it| &it.path).eq(table.compiled.sources.iter().map(|it| &it.path));
            let epoch = self.catalog.epoch;
            let table = self.dynamic_mut(id);
            (table.compiled, table.compiled_at) = (Rc::new(compiled), epoch);
            if moved {
                self.reschedule([id].into());
            }
        }
        Ok(self.dynamic_tables[&id].compiled.clone())
    }

    /// A schema or database has been renamed, and with it the tables that the dynamic tables in it read.
    pub(crate) fn recompile_within(&mut self, container: ObjectId) {
        let is_within = |id: &ObjectId| self.catalog.ancestry(*id).skip(1).any(|(up, _)| up == container);
        for id in Vec::from_iter(self.catalog.of_kind(ObjectKind::DynamicTable).filter(is_within)) {
            // One that no longer compiles says so at its next refresh.
            if let Ok(compiled) = self.compile(&self.dynamic_tables[&id].definition, self.catalog.namespace_of(id)) {
                self.dynamic_mut(id).compiled = Rc::new(compiled.fitted_to(&self.tables[&id]));
            }
        }
    }
}

impl Compiled {
    /// A column whose type has only narrowed keeps the type that it is stored in.
    pub(super) fn fitted_to(mut self, table: &Table) -> Compiled {
        for field in &mut self.fields {
            let stored = table.position(&field.name).map(|index| table.columns[index].field.data_type);
            let holds = |stored: &DataType| {
                stored.name() == field.data_type.name() && common_type(*stored, field.data_type) == Some(*stored)
            };
            field.data_type = stored.filter(holds).unwrap_or(field.data_type);
        }
        self
    }

    pub(super) fn has(&self, wanted: fn(&Node) -> bool) -> bool {
        nodes(&self.plan).into_iter().any(wanted)
    }

    /// Whether it only filters and projects.
    pub(super) fn is_plain(&self) -> bool {
        !self.has(|node| !matches!(node, Node::Scan { .. } | Node::Filter { .. } | Node::Project { .. }))
    }
}

fn nodes(plan: &Plan) -> Vec<&Node> {
    let (mut found, mut pending) = (Vec::new(), vec![plan]);
    while let Some(plan) = pending.pop() {
        found.push(&plan.node);
        pending.extend(&plan.inputs);
    }
    found
}

fn columns_read(plan: &Plan, number: usize) -> Vec<usize> {
    let scans = nodes(plan).into_iter().filter_map(|node| match node {
        Node::Scan { source, columns, .. } if *source == number => Some(columns),
        _ => None,
    });
    scans.flatten().copied().collect()
}
