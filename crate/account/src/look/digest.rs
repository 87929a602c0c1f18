//! Hashes of everything that a save brings back, object by object.

use lagline_engine::keys::Fingerprints;
use lagline_engine::{Random, display};

use crate::Account;
use crate::api::{Digest, ObjectDigest};
use crate::catalog::ObjectId;
use crate::table::Table;

/// Rows are copied out this many at a time.
const PAGE_ROWS: usize = 65_536;
/// The rows of each table that a save of version 1 vouches for.
const VERSION_ONE_ROWS: usize = 64;

impl Account {
    pub fn digest(&self) -> Digest {
        let defaults = self.assumptions.list().into_iter().map(|it| format!("{} {}", it.name, it.default));
        let feeds = self.feed_reports().map(|feed| {
            let definition = self.feed_details(&feed.name).map(|it| it.definition).unwrap_or_default();
            object(format!("feed of {}", feed.name), [definition], [], [format!("{} {}", feed.delivered, feed.lost)])
        });
        let objects = self.catalog.existing().map(|(id, _)| self.object_digest(id));
        Digest {
            model: hash(defaults),
            objects: [self.account_digest()].into_iter().chain(objects).chain(feeds).collect(),
        }
    }

    fn account_digest(&self) -> ObjectDigest {
        let session = self.session();
        let context = [&session.namespace.database, &session.namespace.schema, &session.warehouse];
        let context = context.map(|name| name.clone().unwrap_or_default());
        let parameters = session.parameters.iter().map(|(name, value)| format!("{name} {value}"));
        let variables = session.variables.iter().map(|(name, it)| {
            format!("{name} {}", display(&it.value, it.data_type, &session.settings).unwrap_or_default())
        });
        let activity = [format!("{} {:.9}", self.now, self.credits())];
        object("account".into(), context.into_iter().chain(parameters), variables, activity)
    }

    fn object_digest(&self, id: ObjectId) -> ObjectDigest {
        let entry = &self.catalog[id];
        let signature = Some(&entry.place.signature).filter(|it| !it.is_empty()).map(|it| format!("({it})"));
        let temporary = if entry.modifiers.temporary { "temporary " } else { "" };
        let kind = entry.kind.keywords().to_lowercase();
        let name = format!("{temporary}{kind} {}{}", self.catalog.full_name(id), signature.unwrap_or_default());

        let mut definition = Vec::from_iter(self.entry(id).definition());
        let mut contents = Vec::from_iter(self.ingestion.contents(id));
        let mut activity = Vec::new();
        contents.extend(self.tables.get(&id).map(|table| format!("{} {:x}", table.storage.rows(), hash_rows(table))));
        contents.extend(self.sequences.get(&id).map(|sequence| sequence.next.to_string()));
        if let Some(stream) = self.streams.get(&id) {
            contents.push(format!(
                "{} {} {}",
                stream.backlog.current(),
                stream.shows_initial_rows,
                self.check_fresh(id).is_ok()
            ));
            activity.push(stream.consumed_at.to_string());
        }
        if let Some(table) = self.dynamic_tables.get(&id) {
            definition.push(format!("{} {}", table.mode.keyword(), table.suspension.is_some()));
            let counts = table.history.totals().counts;
            let counts =
                [counts.incremental, counts.full, counts.reinitialize, counts.no_data, counts.failed, counts.skipped];
            activity.push(format!("{} {counts:?}", table.data_timestamp().unwrap_or(0)));
        }
        if let Some(task) = self.tasks.get(&id) {
            definition.push(task.is_started().to_string());
            let counts = task.history.counts(self.now);
            activity.push(format!("{} {} {}", counts.succeeded, counts.failed, counts.skipped));
        }
        activity.extend(
            self.warehouses.get(&id).map(|it| format!("{} {:.9}", it.resumes, it.meter.total(self.now).credits)),
        );
        object(name, definition, contents, activity)
    }

    /// All that a save of version 1 holds of its state: the clock, the credits, and each table's version and first rows.
    pub fn digest_of_version_one(&self) -> String {
        let mut digest = Random::new(self.now as u64, &format!("{:.9}", self.credits())).next_u64();
        for (&id, table) in self.tables.iter().filter(|&(&id, _)| self.catalog.exists(id)) {
            let data_timestamp = self.dynamic_tables.get(&id).and_then(|table| table.data_timestamp()).unwrap_or(0);
            let name = self.catalog.full_name(id);
            let state = format!("{name} {} {} {data_timestamp}", table.storage.version(), table.storage.rows());
            let page = self.table_page(id, 0, VERSION_ONE_ROWS).map(|page| page.rows).unwrap_or_default();
            for text in page.into_iter().flatten().map(Option::unwrap_or_default).chain([state]) {
                digest = Random::new(digest, &text).next_u64();
            }
        }
        format!("{digest:016x}")
    }
}

fn object(
    name: String,
    definition: impl IntoIterator<Item = String>,
    contents: impl IntoIterator<Item = String>,
    activity: impl IntoIterator<Item = String>,
) -> ObjectDigest {
    ObjectDigest { name, definition: hash(definition), contents: hash(contents), activity: hash(activity) }
}

/// Empty for no parts, so that a save need not hold it.
fn hash(parts: impl IntoIterator<Item = String>) -> String {
    let hash = parts.into_iter().fold(None, |hash, part| Some(Random::new(hash.unwrap_or(0), &part).next_u64()));
    hash.map_or_else(String::new, |hash| format!("{hash:016x}"))
}

/// The order of rows does not count.
fn hash_rows(table: &Table) -> u64 {
    let pages =
        (0..table.storage.rows()).step_by(PAGE_ROWS).filter_map(|from| table.storage.page(from, PAGE_ROWS).ok());
    // A lone integer is its own fingerprint, so each is mixed before they are summed.
    let mixed =
        |print: i128| Random::new(Random::new((print >> 64) as u64, "").next_u64() ^ print as u64, "").next_u64();
    let sums =
        pages.map(|page| Fingerprints::of(&page.columns, page.rows).iter().map(mixed).fold(0, u64::wrapping_add));
    sums.fold(0, u64::wrapping_add)
}
