//! Pipes: a COPY, the files that wait for it, and those that it has taken. `scheduler::pipe` loads them.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use lagline_engine::Error;
use lagline_planner::Namespace;
use lagline_syntax::{CopyInto, Statement, StatementKind};

use crate::catalog::{Catalog, Rule, Shape};
use crate::clock::{Clock, Event};
use crate::duration::DAY;
use crate::id::ObjectId;
use crate::objects::Objects;
use crate::objects::stage::FileLoad;

pub const PAUSED: &str = "PIPE_EXECUTION_PAUSED";
pub const RULES: &[Rule] = &[
    Rule::new("AUTO_INGEST", Shape::Boolean).fixed(),
    Rule::new(PAUSED, Shape::Boolean),
    Rule::new("ERROR_INTEGRATION", Shape::Name),
    Rule::unenforced("AWS_SNS_TOPIC").fixed(),
    Rule::unenforced("INTEGRATION").fixed(),
    Rule::unenforced("LOG_LEVEL"),
    Rule::unenforced("LOG_EVENT_LEVEL"),
];

/// How long it remembers a file's name.
const MEMORY: i64 = 14 * DAY;

#[derive(Clone)]
pub struct Pipe {
    pub statement: Rc<Statement>,
    /// Where its names are looked up, if not in its own schema.
    pub namespace: Option<Namespace>,
    /// It follows this stage and not its name, but finds its table by name for each load.
    pub stage: ObjectId,
    pub prefix: String,
    /// Oldest first.
    pub queue: VecDeque<QueuedFile>,
    /// When it took each path. It goes by the name alone, so a file that has changed is not loaded again.
    taken: BTreeMap<String, i64>,
    /// Why its COPY could not run, and when. It tries again after any DDL.
    pub stall: Option<(i64, Error)>,
    /// It is a clone that has never been resumed.
    pub is_new_clone: bool,
    pub totals: PipeTotals,
}

#[derive(Clone)]
pub struct QueuedFile {
    pub path: String,
    pub received: i64,
    pub due: i64,
}

#[derive(Clone, Default)]
pub struct PipeTotals {
    pub files: u64,
    pub failed_files: u64,
    pub rows: u64,
    /// The latest that gave rows, and when.
    pub last_loaded: Option<(i64, String)>,
    /// That of the latest file that had one.
    pub last_error: Option<Error>,
}

impl Pipe {
    pub fn new(statement: Rc<Statement>, namespace: Option<Namespace>, stage: ObjectId, prefix: String) -> Pipe {
        let (queue, taken, totals) = Default::default();
        Pipe { statement, namespace, stage, prefix, queue, taken, stall: None, is_new_clone: false, totals }
    }

    pub fn copy(&self) -> &CopyInto {
        let StatementKind::CopyInto(copy) = &self.statement.kind else { unreachable!("a pipe holds a COPY") };
        copy
    }

    pub fn namespace(&self, catalog: &Catalog, id: ObjectId) -> Namespace {
        self.namespace.clone().unwrap_or_else(|| catalog.namespace_of(id))
    }

    /// Gives false for a name that it has taken before. A feed never uses a name twice, so its are not kept.
    pub fn enqueue(&mut self, file: QueuedFile, is_fed: bool) -> bool {
        if !is_fed {
            if self.taken.get(&file.path).is_some_and(|&taken| file.received - taken <= MEMORY) {
                return false;
            }
            // Now and then, so that a file does not pay for a look at all the others.
            if self.taken.len().is_power_of_two() {
                self.taken.retain(|_, &mut taken| file.received - taken <= MEMORY);
            }
            self.taken.insert(file.path.clone(), file.received);
        }
        self.queue.push_back(file);
        true
    }

    pub fn count(&mut self, now: i64, load: &FileLoad) {
        let totals = &mut self.totals;
        totals.files += 1;
        totals.failed_files += u64::from(load.has_failed());
        totals.rows += load.loaded as u64;
        totals.last_error = load.error().or(totals.last_error.take());
        if !load.has_failed() {
            totals.last_loaded = Some((now, load.path.clone()));
        }
    }

    /// The names that it would not load again.
    pub fn remembered(&self, now: i64) -> impl Iterator<Item = &String> {
        self.taken.iter().filter(move |&(_, &taken)| now - taken <= MEMORY).map(|(path, _)| path)
    }
}

pub fn is_paused(catalog: &Catalog, id: ObjectId) -> bool {
    catalog[id].properties.boolean(PAUSED) == Some(true)
}

pub fn ingests_automatically(catalog: &Catalog, id: ObjectId) -> bool {
    catalog[id].properties.boolean("AUTO_INGEST") == Some(true)
}

/// Books its next load, if it has one to make.
pub fn book_load(objects: &Objects, clock: &mut Clock, id: ObjectId) {
    let pipe = objects.pipe(id);
    let runs = objects.catalog.exists(id) && !is_paused(&objects.catalog, id) && pipe.stall.is_none();
    match pipe.queue.front().filter(|_| runs) {
        Some(first) => clock.book(Event::Pipe(id), first.due.max(clock.now())),
        None => clock.cancel(Event::Pipe(id)),
    }
}

/// `copies` pairs originals with their clones. A cloned pipe is paused, and follows its stage's clone.
pub fn clone_pipes(objects: &mut Objects, copies: &[(ObjectId, ObjectId)]) {
    for &(_, copy) in copies {
        let Some(pipe) = objects.get_pipe_mut(copy) else { continue };
        let stage = copies.iter().find(|pair| pair.0 == pipe.stage).map_or(pipe.stage, |pair| pair.1);
        let fresh = Pipe::new(pipe.statement.clone(), pipe.namespace.clone(), stage, pipe.prefix.clone());
        *pipe = Pipe { is_new_clone: true, ..fresh };
        objects.catalog.edit(copy).properties.set(PAUSED, true);
    }
}
