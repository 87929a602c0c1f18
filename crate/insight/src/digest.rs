//! Hashes of everything that a save brings back, object by object.

use lagline_account::Account;
use lagline_account::api::{Digest, ObjectDigest};
use lagline_account::id::ObjectId;
use lagline_account::objects::stream::check_fresh;
use lagline_account::objects::table::Table;
use lagline_account::objects::{Content, Objects};
use lagline_account::scheduler::channel::Channels;
use lagline_account::session::Session;
use lagline_account::show::entry_of;
use lagline_account::world::World;
use lagline_engine::keys::Fingerprints;
use lagline_engine::{Random, display};

use crate::credits::total_credits;
use crate::rows::table_page;

/// Rows are copied out this many at a time.
const PAGE_ROWS: usize = 65_536;
/// The rows of each table that a save of version 1 vouches for.
const VERSION_ONE_ROWS: usize = 64;

pub fn digest(account: &Account) -> Digest {
    let world = account.world();
    let defaults = world.assumptions.list().into_iter().map(|it| format!("{} {}", it.name, it.default));
    let feeds = account.feeds().reports().map(|feed| {
        let definition = account
            .feeds()
            .details(&world.objects, world.clock.now(), account.session(), &feed.name)
            .map(|it| it.definition)
            .unwrap_or_default();
        object(format!("feed of {}", feed.name), [definition], [], [format!("{} {}", feed.delivered, feed.lost)])
    });
    let objects = world.objects.catalog.existing().map(|(id, _)| object_digest(account.channels(), world, id));
    Digest {
        model: hash(defaults),
        objects: [account_digest(&world.objects, world.clock.now(), account.session())]
            .into_iter()
            .chain(objects)
            .chain(feeds)
            .collect(),
    }
}

fn account_digest(objects: &Objects, now: i64, session: &Session) -> ObjectDigest {
    let context = [&session.namespace.database, &session.namespace.schema, &session.warehouse];
    let context = context.map(|name| name.clone().unwrap_or_default());
    let parameters = session.parameters.iter().map(|(name, value)| format!("{name} {value}"));
    let variables = session.variables.iter().map(|(name, it)| {
        format!("{name} {}", display(&it.value, it.data_type, &session.settings).unwrap_or_default())
    });
    let logging = ["LOG_LEVEL", "LOG_EVENT_LEVEL", "EVENT_TABLE"].into_iter();
    let logging = logging.filter_map(|name| Some(format!("account {name} {}", objects.event_log.account.text(name)?)));
    let activity = [format!("{} {:.9}", now, total_credits(objects, now))];
    object("account".into(), context.into_iter().chain(parameters).chain(logging), variables, activity)
}

fn object_digest(channels: &Channels, world: &World, id: ObjectId) -> ObjectDigest {
    let entry = &world.objects.catalog[id];
    let signature = Some(&entry.place.signature).filter(|it| !it.is_empty()).map(|it| format!("({it})"));
    let temporary = if entry.modifiers.temporary { "temporary " } else { "" };
    let kind = entry.kind.keywords().to_lowercase();
    let name = format!("{temporary}{kind} {}{}", world.objects.catalog.full_name(id), signature.unwrap_or_default());

    let mut definition = Vec::from_iter(entry_of(world, id).definition());
    let files = world.objects.staged.files(id).map(|(path, file)| format!("{path} {}", file.md5));
    let channels = channels.offset_tokens(id).map(|(name, token)| format!("{name} {}", token.unwrap_or_default()));
    let mut contents = Vec::from_iter(files.chain(channels));
    let mut activity = Vec::new();
    let rows = |table: &Table| format!("{} {:x}", table.storage.rows(), hash_rows(table));
    match world.objects.content(id) {
        Content::Table(table) => contents.push(rows(table)),
        Content::DynamicTable(stored, table) => {
            contents.push(rows(stored));
            definition.push(format!("{} {}", table.mode.keyword(), table.suspension.is_some()));
            let counts = table.history.totals().counts;
            let counts =
                [counts.incremental, counts.full, counts.reinitialize, counts.no_data, counts.failed, counts.skipped];
            activity.push(format!("{} {counts:?}", table.data_timestamp().unwrap_or(0)));
        }
        Content::Sequence(sequence) => contents.push(sequence.next.to_string()),
        Content::Stream(stream) => {
            let is_fresh = check_fresh(&world.objects, world.clock.now(), id).is_ok();
            contents.push(format!("{} {} {is_fresh}", stream.backlog.current(), stream.shows_initial_rows));
            activity.push(stream.consumed_at.to_string());
        }
        Content::Task(task) => {
            definition.push(task.is_started().to_string());
            let counts = task.history.counts(world.clock.now());
            activity.push(format!("{} {} {}", counts.succeeded, counts.failed, counts.skipped));
        }
        Content::Warehouse(it) => {
            activity.push(format!("{} {:.9}", it.resumes, it.meter.total(world.clock.now()).credits))
        }
        Content::Stage(directory) => contents.extend(directory.as_deref().map(rows)),
        Content::Pipe(pipe) => {
            contents.extend(pipe.remembered(world.clock.now()).cloned());
            contents.extend(pipe.queue.iter().map(|file| format!("{} {}", file.path, file.due)));
            activity.push(format!("{} {} {}", pipe.totals.files, pipe.totals.failed_files, pipe.totals.rows));
        }
        Content::Alert(alert) => {
            definition.push(alert.started_at.is_some().to_string());
            contents.push(alert.new_rows.iter().map(|rows| rows.rows).sum::<usize>().to_string());
            let counts = alert.counts;
            activity.push(format!("{} {} {}", counts.triggered, counts.condition_false, counts.failed));
        }
        Content::Container | Content::View(_) | Content::Routine(_) | Content::FileFormat => {}
    }
    object(name, definition, contents, activity)
}

/// All that a save of version 1 holds of its state: the clock, the credits, and each table's version and first rows.
pub fn digest_of_version_one(account: &Account) -> String {
    let world = account.world();
    let mut digest =
        Random::new(world.clock.now() as u64, &format!("{:.9}", total_credits(&world.objects, world.clock.now())))
            .next_u64();
    // Version 1 had no default event table.
    let is_counted = |id| world.objects.catalog.exists(id) && !world.objects.catalog[id].modifiers.event;
    for (id, table) in world.objects.tables().filter(|&(id, _)| is_counted(id)) {
        let data_timestamp = world.objects.get_dynamic_table(id).and_then(|table| table.data_timestamp()).unwrap_or(0);
        let name = world.objects.catalog.full_name(id);
        let state = format!("{name} {} {} {data_timestamp}", table.storage.version(), table.storage.rows());
        let page = table_page(&world.objects, account.session(), id, 0, VERSION_ONE_ROWS)
            .map(|page| page.rows)
            .unwrap_or_default();
        for text in page.into_iter().flatten().map(Option::unwrap_or_default).chain([state]) {
            digest = Random::new(digest, &text).next_u64();
        }
    }
    format!("{digest:016x}")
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
