//! Feeds in the graph and the inspector.

use lagline_engine::{Error, Result};
use lagline_planner::syntax_error;
use lagline_syntax::{ObjectKind, parse_name};

use super::comment::{feed_comment, has_column};
use super::traffic::Traffic;
use super::{Feed, Feeds};
use crate::api::{FeedReport, GraphNode, NodeDetails, NodeKind, NodeState, Reason, ReasonTopic};
use crate::catalog::Catalog;
use crate::duration::{count_of, spell_exactly};
use crate::id::ObjectId;
use crate::objects::Objects;
use crate::session::Session;
use crate::world::World;

/// What stands before its table's name in a feed's node id.
pub const FEED_NODE_PREFIX: &str = "feed:";

impl Feeds {
    /// Each with what it delivers to, while that exists: a named stage, or else its table.
    pub fn nodes(&self, world: &World) -> impl Iterator<Item = (GraphNode, Option<ObjectId>)> {
        let is_named = |id: &ObjectId| world.objects.catalog.get(*id).is_some_and(|it| it.kind == ObjectKind::Stage);
        self.by_id
            .values()
            .map(move |feed| (feed.node(world.clock.now()), feed.stage(world).filter(is_named).or(feed.table)))
    }

    pub fn reports(&self) -> impl Iterator<Item = FeedReport> {
        self.by_id.values().map(|feed| FeedReport {
            name: feed.name(),
            delivered: feed.health.delivered,
            lost: feed.health.lost,
            cause: feed.health.last_error.as_ref().map(|error| error.message.clone()),
            stopped: feed.has_given_up().then_some(feed.health.last_failed_at),
        })
    }

    pub fn details(&self, objects: &Objects, now: i64, session: &Session, table: &str) -> Result<NodeDetails> {
        let path = Catalog::qualify(&session.namespace, ObjectKind::Table, &parse_name(table).map_err(syntax_error)?)?;
        let feed = &self.by_id[&self.at(&path).ok_or_else(|| Error::usage(format!("{table} has no feed.")))?];
        let fields = feed.table.map(|table| objects.table(table).fields()).unwrap_or_default();
        let unused = feed.overrides.iter().filter(|it| !has_column(objects, feed, it));
        let unused = unused.map(|(column, _)| {
            format!("Its expression for {} is not used: the table has no such column.", column.text)
        });
        let actions = feed.outcome().into_iter().chain(unused).map(|text| Reason { topic: ReasonTopic::Action, text });
        Ok(NodeDetails {
            node: feed.node(now),
            definition: feed_comment(objects, feed),
            place: None,
            columns: fields.iter().map(Into::into).collect(),
            reasons: [Reason { topic: ReasonTopic::Schedule, text: feed.schedule() }]
                .into_iter()
                .chain(actions)
                .collect(),
            refreshes: Vec::new(),
            task_runs: Vec::new(),
            has_fault: false,
        })
    }
}

impl Feed {
    pub(super) fn node_id(&self) -> String {
        format!("{FEED_NODE_PREFIX}{}", self.name())
    }

    fn node(&self, now: i64) -> GraphNode {
        GraphNode {
            id: self.node_id(),
            name: self.name(),
            label: self.path.last().cloned().unwrap_or_default(),
            kind: NodeKind::Feed,
            state: self.state(),
            rows: None,
            real_rows: None,
            mode: None,
            lag: None,
            target_lag: None,
            schedule: Some(self.arrivals.traffic.rate.to_string()),
            next_run: self.next_delivery().filter(|&time| time >= now),
            warehouse: None,
        }
    }

    fn state(&self) -> NodeState {
        match self.next_delivery() {
            None => NodeState::Suspended,
            Some(_) if self.health.failures_in_a_row > 0 || self.table.is_none() => NodeState::Failed,
            Some(_) if self.health.is_waiting_for_lock => NodeState::Waiting,
            Some(_) => NodeState::Idle,
        }
    }

    fn schedule(&self) -> String {
        let Traffic { rate, batch, delay, .. } = self.arrivals.traffic;
        if rate.rows == 0.0 {
            "It is stopped: its rate is 0.".into()
        } else if self.arrivals.is_paused() {
            "It is paused, with every other feed.".into()
        } else if self.table.is_none() {
            format!("It cannot deliver until there is a plain table called {} again.", self.name())
        } else if self.has_given_up() {
            "It gave up after failing again and again. Any DDL statement, or running its comment, starts it again."
                .into()
        } else if self.health.is_waiting_for_lock {
            "Its updates and deletes are waiting for a transaction that has locked the table.".into()
        } else if let Some(stage) = &self.settings.stage {
            format!("It makes {rate}, and puts a file of them on {stage} for each {}.", spell_exactly(batch))
        } else {
            format!(
                "It makes {rate}, and commits them in batches of {} after a delay of {}.",
                spell_exactly(batch),
                spell_exactly(delay)
            )
        }
    }

    fn outcome(&self) -> Vec<String> {
        let delivered = format!("It has delivered {}.", count_of(self.health.delivered, "change"));
        let lost = self
            .health
            .last_error
            .iter()
            .map(|error| format!("It has lost {}. The last cause: {error}", count_of(self.health.lost, "change")));
        [delivered].into_iter().chain(lost).collect()
    }
}
