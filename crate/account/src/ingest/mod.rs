//! Ways in for outside data: stages and COPY INTO, and Snowpipe Streaming channels.

mod channel;
mod convert;
mod copy;
mod csv;
mod encoding;
mod fit;
mod format;
mod history;
mod json;
mod options;
mod record;
mod report;
mod show;
mod stage;

use std::collections::BTreeMap;

pub use format::RULES as FILE_FORMAT_RULES;
pub use history::LoadEffect;
pub use show::{file_formats, stages};
pub use stage::RULES as STAGE_RULES;

use crate::catalog::ObjectId;

#[derive(Clone, Default)]
pub struct Ingestion {
    /// By the stage, or the table that owns it, or the account for the user's stage; then by path.
    files: BTreeMap<ObjectId, BTreeMap<String, stage::File>>,
    /// By table.
    histories: BTreeMap<ObjectId, history::LoadHistory>,
    /// By table, then by name in upper case.
    channels: BTreeMap<ObjectId, BTreeMap<String, channel::Channel>>,
}

impl Ingestion {
    pub fn forget(&mut self, id: ObjectId) {
        self.files.remove(&id);
        self.histories.remove(&id);
        self.channels.remove(&id);
    }

    /// A line for each file of a stage, and each channel of a table.
    pub fn contents(&self, id: ObjectId) -> impl Iterator<Item = String> {
        let files = self.files.get(&id).into_iter().flatten().map(|(path, file)| format!("{path} {}", file.md5));
        let channels = self.channels.get(&id).into_iter().flatten();
        files.chain(channels.map(|(name, it)| format!("{name} {}", it.offset_token.as_deref().unwrap_or_default())))
    }

    pub fn file_bytes(&self) -> u64 {
        self.files.values().flat_map(BTreeMap::values).map(|file| file.content.len() as u64).sum()
    }

    /// The clone of an external stage points at the same bucket. That of an internal one is empty.
    pub fn share_files(&mut self, original: ObjectId, copy: ObjectId) {
        self.files.extend(self.files.get(&original).cloned().map(|files| (copy, files)));
    }
}
