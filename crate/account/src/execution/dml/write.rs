//! Writes: checked when a statement starts, and committed, or added to the open transaction, when it ends.

use lagline_engine::{Batch, Result};

use crate::execution::size::size_write;
use crate::execution::{Flow, Frame, Run, end_of_work, keep_writes, with_reader};
use crate::id::ObjectId;
use crate::objects::Objects;
use crate::objects::table::{Write, insertion_of};
use crate::output::Output;
use crate::session::visible_ids;
use crate::world::World;

#[derive(Clone)]
pub struct PendingWrite {
    pub writes: Vec<Write>,
    output: Output,
}

/// New rows, in place of all that the session sees if `overwrite`.
pub(super) fn insertion_by(
    objects: &mut Objects,
    run: &Run,
    id: ObjectId,
    rows: Batch,
    overwrite: bool,
) -> Result<Write> {
    let mut write = insertion_of(objects, id, rows)?;
    if overwrite {
        write.deleted = visible_ids(objects, &run.session, id)?;
    }
    Ok(write)
}

pub fn begin_write(world: &mut World, run: &mut Run, mut writes: Vec<Write>, output: Output) -> Result<Flow> {
    for write in &mut writes {
        size_write(world, run, write);
        with_reader(world, run, |reader| reader.check_write(write))?;
        world.purger.check_room_for(&mut world.objects, &mut world.lineage, world.clock.now(), &write.inserted)?;
        run.access(|accessed| accessed.written.extend([write.table]));
    }
    run.attribute_reads_to(writes.iter().map(|write| write.table));
    let end = end_of_work(world, run);
    world.clock.wake(run.id, end);
    Ok(Flow::Wait(Frame::Write(PendingWrite { writes, output })))
}

pub fn end_write(world: &mut World, run: &mut Run, pending: PendingWrite) -> Result<Flow> {
    let consumed = run.take_consumed();
    keep_writes(world, run, pending.writes, consumed)?;
    Ok(Flow::Done(pending.output))
}
