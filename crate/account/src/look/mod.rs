//! Looking at an account, which changes nothing.

mod details;
mod graph;
mod lag;
mod reasons;
mod report;
mod rows;
mod stream;
mod task;
mod timeline;

use lagline_engine::Random;

use crate::Account;
use crate::api::{Assumption, CatalogEntry};

/// The rows of each table that go into a digest.
const DIGEST_ROWS: usize = 64;

impl Account {
    pub fn assumptions(&self) -> Vec<Assumption> {
        self.assumptions.list()
    }

    /// The objects that stand in schemas.
    pub fn catalog(&self) -> Vec<CatalogEntry> {
        let entries = self.catalog.existing().filter_map(|(id, object)| {
            let [database, schema, label] = self.catalog.path(id).try_into().ok()?;
            Some(CatalogEntry {
                database,
                schema,
                label,
                kind: object.kind.keywords().into(),
                columns: self.fields_of(id).unwrap_or_default().iter().map(Into::into).collect(),
            })
        });
        entries.collect()
    }

    /// A fingerprint of the clock, the credits and each table's state and first rows, to tell whether a replay agrees.
    pub fn digest(&self) -> String {
        let mut digest = Random::new(self.now as u64, &format!("{:.9}", self.credits())).next_u64();
        for (&id, table) in self.tables.iter().filter(|&(&id, _)| self.catalog.exists(id)) {
            let data_timestamp = self.dynamic_tables.get(&id).and_then(|table| table.data_timestamp()).unwrap_or(0);
            let name = self.catalog.full_name(id);
            let state = format!("{name} {} {} {data_timestamp}", table.storage.version(), table.storage.rows());
            let page = self.table_page(id, 0, DIGEST_ROWS).map(|page| page.rows).unwrap_or_default();
            for text in page.into_iter().flatten().map(Option::unwrap_or_default).chain([state]) {
                digest = Random::new(digest, &text).next_u64();
            }
        }
        format!("{digest:016x}")
    }
}
