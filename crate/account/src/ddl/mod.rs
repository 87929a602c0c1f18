//! What CREATE, ALTER, DROP and UNDROP do for every kind of object, and which module does the rest.

mod alter;
mod clone;
mod container;
mod create;
mod drop;
mod sequence;
mod view;

use lagline_engine::{Code, Error, Result};
use lagline_planner::place;
use lagline_syntax::{ObjectKind, StatementKind};

pub use create::{PendingTable, created};
pub use sequence::Sequence;
pub use view::View;

use crate::catalog::{ObjectId, Rule, Shape};
use crate::run::{Flow, Output, Run, Session};
use crate::{Account, dynamic, ingest, stream, table, task, warehouse};

const COMMON_RULES: &[Rule] = &[Rule::COMMENT];

/// Tables inherit these from their schema and database.
const RETENTION_RULES: &[Rule] = &[
    Rule::new("DATA_RETENTION_TIME_IN_DAYS", Shape::Integer(0, 90)),
    Rule::new("MAX_DATA_EXTENSION_TIME_IN_DAYS", Shape::Integer(0, 90)),
];

pub fn rules(kind: ObjectKind) -> &'static [&'static [Rule]] {
    match kind {
        ObjectKind::Database | ObjectKind::Schema => &[COMMON_RULES, RETENTION_RULES, container::RULES],
        ObjectKind::Warehouse => &[COMMON_RULES, warehouse::RULES],
        ObjectKind::Table | ObjectKind::ExternalTable => {
            &[COMMON_RULES, RETENTION_RULES, table::SHARED_RULES, table::RULES]
        }
        ObjectKind::DynamicTable => &[COMMON_RULES, RETENTION_RULES, table::SHARED_RULES, dynamic::RULES],
        ObjectKind::View | ObjectKind::MaterializedView => &[COMMON_RULES, view::RULES],
        ObjectKind::Sequence => &[COMMON_RULES, sequence::RULES],
        ObjectKind::Function | ObjectKind::Procedure => &[COMMON_RULES, crate::routine::RULES],
        ObjectKind::Stream => &[COMMON_RULES, stream::RULES],
        ObjectKind::Task => task::RULES,
        ObjectKind::Stage => &[COMMON_RULES, ingest::STAGE_RULES],
        ObjectKind::FileFormat => &[COMMON_RULES, ingest::FILE_FORMAT_RULES],
        _ => &[COMMON_RULES],
    }
}

impl Account {
    /// Ends a DDL statement, which takes a millisecond like any write.
    pub(crate) fn defined(&mut self, run: &mut Run, id: ObjectId, verb: &'static str, output: Output) -> Result<Flow> {
        self.take_effect(run, id, verb);
        Ok(self.finish_work(run, output))
    }

    /// Brings the rest of the account into line with a DDL statement.
    fn take_effect(&mut self, run: &mut Run, id: ObjectId, verb: &'static str) {
        run.access(|accessed| accessed.defined = Some((id, verb)));
        self.catalog.edit(id).altered_on = self.now;
        if let Some(statement) = run.statements.last().map(|started| &started.statement)
            && let StatementKind::Create(create) = &statement.kind
        {
            self.catalog.edit(id).defined_in = Some((statement.source.clone(), place(create.name.span)));
        }
        // CREATE TABLE AS SELECT consumes the streams that it read.
        self.consume(run.take_consumed());
        if verb == "CREATE" && self.catalog[id].kind == ObjectKind::Table {
            run.aim_reads_at([id]);
            let rows = self.tables[&id].storage.rows();
            self.note_commit(run, id, rows, rows);
        }
        if verb == "CREATE" && self.catalog[id].modifiers.temporary {
            run.session.temporaries.retain(|&id| self.catalog.get(id).is_some());
            run.session.temporaries.push(id);
        }

        self.follow_definition(id, verb);
    }

    pub(crate) fn follow_definition(&mut self, id: ObjectId, verb: &'static str) {
        self.reconcile_tasks();
        self.reconfigure_warehouses();
        self.reschedule_after(id, verb);
        self.review_feeds();
        self.sweep();
    }

    /// Drops the temporary objects of a session that has ended, and gives them.
    pub(crate) fn drop_temporaries(&mut self, session: &mut Session) -> Vec<ObjectId> {
        let mut dropped = std::mem::take(&mut session.temporaries);
        dropped.retain(|&id| self.catalog.exists(id));
        dropped.iter().for_each(|&id| self.catalog.drop(id, self.now));
        dropped
    }
}

/// Under IF EXISTS, an object that does not exist is no error.
pub fn ignoring_absence<T>(found: Result<T>, if_exists: bool) -> Result<Option<T>> {
    match found {
        Err(error) if if_exists && error.code == Some(Code::DOES_NOT_EXIST) => Ok(None),
        found => found.map(Some),
    }
}

fn already_exists(name: &str) -> Error {
    Error::coded(Code::ALREADY_EXISTS, format!("Object '{name}' already exists."))
}
