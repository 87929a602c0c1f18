//! Dynamic tables that refresh in full, never, too late, or incrementally to no gain.

use lagline_account::api::{Finding, FindingRule, RefreshMode};
use lagline_account::duration::{MINUTE, spell_duration, spell_roughly};
use lagline_account::id::ObjectId;
use lagline_account::objects::Objects;
use lagline_account::objects::dynamic_table::{TargetLag, Work, linked_tables};
use lagline_account::query::footprint_of;
use lagline_account::world::World;
use lagline_cost::Assumptions;

use super::{Advice, Body, list_labels, warning};
use crate::lag::{UnmetLag, unmet_lag};
use crate::place::place_in;

/// Churn is judged on this many refreshes, so that one bulk load does not count.
const CHURN_REFRESHES: usize = 5;
/// Below this many source rows, no refresh mode is worth choosing.
const LEAST_CHURNING_ROWS: f64 = 1000.0;

pub(super) fn find_auto_full(objects: &Objects, id: ObjectId) -> Option<Finding> {
    let table = objects.dynamic_table(id);
    let reason = table.full_reason.as_ref()?;
    // The table that dragged it along reports it.
    let input = reason.input.filter(|&input| objects.catalog.exists(input));
    if input.is_some_and(|input| objects.dynamic_table(input).full_reason.is_some()) {
        return None;
    }
    let mut dragged = vec![id];
    let mut next = 0;
    while let Some(&cause) = dragged.get(next) {
        let consumers = objects.dynamic_table(cause).schedule.consumers.iter();
        dragged.extend(consumers.filter(|it| objects.dynamic_table(**it).full_because_of() == Some(cause)));
        next += 1;
    }
    let drags = (dragged.len() > 1)
        .then(|| format!(" It drags {} to FULL too.", list_labels(&objects.catalog, dragged[1..].to_vec())));
    let fix = match reason.input {
        _ if reason.approximate => "Create it with REFRESH_MODE = INCREMENTAL, or split it into simpler tables.".into(),
        Some(input) => format!("Make {} incremental, then create this table again.", objects.catalog.label(input)),
        None => {
            "Rewrite that part, or move it to a view over the table. If FULL is meant, say REFRESH_MODE = FULL.".into()
        }
    };
    let advice = Advice {
        message: format!("AUTO chose FULL for {}. {}", objects.catalog.label(id), reason.explained()),
        consequence: format!("Each refresh recomputes every row, however few changed.{}", drags.unwrap_or_default()),
        fix,
    };
    let place = place_in(&objects.catalog, id, table.definition.query.source(), reason.span);
    Some(Finding { place, ..warning(&objects.catalog, FindingRule::AutoFull, id, advice) })
}

/// Only the last of a chain is reported, since a lag on it cures them all.
pub(super) fn find_never_refreshing(world: &World, id: ObjectId, tasks: &[Body]) -> Option<Finding> {
    let is_starved = |id: &ObjectId| {
        let table = world.objects.dynamic_table(*id);
        table.config.lag == TargetLag::Downstream && table.schedule.target_lag.is_none()
    };
    let by_task = tasks.iter().any(|(task, _)| footprint_of(world, *task).writes.contains(&id));
    if !is_starved(&id) || by_task || world.objects.dynamic_table(id).schedule.consumers.iter().any(is_starved) {
        return None;
    }
    let chain =
        linked_tables(&world.objects, &[id], |table| &table.schedule.upstream).into_iter().rev().filter(is_starved);
    let advice = Advice {
        message: format!(
            "{} has TARGET_LAG = DOWNSTREAM, but no scheduled table reads it.",
            world.objects.catalog.label(id)
        ),
        consequence: format!(
            "{} will never refresh, and nothing reports an error.",
            list_labels(&world.objects.catalog, chain)
        ),
        fix: "Give the last table of a chain a lag of its own.".into(),
    };
    let sql = Some(set_lag_sql(&world.objects, id, longest_lag_upstream(&world.objects, id).max(5 * MINUTE)));
    Some(Finding { sql, ..warning(&world.objects.catalog, FindingRule::NeverRefreshes, id, advice) })
}

