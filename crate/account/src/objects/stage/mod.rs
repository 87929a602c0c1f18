//! Stages and their files, which come from the host. No cloud bucket is ever read.

mod encoding;
mod format;
mod load_history;

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::catalog::{Rule, Shape};
use crate::id::ObjectId;
use crate::objects::Objects;

pub(crate) use encoding::{INVALID, decode, invalid_bytes};
pub(crate) use format::{FORMAT_RULES, Format};
pub(crate) use load_history::{LoadEffect, LoadedFile, apply_load_effect, remembers};

pub const RULES: &[Rule] = &[
    Rule::new("URL", Shape::Url),
    Rule::new("FILE_FORMAT", Shape::FileFormat),
    Rule::new("DIRECTORY", Shape::Directory),
    Rule::new("COPY_OPTIONS", Shape::Unsupported),
    Rule::unenforced("STORAGE_INTEGRATION"),
    Rule::unenforced("CREDENTIALS"),
    Rule::unenforced("ENCRYPTION"),
    Rule::unenforced("ENDPOINT"),
    Rule::unenforced("AWS_ACCESS_POINT_ARN"),
    Rule::unenforced("USE_PRIVATELINK_ENDPOINT"),
];

#[derive(Clone, Default)]
pub struct StagedFiles {
    /// By the stage, or the table that owns it, or the account for the user's stage; then by path.
    files: BTreeMap<ObjectId, BTreeMap<String, File>>,
    /// By table.
    histories: BTreeMap<ObjectId, load_history::LoadHistory>,
}

#[derive(Clone)]
pub struct File {
    pub content: Rc<[u8]>,
    pub md5: Rc<str>,
    pub modified: i64,
}

/// A stage, and the start of a path in it.
pub struct Location {
    pub stage: ObjectId,
    pub prefix: String,
    /// What stands before a file's path in output.
    pub root: String,
}

#[derive(Clone)]
pub struct StagedFile {
    pub path: String,
    /// As output shows it.
    pub name: String,
    pub file: File,
}

impl StagedFiles {
    pub fn forget(&mut self, id: ObjectId) {
        self.files.remove(&id);
        self.histories.remove(&id);
    }

    /// By path.
    pub fn files(&self, stage: ObjectId) -> impl Iterator<Item = (&String, &File)> {
        self.files.get(&stage).into_iter().flatten()
    }

    /// Adds a file, or replaces it.
    pub fn put(&mut self, stage: ObjectId, path: String, file: File) {
        self.files.entry(stage).or_default().insert(path, file);
    }

    pub fn remove(&mut self, stage: ObjectId, path: &str) {
        self.files.entry(stage).and_modify(|files| drop(files.remove(path)));
    }

    pub fn file_bytes(&self) -> u64 {
        self.files.values().flat_map(BTreeMap::values).map(|file| file.content.len() as u64).sum()
    }

    /// The clone of an external stage points at the same bucket. That of an internal one is empty.
    pub fn share_files(&mut self, original: ObjectId, copy: ObjectId) {
        self.files.extend(self.files.get(&original).cloned().map(|files| (copy, files)));
    }
}

pub fn files_at(objects: &Objects, location: &Location) -> Vec<StagedFile> {
    objects
        .staged
        .files(location.stage)
        .filter(|(path, _)| path.starts_with(&location.prefix))
        .map(|(path, file)| StagedFile {
            path: path.clone(),
            name: format!("{}{path}", location.root),
            file: file.clone(),
        })
        .collect()
}
