//! From a name as written to an object.

use lagline_engine::{Code, Error, Result};
use lagline_planner::{Namespace, resolve_written_type};
use lagline_syntax::{ObjectKind, QualifiedName};

use super::{Catalog, Place};
use crate::id::{ObjectId, SessionId};
use ::lagline_syntax as syntax;

const WRONG_KIND: Code = Code::new(2203, "42601");

impl Catalog {
    /// All the parts of a name, with those that were left out taken from the namespace.
    pub fn qualify(namespace: &Namespace, kind: ObjectKind, name: &[String]) -> Result<QualifiedName> {
        let depth: usize = match kind {
            ObjectKind::Database | ObjectKind::Warehouse => 1,
            ObjectKind::Schema => 2,
            _ => 3,
        };
        let missing = depth.checked_sub(name.len()).ok_or_else(|| does_not_exist(kind, name))?;
        let defaults = [(&namespace.database, "database"), (&namespace.schema, "schema")];
        let supplied = defaults.into_iter().take(missing).map(|(part, level)| {
            part.clone().ok_or_else(|| {
                let command = level.to_uppercase();
                Error::snowflake(format!(
                    "This session does not have a current {level}. Call 'USE {command}', or use a qualified name."
                ))
            })
        });
        supplied.chain(name.iter().cloned().map(Ok)).collect::<Result<Vec<_>>>().map(Into::into)
    }

    /// The place that a full name stands for. Its database and schema must exist.
    pub fn place(&self, kind: ObjectKind, path: &[String]) -> Result<Place> {
        let (name, containers) = path.split_last().ok_or_else(|| does_not_exist(kind, path))?;
        let mut parent = ObjectId::ACCOUNT;
        for (depth, (container, level)) in containers.iter().zip([ObjectKind::Database, ObjectKind::Schema]).enumerate()
        {
            let found = self.at(&Place::new(parent, level, container));
            parent = found.ok_or_else(|| does_not_exist(level, &path[..=depth]))?;
        }
        Ok(Place::new(parent, kind, name))
    }

    /// Whatever object of the kind's family has this name: asked for a table, it may give a view.
    pub fn find_any(
        &self,
        viewer: SessionId,
        namespace: &Namespace,
        kind: ObjectKind,
        name: &[String],
    ) -> Result<ObjectId> {
        let path = Catalog::qualify(namespace, kind, name)?;
        let place = self.place(kind, &path)?;
        let found = self.seen_at(viewer, &place);
        found.ok_or_else(|| self.with_suggestion(does_not_exist(kind, &path), &place))
    }

    /// Sees no temporary object.
    pub fn find(&self, namespace: &Namespace, kind: ObjectKind, name: &[String]) -> Result<ObjectId> {
        self.find_for(SessionId::NOBODY, namespace, kind, name)
    }

    pub fn find_for(
        &self,
        viewer: SessionId,
        namespace: &Namespace,
        kind: ObjectKind,
        name: &[String],
    ) -> Result<ObjectId> {
        let id = self.find_any(viewer, namespace, kind, name)?;
        self.check_kind(id, kind).map(|()| id)
    }

    pub fn check_kind(&self, id: ObjectId, kind: ObjectKind) -> Result<()> {
        if self[id].kind == kind {
            return Ok(());
        }
        let [found, wanted] = [self[id].kind, kind].map(|kind| kind.keywords().replace(' ', "_"));
        Err(Error::coded(WRONG_KIND, format!("Object found is of type '{found}', not specified type '{wanted}'.")))
    }

    fn with_suggestion(&self, error: Error, wanted: &Place) -> Error {
        let similarity = |place: &Place| strsim::jaro_winkler(&place.name.to_uppercase(), &wanted.name.to_uppercase());
        let nearest = (self.places.iter())
            .filter(|&(place, &id)| {
                (place.owner, place.family) == (None, wanted.family) && similarity(place) > 0.9 && self.exists(id)
            })
            .max_by(|(a, _), (b, _)| similarity(a).total_cmp(&similarity(b)));
        match nearest {
            Some((_, &id)) => error.with_hint(format!("Did you mean {}?", self.full_name(id))),
            None => error,
        }
    }

    pub fn label(&self, id: ObjectId) -> &str {
        self.get(id).map_or("an object that is gone", |object| object.name())
    }

    pub fn find_routine(
        &self,
        viewer: SessionId,
        namespace: &Namespace,
        kind: ObjectKind,
        name: &[String],
        types: &[syntax::DataType],
    ) -> Result<ObjectId> {
        let path = Catalog::qualify(namespace, kind, name)?;
        let mut wanted = self.place(kind, &path)?;
        wanted.signature = signature(types)?;
        self.seen_at(viewer, &wanted).ok_or_else(|| does_not_exist(kind, &path))
    }

    pub fn find_warehouse(&self, name: &str) -> Option<ObjectId> {
        self.at(&Place::new(ObjectId::ACCOUNT, ObjectKind::Warehouse, name))
    }
}

pub fn does_not_exist(kind: ObjectKind, path: &[String]) -> Error {
    let name = QualifiedName::from(path);
    Error::coded(Code::DOES_NOT_EXIST, format!("{} '{name}' does not exist or not authorized.", title(kind)))
}

/// `Dynamic table`, to open a sentence.
pub fn title(kind: ObjectKind) -> String {
    let (first, rest) = kind.keywords().split_at(1);
    format!("{first}{}", rest.to_lowercase())
}

/// Lengths, precisions and scales make no difference to it.
pub fn signature<'a>(types: impl IntoIterator<Item = &'a syntax::DataType>) -> Result<String> {
    let names = types.into_iter().map(|written| Ok(resolve_written_type(written)?.name()));
    Ok(names.collect::<Result<Vec<_>>>()?.join(", "))
}
