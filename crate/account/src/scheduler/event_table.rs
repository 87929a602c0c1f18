//! Writes the events that refreshes and tasks have logged to their event tables.

use lagline_engine::{Batch, Result, Value};

use crate::commit::commit;
use crate::id::ObjectId;
use crate::objects::table::insertion_of;
use crate::world::World;

/// Logging never fails a run, so an event that its table cannot take is lost.
pub fn write_events(world: &mut World) {
    for (table, row) in std::mem::take(&mut world.objects.event_log.unwritten) {
        _ = write_event(world, table, row);
    }
}

fn write_event(world: &mut World, id: ObjectId, row: Vec<Value>) -> Result<()> {
    let Some(table) = world.objects.get_table(id).filter(|it| it.columns.len() == row.len()) else { return Ok(()) };
    let (rows, now) = (Batch::from_rows(table.storage.types(), &[row])?, world.clock.now());
    world.purger.check_room_for(&mut world.objects, &mut world.lineage, now, &rows)?;
    let write = insertion_of(&mut world.objects, id, rows)?;
    commit(world, write)?;
    world.lineage.note_delivery(&world.objects.catalog, now, id, 1, [now; 2]);
    Ok(())
}
