//! Which objects a SHOW lists: its scope, its patterns and its limit.

use lagline_engine::{Error, Result};
use lagline_planner::{place, resolve_name};
use lagline_syntax::{Name, ObjectKind, Show, ShowScope, ShowSubject};

use crate::catalog::Place;
use crate::id::ObjectId;
use crate::query::Reader;
use crate::show::{Entry, entries_within, is_named_by};

impl<'a> Reader<'a> {
    /// The objects that pass the test and the statement's own filters, in the order of their full names.
    pub fn shown(&mut self, show: &Show, is_wanted: &dyn Fn(&Entry) -> bool) -> Result<Vec<Entry<'a>>> {
        let mut entries = self.in_scope(show, is_wanted)?;
        entries.retain(|entry| is_named_by(show, entry.name()));
        entries.truncate(show.limit.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX));
        Ok(entries)
    }

    /// As [`Reader::shown`], for a statement whose pattern is about something else than the objects' names.
    pub(super) fn in_scope(&mut self, show: &Show, is_wanted: &dyn Fn(&Entry) -> bool) -> Result<Vec<Entry<'a>>> {
        let viewer = self.session.owner;
        let is_listed = |entry: &Entry| {
            entry.object.place.is_visible_to(viewer) && (entry.exists() || show.history && can_be_undropped(entry))
        };
        Ok(entries_within(self.world, self.scope(show)?, &|entry| is_wanted(entry) && is_listed(entry)))
    }

    fn scope(&mut self, show: &Show) -> Result<ObjectId> {
        let (level, usual) = match show.subject {
            ShowSubject::Kind(ObjectKind::Database | ObjectKind::Warehouse) => return Ok(ObjectId::ACCOUNT),
            ShowSubject::Kind(ObjectKind::Schema) => (ObjectKind::Database, ObjectKind::Database),
            ShowSubject::Columns | ShowSubject::PrimaryKeys | ShowSubject::UniqueKeys | ShowSubject::ImportedKeys => {
                (ObjectKind::Schema, ObjectKind::Table)
            }
            _ => (ObjectKind::Schema, ObjectKind::Schema),
        };
        match &show.scope {
            None => Ok(self.current(level)),
            Some(ShowScope::Account) => Ok(ObjectId::ACCOUNT),
            Some(ShowScope::Session) => Err(Error::snowflake("Only parameters are shown IN SESSION.")),
            Some(ShowScope::Object { kind, name: None }) => Ok(self.current(kind.unwrap_or(level))),
            Some(ShowScope::Object { kind, name: Some(name) }) => self.named_scope(*kind, usual, name),
        }
    }

    /// Without a kind, a name is of the `usual` one, or else a database's.
    fn named_scope(&mut self, kind: Option<ObjectKind>, usual: ObjectKind, name: &Name) -> Result<ObjectId> {
        let found = self.find_any(kind.unwrap_or(usual), name);
        if found.is_err() && kind.is_none() && resolve_name(name, self)?.len() == 1 {
            return self.find_any(ObjectKind::Database, name).or(found);
        }
        let id = found?;
        if self.world.objects.catalog[id].is_relation() && usual != ObjectKind::Table {
            return Err(Error::unsupported("This SHOW for one table").at(place(name.span)));
        }
        Ok(id)
    }

    /// The session's database, or its schema, or what is nearest to that.
    fn current(&self, level: ObjectKind) -> ObjectId {
        let namespace = self.namespace();
        let levels = [(ObjectKind::Database, &namespace.database), (ObjectKind::Schema, &namespace.schema)];
        let depth = if level == ObjectKind::Database { 1 } else { 2 };
        levels[..depth].iter().fold(ObjectId::ACCOUNT, |parent, (kind, name)| {
            name.as_ref()
                .and_then(|name| self.world.objects.catalog.at(&Place::new(parent, *kind, name)))
                .unwrap_or(parent)
        })
    }
}

/// The grammar takes every clause for every subject, but few subjects have them all.
pub(super) fn check_clauses(show: &Show) -> Result<()> {
    use ObjectKind::{Database, Schema, Table, Task};
    let lists_objects =
        !matches!(show.subject, ShowSubject::Columns | ShowSubject::Parameters | ShowSubject::Variables);
    let misplaced = [
        ("HISTORY", show.history && !matches!(show.subject, ShowSubject::Kind(Database | Schema | Table))),
        ("ROOT ONLY", show.root_only && show.subject != ShowSubject::Kind(Task)),
        ("LIMIT", show.limit.is_some() && !lists_objects),
    ];
    match misplaced.iter().find(|(_, is_misplaced)| *is_misplaced) {
        Some((clause, _)) => Err(Error::unsupported(format_args!("{clause} in this SHOW"))),
        None => Ok(()),
    }
}

fn can_be_undropped(Entry { world, id, object }: &Entry) -> bool {
    object.dropped_on.is_some_and(|dropped| world.clock.now() - dropped < world.objects.catalog.retention(*id))
        && world.objects.catalog.exists(object.place.parent)
}
