//! Databases, schemas and warehouses: what a session is in, and making them on first mention.

use lagline_engine::{Error, Result, Span};
use lagline_planner::{place, resolve_name};
use lagline_syntax::{Name, ObjectKind};

use crate::Account;
use crate::api::NoticeKind;
use crate::catalog::{Catalog, Object, ObjectId, Place, Rule, does_not_exist, title};
use crate::run::{Output, Run, Session};

pub const RULES: &[Rule] = &[
    Rule::unenforced("MANAGED ACCESS"),
    Rule::unenforced("EXTERNAL_VOLUME"),
    Rule::unenforced("CATALOG"),
    Rule::unenforced("LOG_LEVEL"),
    Rule::unenforced("TRACE_LEVEL"),
];

/// The warehouse has the name that a trial account's has, which many scripts assume.
const FIRST_OBJECTS: [(ObjectKind, &str); 2] =
    [(ObjectKind::Database, "LAGLINE"), (ObjectKind::Warehouse, "COMPUTE_WH")];
const PUBLIC: &str = "PUBLIC";

impl Account {
    pub(crate) fn add_first_objects(&mut self) {
        for (kind, name) in FIRST_OBJECTS {
            self.add_implicit(kind, Place::new(ObjectId::ACCOUNT, kind, name));
        }
    }

    /// It starts in the account's first database and warehouse, as long as those exist.
    pub(crate) fn new_session(&self) -> Session {
        let mut session = Session::default();
        for (kind, name) in FIRST_OBJECTS {
            if let Some(id) = self.catalog.at(&Place::new(ObjectId::ACCOUNT, kind, name)) {
                self.enter(&mut session, id);
            }
        }
        session
    }

    pub(super) fn add_container(&mut self, object: Object) -> ObjectId {
        let kind = object.kind;
        let id = self.catalog.add(object);
        match kind {
            ObjectKind::Database => {
                self.add_implicit(ObjectKind::Schema, Place::new(id, ObjectKind::Schema, PUBLIC));
            }
            ObjectKind::Warehouse => self.add_warehouse(id),
            _ => {}
        }
        id
    }

    fn add_implicit(&mut self, kind: ObjectKind, place: Place) -> ObjectId {
        self.add_container(Object { implicit: true, ..Object::new(kind, place, self.now) })
    }

    /// Takes back what a statement that failed had made on first mention.
    pub(crate) fn retract_implicit(&mut self, id: ObjectId) {
        let family: Vec<_> =
            self.catalog.all().filter(|&(it, _)| self.catalog.ancestry(it).any(|(up, _)| up == id)).collect();
        let unused =
            |&(id, it): &(ObjectId, &Object)| it.implicit && self.warehouses.get(&id).is_none_or(|it| it.resumes == 0);
        if family.iter().all(unused) {
            Vec::from_iter(family.into_iter().map(|(id, _)| id)).into_iter().for_each(|id| self.forget_object(id));
        }
    }

    /// The place for a new object, whose database and schema are made if need be.
    pub(super) fn new_place(&mut self, run: &mut Run, kind: ObjectKind, name: &Name) -> Result<Place> {
        let path = self.path_of(run, kind, name)?;
        let span = place(name.span);
        let containers = &path[..path.len() - 1];
        if !containers.is_empty() {
            let level = if containers.len() == 1 { ObjectKind::Database } else { ObjectKind::Schema };
            self.mention_path(run, level, containers, span)?;
        }
        self.catalog.place(kind, &path).map_err(|error| error.at(span))
    }

    fn path_of(&mut self, run: &mut Run, kind: ObjectKind, name: &Name) -> Result<Vec<String>> {
        let parts = self.read(run, |reader| resolve_name(name, reader))?;
        Catalog::qualify(&run.session.namespace, kind, &parts).map_err(|error| error.at(place(name.span)))
    }

    /// A database, schema or warehouse that a script names. One that never existed is made, with a notice.
    pub(super) fn mention(&mut self, run: &mut Run, kind: ObjectKind, name: &Name) -> Result<ObjectId> {
        let path = self.path_of(run, kind, name)?;
        self.mention_path(run, kind, &path, place(name.span))
    }

    pub(crate) fn mention_path(
        &mut self,
        run: &mut Run,
        kind: ObjectKind,
        path: &[String],
        span: Span,
    ) -> Result<ObjectId> {
        if kind == ObjectKind::Schema {
            self.mention_path(run, ObjectKind::Database, &path[..1], span)?;
        }
        let wanted = self.catalog.place(kind, path)?;
        if let Some(id) = self.catalog.at(&wanted) {
            return Ok(id);
        }
        if self.catalog.all().any(|(_, object)| object.place == wanted) {
            return Err(does_not_exist(kind, path).at(span));
        }
        if matches!(wanted.name.as_str(), "SNOWFLAKE" | "SNOWFLAKE_SAMPLE_DATA" | "INFORMATION_SCHEMA") {
            return Err(Error::unsupported(format_args!("Working inside {}", wanted.name)).at(span));
        }
        let message =
            format!("{} {} did not exist, so it was created with Snowflake's defaults.", title(kind), wanted.name);
        let id = self.add_implicit(kind, wanted);
        run.note(NoticeKind::Created, message, span, Some(id));
        if let Some(started) = run.statements.last_mut() {
            started.mentioned.push(id);
        }
        Ok(id)
    }

    pub(crate) fn use_object(&mut self, run: &mut Run, kind: Option<ObjectKind>, name: &Name) -> Result<Output> {
        let parts = self.read(run, |reader| resolve_name(name, reader))?.len();
        let kind = kind.unwrap_or(if parts == 1 { ObjectKind::Database } else { ObjectKind::Schema });
        let id = self.mention(run, kind, name)?;
        self.enter(&mut run.session, id);
        Output::succeeded()
    }

    /// Makes a database, schema or warehouse the session's current one, as USE and CREATE do.
    pub(super) fn enter(&self, session: &mut Session, id: ObjectId) {
        match self.catalog[id].kind {
            ObjectKind::Warehouse => session.warehouse = Some(self.catalog[id].name().into()),
            ObjectKind::Schema => session.namespace = self.catalog.namespace_of(id),
            ObjectKind::Database => {
                let public = self.catalog.at(&Place::new(id, ObjectKind::Schema, PUBLIC));
                session.namespace = self.catalog.namespace_of(public.unwrap_or(id));
            }
            _ => {}
        }
    }

    pub(super) fn is_in_use(&self, run: &Run, id: ObjectId) -> bool {
        let Session { namespace, warehouse, .. } = &run.session;
        match self.catalog[id].kind {
            ObjectKind::Warehouse => warehouse.as_deref() == Some(self.catalog[id].name()),
            ObjectKind::Schema => *namespace == self.catalog.namespace_of(id),
            ObjectKind::Database => namespace.database.as_deref() == Some(self.catalog[id].name()),
            _ => false,
        }
    }

    /// Takes the session out of an object that is about to be dropped.
    pub(super) fn leave(&mut self, run: &mut Run, id: ObjectId) {
        if !self.is_in_use(run, id) {
            return;
        }
        let object = &self.catalog[id];
        match object.kind {
            ObjectKind::Warehouse => run.session.warehouse = None,
            ObjectKind::Database => run.session.namespace = Default::default(),
            _ if object.name() == PUBLIC => run.session.namespace.schema = None,
            _ => self.enter(&mut run.session, object.place.parent),
        }
    }
}
