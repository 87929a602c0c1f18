//! The "why" of a dynamic table and of its refreshes, in sentences.

use crate::Account;
use crate::api::{Reason, ReasonTopic, RefreshAction, RefreshMode, RefreshState, RefreshTrigger};
use crate::catalog::ObjectId;
use crate::duration::{count_of, spell_duration, spell_roughly};
use crate::dynamic::{
    DynamicTable, FAILURES_BEFORE_SUSPENSION, Phase, Record, Suspension, SuspensionCause, TargetLag, Work,
};

/// Shorter waits for a warehouse are its resuming, not a queue.
const NOTABLE_QUEUE: i64 = 500;

impl Account {
    pub(super) fn table_reasons(&self, id: ObjectId, table: &DynamicTable) -> Vec<Reason> {
        let latest = table.history.latest_attempt();
        reasons([
            (ReasonTopic::Schedule, Some(self.why_scheduled(id, table))),
            (ReasonTopic::Wait, self.what_it_waits_for(table)),
            (
                ReasonTopic::Action,
                latest.filter(|record| !record.succeeded()).map(|record| self.why_this_action(id, record)),
            ),
            (ReasonTopic::Mode, Some(self.why_this_mode(id, table))),
        ])
    }

    pub(super) fn refresh_reasons(&self, id: ObjectId, record: &Record) -> Vec<Reason> {
        reasons([
            (ReasonTopic::Trigger, Some(self.why_now(record))),
            (ReasonTopic::Action, Some(self.why_this_action(id, record))),
            (ReasonTopic::Wait, self.what_it_waited_for(record)),
        ])
    }

    fn why_this_mode(&self, id: ObjectId, table: &DynamicTable) -> String {
        let effect = match table.mode {
            RefreshMode::Full => "Each refresh recomputes every row.",
            RefreshMode::Incremental => "Each refresh applies only what changed.",
            RefreshMode::Adaptive => "It is incremental, but rebuilds the table when that looks much cheaper.",
        };
        match (&table.full_reason, self.catalog[id].properties.text("REFRESH_MODE")) {
            (Some(reason), _) => format!("AUTO chose FULL. {} {effect}", reason.explained()),
            (None, None | Some("AUTO")) => format!("AUTO chose {}. {effect}", table.mode.keyword()),
            (None, Some(mode)) => format!("The definition asks for {mode}. {effect}"),
        }
    }

    fn why_scheduled(&self, id: ObjectId, table: &DynamicTable) -> String {
        if let Some(source) = self.expired_source(id) {
            return format!(
                "It is stale: {} no longer keeps the changes since its last refresh. Recreate it.",
                self.label(source)
            );
        }
        if let Some(suspension) = table.schedule.suspension {
            return self.why_suspended(id, suspension);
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
        if let Some(unmet) = self.unmet_lag(id) {
            return format!(
                "It cannot meet its lag of {}: ticks are {every} apart, and a refresh commits up to {} after its data timestamp.",
                spell_duration(unmet.lag),
                spell_roughly(unmet.delay)
            );
        }
        match table.schedule.paced_by {
            Some(consumer) => format!("It refreshes every {every}, whenever {} needs it.", self.label(consumer)),
            None => format!(
                "It refreshes every {every}: the longest of 48, 96, 192 … seconds that, with the refresh itself, stays within {}.",
                spell_duration(lag)
            ),
        }
    }

    fn why_suspended(&self, id: ObjectId, suspension: Suspension) -> String {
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
            format!("{}, which is upstream, {cause}. Resuming that resumes this too.", self.label(suspension.table))
        }
    }

    fn what_it_waits_for(&self, table: &DynamicTable) -> Option<String> {
        let job = table.jobs.front()?;
        let busy_input = table.schedule.upstream.iter().find(|input| !self.dynamic_tables[input].jobs.is_empty());
        match job.phase {
            Phase::Waiting => {
                Some(format!("It is waiting for {} to reach the same data timestamp.", self.label(*busy_input?)))
            }
            Phase::Queued(..) => {
                Some(format!("It is waiting for a free slot on the warehouse {}.", job.record.warehouse))
            }
            _ => None,
        }
    }

    fn why_now(&self, record: &Record) -> String {
        let every = spell_duration(record.period);
        match (record.trigger, record.cause.map(|cause| self.label(cause))) {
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

    fn why_this_action(&self, id: ObjectId, record: &Record) -> String {
        let input = record.waited_for.map(|input| self.label(input));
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
            (_, None, Some(work)) => self.why_this_work(id, record, work),
        }
    }

    fn why_this_work(&self, id: ObjectId, record: &Record, work: &Work) -> String {
        let changed =
            count_of(work.inputs.iter().map(|input| input.inserted.max(input.deleted)).sum::<u64>(), "source row");
        match (record.action, &work.reinit_reason) {
            _ if record.previous.is_none() => "It was the first refresh, which computes every row.".into(),
            (_, Some(reason)) => format!("{reason} Every row was computed again."),
            _ if work.inputs.is_empty() && self.dynamic_tables[&id].compiled.traits.reads_clock => {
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

    fn what_it_waited_for(&self, record: &Record) -> Option<String> {
        let input = record.waited_for.filter(|_| record.action.is_some()).map(|input| {
            let wait = spell_roughly(record.start - record.data_timestamp);
            format!("It started {wait} after its data timestamp, once {} had refreshed.", self.label(input))
        });
        let queued = record.work.as_ref().map(|work| work.queued()).filter(|&queued| queued >= NOTABLE_QUEUE);
        let queue =
            queued.map(|queued| format!("It waited {} for the warehouse {}.", spell_roughly(queued), record.warehouse));
        input.into_iter().chain(queue).reduce(|first, second| format!("{first} {second}"))
    }
}

pub(super) fn reasons(candidates: impl IntoIterator<Item = (ReasonTopic, Option<String>)>) -> Vec<Reason> {
    candidates.into_iter().filter_map(|(topic, text)| Some(Reason { topic, text: text? })).collect()
}
