//! The ids and names of the graph's nodes.

use lagline_account::api::{GraphNode, NodeKind, NodeState};
use lagline_account::catalog::Catalog;
use lagline_account::id::{ObjectId, SessionId};
use lagline_account::session::{Session, find_relation_by_text};
use lagline_engine::Result;
use lagline_planner::syntax_error;
use lagline_syntax::{ObjectKind, parse_name};

const SHADOWED_PREFIX: &str = "shadowed:";

/// An idle node that has only its names.
pub fn bare_node(catalog: &Catalog, id: ObjectId, kind: NodeKind) -> GraphNode {
    let name = catalog.full_name(id);
    GraphNode {
        id: node_id(catalog, id),
        name,
        label: catalog[id].name().into(),
        kind,
        state: NodeState::Idle,
        rows: None,
        mode: None,
        lag: None,
        target_lag: None,
        schedule: None,
        next_run: None,
        warehouse: None,
    }
}

/// Of a table, view or stream: its full name, unless that leads to a temporary one.
pub fn node_id(catalog: &Catalog, id: ObjectId) -> String {
    let prefix = if catalog.is_shadowed(SessionId::DEFAULT, id) { SHADOWED_PREFIX } else { "" };
    format!("{prefix}{}", catalog.full_name(id))
}

/// A table, view or stream, by its node's id or by any name that SQL would accept.
pub fn find_node(catalog: &Catalog, session: &Session, text: &str) -> Result<ObjectId> {
    let Some(name) = text.strip_prefix(SHADOWED_PREFIX) else { return find_relation_by_text(catalog, session, text) };
    let name = parse_name(name).map_err(syntax_error)?;
    catalog.find_any(SessionId::NOBODY, &session.namespace, ObjectKind::Table, &name)
}
