//! Transactions: what a session has written and consumed, held back until it commits.

mod attempt;
mod lock;
mod uncommitted;

use std::collections::BTreeMap;

use lagline_engine::{Error, Result};

pub use attempt::{Claims, writes};
pub use lock::{Locks, OpenTransaction};
use uncommitted::Uncommitted;

use crate::Account;
use crate::catalog::ObjectId;
use crate::ingest::LoadEffect;
use crate::run::{Flow, Frame, Listing, Output, Run, USER};
use crate::stream::{Offsets, Versions};
use crate::table::Write;

/// Counts up from 1.
pub type TransactionId = u64;

/// The transactions of one session. A procedure may open its own while its caller's stays open.
#[derive(Clone, Default)]
pub struct Scopes {
    /// How many procedures are under way.
    depth: usize,
    /// Outermost first. Statements belong to the last.
    open: Vec<Transaction>,
    /// Where streams end for the DDL statement under way, if it has just committed a transaction.
    horizon_of_committed: Option<Versions>,
}

#[derive(Clone)]
struct Transaction {
    id: TransactionId,
    depth: usize,

    /// The tables under streams when it began. Its reads of streams end here, which makes them repeatable.
    horizon: Versions,
    writes: BTreeMap<ObjectId, Uncommitted>,
    consumed: Offsets,
    loads: Vec<LoadEffect>,
    /// A statement failed under TRANSACTION_ABORT_ON_ERROR.
    aborted: bool,
}

impl Scopes {
    /// A procedure begins. [`Account::leave_scope`] must follow, however it ends.
    pub fn enter(&mut self) {
        self.depth += 1;
    }

    pub fn current(&self) -> Option<TransactionId> {
        self.open.last().map(|transaction| transaction.id)
    }

    /// Where reads of streams end, unless that is the present.
    pub fn horizon(&self) -> Option<&Versions> {
        self.open.last().map(|transaction| &transaction.horizon).or(self.horizon_of_committed.as_ref())
    }

    pub fn uncommitted_loads(&self) -> &[LoadEffect] {
        self.open.last().map_or(&[], |transaction| &transaction.loads)
    }

    pub fn has_written(&self, table: ObjectId) -> bool {
        self.uncommitted(table).is_some()
    }

    /// Changes what each open transaction has written to a table.
    pub fn edit_writes(&mut self, table: ObjectId, mut edit: impl FnMut(&mut Write) -> Result<()>) -> Result<()> {
        for uncommitted in self.open.iter_mut().filter_map(|transaction| transaction.writes.get_mut(&table)) {
            let mut write = uncommitted.clone().into_write(table)?;
            edit(&mut write)?;
            *uncommitted = Uncommitted::new(write.inserted.types());
            uncommitted.add(write)?;
        }
        Ok(())
    }

    fn uncommitted(&self, table: ObjectId) -> Option<&Uncommitted> {
        self.open.last()?.writes.get(&table)
    }

    /// Takes the transaction that the innermost procedure opened.
    fn take_own(&mut self) -> Option<Transaction> {
        self.open.pop_if(|transaction| transaction.depth == self.depth)
    }

    /// Takes the transaction that COMMIT, ROLLBACK or DDL would end.
    fn take_current(&mut self) -> Result<Option<Transaction>> {
        match self.take_own() {
            None if self.current().is_some() => {
                Err(Error::snowflake("Modifying a transaction that has started at a different scope is not allowed.")
                    .with_hint("A procedure cannot end its caller's transaction, and DDL would commit it."))
            }
            own => Ok(own),
        }
    }
}

impl Account {
    /// A second BEGIN in one scope is ignored.
    pub(crate) fn begin(&mut self, run: &mut Run) {
        let scopes = &mut run.session.scopes;
        if scopes.open.last().is_some_and(|transaction| transaction.depth == scopes.depth) {
            return;
        }
        let id = self.locks.begin_transaction(OpenTransaction { start: self.now, depth: scopes.depth });
        let tracked = self.streams.values().flat_map(|stream| stream.offset.keys());
        scopes.open.push(Transaction {
            id,
            depth: scopes.depth,
            horizon: tracked.filter_map(|id| Some((*id, self.tables.get(id)?.storage.version()))).collect(),
            writes: BTreeMap::new(),
            consumed: Offsets::new(),
            loads: Vec::new(),
            aborted: false,
        });
    }

    /// COMMIT is a write, so it lands a millisecond after it starts.
    pub(crate) fn commit_statement(&mut self, run: &mut Run) -> Result<Flow> {
        self.wake(run.id, self.now + 1);
        Ok(Flow::Wait(Frame::Commit))
    }

