//! What a task's run reads on its way to each table that it writes.

use std::collections::BTreeMap;
use std::rc::Rc;

use lagline_syntax::ObjectKind;

use super::ledger::{Passage, Stall};
use crate::Account;
use crate::catalog::ObjectId;
use crate::read::Effects;
use crate::run::Run;
use crate::stream::Offsets;

/// A run that loops may wait any number of times, and only the latest waits bear on a change.
const MAX_STALLS: usize = 16;

/// For each table, when the version that was read was committed.
type Reads = BTreeMap<ObjectId, i64>;

#[derive(Clone, Default)]
pub struct Trail {
    pub began: i64,
    /// Since the last write. What a query put in a variable may end up in the next table written.
    reads: Reads,
    inputs: BTreeMap<ObjectId, Reads>,
    stalls: Vec<Stall>,
}

impl Trail {
    pub fn add_stall(&mut self, stall: Stall) {
        // A statement that tries again has waited since the same moment.
        self.stalls.pop_if(|last| last.from == stall.from);
        if stall.from < stall.to {
            self.stalls.drain(..self.stalls.len().saturating_sub(MAX_STALLS));
            self.stalls.push(stall);
        }
    }
}

impl Run {
    /// The statement under way will write these tables from what it has read.
    pub fn aim_reads_at(&mut self, tables: impl IntoIterator<Item = ObjectId>) {
        let Some(Trail { reads, inputs, .. }) = self.session.task.as_mut().map(|task| &mut task.trail) else { return };
        let reads = std::mem::take(reads);
        tables.into_iter().for_each(|table| inputs.entry(table).or_default().extend(&reads));
    }
}

impl Account {
    /// Where a query reads streams, they alone bring changes: a table joined to them is only looked up.
    pub(crate) fn note_reads(&self, run: &mut Run, effects: &Effects) {
        let Some(task) = &mut run.session.task else { return };
        let Trail { reads, inputs, .. } = &mut task.trail;
        for (&table, &version) in effects.claims.streams.values().flatten() {
            reads.insert(table, self.commit_time(table, version));
        }
        for id in effects.references.iter().map(|it| it.id).filter(|_| effects.claims.streams.is_empty()) {
            reads.extend(self.tables.get(&id).map(|table| (id, self.commit_time(id, table.storage.version()))));
            // Rows that are staged within a transaction may never be committed there.
            reads.extend(inputs.get(&id).filter(|_| run.session.scopes.has_written(id)).into_iter().flatten());
        }
    }

    /// Notes a write that a run commits now. A user's is a change that enters the pipeline.
    pub(crate) fn note_commit(&mut self, run: &Run, table: ObjectId, inserted: usize, deleted: usize) {
        let Some(task) = &run.session.task else {
            return self.note_delivery(table, inserted.max(deleted), [self.now; 2]);
        };
        // A run that was launched with an earlier body is no part of the present one's record.
        if self.tasks.get(&task.id).is_some_and(|it| it.definition.rewritten_at != task.definition.rewritten_at) {
            return;
        }
        let name = self.ledger_name(table);
        let reads = task.trail.inputs.get(&table).into_iter().flatten();
        let inputs = reads.map(|(&input, &time)| (self.ledger_name(input), time));
        let passage = Passage {
            writer: task.id,
            inputs: inputs.filter(|(input, _)| *input != name).collect(),
            began: task.trail.began,
            stalls: task.trail.stalls.clone(),
            end: self.now,
            inserted: inserted as u64,
            deleted: deleted as u64,
        };
        self.ledger.add_passage(&name, passage);
    }

    /// Notes that a run has put a table under another name, by RENAME or SWAP. `from` is the name that it had.
    pub(crate) fn note_move(&mut self, run: &Run, table: ObjectId, from: &str) {
        let (Some(task), Some(stored)) = (&run.session.task, self.tables.get(&table)) else { return };
        if self.catalog[table].kind == ObjectKind::Table {
            // Even an empty table changes what the name shows.
            let rows = stored.storage.rows().max(1) as u64;
            let passage = Passage {
                inserted: rows,
                deleted: rows,
                ..Passage::instant(task.id, vec![(from.into(), self.now)], self.now)
            };
            self.ledger.add_passage(&self.catalog.full_name(table), passage);
        }
    }

    /// Notes that these streams were found empty. Deletions that an append-only one passes over wait for no task.
    pub(crate) fn note_empty_streams(&mut self, found: &Offsets) {
        let mut passages = Vec::new();
        for (id, end) in found {
            if !self.streams.get(id).is_some_and(|stream| stream.append_only && stream.offset != *end) {
                continue;
            }
            let inputs =
                end.iter().map(|(&table, &version)| (self.ledger_name(table), self.commit_time(table, version)));
            let inputs = Vec::from_iter(inputs);
            for (task, _) in self.existing_tasks() {
                for statement in self.task_statements(task).iter().filter(|it| it.consumes.contains(id)) {
                    let passage = |&table| (self.ledger_name(table), Passage::instant(task, inputs.clone(), self.now));
                    passages.extend(statement.writes.iter().map(passage));
                }
            }
        }
        passages.into_iter().for_each(|(table, passage)| self.ledger.add_passage(&table, passage));
    }
}

impl Passage {
    fn instant(writer: ObjectId, inputs: Vec<(Rc<str>, i64)>, now: i64) -> Passage {
        Passage { writer, inputs, began: now, stalls: Vec::new(), end: now, inserted: 0, deleted: 0 }
    }
}
