//! Feeds: seeded traffic for a table, from a `-- @feed` comment or from the host.

mod arrivals;
mod comment;
mod deliver;
mod draft;
mod keys;
mod look;
mod maker;
mod memory;
mod pattern;
mod recipe;
mod traffic;
mod values;

use std::collections::BTreeMap;
use std::rc::Rc;

use lagline_engine::{Error, Random, Result};
use lagline_planner::{place, resolve_name, syntax_error};
use lagline_syntax::{Directive, Expression, Identifier, ObjectKind, parse_expression, parse_name, parse_script};

use crate::Account;
use crate::agenda::Event;
use crate::api::FeedSettings;
use crate::catalog::{Catalog, ObjectId, spell_path};
use crate::run::{Output, Run, RunId, Session};
use arrivals::Arrivals;
pub use keys::{is_identifier, subject_words, words};
pub use look::NODE_PREFIX;
use memory::Memory;
use recipe::Recipe;
use traffic::Traffic;

/// Counts up. A feed that is replaced keeps its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FeedId(u32);

#[derive(Clone, Default)]
pub struct Feeds {
    by_id: BTreeMap<FeedId, Feed>,
    /// How many feeds each table name has had, so that a later one does not repeat an earlier one's values.
    generations: BTreeMap<Vec<String>, u32>,
    paused: bool,
}

#[derive(Clone)]
struct Feed {
    /// A feed writes to a name, so it outlives a table that is replaced.
    path: Vec<String>,
    /// Absent while no plain table has that name.
    table: Option<ObjectId>,
    settings: FeedSettings,
    overrides: Vec<Override>,
    /// That in which it was defined.
    session: Session,
    arrivals: Arrivals,
    random: Random,
    recipe: Option<Rc<Recipe>>,
    memory: Memory,
    health: Health,
}

/// `column = expression`.
type Override = (Identifier, Expression);

#[derive(Clone, Default)]
struct Health {
    delivered: u64,
    lost: u64,
    failures_in_a_row: u32,
    last_error: Option<Error>,
    last_failed_at: i64,
    is_waiting_for_lock: bool,
}

impl Feeds {
    pub fn has(&self, path: &[String]) -> bool {
        self.at(path).is_some()
    }

    fn at(&self, path: &[String]) -> Option<FeedId> {
        self.by_id.iter().find(|(_, feed)| feed.path == path).map(|(&id, _)| id)
    }
}

impl Feed {
    /// That of its table, as it can stand in SQL.
    fn name(&self) -> String {
        spell_path(&self.path)
    }
}

impl Account {
    pub(crate) fn feed_by_comment(&mut self, run: &mut Run, directive: &Directive) -> Result<Output> {
        let (name, settings) =
            self.read(run, |reader| Ok((resolve_name(&directive.table, reader)?, comment::read(reader, directive)?)))?;
        let traffic = Traffic::new(&settings).map_err(|fault| fault.among(&directive.options))?;
        let feed = self.new_feed(&run.session, &name, settings, traffic, directive.assignments.clone());
        let feed = feed.map_err(|error| error.at(place(directive.table.span)))?;
        let output = Output::status(format!("Feed of {}: {}.", feed.name(), feed.arrivals.traffic.rate));
        self.install_feed(feed)?;
        output
    }

    /// Without settings, the table's feed is removed.
    pub(crate) fn feed_by_host(&mut self, table: &str, settings: Option<FeedSettings>) -> Result<()> {
        let name = parse_name(table).map_err(syntax_error)?;
        let Some(mut settings) = settings else { return self.remove_feed(&name) };
        let traffic = Traffic::new(&settings).map_err(|fault| fault.error)?;
        let overrides = settings.set.take().into_iter().flatten().map(parse_override).collect::<Result<_>>()?;
        let feed = self.new_feed(self.session(), &name, settings, traffic, overrides)?;
        if !matches!(&parse_script(&self.feed_comment(&feed))[..], [only] if only.statement.is_ok()) {
            return Err(Error::usage("A feed cannot hold a line break inside quotes.").with_hint("Write it as \\n."));
        }
        self.install_feed(feed)
    }

