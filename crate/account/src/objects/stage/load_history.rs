//! Each table's memory of the files that it has loaded, by which COPY loads a file once.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::StagedFile;
use crate::duration::DAY;
use crate::id::ObjectId;
use crate::objects::Objects;

const MEMORY: i64 = 64 * DAY;

#[derive(Clone)]
pub struct LoadHistory {
    first_load: i64,
    /// When each was loaded, by stage, path and digest.
    files: BTreeMap<(ObjectId, String, Rc<str>), i64>,
}

#[derive(Clone)]
pub struct LoadedFile {
    pub path: String,
    pub md5: Rc<str>,
    /// It had no bad row.
    pub is_whole: bool,
}

/// What a statement does to the memory. It happens when the statement's rows commit, or not at all.
#[derive(Clone)]
pub enum LoadEffect {
    Remember { table: ObjectId, stage: ObjectId, files: Vec<LoadedFile>, purge: bool },
    Forget(ObjectId),
}

pub fn remembers(objects: &Objects, now: i64, table: ObjectId, stage: ObjectId, staged: &StagedFile) -> Option<bool> {
    let Some(history) = objects.staged.histories.get(&table) else { return Some(false) };
    let is_recent = |time: i64| now - time <= MEMORY;
    match history.files.get(&(stage, staged.path.clone(), staged.file.md5.clone())) {
        Some(&loaded) if is_recent(loaded) => Some(true),
        _ => (is_recent(staged.file.modified) || is_recent(history.first_load)).then_some(false),
    }
}

pub fn apply_load_effect(objects: &mut Objects, now: i64, effect: LoadEffect) {
    match effect {
        LoadEffect::Forget(table) => drop(objects.staged.histories.remove(&table)),
        LoadEffect::Remember { table, stage, files, purge } => {
            let history = objects
                .staged
                .histories
                .entry(table)
                .or_insert(LoadHistory { first_load: now, files: BTreeMap::new() });
            history.files.retain(|_, &mut loaded| now - loaded <= MEMORY);
            let staged = objects.staged.files.entry(stage).or_default();
            for file in files {
                if purge && file.is_whole && staged.get(&file.path).is_some_and(|it| it.md5 == file.md5) {
                    staged.remove(&file.path);
                }
                history.files.insert((stage, file.path, file.md5), now);
            }
        }
    }
}
