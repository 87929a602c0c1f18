//! Views, and materialized views, which are always current and so are read as views.

use lagline_engine::{Error, Field, Result};
use lagline_planner::{plan_definition, plan_query};
use lagline_syntax::{Create, Definition, ObjectKind, Query};

use crate::Account;
use crate::catalog::{Catalog, Object, ObjectId, Rule, Shape};
use crate::read::{Reader, Referenced};
use crate::run::Run;
use crate::table::query_fields;

pub const RULES: &[Rule] = &[
    Rule::new("CHANGE_TRACKING", Shape::Boolean),
    Rule::unenforced("COPY GRANTS").fixed(),
    Rule::unenforced("CLUSTER BY"),
];

#[derive(Clone)]
pub struct View {
    pub query: Query,
    /// As they were when it was defined. A star that has since widened makes the view invalid, as on Snowflake.
    pub fields: Vec<Field>,
    /// What it names. A name leaves out what it takes from the view's own schema, so it holds in a clone too.
    inputs: Vec<Vec<String>>,
    /// Counts redefinitions.
    pub revision: u32,
}

impl Account {
    pub(super) fn create_view(&mut self, run: &mut Run, create: &Create, object: Object) -> Result<ObjectId> {
        let view = self.define_view(run, create, object.place.parent, self.catalog.at(&object.place))?;
        let id = self.catalog.add(object);
        self.views.insert(id, view);
        Ok(id)
    }

    pub(super) fn redefine_view(&mut self, run: &mut Run, id: ObjectId, create: &Create) -> Result<()> {
        let view = self.define_view(run, create, self.catalog[id].place.parent, Some(id))?;
        let old = &self.views[&id];
        let revision = old.revision + u32::from(old.query.text() != view.query.text() || old.fields != view.fields);
        self.views.insert(id, View { revision, ..view });
        Ok(())
    }

    fn define_view(
        &mut self,
        run: &mut Run,
        create: &Create,
        schema: ObjectId,
        replaced: Option<ObjectId>,
    ) -> Result<View> {
        let Definition::Query { columns, query, .. } = &create.definition else {
            return Err(Error::snowflake("A view needs a query."));
        };
        let namespace = self.catalog.namespace_of(schema);
        self.read(run, |reader| {
            reader.defining = true;
            let planned = if create.kind == ObjectKind::View {
                plan_query(query, &namespace, reader)?
            } else {
                let planned = plan_definition(query, &namespace, reader)?;
                planned
                    .traits
                    .refused_in_materialized_view
                    .clone()
                    .map_or_else(|| reader.check_one_plain_table(), Err)?;
                planned
            };
            let references = &reader.effects.references;
            if let Some(cycle) = references.iter().find(|reference| Some(reference.id) == replaced) {
                return Err(Error::snowflake("View definition refers to view being defined").at(cycle.span));
            }
            let catalog = &reader.account.catalog;
            let own = catalog.path(schema);
            let relative = |reference: &Referenced| {
                let path = catalog.path(reference.id);
                // A function in another schema has its own namespace.
                path.strip_prefix(&own[..reference.parts_left_out]).unwrap_or(&path).to_vec()
            };
            let inputs = reader.effects.named_relations(catalog).map(relative).collect();
            Ok(View { query: query.clone(), fields: query_fields(&planned, columns)?, inputs, revision: 0 })
        })
    }

    pub(crate) fn expand_view(&self, id: ObjectId) -> lagline_planner::View {
        let View { query, fields, .. } = &self.views[&id];
        lagline_planner::View {
            name: self.catalog[id].name().into(),
            query: query.clone(),
            columns: fields.iter().map(|field| field.name.clone()).collect(),
            namespace: self.catalog.namespace_of(id),
        }
    }

    /// The full names of what a view reads, from where it stands today.
    pub(crate) fn view_inputs(&self, id: ObjectId) -> impl Iterator<Item = Vec<String>> {
        let namespace = self.catalog.namespace_of(id);
        self.views[&id].inputs.iter().filter_map(move |name| Catalog::qualify(&namespace, ObjectKind::Table, name).ok())
    }

    pub(crate) fn fields_of(&self, id: ObjectId) -> Result<Vec<Field>> {
        if self.streams.contains_key(&id) {
            return self.stream_fields(id);
        }
        let of_view = || self.views.get(&id).map(|view| view.fields.clone());
        let fields = self.tables.get(&id).map(|table| table.fields()).or_else(of_view);
        fields.ok_or_else(|| Error::snowflake(format!("{} has no columns.", self.catalog.full_name(id))))
    }
}

impl Reader<'_> {
    fn check_one_plain_table(&self) -> Result<()> {
        let is_table = |id| matches!(self.account.catalog[id].kind, ObjectKind::Table | ObjectKind::ExternalTable);
        let refusal = || Error::snowflake("Invalid materialized view definition. It must read exactly one table.");
        match self.effects.references.as_slice() {
            [only] if is_table(only.id) => Ok(()),
            [.., last] => Err(refusal().at(last.span)),
            [] => Err(refusal()),
        }
    }
}
