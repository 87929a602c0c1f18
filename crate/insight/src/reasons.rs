//! The "why" of a dynamic table and of its refreshes, in sentences.

use lagline_account::api::{Reason, ReasonTopic, RefreshAction, RefreshMode, RefreshState, RefreshTrigger};
use lagline_account::catalog::Catalog;
use lagline_account::duration::{count_of, spell_duration, spell_roughly};
use lagline_account::id::ObjectId;
use lagline_account::objects::Objects;
use lagline_account::objects::dynamic_table::FAILURES_BEFORE_SUSPENSION;
use lagline_account::objects::dynamic_table::{
    DynamicTable, Phase, Record, Suspension, SuspensionCause, TargetLag, Work, expired_source,
};

use crate::lag::unmet_lag;

/// Shorter waits for a warehouse are its resuming, not a queue.
const NOTABLE_QUEUE: i64 = 500;

pub fn table_reasons(objects: &Objects, now: i64, id: ObjectId, table: &DynamicTable) -> Vec<Reason> {
    let latest = table.history.latest_attempt();
    reasons([
        (ReasonTopic::Schedule, Some(why_scheduled(objects, now, id, table))),
        (ReasonTopic::Wait, what_it_waits_for(objects, table)),
        (
            ReasonTopic::Action,
            latest.filter(|record| !record.succeeded()).map(|record| why_this_action(objects, id, record)),
        ),
        (ReasonTopic::Mode, Some(why_this_mode(&objects.catalog, id, table))),
    ])
}

pub fn refresh_reasons(objects: &Objects, id: ObjectId, record: &Record) -> Vec<Reason> {
    reasons([
        (ReasonTopic::Trigger, Some(why_now(&objects.catalog, record))),
        (ReasonTopic::Action, Some(why_this_action(objects, id, record))),
        (ReasonTopic::Wait, what_it_waited_for(&objects.catalog, record)),
    ])
}

fn why_this_mode(catalog: &Catalog, id: ObjectId, table: &DynamicTable) -> String {
    let effect = match table.mode {
        RefreshMode::Full => "Each refresh recomputes every row.",
        RefreshMode::Custom => "Each refresh runs its REFRESH USING statement on what changed.",
        RefreshMode::Incremental => "Each refresh applies only what changed.",
        RefreshMode::Adaptive => "It is incremental, but rebuilds the table when that looks much cheaper.",
    };
    match (&table.full_reason, catalog[id].properties.text("REFRESH_MODE")) {
        (Some(reason), _) => format!("AUTO chose FULL. {} {effect}", reason.explained()),
        (None, None | Some("AUTO")) => format!("AUTO chose {}. {effect}", table.mode.keyword()),
        (None, Some(mode)) => format!("The definition asks for {mode}. {effect}"),
    }
}

fn why_scheduled(objects: &Objects, now: i64, id: ObjectId, table: &DynamicTable) -> String {
    if let Some(source) = expired_source(objects, now, id) {
        return format!(
            "It is stale: {} no longer keeps the changes since its last refresh. Recreate it.",
            objects.catalog.label(source)
        );
    }
    if let Some(suspension) = table.schedule.suspension {
        return why_suspended(&objects.catalog, id, suspension);
    }
    let Some(period) = table.schedule.period else {
        return match table.config.lag {
            TargetLag::Disabled => "Its scheduler is disabled, so only a manual refresh changes it.",
            _ if table.config.requires_user => "It has REQUIRE USER, so only REFRESH COPY SESSION changes it.",
            _ => "Its lag is DOWNSTREAM and no scheduled table reads it, so it never refreshes by itself.",
        }
        .into();
    };
    let (every, lag) = (spell_duration(period), table.schedule.target_lag.unwrap_or(0));
    if let Some(unmet) = unmet_lag(objects, id) {
        return format!(
            "It cannot meet its lag of {}: ticks are {every} apart, and a refresh commits up to {} after its data timestamp.",
            spell_duration(unmet.lag),
            spell_roughly(unmet.delay)
        );
    }
    match table.schedule.period_set_by {
        Some(consumer) => format!("It refreshes every {every}, whenever {} needs it.", objects.catalog.label(consumer)),
        None => format!(
            "It refreshes every {every}: the longest of 48, 96, 192 … seconds that, with the refresh itself, stays within {}.",
            spell_duration(lag)
        ),
    }
}

fn why_suspended(catalog: &Catalog, id: ObjectId, suspension: Suspension) -> String {
    let cause = match suspension.cause {
        SuspensionCause::User => "was suspended by ALTER DYNAMIC TABLE".into(),
        SuspensionCause::Errors => {
            format!("was suspended after {FAILURES_BEFORE_SUSPENSION} failed refreshes in a row")
        }
        SuspensionCause::Cloned => "is a clone, and clones start suspended".into(),
    };
    if suspension.table == id {
        format!("It {cause}. Only RESUME starts it again.")
    } else {
        format!("{}, which is upstream, {cause}. Resuming that resumes this too.", catalog.label(suspension.table))
    }
}

