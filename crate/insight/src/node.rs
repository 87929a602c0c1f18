//! The ids and names of the graph's nodes.

use lagline_account::api::{GraphNode, NodeDetails, NodeKind, NodeState};
use lagline_account::catalog::Catalog;
use lagline_account::id::{ObjectId, SessionId};
use lagline_account::session::{Session, find_relation_by_text};
use lagline_account::show::entry_of;
use lagline_account::world::World;
use lagline_engine::Result;
use lagline_planner::syntax_error;
use lagline_syntax::{ObjectKind, parse_name};

use crate::place::place_of_name;

const SHADOWED_PREFIX: &str = "shadowed:";
pub const PREFIXES: [(ObjectKind, &str); 3] =
    [(ObjectKind::Pipe, "pipe:"), (ObjectKind::Alert, "alert:"), (ObjectKind::Stage, "stage:")];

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
        real_rows: None,
        mode: None,
        lag: None,
        target_lag: None,
        schedule: None,
        next_run: None,
        warehouse: None,
    }
}

/// Only what every object has.
pub fn bare_details(world: &World, id: ObjectId, node: GraphNode) -> NodeDetails {
    NodeDetails {
        node,
        definition: entry_of(world, id).definition().unwrap_or_default(),
        place: place_of_name(&world.objects.catalog, id),
        columns: Vec::new(),
        reasons: Vec::new(),
        refreshes: Vec::new(),
        task_runs: Vec::new(),
        has_fault: false,
    }
}

/// Its full name, after a prefix if a table could have that name too, or if the name leads to a temporary one.
pub fn node_id(catalog: &Catalog, id: ObjectId) -> String {
    let prefix = match PREFIXES.iter().find(|(kind, _)| *kind == catalog[id].kind) {
        _ if catalog.is_shadowed(SessionId::DEFAULT, id) && catalog[id].is_relation() => SHADOWED_PREFIX,
        Some((_, prefix)) => prefix,
        None => "",
    };
    format!("{prefix}{}", catalog.full_name(id))
}

/// A table, view or stream, by its node's id or by any name that SQL would accept.
pub fn find_node(catalog: &Catalog, session: &Session, text: &str) -> Result<ObjectId> {
    let Some(name) = text.strip_prefix(SHADOWED_PREFIX) else { return find_relation_by_text(catalog, session, text) };
    let name = parse_name(name).map_err(syntax_error)?;
    catalog.find_any(SessionId::NOBODY, &session.namespace, ObjectKind::Table, &name)
}
