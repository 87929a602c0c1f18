//! From a dynamic table's query to a plan over today's objects, and the sources that it may not have.

use lagline_engine::{Batch, Error, Random, Result};
use lagline_planner::{Namespace, plan_definition};
use lagline_syntax::ObjectKind;

use crate::api::CallPurpose;
use crate::id::ObjectId;
use crate::objects::Objects;
use crate::objects::dynamic_table::{Compiled, CompiledSource, Definition, columns_read};
use crate::objects::table::query_fields;
use crate::query::metadata::COMMIT_TIME;
use crate::query::{Input, Reader, Referenced};
use crate::session::Session;
use crate::world::World;

pub fn compile(world: &World, definition: &Definition, namespace: Namespace) -> Result<Compiled> {
    compile_in(world, definition, Session::in_background(namespace, definition.settings.clone()))
}

/// A statement that defines a table passes its own variables along, so that using one gets the right refusal.
pub fn compile_in(world: &World, definition: &Definition, session: Session) -> Result<Compiled> {
    let mut reader = Reader { defining: true, ..Reader::new(world, &session) };
    let planned = plan_definition(&definition.query, &session.namespace, &mut reader)?;
    let Reader { inputs, externals, effects, .. } = reader;
    effects.references.iter().try_for_each(|it| check_source(&world.objects, it).map_err(|error| error.at(it.span)))?;
    check_boundaries(&world.objects, &effects.references)?;
    if !effects.polled.is_empty() {
        return Err(Error::snowflake("Dynamic Tables cannot depend on a stream."));
    }
    if let Some(refusal) = &planned.traits.refused_in_dynamic_table {
        return Err(refusal.clone());
    }
    let source = |(number, input): (usize, &Input)| match *input {
        Input::Snapshot { table: id, .. } => {
            let columns = &world.objects.table(id).columns;
            let read = columns_read(&planned.plan, number).into_iter().map(|index| match columns.get(index) {
                Some(column) => Ok((column.field.name.clone(), column.id)),
                None if index == columns.len() && world.objects.table(id).storage.has_commit_times() => {
                    Ok((COMMIT_TIME.into(), 0))
                }
                None => Err(Error::unsupported("METADATA$IS_FROZEN in a definition")),
            });
            Ok(CompiledSource {
                id,
                path: world.objects.catalog.path(id),
                columns: read.collect::<Result<_>>()?,
                behind_boundary: effects.behind_boundary.contains(&number),
            })
        }
        _ => Err(Error::snowflake("A dynamic table can only read tables, views and other dynamic tables.")),
    };
    let definitions = effects.references.iter().filter(|it| !world.objects.is_table(it.id));
    Ok(Compiled {
        fields: query_fields(&planned, &definition.columns)?,
        sources: inputs.iter().enumerate().map(source).collect::<Result<_>>()?,
        definitions: definitions
            .map(|it| (it.id, world.objects.get_view(it.id).map_or(0, |view| view.revision)))
            .collect(),
        inputs: effects.named_relations(&world.objects.catalog).map(|it| world.objects.catalog.path(it.id)).collect(),
        boundaries: (effects.named_relations(&world.objects.catalog).filter(|it| it.behind_boundary))
            .map(|it| world.objects.catalog.path(it.id))
            .collect(),
        namespace: session.namespace,
        settings: session.settings,
        plan: planned.plan,
        traits: planned.traits,
        externals,
    })
}

/// A dynamic table upstream is either in the pipeline or outside it.
fn check_boundaries(objects: &Objects, references: &[Referenced]) -> Result<()> {
    let is_read_directly = |id| references.iter().any(|it| it.id == id && !it.behind_boundary);
    match references.iter().find(|it| it.behind_boundary && objects.is_dynamic_table(it.id) && is_read_directly(it.id))
    {
        None => Ok(()),
        Some(mixed) => {
            let name = objects.catalog[mixed.id].name();
            Err(Error::snowflake(format!("{name} is read both directly and through DYNAMIC_TABLE_REFRESH_BOUNDARY."))
                .at(mixed.span))
        }
    }
}

fn check_source(objects: &Objects, reference: &Referenced) -> Result<()> {
    let object = &objects.catalog[reference.id];
    let refuse =
        |why: &str| Err(Error::snowflake(format!("Dynamic Tables cannot depend on {why} ({}).", object.name())));
    match object.kind {
        _ if reference.time_travel => refuse("a table read with AT, BEFORE or CHANGES"),
        _ if object.modifiers.temporary => refuse("a temporary object"),
        _ if object.modifiers.external => refuse("an external function"),
        ObjectKind::Stream => refuse("a stream"),
        ObjectKind::MaterializedView => refuse("a materialized view"),
        ObjectKind::ExternalTable => refuse("an external table"),
        ObjectKind::Stage => refuse("a directory table"),
        ObjectKind::DynamicTable if reference.through_view && !reference.behind_boundary => {
            refuse("a view that reads a dynamic table").map_err(|error| {
                error.with_hint("Read the table itself, or wrap the view in DYNAMIC_TABLE_REFRESH_BOUNDARY().")
            })
        }
        _ => Ok(()),
    }
}

pub fn refresh_reader<'a>(
    world: &'a World,
    id: ObjectId,
    compiled: &Compiled,
    session: &'a Session,
    now: i64,
) -> Reader<'a> {
    let random = Random::new(world.seed.wrapping_add(now as u64), world.objects.catalog[id].name());
    let mut reader = Reader { now, random, externals: compiled.externals.clone(), ..Reader::new(world, session) };
    reader.functions.purpose = CallPurpose::Refresh;
    reader
}

/// What a table's query gives now, frozen region or not.
pub(super) fn rows_of_query(world: &World, id: ObjectId) -> Result<Batch> {
    let compiled = compile(world, &world.objects.dynamic_table(id).definition, world.objects.catalog.namespace_of(id))?;
    let latest = |table| Input::Snapshot { table, version: world.objects.table(table).storage.version() };
    let inputs = compiled.sources.iter().map(|source| latest(source.id)).collect();
    let session = Session::of_refresh(&compiled);
    let mut reader = Reader { inputs, ..refresh_reader(world, id, &compiled, &session, world.clock.now()) };
    reader.run_plan(&compiled.plan).and_then(|rows| reader.convert(&rows, &compiled.fields))
}
