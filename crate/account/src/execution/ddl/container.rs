//! Databases, schemas and warehouses: what a session is in, and making them on first mention.

use lagline_engine::{Error, Result, Span};
use lagline_planner::{place, resolve_name};
use lagline_syntax::{Name, ObjectKind, Property, QualifiedName};

use crate::api::NoticeKind;
use crate::catalog::{Catalog, Place, Properties, does_not_exist, span_of_option, title};
use crate::execution::{Run, with_reader};
use crate::id::ObjectId;
use crate::objects::container::{PUBLIC, add_implicit};
use crate::session::{Session, make_current};
use crate::world::World;

/// The place for a new object, whose database and schema are made if need be.
pub(super) fn new_place(world: &mut World, run: &mut Run, kind: ObjectKind, name: &Name) -> Result<Place> {
    let path = path_of(world, run, kind, name)?;
    let span = place(name.span);
    let containers = &path[..path.len() - 1];
    if !containers.is_empty() {
        let level = if containers.len() == 1 { ObjectKind::Database } else { ObjectKind::Schema };
        find_or_create_path(world, run, level, containers, span)?;
    }
    world.objects.catalog.place(kind, &path).map_err(|error| error.at(span))
}

fn path_of(world: &mut World, run: &mut Run, kind: ObjectKind, name: &Name) -> Result<QualifiedName> {
    let parts = with_reader(world, run, |reader| resolve_name(name, reader))?;
    Catalog::qualify(&run.session.namespace, kind, &parts).map_err(|error| error.at(place(name.span)))
}

/// A database, schema or warehouse that a script names. One that never existed is made, with a notice.
pub fn find_or_create(world: &mut World, run: &mut Run, kind: ObjectKind, name: &Name) -> Result<ObjectId> {
    let path = path_of(world, run, kind, name)?;
    find_or_create_path(world, run, kind, &path, place(name.span))
}

fn find_or_create_path(
    world: &mut World,
    run: &mut Run,
    kind: ObjectKind,
    path: &[String],
    span: Span,
) -> Result<ObjectId> {
    if kind == ObjectKind::Schema {
        find_or_create_path(world, run, ObjectKind::Database, &path[..1], span)?;
    }
    let wanted = world.objects.catalog.place(kind, path)?;
    if let Some(id) = world.objects.catalog.at(&wanted) {
        return Ok(id);
    }
    if run.session.is_strict() || world.objects.catalog.all().any(|(_, object)| object.place == wanted) {
        return Err(does_not_exist(kind, path).at(span));
    }
    if matches!(wanted.name.as_str(), "SNOWFLAKE" | "SNOWFLAKE_SAMPLE_DATA" | "INFORMATION_SCHEMA") {
        return Err(Error::unsupported(format_args!("Working inside {}", wanted.name)).at(span));
    }
    let message =
        format!("{} {} did not exist, so it was created with Snowflake's defaults.", title(kind), wanted.name);
    let id = add_implicit(&mut world.objects, &mut world.journal, &world.assumptions, &mut world.clock, kind, wanted);
    run.note(NoticeKind::Created, message, span, Some(id));
    if let Some(started) = run.statements.last_mut() {
        started.mentioned.push(id);
    }
    Ok(id)
}

pub(super) fn is_in_use(catalog: &Catalog, run: &Run, id: ObjectId) -> bool {
    let Session { namespace, warehouse, .. } = &run.session;
    match catalog[id].kind {
        ObjectKind::Warehouse => warehouse.as_deref() == Some(catalog[id].name()),
        ObjectKind::Schema => *namespace == catalog.namespace_of(id),
        ObjectKind::Database => namespace.database.as_deref() == Some(catalog[id].name()),
        _ => false,
    }
}

/// Takes the session out of an object that is about to be dropped.
pub(super) fn leave_dropped(catalog: &Catalog, run: &mut Run, id: ObjectId) {
    if !is_in_use(catalog, run, id) {
        return;
    }
    let object = &catalog[id];
    match object.kind {
        ObjectKind::Warehouse => run.session.warehouse = None,
        ObjectKind::Database => run.session.namespace = Default::default(),
        _ if object.name() == PUBLIC => run.session.namespace.schema = None,
        _ => make_current(catalog, &mut run.session, object.place.parent),
    }
}

pub(super) fn create_named_warehouses(
    world: &mut World,
    run: &mut Run,
    properties: &Properties,
    written: &[Property],
) -> Result<()> {
    for option in ["WAREHOUSE", "INITIALIZATION_WAREHOUSE"] {
        // One that was named by an earlier statement may be gone, which is for a refresh to find.
        let is_new = written.is_empty() || written.iter().any(|it| it.name.text == option);
        if let Some(name) = properties.text(option).filter(|_| is_new) {
            find_or_create_path(world, run, ObjectKind::Warehouse, &[name.into()], span_of_option(written, &[option]))?;
        }
    }
    Ok(())
}
