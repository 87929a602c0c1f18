//! DROP and UNDROP. A dropped object keeps its state until the retention time has passed.

use lagline_engine::{Error, Result};
use lagline_planner::{place, resolve_name};
use lagline_syntax::{DropObject, Name, ObjectKind};

use super::container::leave_dropped;
use super::policy::{check_policy_unused, may_be_elsewhere};
use super::{already_exists, finish_definition, ignoring_absence};
use crate::catalog::{Catalog, title};
use crate::execution::{Flow, Run, with_reader};
use crate::id::ObjectId;
use crate::journal::Verb;
use crate::objects::table::ConstraintKind;
use crate::objects::task::check_task_removable;
use crate::objects::{Content, Objects};
use crate::output::Output;
use crate::world::World;

pub fn drop_object(world: &mut World, run: &mut Run, drop: &DropObject) -> Result<Flow> {
    let found = with_reader(world, run, |reader| reader.find_signed(drop.kind, &drop.name, drop.signature.as_deref()));
    let Some(id) = ignoring_absence(found, drop.if_exists || may_be_elsewhere(drop.kind, &run.session))? else {
        let name = with_reader(world, run, |reader| resolve_name(&drop.name, reader))?.pop().unwrap_or_default();
        return Output::status(format!("Drop statement executed successfully ({name} already dropped)."))
            .map(Flow::Done);
    };
    check_removable(&world.objects, id)?;
    if drop.restrict && drop.kind == ObjectKind::Table {
        check_unreferenced(&world.objects, id).map_err(|error| error.at(place(drop.name.span)))?;
    }
    leave_dropped(&world.objects.catalog, run, id);
    world.objects.catalog.drop(id, world.clock.now());
    let output = Output::status(format!("{} successfully dropped.", world.objects.catalog[id].name()))?;
    finish_definition(&mut world.objects, &mut world.lineage, &mut world.clock, run, id, Verb::Drop, output)
}

pub fn undrop(world: &mut World, run: &mut Run, kind: ObjectKind, name: &Name) -> Result<Flow> {
    let at_name = |error: Error| error.at(place(name.span));
    if !can_undrop(kind) {
        return Err(at_name(Error::snowflake(format!("{}s cannot be undropped.", title(kind)))));
    }
    let parts = with_reader(world, run, |reader| resolve_name(name, reader))?;
    let path = Catalog::qualify(&run.session.namespace, kind, &parts).map_err(at_name)?;
    let wanted = world.objects.catalog.place(kind, &path).map_err(at_name)?;
    if world.objects.catalog.at(&wanted).is_some() {
        return Err(at_name(already_exists(&wanted.name)));
    }
    let latest = (world.objects.catalog.all())
        .filter(|(_, object)| object.place == wanted && object.kind == kind)
        .filter_map(|(id, object)| Some((object.dropped_on?, id)))
        .max()
        .filter(|&(dropped_on, id)| world.clock.now() - dropped_on < world.objects.catalog.retention(id));
    let subject = format!("{} {}", title(kind), wanted.name);
    let (_, id) = latest.ok_or_else(|| at_name(Error::snowflake(format!("{subject} did not exist or was purged."))))?;
    world.objects.catalog.publish(id, world.clock.now());
    finish_definition(
        &mut world.objects,
        &mut world.lineage,
        &mut world.clock,
        run,
        id,
        Verb::Undrop,
        Output::status(format!("{subject} successfully restored."))?,
    )
}

/// Whether DROP, or CREATE OR REPLACE, may take the object away.
pub(super) fn check_removable(objects: &Objects, id: ObjectId) -> Result<()> {
    if matches!(objects.catalog[id].kind, ObjectKind::MaskingPolicy | ObjectKind::RowAccessPolicy) {
        check_policy_unused(&objects.catalog, id)?;
    }
    match objects.content(id) {
        Content::Task(_) => check_task_removable(objects, id),
        Content::Container
        | Content::Warehouse(_)
        | Content::Table(_)
        | Content::DynamicTable(..)
        | Content::View(_)
        | Content::Stream(_)
        | Content::Routine(_)
        | Content::Sequence(_)
        | Content::Stage(_)
        | Content::Pipe(_)
        | Content::Alert(_)
        | Content::FileFormat => Ok(()),
    }
}

/// RESTRICT keeps a table to which another has a foreign key.
fn check_unreferenced(objects: &Objects, id: ObjectId) -> Result<()> {
    let (catalog, path) = (&objects.catalog, objects.catalog.path(id));
    let refers = |&child: &ObjectId| {
        objects.table(child).constraints.iter().any(|constraint| {
            let ConstraintKind::ForeignKey(target) = &constraint.kind else { return false };
            Catalog::qualify(&catalog.namespace_of(child), ObjectKind::Table, &target.table).is_ok_and(|it| it == path)
        })
    };
    match catalog.of_kind(ObjectKind::Table).filter(|&child| child != id).find(refers) {
        Some(child) => Err(Error::snowflake(format!("{} has a foreign key to this table.", catalog.full_name(child)))),
        None => Ok(()),
    }
}

fn can_undrop(kind: ObjectKind) -> bool {
    use ObjectKind::*;
    matches!(kind, Database | Schema | Table | DynamicTable | Stage)
}