    fn new_feed(
        &self,
        session: &Session,
        name: &[String],
        settings: FeedSettings,
        traffic: Traffic,
        overrides: Vec<Override>,
    ) -> Result<Feed> {
        let table = self.catalog.find_any(session.owner, &session.namespace, ObjectKind::Table, name)?;
        if self.catalog[table].kind != ObjectKind::Table {
            let (kind, name) = (self.catalog[table].kind.keywords().to_lowercase(), self.catalog[table].name());
            return Err(
                Error::usage(format!("A feed cannot write to the {kind} {name}.")).with_hint("Feed a plain table.")
            );
        }
        let path = self.catalog.path(table);
        let generation = self.feeds.generations.get(&path).unwrap_or(&0);
        let mut own_session = Session::new(session.namespace.clone(), session.settings.clone());
        (own_session.owner, own_session.variables) = (session.owner, session.variables.clone());
        let feed = Feed {
            table: Some(table),
            settings,
            overrides: recipe::with_stored_names(overrides, self.catalog[table].name(), &self.tables[&table])?,
            arrivals: Arrivals::new(traffic, session.settings.time_zone.rules().clone(), self.now),
            session: own_session,
            random: Random::new(self.seed, &format!("feed {generation} of {}", self.catalog[table].name())),
            recipe: None,
            memory: self.feeds.at(&path).map(|id| self.feeds.by_id[&id].memory.clone()).unwrap_or_default(),
            health: Health::default(),
            path,
        };
        // A rehearsal, so that a mistake is reported where it was written.
        if feed.arrivals.next_delivery().is_some() {
            feed.clone().draft(self, &[self.now])?;
        }
        Ok(feed)
    }

    fn install_feed(&mut self, mut feed: Feed) -> Result<()> {
        self.deliver_initial_rows(&mut feed)?;
        if self.feeds.paused {
            feed.arrivals.pause(self.now);
        }
        *self.feeds.generations.entry(feed.path.clone()).or_default() += 1;
        let unused = FeedId(self.feeds.by_id.last_key_value().map_or(0, |(id, _)| id.0 + 1));
        let id = self.feeds.at(&feed.path).unwrap_or(unused);
        self.locks.stop_watching(id);
        self.book_delivery(id, &feed);
        self.feeds.by_id.insert(id, feed);
        Ok(())
    }

    fn remove_feed(&mut self, name: &[String]) -> Result<()> {
        let namespace = &self.session().namespace;
        let Some(id) = self.feeds.at(&Catalog::qualify(namespace, ObjectKind::Table, name)?) else {
            return self.catalog.find_any(RunId::USER, namespace, ObjectKind::Table, name).map(drop);
        };
        self.feeds.by_id.remove(&id);
        self.locks.stop_watching(id);
        self.agenda.cancel(Event::Feed(id));
        Ok(())
    }

    /// After DDL: each feed finds its table again, and one that had given up has another try.
    pub(crate) fn review_feeds(&mut self) {
        for id in Vec::from_iter(self.feeds.by_id.keys().copied()) {
            let Some(mut feed) = self.feeds.by_id.remove(&id) else { continue };
            let present = feed.table.and_then(|table| self.catalog.get(table));
            let viewer = present.map_or(RunId::USER, |table| table.place.viewer());
            let named = self.catalog.find_for(viewer, &feed.session.namespace, ObjectKind::Table, &feed.path).ok();
            let path_of = |table| self.catalog.path(table);
            let renamed =
                feed.table.filter(|&table| self.catalog.exists(table) && self.feeds.at(&path_of(table)).is_none());
            feed.table = named.or(renamed);
            feed.path = feed.table.map_or(feed.path, path_of);
            if feed.health.is_waiting_for_lock {
                self.locks.watch(id, feed.table);
            }
            if feed.has_given_up() && feed.table.is_some() {
                feed.health.failures_in_a_row = 0;
                feed.arrivals.restart(self.now);
                self.book_delivery(id, &feed);
            }
            self.feeds.by_id.insert(id, feed);
        }
        self.wake_waiting_feeds();
    }
}

fn parse_override((column, text): (String, String)) -> Result<Override> {
    let expression = parse_expression(&text).map_err(|error| {
        let mut error = syntax_error(error);
        error.message = format!("In the expression for {column}: {}", error.message);
        error
    })?;
    Ok((Identifier { text: column, span: Default::default() }, expression))
}
