//! What is noted of each statement when it ends, for QUERY_HISTORY.

use std::rc::Rc;

use lagline_engine::Error;
use lagline_syntax::{Access, Definition, ObjectKind, StatementKind};

use super::dml::{DELETE_COUNT, INSERT_COUNT, UPDATE_COUNTS};
use super::run::Run;
use super::statement::StartedStatement;
use crate::api::{RowCounts, StatementClass};
use crate::id::QueryId;
use crate::journal::{Accessed, LoggedStatement, Verb};
use crate::objects::Objects;
use crate::output::Output;
use crate::world::World;

/// Of a statement's text.
const KEPT_BYTES: usize = 10_000;

pub(super) fn class_of(kind: &StatementKind) -> StatementClass {
    use StatementKind::*;
    match kind {
        Query(_) | Explain { .. } => StatementClass::Select,
        Insert(_) => StatementClass::Insert,
        MultiInsert(_) => StatementClass::MultiInsert,
        Update(_) => StatementClass::Update,
        Delete(_) => StatementClass::Delete,
        Merge(_) => StatementClass::Merge,
        CopyInto(_) | Unload(_) => StatementClass::Copy,
        List { .. } => StatementClass::List,
        Remove { .. } => StatementClass::Remove,
        Transfer(transfer) if transfer.is_upload => StatementClass::Put,
        Transfer(_) => StatementClass::Get,
        Show(_) | Access(self::Access::ShowGrants(_) | self::Access::ShowRoles { .. }) => StatementClass::Show,
        Describe(_) => StatementClass::Describe,
        Use { .. } | Access(self::Access::UseRole(_)) => StatementClass::Use,
        Set { .. } | Unset(_) => StatementClass::Set,
        AlterSessionSet(_) | AlterSessionUnset(_) => StatementClass::AlterSession,
        Begin | Commit | Rollback => StatementClass::Transaction,
        Call(_) | Block(_) | ExecuteImmediate { .. } => StatementClass::Call,
        // Its counts are those of one link at most, and a driver would read them as the whole statement's.
        Chain(_) => StatementClass::Select,
        _ => StatementClass::Ddl,
    }
}

/// QUERY_TYPE.
fn type_of(kind: &StatementKind) -> String {
    use StatementKind::*;
    let of = |verb: &str, kind: ObjectKind| format!("{verb}_{}", kind.keywords().replace(' ', "_"));
    let word = match kind {
        Create(create) => {
            return match (create.kind, &create.definition) {
                (ObjectKind::Table, Definition::Query { .. }) => "CREATE_TABLE_AS_SELECT".into(),
                (kind @ (ObjectKind::Table | ObjectKind::View | ObjectKind::Task | ObjectKind::Stream), _) => {
                    of("CREATE", kind)
                }
                _ => "CREATE".into(),
            };
        }
        Alter(alter) if alter.kind == ObjectKind::Table => "ALTER_TABLE",
        Alter(_) => "ALTER",
        Drop(_) => "DROP",
        Undrop { .. } => "RESTORE",
        Truncate { .. } => "TRUNCATE_TABLE",
        Begin => "BEGIN_TRANSACTION",
        Commit => "COMMIT",
        Rollback => "ROLLBACK",
        Unset(_) => "UNSET",
        Explain { .. } => "EXPLAIN",
        Unload(_) => "UNLOAD",
        ExecuteTask { .. } => "EXECUTE_TASK",
        Access(self::Access::Grant(_) | self::Access::GrantRole { .. }) if let Access(access) = kind => access.what(),
        _ => match class_of(kind) {
            StatementClass::MultiInsert => "MULTI_TABLE_INSERT",
            StatementClass::AlterSession => "ALTER_SESSION",
            StatementClass::List => "LIST_FILES",
            StatementClass::Get => "GET_FILES",
            StatementClass::Put => "PUT_FILES",
            StatementClass::Remove => "REMOVE_FILES",
            StatementClass::Ddl => "UNKNOWN",
            class => return format!("{class:?}").to_uppercase(),
        },
    };
    word.into()
}

/// For DML, and for CREATE TABLE AS SELECT.
pub(super) fn row_counts(objects: &Objects, started: &StartedStatement, output: &Output) -> Option<RowCounts> {
    use StatementKind::*;
    let sum = |prefix: &str| {
        let named = output.fields.iter().zip(&output.batch.columns).filter(|(it, _)| it.name.starts_with(prefix));
        named.flat_map(|(_, column)| column.values()).filter_map(|count| count.as_integer()).sum::<i128>() as u64
    };
    match (&started.statement.kind, started.accessed.defined) {
        (Insert(_) | MultiInsert(_) | Update(_) | Delete(_) | Merge(_) | CopyInto(_), _) => Some(RowCounts {
            inserted: sum(INSERT_COUNT) + sum("rows_loaded"),
            updated: sum(UPDATE_COUNTS[0]),
            deleted: sum(DELETE_COUNT),
            duplicates: sum(UPDATE_COUNTS[1]),
        }),
        (Create(create), Some((id, Verb::Create))) if matches!(create.definition, Definition::Query { .. }) => {
            let table = objects.get_table(id).filter(|_| create.kind == ObjectKind::Table)?;
            Some(RowCounts { inserted: table.storage.rows() as u64, ..RowCounts::default() })
        }
        _ => None,
    }
}

pub(super) fn log_statement(
    world: &mut World,
    run: &Run,
    started: StartedStatement,
    outcome: Result<&Output, &Error>,
    counts: Option<RowCounts>,
) {
    let StartedStatement { id, start, accessed, statement, .. } = started;
    // A client's own text has its comments, by which tools such as dbt mark their queries.
    let whole = run.client_request.as_ref().filter(|it| run.statements.is_empty() && !it.is_several);
    let logged = LoggedStatement {
        start,
        accessed,
        query_type: type_of(&statement.kind).into(),
        rows: outcome.map_or(0, |output| output.batch.rows),
        counts: counts.unwrap_or_default(),
        ..entry(world, run, id, whole.map_or(statement.text(), |request| &request.sql), outcome.err())
    };
    world.journal.log(logged);
}

/// For a request that could not be read.
pub(super) fn log_refusal(world: &mut World, run: &mut Run, id: QueryId, error: &Error) {
    let logged = entry(world, run, id, run.client_request.as_ref().map_or("", |request| &request.sql), Some(error));
    world.journal.log(logged);
    run.session.remember(id, None);
}

fn entry(world: &World, run: &Run, id: QueryId, text: &str, error: Option<&Error>) -> LoggedStatement {
    let session = &run.session;
    let own_tag = run.client_request.as_ref().and_then(|request| request.tag.clone());
    LoggedStatement {
        id,
        start: world.clock.now(),
        end: world.clock.now(),
        by_user: run.id.is_client(),
        accessed: Accessed::default(),
        text: text[..text.floor_char_boundary(KEPT_BYTES)].into(),
        query_type: "UNKNOWN".into(),
        session: run.id,
        user: session.user().into(),
        role: session.role().into(),
        namespace: session.namespace.clone(),
        warehouse: session.warehouse.clone(),
        tag: own_tag.or_else(|| session.parameters.get("QUERY_TAG").map(|tag| Rc::from(tag.as_str()))),
        rows: 0,
        counts: RowCounts::default(),
        error: error.map(|error| (error.code, error.message.as_str().into())),
    }
}
