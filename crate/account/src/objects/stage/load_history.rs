//! Each table's memory of the files that it has loaded, by which COPY loads a file once, and its record of loads.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use lagline_engine::Error;

use super::{StagedFile, StagedFiles};
use crate::duration::DAY;
use crate::id::ObjectId;

const MEMORY: i64 = 64 * DAY;
/// How far back COPY_HISTORY reaches.
const LOADS_KEPT: i64 = 14 * DAY;
/// For each table. It is above a file a minute.
const MOST_LOADS: usize = 25_000;

#[derive(Clone, Default)]
pub struct LoadHistory {
    first_load: Option<i64>,
    /// When each was loaded by COPY, by stage, path and digest.
    files: BTreeMap<(ObjectId, String, Rc<str>), i64>,
    /// With when each ended, oldest first.
    loads: VecDeque<(i64, Rc<FileLoad>)>,
}

/// What became of one file.
pub struct FileLoad {
    pub path: String,
    /// What stands before the path in output.
    pub root: String,
    pub md5: Rc<str>,
    pub bytes: usize,
    /// The times from which the freshness of its first and its last row counts.
    pub happened: [i64; 2],
    pub parsed: usize,
    pub loaded: usize,
    /// The number of errors at which nothing is loaded.
    pub limit: usize,
    pub errors: usize,
    pub first_error: Option<FirstError>,
    pub by_pipe: Option<PipeReceipt>,
}

#[derive(Clone, Copy)]
pub struct PipeReceipt {
    pub pipe: ObjectId,
    pub received: i64,
    pub billed_bytes: i64,
}

pub struct FirstError {
    pub error: Error,
    /// The line, and the character in it.
    pub place: Option<(usize, usize)>,
    /// As `"TABLE"["COLUMN":2]`.
    pub column: Option<String>,
}

/// What a statement does to the memory. It happens when the statement's rows commit, or not at all.
#[derive(Clone)]
pub enum LoadEffect {
    Remember { table: ObjectId, stage: ObjectId, files: Vec<Rc<FileLoad>>, purge: bool },
    Forget(ObjectId),
}

impl FileLoad {
    pub fn has_failed(&self) -> bool {
        self.errors > 0 && self.loaded == 0
    }

    pub fn status(&self) -> &'static str {
        match self.errors {
            0 => "Loaded",
            _ if self.has_failed() => "Load failed",
            _ => "Partially loaded",
        }
    }

    /// Its first error, with the file and the place in it.
    pub fn error(&self) -> Option<Error> {
        let first = self.first_error.as_ref()?;
        let mut error = super::read::in_file(first.error.clone(), &self.path, first.place);
        error.message.extend(first.column.as_ref().map(|column| format!(", column {column}")));
        Some(error)
    }
}

impl StagedFiles {
    /// `None` if the file and the table's first load are both too old to tell.
    pub fn remembers(&self, now: i64, table: ObjectId, stage: ObjectId, staged: &StagedFile) -> Option<bool> {
        let Some(history) = self.histories.get(&table) else { return Some(false) };
        let is_recent = |time: i64| now - time <= MEMORY;
        match history.files.get(&(stage, staged.path.clone(), staged.file.md5.clone())) {
            Some(&loaded) if is_recent(loaded) => Some(true),
            _ => (is_recent(staged.file.modified) || history.first_load.is_none_or(is_recent)).then_some(false),
        }
    }

    /// A table's loads, each with when it ended, oldest first.
    pub fn loads(&self, table: ObjectId) -> impl DoubleEndedIterator<Item = (i64, &FileLoad)> {
        self.histories.get(&table).into_iter().flat_map(|it| &it.loads).map(|(time, load)| (*time, &**load))
    }

    /// A feed's file leaves the stage once it is loaded, or a long run would list ever more of them.
    pub fn apply(&mut self, now: i64, effect: LoadEffect) {
        let (table, stage, files, purge) = match effect {
            LoadEffect::Forget(table) => return drop(self.histories.remove(&table)),
            LoadEffect::Remember { table, stage, files, purge } => (table, stage, files, purge),
        };
        let (history, staged) = (self.histories.entry(table).or_default(), self.files.entry(stage).or_default());
        history.files.retain(|_, &mut loaded| now - loaded <= MEMORY);
        for load in files {
            let file = staged.get(&load.path).filter(|file| file.md5 == load.md5);
            let is_fed = file.is_some_and(|file| file.fed_rows().is_some());
            if is_fed || purge && load.errors == 0 && file.is_some() {
                staged.remove(&load.path);
            }
            // A pipe has a memory of its own.
            if !is_fed && !load.has_failed() && load.by_pipe.is_none() {
                history.first_load.get_or_insert(now);
                history.files.insert((stage, load.path.clone(), load.md5.clone()), now);
            }
            history.loads.push_back((now, load));
        }
        while history.loads.len() > MOST_LOADS || history.loads.front().is_some_and(|it| now - it.0 > LOADS_KEPT) {
            history.loads.pop_front();
        }
    }
}
