//! The pipeline's nodes and edges, with their state now.

use std::collections::BTreeSet;

use lagline_engine::Result;
use lagline_planner::syntax_error;
use lagline_syntax::{ObjectKind, parse_name};

use crate::Account;
use crate::api::{EdgeKind, Graph, GraphEdge, GraphNode, NodeKind, NodeState, RefreshState};
use crate::catalog::ObjectId;
use crate::dynamic::{DynamicTable, Phase};
use crate::run::RunId;

const SHADOWED_PREFIX: &str = "shadowed:";

impl Account {
    pub fn graph(&self) -> Graph {
        let (mut nodes, mut edges) = (Vec::new(), Vec::new());
        for (id, _) in self.catalog.existing().filter(|(_, object)| object.place.is_visible_to(RunId::USER)) {
            let Some(node) = self.node(id) else { continue };
            for input in self.inputs_of(id) {
                edges.push(GraphEdge { from: self.node_id(input), to: node.id.clone(), kind: EdgeKind::Data });
            }
            if node.kind == NodeKind::Task {
                edges.extend(self.task_edges(id));
            }
            nodes.push(node);
        }
        self.add_feeds_to_graph(&mut nodes, &mut edges);
        // Another session's temporary objects are not drawn.
        let drawn = BTreeSet::from_iter(nodes.iter().map(|node| node.id.as_str()));
        edges.retain(|edge| drawn.contains(edge.from.as_str()) && drawn.contains(edge.to.as_str()));
        let time_zone = self.session().settings.time_zone.rules().iana_name().unwrap_or("UTC").to_string();
        Graph { now: self.now, time_zone, next_event: self.next_event_time(), credits: self.credits(), nodes, edges }
    }

    /// Nothing for an object that is not drawn.
    pub(super) fn node(&self, id: ObjectId) -> Option<GraphNode> {
        let kind = match self.catalog[id].kind {
            ObjectKind::Table | ObjectKind::ExternalTable => NodeKind::Table,
            ObjectKind::View => NodeKind::View,
            ObjectKind::MaterializedView => NodeKind::MaterializedView,
            ObjectKind::DynamicTable => NodeKind::DynamicTable,
            ObjectKind::Stream => return Some(self.stream_node(id, self.bare_node(id, NodeKind::Stream))),
            ObjectKind::Task => return Some(self.task_node(id)),
            _ => return None,
        };
        let node = GraphNode {
            rows: self.tables.get(&id).map(|table| table.storage.rows() as u64),
            ..self.bare_node(id, kind)
        };
        Some(match self.dynamic_tables.get(&id) {
            Some(table) => self.dynamic_node(id, table, node),
            None => node,
        })
    }

    /// An idle node that has only its names.
    pub(crate) fn bare_node(&self, id: ObjectId, kind: NodeKind) -> GraphNode {
        let name = self.catalog.full_name(id);
        GraphNode {
            id: self.node_id(id),
            name,
            label: self.catalog[id].name().into(),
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
    pub(crate) fn node_id(&self, id: ObjectId) -> String {
        let prefix = if self.catalog.is_shadowed(RunId::USER, id) { SHADOWED_PREFIX } else { "" };
        format!("{prefix}{}", self.catalog.full_name(id))
    }

    /// A table, view or stream, by its node's id or by any name that SQL would accept.
    pub(crate) fn find_node(&self, text: &str) -> Result<ObjectId> {
        let Some(name) = text.strip_prefix(SHADOWED_PREFIX) else { return self.find_relation_by_text(text) };
        let name = parse_name(name).map_err(syntax_error)?;
        self.catalog.find_any(RunId::NOBODY, &self.session().namespace, ObjectKind::Table, &name)
    }

    fn dynamic_node(&self, id: ObjectId, table: &DynamicTable, node: GraphNode) -> GraphNode {
        GraphNode {
            state: self.dynamic_state(id, table),
            mode: Some(table.mode),
            lag: table.data_timestamp().map(|data_timestamp| self.now - data_timestamp),
            target_lag: table.schedule.target_lag,
            schedule: table.config.lag.text(),
            next_run: table.schedule.period.map(|period| self.next_tick_of(period)),
            warehouse: Some(table.config.warehouse.to_string()),
            ..node
        }
    }

    fn dynamic_state(&self, id: ObjectId, table: &DynamicTable) -> NodeState {
        match (table.jobs.front().map(|job| &job.phase), table.history.latest_attempt().map(|record| record.state)) {
            (Some(Phase::Compiling(_) | Phase::Executing(..)), _) => NodeState::Running,
            (Some(_), _) => NodeState::Waiting,
            _ if self.expired_source(id).is_some() => NodeState::Stale,
            _ if table.schedule.suspension.is_some() => NodeState::Suspended,
            (_, Some(RefreshState::Failed | RefreshState::Cancelled)) => NodeState::Failed,
            (_, Some(RefreshState::UpstreamFailed)) => NodeState::UpstreamFailed,
            _ if table.schedule.period.is_none() => NodeState::Unscheduled,
            _ => NodeState::Idle,
        }
    }

    /// A stream's source, or what stands today under the names that a view or dynamic table reads.
    pub(crate) fn inputs_of(&self, id: ObjectId) -> Vec<ObjectId> {
        if let Some(stream) = self.streams.get(&id) {
            return Vec::from_iter(self.catalog.exists(stream.source).then_some(stream.source));
        }
        // A view is read in its reader's session, and a refresh in none.
        let (viewer, paths) = match self.dynamic_tables.get(&id) {
            Some(table) => (RunId::NOBODY, table.compiled.inputs.clone()),
            None if self.views.contains_key(&id) => (RunId::USER, self.view_inputs(id).collect()),
            None => return Vec::new(),
        };
        let found = paths
            .iter()
            .filter_map(|path| self.catalog.find_any(viewer, &Default::default(), ObjectKind::Table, path).ok());
        Vec::from_iter(BTreeSet::from_iter(found))
    }
}
