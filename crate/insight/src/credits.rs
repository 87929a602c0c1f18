//! Credits so far, and how far off they may be.

use lagline_account::api::Range;
use lagline_account::id::ObjectId;
use lagline_account::objects::Objects;
use lagline_account::world::World;

pub fn total_credits(objects: &Objects, now: i64) -> f64 {
    objects
        .warehouses()
        .fold(objects.serverless_bill.credits(), |sum, (_, warehouse)| sum + warehouse.meter.total(now).credits)
}

/// Warehouses have ranges of their own. All else is billed by its work, which nothing measured covers.
pub fn total_range(world: &World) -> Range {
    let (objects, now) = (&world.objects, world.clock.now());
    let on_warehouses: f64 = objects.warehouses().map(|(_, warehouse)| warehouse.meter.total(now).credits).sum();
    let rest =
        range_by_factor((total_credits(objects, now) - on_warehouses).max(0.0), world.assumptions.extrapolated_error);
    let ranges = objects.warehouses().map(|(id, _)| warehouse_range(objects, now, id));
    ranges.fold(rest, |sum, range| Range { low: sum.low + range.low, high: sum.high + range.high })
}

pub fn warehouse_range(objects: &Objects, now: i64, id: ObjectId) -> Range {
    let warehouse = objects.warehouse(id);
    let (credits, [saved, added]) = (warehouse.meter.total(now).credits, warehouse.capacity.spread(now));
    Range { low: (credits - saved).max(0.0), high: credits + added }
}

pub fn range_by_factor(credits: f64, error: f64) -> Range {
    Range { low: credits / error, high: credits * error }
}

/// A dynamic table's or task's share of the warehouses' busy time.
pub fn credits_of(objects: &Objects, now: i64, consumer: ObjectId) -> f64 {
    objects.warehouses().fold(0.0, |sum, (_, warehouse)| sum + warehouse.meter.share(consumer, now))
}

/// Those that a script created or that have run, dropped ones too, since their credits were spent.
pub fn warehouses_in_use(objects: &Objects) -> impl Iterator<Item = ObjectId> {
    let declared = |id| objects.catalog.exists(id) && !objects.catalog[id].implicit;
    objects.warehouses().filter(move |&(id, warehouse)| warehouse.resumes > 0 || declared(id)).map(|(id, _)| id)
}
