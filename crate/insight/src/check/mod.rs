//! Checks a pipeline: its text, and what has happened to it so far.

mod cost;
mod failures;
mod feeds;
mod ingestion;
mod merges;
mod refreshes;
mod replaced;
mod streams;
mod tasks;

use std::rc::Rc;

use lagline_account::Account;
use lagline_account::api::{Finding, FindingRule, Severity};
use lagline_account::catalog::Catalog;
use lagline_account::id::ObjectId;
use lagline_account::objects::routine;
use lagline_account::objects::task::{BodyStatement, existing_tasks};
use lagline_account::query::{statements_in, task_statements};
use lagline_syntax::ObjectKind;

use crate::place::place_of_name;
use cost::find_idle_warehouse;
use failures::find_failures;
use feeds::find_feed_loss;
use ingestion::{find_alert_trouble, find_pipe_trouble};
use merges::find_merge_hazards;
use refreshes::{find_auto_full, find_high_churn, find_never_refreshing, find_unmet_lag};
use replaced::find_replaced_source;
use streams::{find_shared_stream, find_unconsumed_stream};
use tasks::find_suspended_tasks;

/// What a finding says, in this order.
struct Advice {
    message: String,
    consequence: String,
    fix: String,
}

/// A task or a procedure, and the statements that a run of it may reach.
type Body = (ObjectId, Rc<[BodyStatement]>);

/// Errors come first.
pub fn check(account: &Account) -> Vec<Finding> {
    let world = account.world();
    let tasks: Vec<Body> = existing_tasks(&world.objects).map(|(id, _)| (id, task_statements(world, id))).collect();
    let procedures =
        world.objects.catalog.of_kind(ObjectKind::Procedure).filter_map(|id| match &world.objects.routine(id).body {
            routine::Body::SqlProcedure(body) => Some((id, statements_in(world, id, None, body).into())),
            _ => None,
        });
    let bodies = Vec::from_iter(tasks.iter().cloned().chain(procedures));
    let mut findings = Vec::new();
    for id in world.objects.catalog.of_kind(ObjectKind::DynamicTable) {
        findings.extend(find_replaced_source(&world.objects, &world.assumptions, id, &tasks));
        findings.extend(find_auto_full(&world.objects, id));
        findings.extend(find_never_refreshing(world, id, &tasks));
        findings.extend(find_unmet_lag(&world.objects, id));
        findings.extend(find_high_churn(&world.objects, &world.assumptions, id));
    }
    for id in world.objects.catalog.of_kind(ObjectKind::Stream) {
        findings.extend(find_unconsumed_stream(&world.objects, world.clock.now(), id, &bodies));
        // Two procedures that nothing schedules may be alternatives, so each is judged alone.
        let mut groups = [&tasks[..]].into_iter().chain(bodies[tasks.len()..].chunks(1));
        findings.extend(groups.find_map(|group| find_shared_stream(&world.objects, id, group)));
    }
    findings.extend(find_merge_hazards(world, &bodies));
    findings.extend(find_suspended_tasks(world));
    findings.extend(world.objects.catalog.of_kind(ObjectKind::Pipe).filter_map(|id| find_pipe_trouble(world, id)));
    findings.extend(world.objects.catalog.of_kind(ObjectKind::Alert).filter_map(|id| find_alert_trouble(world, id)));
    findings.extend(find_failures(&world.objects, world.clock.now(), &findings));
    findings
        .extend(world.objects.catalog.of_kind(ObjectKind::Warehouse).filter_map(|id| find_idle_warehouse(world, id)));
    findings.extend(
        account
            .feeds()
            .reports()
            .filter_map(|feed| find_feed_loss(&world.objects.catalog, world.clock.now(), account.session(), feed)),
    );
    let (mut errors, warnings): (Vec<_>, _) = findings.into_iter().partition(|it| it.severity == Severity::Error);
    errors.extend(warnings);
    errors
}

/// A warning, placed at the statement that defined the object.
fn warning(
    catalog: &Catalog,
    rule: FindingRule,
    id: ObjectId,
    Advice { message, consequence, fix }: Advice,
) -> Finding {
    let (name, place) = (Some(catalog.full_name(id)), place_of_name(catalog, id));
    let (severity, fix_changes_rows) = (Severity::Warning, fix_changes_rows(rule));
    Finding { rule, severity, name, message, consequence, fix, fix_changes_rows, sql: None, place }
}

/// `A, B and C`.
fn list_labels(catalog: &Catalog, ids: impl IntoIterator<Item = ObjectId>) -> String {
    const MOST: usize = 5;
    let mut names = Vec::from_iter(ids.into_iter().map(|id| catalog.label(id).to_string()));
    if names.len() > MOST {
        let more = names.split_off(MOST - 1).len();
        names.push(format!("{more} more"));
    }
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

/// Advice to rewrite a statement can, since only its author knows which rows are meant.
fn fix_changes_rows(rule: FindingRule) -> bool {
    use FindingRule::*;
    match rule {
        AutoFull | UnconsumedStream | SharedStream | MergeDuplicates | MergeNotRepeatable | Failing => true,
        NeverRefreshes | UnmetLag | HighChurn | ReplacedSource | IdleWarehouse | SuspendedTask | SuspendedAlert
        | PausedPipe | FeedLoss => false,
    }
}