fn what_it_waits_for(objects: &Objects, table: &DynamicTable) -> Option<String> {
    let job = table.jobs.front()?;
    let busy_input = table.schedule.upstream.iter().find(|input| !objects.dynamic_table(**input).jobs.is_empty());
    match job.phase {
        Phase::Waiting => {
            Some(format!("It is waiting for {} to reach the same data timestamp.", objects.catalog.label(*busy_input?)))
        }
        Phase::Queued(..) => Some(format!("It is waiting for a free slot on the warehouse {}.", job.record.warehouse)),
        _ => None,
    }
}

fn why_now(catalog: &Catalog, record: &Record) -> String {
    let every = spell_duration(record.period);
    match (record.trigger, record.cause.map(|cause| catalog.label(cause))) {
        (RefreshTrigger::Creation, None) => "The table was being created.".into(),
        (RefreshTrigger::Creation, Some(cause)) => format!("{cause} was being created, and needed fresh input."),
        (RefreshTrigger::Manual, None) => "ALTER DYNAMIC TABLE ... REFRESH asked for it.".into(),
        (RefreshTrigger::Manual, Some(cause)) => {
            format!("{cause} was refreshed by hand, which takes its inputs along.")
        }
        (RefreshTrigger::Scheduled, Some(cause)) => format!("{cause} reads it, and needs it every {every}."),
        (RefreshTrigger::Scheduled, None) => {
            format!(
                "It was due: a lag of {} takes a refresh every {every}.",
                spell_duration(record.target_lag.unwrap_or(0))
            )
        }
    }
}

fn why_this_action(objects: &Objects, id: ObjectId, record: &Record) -> String {
    let input = record.waited_for.map(|input| objects.catalog.label(input));
    match (record.state, record.error(), record.work.as_deref()) {
        (RefreshState::Executing, ..) => "It is still running. Its rows appear all at once when it ends.".into(),
        (RefreshState::Skipped, ..) => input.map_or_else(
            || "The previous refresh was still running. The next one covers the gap.".into(),
            |input| format!("{input} had no refresh at this data timestamp. The next one covers the gap."),
        ),
        (RefreshState::UpstreamFailed, ..) => {
            format!("{} failed to refresh, so this table keeps its old rows.", input.unwrap_or("An input"))
        }
        (_, Some(error), _) => {
            format!("The refresh failed and changed nothing: {error} {}", error.hint.as_deref().unwrap_or(""))
                .trim()
                .into()
        }
        (_, None, None) => "No source had changed, so only the data timestamp moved, and no warehouse woke.".into(),
        (_, None, Some(work)) => why_this_work(objects, id, record, work),
    }
}

fn why_this_work(objects: &Objects, id: ObjectId, record: &Record, work: &Work) -> String {
    let changed =
        count_of(work.inputs.iter().map(|input| input.inserted.max(input.deleted)).sum::<u64>(), "source row");
    match (record.action, &work.reinit_reason) {
        _ if record.previous.is_none() => "It was the first refresh, which computes every row.".into(),
        (_, Some(reason)) => format!("{reason} Every row was computed again."),
        _ if work.inputs.is_empty() && objects.dynamic_table(id).compiled.traits.reads_clock => {
            "No source had changed, but the query reads the clock.".into()
        }
        (Some(RefreshAction::Full), _) => format!("{changed} changed, and a FULL table recomputes every row."),
        _ => match work.faster_in_full() {
            Some(full) => format!(
                "{changed} changed. At this share a full refresh would have executed faster: {} against {}.",
                spell_roughly(full),
                spell_roughly(work.execution)
            ),
            None => format!("{changed} changed, and only the effects of that were applied."),
        },
    }
}

fn what_it_waited_for(catalog: &Catalog, record: &Record) -> Option<String> {
    let input = record.waited_for.filter(|_| record.action.is_some()).map(|input| {
        let wait = spell_roughly(record.start - record.data_timestamp);
        format!("It started {wait} after its data timestamp, once {} had refreshed.", catalog.label(input))
    });
    let queued = record.work.as_ref().map(|work| work.queued()).filter(|&queued| queued >= NOTABLE_QUEUE);
    let queue =
        queued.map(|queued| format!("It waited {} for the warehouse {}.", spell_roughly(queued), record.warehouse));
    input.into_iter().chain(queue).reduce(|first, second| format!("{first} {second}"))
}

pub fn reasons(candidates: impl IntoIterator<Item = (ReasonTopic, Option<String>)>) -> Vec<Reason> {
    candidates.into_iter().filter_map(|(topic, text)| Some(Reason { topic, text: text? })).collect()
}
