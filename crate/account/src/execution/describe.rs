//! The columns that a statement would answer with, found without running it.

use lagline_engine::{DataType, Field, Result};
use lagline_planner::{plan_delete, plan_insert, plan_merge, plan_query, plan_update, resolve_name};
use lagline_syntax::{AlterAction, Call, ObjectKind, Statement, StatementKind};

use crate::api::{Bind, Description};
use crate::execution::dml::{DELETE_COUNT, INSERT_COUNT, UPDATE_COUNTS, merge_counts};
use crate::objects::routine::{Returns, choose_routine};
use crate::query::{Dml, Reader};
use crate::session::{Session, bound_values};
use crate::text::{check_length, parse_one};
use crate::world::World;

/// A value that is not bound reads as NULL.
pub fn describe_statement(world: &World, session: &Session, sql: &str, binds: &[Bind]) -> Result<Description> {
    check_length(sql)?;
    let (statement, mut session) = (parse_one(sql)?, session.clone());
    session.locals.bind(bound_values(binds, &session.settings)?);
    let mut reader = Reader { describing: true, ..Reader::new(world, &session) };
    let fields = answer_fields(&mut reader, &statement)?;
    Ok(Description { columns: fields.map(|fields| fields.iter().map(Into::into).collect()) })
}

pub(super) fn answer_fields(reader: &mut Reader, statement: &Statement) -> Result<Option<Vec<Field>>> {
    use StatementKind::*;
    let (namespace, source) = (reader.namespace(), &statement.source);
    let counts = |names: &[&str]| names.iter().map(|&name| Field::new(name, DataType::INTEGER)).collect();
    Ok(Some(match &statement.kind {
        Query(query) => plan_query(query, namespace, reader)?.fields,
        Insert(insert) => {
            plan_insert(insert, &reader.target(&insert.table, Dml::Insert)?.1, namespace, reader)?;
            counts(&[INSERT_COUNT])
        }
        Update(update) => {
            plan_update(update, source, &reader.target(&update.target.name, Dml::Update)?.1, namespace, reader)?;
            counts(&UPDATE_COUNTS)
        }
        Delete(delete) => {
            plan_delete(delete, source, &reader.target(&delete.target.name, Dml::Delete)?.1, namespace, reader)?;
            counts(&[DELETE_COUNT])
        }
        Merge(merge) => {
            plan_merge(merge, source, &reader.target(&merge.target.name, Dml::Merge)?.1, namespace, reader)?;
            counts(&merge_counts(merge))
        }
        Show(show) => reader.show(show)?.fields,
        Describe(describe) => reader.describe(describe)?.fields,
        Explain { .. } => vec![Field::new("plan", DataType::VARCHAR)],
        Call(call) => return call_fields(reader, call),
        Alter(alter)
            if matches!(alter.kind, ObjectKind::DynamicTable | ObjectKind::Pipe)
                && matches!(alter.action, AlterAction::Refresh(_)) =>
        {
            return Ok(None);
        }
        MultiInsert(_)
        | CopyInto(_)
        | Unload(_)
        | List { .. }
        | Remove { .. }
        | Transfer(_)
        | Access(lagline_syntax::Access::ShowGrants(_) | lagline_syntax::Access::ShowRoles { .. })
        | Block(_)
        | ExecuteImmediate { .. }
        | ExecuteTask { .. }
        | Chain(_) => return Ok(None),
        Create(_)
        | Alter(_)
        | Drop(_)
        | Undrop { .. }
        | Truncate { .. }
        | Begin
        | Commit
        | Rollback
        | Use { .. }
        | Set { .. }
        | Unset(_)
        | AlterSessionSet(_)
        | AlterSessionUnset(_)
        | AlterAccount { .. }
        | ExecuteAlert(_)
        | Directive(_)
        | Access(_)
        | Unenforced { .. } => {
            vec![Field::new("status", DataType::VARCHAR)]
        }
    }))
}

/// The arguments are planned for their types, and not evaluated.
fn call_fields(reader: &mut Reader, call: &Call) -> Result<Option<Vec<Field>>> {
    let (world, namespace) = (reader.world, reader.namespace());
    let (name, mut passed) = (resolve_name(&call.name, reader)?, Vec::new());
    for argument in &call.arguments {
        let plan = lagline_planner::plan_expression(&argument.value, namespace, reader)?;
        passed.push((argument.name.as_ref().map(|name| name.text.as_str()), plan.types[0]));
    }
    let viewer = reader.session.owner;
    let Some(id) = choose_routine(&world.objects, viewer, namespace, ObjectKind::Procedure, &name, &passed)? else {
        return Ok(None);
    };
    Ok(match &world.objects.routine(id).returns {
        Returns::Value(declared) => {
            Some(vec![Field::new(world.objects.catalog[id].name(), Returns::held_as(*declared))])
        }
        Returns::Table(fields) => Some(fields.clone()).filter(|fields| !fields.is_empty()),
    })
}
