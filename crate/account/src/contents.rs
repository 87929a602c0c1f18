//! A read-only view of what the account holds, and its rules for names, for the crate that loads pasted scripts.

use lagline_engine::{Field, Result};
use lagline_planner::Namespace;
use lagline_syntax::{ObjectKind, QualifiedName};

use crate::account::Account;
use crate::catalog::Catalog;
pub use crate::catalog::literal;
use crate::id::SessionId;
pub use crate::objects::table::keys::{is_identifier, subject_words, words};
use crate::query::fields_of;
pub use crate::text::{check_length, locate_all};

/// The account as the user's session sees it. Every path is fully qualified.
#[derive(Clone, Copy)]
pub struct Contents<'a>(&'a Account);

/// Something that a query can read.
pub struct Readable {
    pub fields: Vec<Field>,
    /// Absent for a view, a stream or a dynamic table.
    pub plain: Option<PlainTable>,
}

pub struct PlainTable {
    /// It has rows, or a feed.
    pub has_rows: bool,
    pub primary_key: Vec<String>,
    pub not_null: Vec<String>,
}

impl<'a> Contents<'a> {
    pub fn of(account: &'a Account) -> Contents<'a> {
        Contents(account)
    }

    pub fn namespace(self) -> &'a Namespace {
        &self.0.session().namespace
    }

    /// The session variables that hold text, each with its value.
    pub fn text_variables(self) -> Vec<(String, String)> {
        let variables = self.0.session().variables.iter();
        variables.filter_map(|(name, it)| Some((name.clone(), it.value.as_text()?.into()))).collect()
    }

    /// The kind `Table` stands for whatever a query can read.
    pub fn has(self, kind: ObjectKind, path: &[String]) -> bool {
        let catalog = &self.0.world().objects.catalog;
        match kind {
            ObjectKind::Procedure | ObjectKind::Function => catalog.of_kind(kind).any(|id| *catalog.path(id) == *path),
            _ => catalog.find_any(SessionId::DEFAULT, &Namespace::default(), kind, path).is_ok(),
        }
    }

    pub fn readable(self, path: &[String]) -> Option<Readable> {
        let account = self.0;
        let id = account
            .world()
            .objects
            .catalog
            .find_any(SessionId::DEFAULT, &Namespace::default(), ObjectKind::Table, path)
            .ok()?;
        let fields = fields_of(account.world(), id).unwrap_or_default();
        let plain = (account.world().objects.catalog[id].kind == ObjectKind::Table).then(|| {
            let table = account.world().objects.table(id);
            let key = table.primary_key().map(|key| table.positions(key)).unwrap_or_default();
            PlainTable {
                has_rows: table.storage.rows() > 0 || account.feeds().has(path),
                primary_key: key.into_iter().map(|position| fields[position].name.clone()).collect(),
                not_null: table.columns.iter().filter(|it| it.not_null).map(|it| it.field.name.clone()).collect(),
            }
        });
        Some(Readable { fields, plain })
    }
}

/// All the parts of a name, with those that were left out taken from the namespace.
pub fn qualify(namespace: &Namespace, kind: ObjectKind, name: &[String]) -> Result<Vec<String>> {
    Catalog::qualify(namespace, kind, name).map(QualifiedName::into_parts)
}
