//! DROP and UNDROP. A dropped object keeps its state until the retention time has passed.

use lagline_engine::{Error, Result};
use lagline_planner::{place, resolve_name};
use lagline_syntax::{DropObject, Name, ObjectKind};

use super::container::leave_dropped;
use super::{already_exists, finish_definition, ignoring_absence};
use crate::catalog::{Catalog, title};
use crate::execution::{Flow, Run, with_reader};
use crate::id::ObjectId;
use crate::journal::Verb;
use crate::objects::task::check_task_removable;
use crate::objects::{Content, Objects};
use crate::output::Output;
use crate::world::World;

pub fn drop_object(world: &mut World, run: &mut Run, drop: &DropObject) -> Result<Flow> {
    let found = with_reader(world, run, |reader| reader.find_signed(drop.kind, &drop.name, drop.signature.as_deref()));
    let Some(id) = ignoring_absence(found, drop.if_exists)? else {
        let name = with_reader(world, run, |reader| resolve_name(&drop.name, reader))?.pop().unwrap_or_default();
        return Output::status(format!("Drop statement executed successfully ({name} already dropped)."))
            .map(Flow::Done);
    };
    check_removable(&world.objects, id)?;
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

fn can_undrop(kind: ObjectKind) -> bool {
    use ObjectKind::*;
    match kind {
        Stream | Task | Alert => false,
        Database | Schema | Warehouse | Table | ExternalTable | DynamicTable | View | MaterializedView | Function
        | Procedure | Sequence | Stage | FileFormat | Pipe => true,
    }
}