pub(super) fn find_unmet_lag(objects: &Objects, id: ObjectId) -> Option<Finding> {
    let UnmetLag { lag, delay, peak, slowest } = unmet_lag(objects, id)?;
    let cure = match slowest {
        Some((record, work)) if work.queued() > delay / 2 => {
            format!("It mostly queues, so move some tables off the warehouse {}", record.warehouse)
        }
        Some((record, work)) if work.execution > delay / 2 => {
            format!("It mostly executes, so use a warehouse larger than {}", record.warehouse)
        }
        _ => "It mostly waits for the tables upstream, so shorten or speed up that chain".into(),
    };
    let advice = Advice {
        message: format!(
            "{} cannot meet its lag of {}: a refresh commits up to {} after its data timestamp.",
            objects.catalog.label(id),
            spell_duration(lag),
            spell_roughly(delay)
        ),
        consequence: format!("Its lag reaches {}, and nothing reports an error.", spell_duration(peak)),
        fix: format!("{cure}, or ask for a longer lag."),
    };
    let sql = Some(set_lag_sql(objects, id, (peak + delay / 4) / MINUTE * MINUTE + MINUTE));
    Some(Finding { sql, ..warning(&objects.catalog, FindingRule::UnmetLag, id, advice) })
}

pub(super) fn find_high_churn(objects: &Objects, assumptions: &Assumptions, id: ObjectId) -> Option<Finding> {
    let table = Some(objects.dynamic_table(id)).filter(|table| table.mode != RefreshMode::Full)?;
    let latest = Vec::from_iter(table.history.working_refreshes().take(CHURN_REFRESHES).map(|(_, work)| work));
    let sources = table.compiled.sources.iter().filter_map(|source| objects.get_table(source.id));
    let real_rows: f64 = sources.clone().map(|source| source.size.rows(&source.storage, assumptions.scale)).sum();
    let rows = sources.map(|it| it.size.shown_rows().unwrap_or(it.storage.rows() as u64)).sum::<u64>() as f64;
    // Inserts alone do not count: their share falls as the table fills.
    let share = |work: &&Work| work.inputs.iter().map(|input| input.deleted).sum::<u64>() as f64 / rows;
    let least = latest.iter().map(share).fold(1.0, f64::min);
    let break_even = assumptions.incremental_break_even;
    if latest.len() < CHURN_REFRESHES || least <= break_even || real_rows < LEAST_CHURNING_ROWS {
        return None;
    }
    let consequence = if let Some(full) = latest[0].faster_in_full() {
        let [execution, full] = [latest[0].execution, full].map(spell_roughly);
        format!("The latest executed for {execution}, where a full refresh would have taken {full}.")
    } else if latest[0].reinit_reason.is_some() {
        "ADAPTIVE rebuilds the table instead, so whatever reads it sees every row change.".into()
    } else {
        "On a large table, that takes longer than a full refresh.".into()
    };
    let advice = Advice {
        message: format!(
            "Each recent refresh of {} found {:.0}% or more of its source rows updated or deleted. Incremental \
                 refresh stops paying at about {:.0}%.",
            objects.catalog.label(id),
            100.0 * least,
            100.0 * break_even
        ),
        consequence,
        fix: "Create it with REFRESH_MODE = FULL, or have the source change fewer rows between refreshes.".into(),
    };
    Some(warning(&objects.catalog, FindingRule::HighChurn, id, advice))
}

fn longest_lag_upstream(objects: &Objects, id: ObjectId) -> i64 {
    let upstream = linked_tables(objects, &[id], |table| &table.schedule.upstream);
    upstream.iter().filter_map(|it| objects.dynamic_table(*it).config.lag.duration()).max().unwrap_or(0)
}

/// No table may be fresher than one that it reads, so those downstream go first.
fn set_lag_sql(objects: &Objects, id: ObjectId, lag: i64) -> String {
    let consumers = linked_tables(objects, &[id], |table| &table.schedule.consumers).into_iter().rev();
    let is_fresher = |it: &ObjectId| objects.dynamic_table(*it).config.lag.duration().is_some_and(|own| own < lag);
    let minutes = (lag as u64).div_ceil(MINUTE as u64);
    let alter =
        |it| format!("ALTER DYNAMIC TABLE {} SET TARGET_LAG = '{minutes} minutes';", objects.catalog.full_name(it));
    Vec::from_iter(consumers.filter(|it| *it != id && is_fresher(it)).chain([id]).map(alter)).join("\n")
}
