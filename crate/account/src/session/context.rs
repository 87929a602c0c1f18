//! A session's current database, schema and warehouse, and the names that are read in them.

use lagline_engine::Result;
use lagline_planner::syntax_error;
use lagline_syntax::{ObjectKind, parse_name};

use super::Session;
use crate::catalog::{Catalog, Place};
use crate::id::{ObjectId, SessionId};
use crate::objects::container::{FIRST_OBJECTS, PUBLIC};

/// For a name that the host gives, read as if it had been typed in the user's session.
pub fn find_by_text(catalog: &Catalog, session: &Session, text: &str, kind: ObjectKind) -> Result<ObjectId> {
    catalog.find_for(SessionId::DEFAULT, &session.namespace, kind, &parse_name(text).map_err(syntax_error)?)
}

/// Like [`find_by_text`], for a table, view or stream.
pub fn find_relation_by_text(catalog: &Catalog, session: &Session, text: &str) -> Result<ObjectId> {
    catalog.find_any(
        SessionId::DEFAULT,
        &session.namespace,
        ObjectKind::Table,
        &parse_name(text).map_err(syntax_error)?,
    )
}

/// It starts in the account's first database and warehouse, as long as those exist.
pub fn new_session(catalog: &Catalog) -> Session {
    let mut session = Session::default();
    for (kind, name) in FIRST_OBJECTS {
        if let Some(id) = catalog.at(&Place::new(ObjectId::ACCOUNT, kind, name)) {
            make_current(catalog, &mut session, id);
        }
    }
    session
}

/// Makes a database, schema or warehouse the session's current one, as USE and CREATE do.
pub fn make_current(catalog: &Catalog, session: &mut Session, id: ObjectId) {
    match catalog[id].kind {
        ObjectKind::Warehouse => session.warehouse = Some(catalog[id].name().into()),
        ObjectKind::Schema => session.namespace = catalog.namespace_of(id),
        ObjectKind::Database => {
            let public = catalog.at(&Place::new(id, ObjectKind::Schema, PUBLIC));
            session.namespace = catalog.namespace_of(public.unwrap_or(id));
        }
        _ => {}
    }
}
