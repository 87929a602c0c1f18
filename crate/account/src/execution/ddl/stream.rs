//! CREATE STREAM.

use lagline_engine::{Error, Result};
use lagline_planner::place;
use lagline_syntax::{Create, Definition, NameForm, ObjectKind, TimeTravel};

use crate::catalog::{Catalog, Object, Properties};
use crate::execution::{Run, with_reader};
use crate::id::ObjectId;
use crate::objects::Content;
use crate::objects::event_table::{DEFAULT_TABLE, add_default_event_table};
use crate::objects::stage::directory_fields;
use crate::objects::stream::{Stream, current_versions, recount_backlog};
use crate::objects::table::{Table, start_tracking};
use crate::query::{Reader, check_directory};
use crate::staging::refresh_directory;
use crate::world::World;

pub(super) fn create_stream(world: &mut World, run: &mut Run, create: &Create, object: Object) -> Result<ObjectId> {
    store_source(world, run, create)?;
    let stream = with_reader(world, run, |reader| define_stream(reader, create, &object.properties))?;

    stream.offset.keys().for_each(|&table| start_tracking(&mut world.objects, table));
    if !world.objects.is_table(stream.source) {
        world.objects.catalog.edit(stream.source).properties.set("CHANGE_TRACKING", true);
    }
    let id = world.objects.add(object, Content::Stream(stream.into()));
    recount_backlog(&mut world.objects, world.clock.now(), id);
    Ok(id)
}

/// A directory table and the default event table are stored only once something needs their changes.
fn store_source(world: &mut World, run: &mut Run, create: &Create) -> Result<()> {
    let Definition::Stream { source_kind, source, .. } = &create.definition else { return Ok(()) };
    if source.form == NameForm::Parts(DEFAULT_TABLE.map(String::from).into()) {
        add_default_event_table(&mut world.objects, world.clock.now());
    } else if *source_kind == ObjectKind::Stage {
        let stage = with_reader(world, run, |reader| reader.find(ObjectKind::Stage, source))?;
        check_directory(&world.objects.catalog, stage).map_err(|error| error.at(place(source.span)))?;
        if !world.objects.is_table(stage) {
            let mut table = Table::new(directory_fields());
            table.track_changes(true);
            world.objects.store_directory(stage, table);
            refresh_directory(world, stage)?;
        }
    }
    Ok(())
}

/// CREATE OR ALTER can change nothing of a stream but its comment.
pub(super) fn redefine_stream(
    world: &mut World,
    run: &mut Run,
    id: ObjectId,
    create: &Create,
    new: &Properties,
) -> Result<()> {
    let defined = with_reader(world, run, |reader| define_stream(reader, create, new))?;
    let stream = world.objects.stream(id);
    if (defined.source, defined.append_only) != (stream.source, stream.append_only) {
        return Err(Error::snowflake("CREATE OR ALTER cannot change the source or the mode of a stream."));
    }
    Ok(())
}

fn check_mode(catalog: &Catalog, source: ObjectId, properties: &Properties) -> Result<()> {
    let is_set = |name| properties.boolean(name) == Some(true);
    let source = &catalog[source];
    let refusal = match source.kind {
        ObjectKind::Stage if is_set("APPEND_ONLY") => "A stream on a directory table cannot be APPEND_ONLY.",
        ObjectKind::DynamicTable if is_set("APPEND_ONLY") => "A stream on a dynamic table cannot be APPEND_ONLY.",
        ObjectKind::ExternalTable if !is_set("INSERT_ONLY") => "A stream on an external table must be INSERT_ONLY.",
        ObjectKind::ExternalTable => return Ok(()),
        _ if is_set("INSERT_ONLY") && !source.modifiers.iceberg => {
            "INSERT_ONLY is for external and Iceberg tables. Use APPEND_ONLY."
        }
        _ => return Ok(()),
    };
    Err(Error::snowflake(refusal))
}

fn define_stream(reader: &mut Reader, create: &Create, properties: &Properties) -> Result<Stream> {
    let Definition::Stream { source_kind, source: name, at } = &create.definition else {
        return Err(Error::snowflake("A stream needs a source: ON TABLE, ON VIEW or ON DYNAMIC TABLE."));
    };
    let at_source = |error: Error| error.at(place(name.span));
    let source = reader.find(*source_kind, name)?;
    check_mode(&reader.world.objects.catalog, source, properties).map_err(at_source)?;
    let tables = reader.track(source).map_err(at_source)?.tables();
    let offset = current_versions(&reader.world.objects, tables.iter().copied());
    let mut stream = Stream::new(source, offset, properties, reader.now);
    if let Some(clause) = at {
        start_in_the_past(reader, &mut stream, &tables, clause)?;
    }
    Ok(stream)
}

fn start_in_the_past(reader: &mut Reader, stream: &mut Stream, tables: &[ObjectId], clause: &TimeTravel) -> Result<()> {
    let point = reader.point(clause)?;
    stream.offset = reader.start_of_changes(tables, clause.before, &point)?;
    stream.consumed_at = match reader.stream_at(&point)? {
        Some(other) => other.consumed_at,
        None => reader.instant(&point)?,
    };
    Ok(())
}
