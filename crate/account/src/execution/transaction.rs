//! BEGIN, COMMIT and ROLLBACK, and where a statement's writes go.

use lagline_engine::{Error, Result};

use super::lineage::note_commit;
use super::run::{Flow, Frame, Run};
use super::task::raise_injected_fault;
use crate::clock::Clock;
use crate::commit::commit_and_announce;
use crate::id::ObjectId;
use crate::locks::Locks;
use crate::objects::Objects;
use crate::objects::stage::LoadEffect;
use crate::objects::stream::{Offsets, consume_streams};
use crate::objects::table::Write;
use crate::session::{Changes, columns_changed};
use crate::staging::commit_loads;
use crate::world::World;

/// A second BEGIN in one scope is ignored.
pub(super) fn begin_transaction(objects: &Objects, locks: &mut Locks, now: i64, run: &mut Run) {
    let tracked = objects.streams().flat_map(|(_, stream)| stream.offset.keys());
    let horizon = tracked.filter_map(|&id| Some((id, objects.get_table(id)?.storage.version())));
    run.session.transactions.begin(locks, now, horizon.collect());
}

/// COMMIT is a write, so it lands a millisecond after it starts.
pub(super) fn commit_statement(clock: &mut Clock, run: &mut Run) -> Result<Flow> {
    clock.wake(run.id, clock.now() + 1);
    Ok(Flow::Wait(Frame::Commit))
}

/// A commit that fails has rolled back.
pub fn commit_transaction(world: &mut World, run: &mut Run) -> Result<()> {
    let Some(transaction) = run.session.transactions.take_current()? else { return Ok(()) };
    world.locks.unlock(&mut world.clock, run.id, Some(transaction.id()));
    commit_together(world, run, transaction.into_changes()?)
}

/// ROLLBACK.
pub(super) fn roll_back_transaction(locks: &mut Locks, clock: &mut Clock, run: &mut Run) -> Result<()> {
    if let Some(transaction) = run.session.transactions.take_current()? {
        locks.unlock(clock, run.id, Some(transaction.id()));
    }
    Ok(())
}

/// Rolls back what the innermost procedure, or else the session, has left open. Gives whether there was any.
pub fn roll_back(locks: &mut Locks, clock: &mut Clock, run: &mut Run) -> bool {
    let transaction = run.session.transactions.take_own();
    transaction.map(|transaction| locks.unlock(clock, run.id, Some(transaction.id()))).is_some()
}

/// A procedure ends. It is an error to leave its own transaction open.
pub fn leave_scope(locks: &mut Locks, clock: &mut Clock, run: &mut Run) -> Result<()> {
    let was_open = roll_back(locks, clock, run);
    run.session.transactions.leave();
    if was_open {
        let message = "Scoped transaction started in stored procedure is incomplete and it was rolled back.";
        return Err(Error::snowflake(message).with_hint("End it with COMMIT or ROLLBACK on every path."));
    }
    Ok(())
}

/// A statement's effects join the open transaction, or commit by themselves if there is none.
pub fn keep_writes(world: &mut World, run: &mut Run, writes: Vec<Write>, consumed: Offsets) -> Result<()> {
    let changes = Changes { writes, consumed, loads: run.take_loads() };
    let Some(transaction) = run.session.transactions.innermost() else { return commit_together(world, run, changes) };
    for write in &changes.writes {
        check_columns(&world.objects, write)?;
    }
    transaction.add(changes)
}

/// All or nothing: whatever could fail is checked first.
fn commit_together(world: &mut World, run: &mut Run, Changes { writes, consumed, loads }: Changes) -> Result<()> {
    raise_injected_fault(run)?;
    for write in &writes {
        check_columns(&world.objects, write)?;
        let storage = &world.objects.table(write.table).storage;
        if !write.deleted.iter().all(|&id| storage.contains(id)) {
            let name = world.objects.catalog[write.table].name();
            return Err(Error::snowflake(format!("The rows of {name} were replaced before the commit.")));
        }
    }
    for write in writes {
        let (table, inserted, deleted) = (write.table, write.inserted.rows, write.deleted.len());
        commit_and_announce(world, write)?;
        // Rows from files are noted with their loads, which know when the files came.
        let from_files = rows_loaded(&loads, table);
        if from_files == 0 || inserted > from_files {
            let others = inserted - from_files;
            note_commit(&world.objects, &mut world.lineage, world.clock.now(), run, table, others, deleted);
        }
    }
    consume_streams(&mut world.objects, &mut world.clock, consumed);
    loads.into_iter().for_each(|effect| commit_loads(world, effect));
    Ok(())
}

fn rows_loaded(loads: &[LoadEffect], into: ObjectId) -> usize {
    let rows = |effect: &LoadEffect| match effect {
        LoadEffect::Remember { table, files, .. } if *table == into => files.iter().map(|file| file.loaded).sum(),
        _ => 0,
    };
    loads.iter().map(rows).sum()
}

/// Another session's DDL may have come between a statement's start and its commit.
fn check_columns(objects: &Objects, write: &Write) -> Result<()> {
    match objects.get_table(write.table).filter(|_| objects.catalog.exists(write.table)) {
        None => Err(Error::snowflake("A table was dropped or replaced before the write to it was committed.")),
        Some(table) if table.storage.types() != write.inserted.types() => Err(columns_changed()),
        Some(_) => Ok(()),
    }
}
