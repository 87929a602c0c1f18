//! Credits so far.

use lagline_account::id::ObjectId;
use lagline_account::objects::Objects;

pub fn total_credits(objects: &Objects, now: i64) -> f64 {
    objects
        .warehouses()
        .fold(objects.serverless_bill.credits(), |sum, (_, warehouse)| sum + warehouse.meter.total(now).credits)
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