    /// A commit that fails has rolled back.
    pub(crate) fn commit_transaction(&mut self, run: &mut Run) -> Result<()> {
        let Some(transaction) = run.session.scopes.take_current()? else { return Ok(()) };
        self.unlock(run.id, Some(transaction.id));
        if transaction.aborted {
            return Err(aborted());
        }
        let writes = transaction.writes.into_iter().map(|(table, uncommitted)| uncommitted.into_write(table));
        self.commit_together(run, writes.collect::<Result<_>>()?, transaction.consumed, transaction.loads)
    }

    /// ROLLBACK.
    pub(crate) fn roll_back_transaction(&mut self, run: &mut Run) -> Result<()> {
        if let Some(transaction) = run.session.scopes.take_current()? {
            self.unlock(run.id, Some(transaction.id));
        }
        Ok(())
    }

    /// Rolls back what the innermost procedure, or else the session, has left open. Gives whether there was any.
    pub(crate) fn roll_back(&mut self, run: &mut Run) -> bool {
        let transaction = run.session.scopes.take_own();
        transaction.map(|transaction| self.unlock(run.id, Some(transaction.id))).is_some()
    }

    /// A procedure ends. It is an error to leave its own transaction open.
    pub(crate) fn leave_scope(&mut self, run: &mut Run) -> Result<()> {
        let was_open = self.roll_back(run);
        run.session.scopes.depth = run.session.scopes.depth.saturating_sub(1);
        if was_open {
            let message = "Scoped transaction started in stored procedure is incomplete and it was rolled back.";
            return Err(Error::snowflake(message).with_hint("End it with COMMIT or ROLLBACK on every path."));
        }
        Ok(())
    }

    /// A statement's effects join the open transaction, or commit by themselves if there is none.
    pub(crate) fn keep_writes(&mut self, run: &mut Run, writes: Vec<Write>, consumed: Offsets) -> Result<()> {
        let loads = run.take_loads();
        let Some(transaction) = run.session.scopes.open.last_mut() else {
            return self.commit_together(run, writes, consumed, loads);
        };
        for write in &writes {
            self.check_columns(write)?;
        }
        for write in writes {
            let new = || Uncommitted::new(write.inserted.types());
            transaction.writes.entry(write.table).or_insert_with(new).add(write)?;
        }
        transaction.consumed.extend(consumed);
        transaction.loads.extend(loads);
        Ok(())
    }

    /// All or nothing: whatever could fail is checked first.
    fn commit_together(
        &mut self,
        run: &mut Run,
        writes: Vec<Write>,
        consumed: Offsets,
        loads: Vec<LoadEffect>,
    ) -> Result<()> {
        self.spring_fault(run)?;
        for write in &writes {
            self.check_columns(write)?;
            let storage = &self.tables[&write.table].storage;
            if !write.deleted.iter().all(|&id| storage.contains(id)) {
                let name = self.catalog[write.table].name();
                return Err(Error::snowflake(format!("The rows of {name} were replaced before the commit.")));
            }
        }
        for write in writes {
            let (table, inserted, deleted) = (write.table, write.inserted.rows, write.deleted.len());
            self.commit_and_announce(write)?;
            self.note_commit(run, table, inserted, deleted);
        }
        self.consume(consumed);
        loads.into_iter().for_each(|effect| self.apply_load_effect(effect));
        Ok(())
    }

    /// Another session's DDL may have come between a statement's start and its commit.
    fn check_columns(&self, write: &Write) -> Result<()> {
        match self.tables.get(&write.table).filter(|_| self.catalog.exists(write.table)) {
            None => Err(Error::snowflake("A table was dropped or replaced before the write to it was committed.")),
            Some(table) if table.storage.types() != write.inserted.types() => Err(columns_changed()),
            Some(_) => Ok(()),
        }
    }

    pub(crate) fn show_transactions(&self) -> Result<Output> {
        Listing::of(self.locks.open_transactions())
            .number("id", |&(id, _)| id as i64)
            .text("user", |_| USER)
            .time("started_on", |(_, it)| it.start)
            .text("state", |_| "running")
            .number("scope", |(_, it)| it.depth)
            .finish()
    }
}

fn aborted() -> Error {
    Error::snowflake("The transaction was aborted by an earlier error, so nothing in it is kept.")
        .with_hint("TRANSACTION_ABORT_ON_ERROR is on. End the transaction with ROLLBACK.")
}

fn columns_changed() -> Error {
    Error::snowflake("A table's columns changed before the write to it was committed.")
}
