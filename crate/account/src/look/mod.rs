//! Looking at an account, which changes nothing.

mod details;
mod digest;
mod graph;
mod lag;
mod reasons;
mod report;
mod rows;
mod stream;
mod task;
mod timeline;

pub use lag::UnmetLag;

use crate::Account;
use crate::api::{Assumption, CatalogEntry};
use crate::run::RunId;

impl Account {
    pub fn assumptions(&self) -> Vec<Assumption> {
        self.assumptions.list()
    }

    /// The objects that stand in schemas.
    pub fn catalog(&self) -> Vec<CatalogEntry> {
        let entries = self
            .catalog
            .existing()
            .filter(|&(id, object)| {
                object.place.is_visible_to(RunId::USER) && !self.catalog.is_shadowed(RunId::USER, id)
            })
            .filter_map(|(id, object)| {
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
}
