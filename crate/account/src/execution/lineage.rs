//! What a task's run reads on its way to each table that it writes.

use lagline_syntax::ObjectKind;

use super::run::Run;
use crate::id::ObjectId;
use crate::lineage::{DerivedCommit, Lineage};
use crate::objects::Objects;
use crate::objects::stream::Offsets;
use crate::objects::table::commit_time;
use crate::objects::task::existing_tasks;
use crate::query::{Effects, task_statements};
use crate::world::World;

impl Run {
    /// The statement under way will write these tables from what it has read.
    pub fn attribute_reads_to(&mut self, tables: impl IntoIterator<Item = ObjectId>) {
        if let Some(task) = &mut self.session.task {
            task.inputs.add_writes(tables);
        }
    }
}

/// Where a query reads streams, they alone bring changes: a table joined to them is only looked up.
pub(super) fn note_reads(objects: &Objects, now: i64, run: &mut Run, effects: &Effects) {
    let Some(task) = &mut run.session.task else { return };

    for (&table, &version) in effects.claims.streams.values().flatten() {
        task.inputs.add_read(table, commit_time(objects, now, table, version));
    }
    for id in effects.references.iter().map(|it| it.id).filter(|_| effects.claims.streams.is_empty()) {
        if let Some(table) = objects.get_table(id).filter(|_| objects.catalog[id].is_relation()) {
            task.inputs.add_read(id, commit_time(objects, now, id, table.storage.version()));
        }
        // Rows that are staged within a transaction may never be committed there.
        if run.session.transactions.has_written(id) {
            task.inputs.add_inputs_of(id);
        }
    }
}

/// Notes a write that a run commits now. A user's, or an alert's, is a change that enters the pipeline.
pub fn note_commit(
    objects: &Objects,
    lineage: &mut Lineage,
    now: i64,
    run: &Run,
    table: ObjectId,
    inserted: usize,
    deleted: usize,
) {
    let (Some(task), None) = (&run.session.task, &run.session.alert) else {
        return lineage.note_delivery(&objects.catalog, now, table, inserted.max(deleted), [now; 2]);
    };
    // A run that was launched with an earlier body is no part of the present one's record.
    if objects.get_task(task.id).is_some_and(|it| it.definition.rewritten_at != task.definition.rewritten_at) {
        return;
    }
    let name = lineage.name_of(&objects.catalog, table);
    let reads = task.inputs.inputs_of(table);
    let inputs = reads.map(|(&input, &time)| (lineage.name_of(&objects.catalog, input), time));
    let derived = DerivedCommit {
        writer: task.id,
        inputs: inputs.filter(|(input, _)| *input != name).collect(),
        began: task.inputs.began,
        queue_times: task.inputs.queue_times().to_vec(),
        end: now,
        inserted: inserted as u64,
        deleted: deleted as u64,
    };
    lineage.add_derived_commit(&name, derived);
}

/// Notes that a run has put a table under another name, by RENAME or SWAP. `from` is the name that it had.
pub fn note_move(objects: &Objects, lineage: &mut Lineage, now: i64, run: &Run, table: ObjectId, from: &str) {
    let (Some(task), Some(stored)) = (&run.session.task, objects.get_table(table)) else { return };
    if objects.catalog[table].kind == ObjectKind::Table {
        // Even an empty table changes what the name shows.
        let rows = stored.storage.rows().max(1) as u64;
        let derived = DerivedCommit {
            inserted: rows,
            deleted: rows,
            ..DerivedCommit::instant(task.id, vec![(from.into(), now)], now)
        };
        lineage.add_derived_commit(&objects.catalog.full_name(table), derived);
    }
}

/// Notes that these streams were found empty. Deletions that an append-only one passes over wait for no task.
pub fn note_empty_streams(world: &mut World, found: &Offsets) {
    let mut derived_commits = Vec::new();
    for (id, end) in found {
        if !world.objects.get_stream(*id).is_some_and(|stream| stream.append_only && stream.offset != *end) {
            continue;
        }
        let inputs = end.iter().map(|(&table, &version)| {
            (
                world.lineage.name_of(&world.objects.catalog, table),
                commit_time(&world.objects, world.clock.now(), table, version),
            )
        });
        let inputs = Vec::from_iter(inputs);
        for (task, _) in existing_tasks(&world.objects) {
            for statement in task_statements(world, task).iter().filter(|it| it.consumes.contains(id)) {
                let derived = |&table| {
                    (
                        world.lineage.name_of(&world.objects.catalog, table),
                        DerivedCommit::instant(task, inputs.clone(), world.clock.now()),
                    )
                };
                derived_commits.extend(statement.writes.iter().map(derived));
            }
        }
    }
    derived_commits.into_iter().for_each(|(table, derived)| world.lineage.add_derived_commit(&table, derived));
}
