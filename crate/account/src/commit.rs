//! Committing a write: a new version of a table, and what follows from it.

use lagline_engine::{Error, Result};
use lagline_storage::Version;

use crate::api::ActivityEvent;
use crate::objects::alert::offer_new_rows;
use crate::objects::stream::notify_streams;
use crate::objects::table::{RealWrite, Write, real_write, record_write, surviving_table};
use crate::world::World;

pub fn commit_and_announce(world: &mut World, write: Write) -> Result<()> {
    let (inserted, deleted) = (write.inserted.rows as u64, write.deleted.len() as u64);
    let name = world.objects.catalog.full_name(write.table);
    commit(world, write)?;
    world.journal.announce(ActivityEvent::Write { time: world.clock.now(), name, inserted, deleted });
    Ok(())
}

/// Every version of every table, but the first of one made by a query, is made here.
pub fn commit(world: &mut World, write: Write) -> Result<Version> {
    let now = world.clock.now();
    let is_dynamic = world.objects.is_dynamic_table(write.table);
    if surviving_table(&mut world.objects, write.table)?.storage.types() != write.inserted.types() {
        return Err(Error::snowflake("The table's columns changed while the statement ran."));
    }
    offer_new_rows(&mut world.objects, &mut world.clock, &write)?;
    let table = world.objects.table(write.table);
    let rows_before = table.size.rows(&table.storage, world.assumptions.scale);
    let by_itself =
        || RealWrite { changes: real_write(&world.objects, &world.assumptions, &write, None), is_sample: false };
    let real = write.real.unwrap_or_else(by_itself);
    let table = world.objects.table_mut(write.table);
    let version = if is_dynamic {
        table.storage.commit(now, &write.deleted, write.inserted)?
    } else {
        table.commit_by_key(now, &write.deleted, write.inserted)?
    };
    record_write(&mut world.objects, &world.assumptions, write.table, rows_before, real);
    notify_streams(&mut world.objects, &mut world.clock, write.table);
    world.purger.purge(&mut world.objects, &mut world.lineage, world.clock.now());
    Ok(version)
}
