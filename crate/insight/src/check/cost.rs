//! Credits that buy nothing.

use lagline_account::api::{Finding, FindingRule};
use lagline_account::duration::{DAY, HOUR, MINUTE, spell_duration};
use lagline_account::id::ObjectId;
use lagline_account::objects::Objects;
use lagline_account::objects::warehouse::warehouse_config;
use lagline_account::world::World;
use lagline_cost::Size;

use super::{Advice, warning};
use crate::place::place_of_name;

/// A shorter run says more about setting up than about the pipeline.
const LEAST_OBSERVED: i64 = 30 * MINUTE;
/// Any short job is mostly the minimum charge, so idling counts only from this many credits an hour.
const LEAST_IDLE_RATE: f64 = 0.1;
/// In a pause of this length, a warehouse that suspends after a minute is sure to do so.
const LONG_PAUSE: i64 = 2 * MINUTE;

pub(super) fn find_idle_warehouse(world: &World, id: ObjectId) -> Option<Finding> {
    let (warehouse, config) =
        (world.objects.warehouse(id), warehouse_config(&world.objects.catalog, &world.assumptions, id));
    let users = world.objects.catalog.existing().map(|(user, _)| user);
    let users = Vec::from_iter(users.filter(|&user| warehouse.meter.share(user, world.clock.now()) > 0.0));
    // What was spent under other settings says nothing about these.
    let from = users
        .iter()
        .chain([&id])
        .map(|&it| settings_changed_at(&world.objects, it))
        .fold(world.clock.now() - DAY, i64::max);
    let (usage, elapsed) = (warehouse.meter.since(from, world.clock.now()), world.clock.now() - from);
    let (idle, hours) = (usage.credits - usage.busy, elapsed as f64 / HOUR as f64);
    // One that only served the set-up has suspended for good.
    let is_in_use = warehouse.resumes > 1 || warehouse.ready_at.is_some();
    if elapsed < LEAST_OBSERVED || !is_in_use || idle <= usage.busy || idle < LEAST_IDLE_RATE * hours {
        return None;
    }

    let could_suspend = warehouse.meter.time_in_pauses(from, world.clock.now(), LONG_PAUSE) > elapsed / 10;
    let waits_long = config.auto_suspend.is_none_or(|after| after > MINUTE);
    let is_large = config.hardware.size > Size::default();
    // An X-Small takes as many times longer as it is cheaper, so its busy hours are about the busy credits.
    let is_too_large = is_large && usage.busy < hours / 10.0;
    let (fix, settings) = match (could_suspend, waits_long, is_too_large) {
        (true, true, true) => (
            "Have it suspend after a minute. Its work is brief, so a smaller size will do too.",
            Some("AUTO_SUSPEND = 60 WAREHOUSE_SIZE = XSMALL"),
        ),
        (true, true, false) => ("Have it suspend after a minute.", Some("AUTO_SUSPEND = 60")),
        (true, false, true) => ("Its work is brief, so a smaller size will do.", Some("WAREHOUSE_SIZE = XSMALL")),
        // What idling is left is the minute that Snowflake bills at least.
        (true, false, false) => return None,
        (false, ..) if is_large => (
            "Work comes too often for it to suspend. Use a smaller size, longer lags or schedules, or serverless tasks.",
            None,
        ),
        (false, ..) => {
            ("Work comes too often for it to suspend. Use longer lags or schedules, or serverless tasks.", None)
        }
    };
    let advice = Advice {
        message: format!(
            "The warehouse {} was idle for {:.0}% of the time that it was billed in the last {}.",
            world.objects.catalog.label(id),
            (100.0 * idle / usage.credits).floor(),
            spell_duration(elapsed / MINUTE * MINUTE)
        ),
        consequence: format!("At this rate, idling costs about {:.0} credits in 30 days.", idle / hours * 24.0 * 30.0),
        fix: fix.into(),
    };
    let sql =
        settings.map(|settings| format!("ALTER WAREHOUSE {} SET {settings};", world.objects.catalog.full_name(id)));
    // One that the script never creates is placed at the first table or task that uses it.
    let place =
        place_of_name(&world.objects.catalog, id).or_else(|| place_of_name(&world.objects.catalog, *users.first()?));
    Some(Finding { sql, place, ..warning(&world.objects.catalog, FindingRule::IdleWarehouse, id, advice) })
}

/// A refresh alters a dynamic table too, so its revisions tell instead.
fn settings_changed_at(objects: &Objects, id: ObjectId) -> i64 {
    let revision = objects.get_dynamic_table(id).and_then(|table| table.revisions.back());
    revision.map_or(objects.catalog[id].altered_on, |it| it.valid_from)
}
