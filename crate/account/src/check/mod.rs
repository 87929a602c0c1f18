//! Checks a pipeline: its text, and what has happened to it so far. Like any look, this changes nothing.

mod cost;
mod failures;
mod feeds;
mod merges;
mod refreshes;
mod replaced;
mod streams;
mod tasks;

use std::rc::Rc;

use lagline_engine::Span;
use lagline_syntax::{ObjectKind, Source};

use crate::Account;
use crate::api::{Finding, FindingRule, Place, Severity};
use crate::catalog::ObjectId;
use crate::routine;
use crate::task::BodyStatement;

/// What a finding says, in this order.
struct Advice {
    message: String,
    consequence: String,
    fix: String,
}

/// A task or a procedure, and the statements that a run of it may reach.
type Body = (ObjectId, Rc<[BodyStatement]>);

impl Account {
    /// Errors come first.
    pub fn check(&self) -> Vec<Finding> {
        let tasks: Vec<Body> = self.existing_tasks().map(|(id, _)| (id, self.task_statements(id))).collect();
        let procedures = self.catalog.of_kind(ObjectKind::Procedure).filter_map(|id| match &self.routines[&id].body {
            routine::Body::SqlProcedure(body) => Some((id, self.statements_in(id, None, body).into())),
            _ => None,
        });
        let bodies = Vec::from_iter(tasks.iter().cloned().chain(procedures));
        let mut findings = Vec::new();
        for id in self.catalog.of_kind(ObjectKind::DynamicTable) {
            findings.extend(self.find_replaced_source(id, &tasks));
            findings.extend(self.find_auto_full(id));
            findings.extend(self.find_never_refreshing(id, &tasks));
            findings.extend(self.find_unmet_lag(id));
            findings.extend(self.find_high_churn(id));
        }
        for id in self.catalog.of_kind(ObjectKind::Stream) {
            findings.extend(self.find_unconsumed_stream(id, &bodies));
            // Two procedures that nothing schedules may be alternatives, so each is judged alone.
            let mut groups = [&tasks[..]].into_iter().chain(bodies[tasks.len()..].chunks(1));
            findings.extend(groups.find_map(|group| self.find_shared_stream(id, group)));
        }
        findings.extend(self.find_merge_hazards(&bodies));
        findings.extend(self.find_suspended_tasks());
        findings.extend(self.find_failures(&findings));
        findings.extend(self.catalog.of_kind(ObjectKind::Warehouse).filter_map(|id| self.find_idle_warehouse(id)));
        findings.extend(self.feed_reports().filter_map(|feed| self.find_feed_loss(feed)));
        let (mut errors, warnings): (Vec<_>, _) = findings.into_iter().partition(|it| it.severity == Severity::Error);
        errors.extend(warnings);
        errors
    }

    /// A warning, placed at the statement that defined the object.
    fn finding(&self, rule: FindingRule, id: ObjectId, Advice { message, consequence, fix }: Advice) -> Finding {
        let (name, place) = (Some(self.catalog.full_name(id)), self.place_of_name(id));
        let (severity, fix_changes_rows) = (Severity::Warning, fix_changes_rows(rule));
        Finding { rule, severity, name, message, consequence, fix, fix_changes_rows, sql: None, place }
    }

    /// Where an object's name stands in the statement that defined it.
    pub(crate) fn place_of_name(&self, id: ObjectId) -> Option<Place> {
        self.catalog[id].defined_in.as_ref().map(|(definition, name)| place_of(definition, *name))
    }

    /// A part of a statement or query that stands in an object's definition, or in a procedure that it calls.
    fn place_in(&self, id: ObjectId, source: &Source, span: Span) -> Option<Place> {
        let (from, to) = (source.span().start, source.span().end);
        let within = |holder: ObjectId| {
            let (definition, _) =
                self.catalog[holder].defined_in.as_ref().filter(|_| (from..to).contains(&span.start))?;
            let whole = definition.span();
            let start = if Rc::ptr_eq(source.script(), definition.script()) {
                Some(from).filter(|from| (whole.start..whole.end).contains(from))?
            } else {
                // A quoted body was parsed as a text of its own.
                whole.start + definition.text().find(source.text())?
            };
            Some(place_of(definition, Span { start: start + span.start - from, end: start + span.end - from }))
        };
        let mut holders = [id].into_iter().chain(self.catalog.of_kind(ObjectKind::Procedure));
        holders.find_map(within).or_else(|| self.place_of_name(id))
    }

    /// `A, B and C`.
    fn listed(&self, ids: impl IntoIterator<Item = ObjectId>) -> String {
        const MOST: usize = 5;
        let mut names = Vec::from_iter(ids.into_iter().map(|id| self.label(id).to_string()));
        if names.len() > MOST {
            let more = names.split_off(MOST - 1).len();
            names.push(format!("{more} more"));
        }
        let last = names.pop().unwrap_or_default();
        if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
    }
}

/// Advice to rewrite a statement can, since only its author knows which rows are meant.
fn fix_changes_rows(rule: FindingRule) -> bool {
    use FindingRule::*;
    match rule {
        AutoFull | UnconsumedStream | SharedStream | MergeDuplicates | MergeNotRepeatable | Failing => true,
        NeverRefreshes | UnmetLag | HighChurn | ReplacedSource | IdleWarehouse | SuspendedTask | FeedLoss => false,
    }
}

fn place_of(statement: &Source, span: Span) -> Place {
    let text = statement.text();
    let units_until = |offset: usize| {
        text.get(..offset.saturating_sub(statement.span().start)).unwrap_or(text).encode_utf16().count()
    };
    Place { statement: text.into(), start: units_until(span.start), end: units_until(span.end) }
}

/// The first line of a statement, which is enough to mark it.
fn opening_of(source: &Source) -> Span {
    let start = source.span().start;
    Span { start, end: start + source.text().lines().next().map_or(0, str::len) }
}
