//! One node, or one refresh, seen closely.

use lagline_account::Account;
use lagline_account::api::{NodeDetails, PlanStep, RefreshDetails, RowPage, TimeSpent};
use lagline_account::id::ObjectId;
use lagline_account::objects::Objects;
use lagline_account::objects::dynamic_table::{Record, describe_refresh};
use lagline_account::objects::task::TASK_NODE_PREFIX;
use lagline_account::query::fields_of;
use lagline_account::scheduler::feed::FEED_NODE_PREFIX;
use lagline_account::session::{Session, find_by_text};
use lagline_account::show::entry_of;
use lagline_engine::{Error, OperatorReport, Result};
use lagline_syntax::ObjectKind;

use crate::alert::alert_details;
use crate::graph::node_of;
use crate::node::{PREFIXES, find_node};
use crate::pipe::{pipe_details, stage_details};
use crate::place::place_of_name;
use crate::reasons::{refresh_reasons, table_reasons};
use crate::rows::page_of;
use crate::stream::stream_reasons;
use crate::task::task_details;

const RECENT_REFRESHES: usize = 100;
const SAMPLE_ROWS: usize = 100;

/// `name` is a node's id, or any name that SQL would accept.
pub fn details(account: &Account, name: &str) -> Result<NodeDetails> {
    let world = account.world();
    if let Some(table) = name.strip_prefix(FEED_NODE_PREFIX) {
        return account.feeds().details(&world.objects, world.clock.now(), account.session(), table);
    }
    if let Some(task) = name.strip_prefix(TASK_NODE_PREFIX) {
        return task_details(world, account.sessions(), account.session(), task);
    }
    if let Some((kind, rest)) = PREFIXES.iter().find_map(|&(kind, prefix)| Some((kind, name.strip_prefix(prefix)?))) {
        return details_of_kind(account, kind, rest);
    }
    let id = match find_node(&world.objects.catalog, account.session(), name) {
        Ok(id) => id,
        Err(error) => {
            let task = task_details(world, account.sessions(), account.session(), name).ok();
            let other = || PREFIXES.iter().find_map(|&(kind, _)| details_of_kind(account, kind, name).ok());
            return task.or_else(other).ok_or(error);
        }
    };
    let table = world.objects.get_dynamic_table(id);
    let refreshes = table.into_iter().flat_map(|table| {
        let ended = table.history.records().iter().rev().map(|record| record.nth(record.count - 1));
        table.executing().into_iter().chain(ended).take(RECENT_REFRESHES)
    });
    Ok(NodeDetails {
        node: node_of(account.refreshes(), world, account.sessions(), id)
            .ok_or_else(|| Error::usage(format!("{name} is not part of the graph.")))?,
        definition: entry_of(world, id).definition().unwrap_or_default(),
        place: place_of_name(&world.objects.catalog, id),
        columns: fields_of(world, id).unwrap_or_default().iter().map(Into::into).collect(),
        reasons: match table {
            Some(table) => table_reasons(&world.objects, world.clock.now(), id, table),
            None if world.objects.is_stream(id) => stream_reasons(world, id),
            None => Vec::new(),
        },
        refreshes: refreshes.map(|record| describe_refresh(&world.objects.catalog, id, &record)).collect(),
        task_runs: Vec::new(),
        has_fault: world.objects.faults.has(id),
    })
}

fn details_of_kind(account: &Account, kind: ObjectKind, name: &str) -> Result<NodeDetails> {
    let world = account.world();
    let id = find_by_text(&world.objects.catalog, account.session(), name, kind)?;
    Ok(match kind {
        ObjectKind::Pipe => pipe_details(world, id),
        ObjectKind::Alert => alert_details(world, id),
        _ => stage_details(world, id),
    })
}

pub fn refresh_details(account: &Account, name: &str, data_timestamp: i64) -> Result<RefreshDetails> {
    let world = account.world();
    let id = find_node(&world.objects.catalog, account.session(), name)
        .ok()
        .filter(|id| world.objects.is_dynamic_table(*id))
        .map_or_else(|| find_by_text(&world.objects.catalog, account.session(), name, ObjectKind::DynamicTable), Ok)?;
    let table = world.objects.dynamic_table(id);
    let record = (table.history.between(data_timestamp, data_timestamp).max_by_key(|record| record.work.is_some()))
        .or_else(|| table.executing().filter(|record| record.data_timestamp == data_timestamp))
        .ok_or_else(|| Error::usage(format!("The history of {name} has no refresh at that data timestamp.")))?;
    let work = record.work.as_deref().cloned().unwrap_or_default();
    let [deleted, inserted] =
        changed_rows(&world.objects, account.session(), id, &record).map_or([None, None], |pages| pages.map(Some));
    let mut time_spent = TimeSpent::default();
    work.add_time_to(&mut time_spent);
    Ok(RefreshDetails {
        refresh: describe_refresh(&world.objects.catalog, id, &record),
        reasons: refresh_reasons(&world.objects, id, &record),
        queued: work.queued(),
        compilation: if record.work.is_some() { work.compilation } else { record.end - record.start },
        execution: work.execution,
        time_spent,
        full_execution: work.full_execution,
        inserted,
        deleted,
        plan: table.history.plan(data_timestamp).map(plan_step),
    })
}

/// The rows that a refresh deleted and inserted are read back from storage, so a refresh keeps no copy.
fn changed_rows(objects: &Objects, session: &Session, id: ObjectId, record: &Record) -> Option<[RowPage; 2]> {
    record.work.as_ref().filter(|work| work.inserted + work.deleted > 0)?;
    let table = objects.table(id);
    let delta = table.storage.changes(record.version.checked_sub(1)?, record.version, &table.all_columns()).ok()?;
    Some([delta.deleted, delta.inserted].map(|rows| page_of(session, &table.fields(), &rows, 0, SAMPLE_ROWS)))
}

fn plan_step(report: &OperatorReport) -> PlanStep {
    PlanStep {
        operator: report.name.into(),
        detail: report.detail.to_string(),
        inserted: report.inserted,
        deleted: report.deleted,
        total: report.total,
        inputs: report.inputs.iter().map(plan_step).collect(),
    }
}
