//! A task in the graph, the inspector, the timeline and the report.

use lagline_engine::Result;
use lagline_syntax::ObjectKind;

use super::reasons::reasons;
use crate::Account;
use crate::api::{
    EdgeKind, GraphEdge, GraphNode, NodeDetails, NodeKind, NodeState, ReasonTopic, TaskReport, TaskRunMark,
    TaskRunState, TaskTrack, TimelineWindow,
};
use crate::catalog::ObjectId;
use crate::duration::{count_of, spell_duration};
use crate::task::{Definition, NODE_PREFIX, RunCounts, Suspension, Task, Waiting};

const RECENT_RUNS: usize = 100;

impl Account {
    pub(super) fn task_node(&self, id: ObjectId) -> GraphNode {
        let task = &self.tasks[&id];
        let definition = &task.definition;
        let schedule = match definition.properties.text("SCHEDULE") {
            Some(schedule) => schedule.into(),
            None if definition.finalizes.is_some() => "finalizer".into(),
            None if definition.is_triggered() => "when data arrives".into(),
            None if definition.is_root() => "on demand".into(),
            None => format!("after {}", self.labels(&definition.after)),
        };
        GraphNode {
            id: self.task_node_id(id),
            state: self.task_state(id, task),
            schedule: Some(schedule),
            next_run: self.next_task_run(task),
            warehouse: definition.warehouse().map(String::from),
            ..self.bare_node(id, NodeKind::Task)
        }
    }

    fn task_node_id(&self, id: ObjectId) -> String {
        format!("{NODE_PREFIX}{}", self.catalog.full_name(id))
    }

    fn labels(&self, ids: &[ObjectId]) -> String {
        Vec::from_iter(ids.iter().map(|&id| self.label(id))).join(" and ")
    }

    fn task_state(&self, id: ObjectId, task: &Task) -> NodeState {
        match self.task_runs(id).next().map(|run| run.state) {
            Some(TaskRunState::Scheduled) => NodeState::Waiting,
            Some(TaskRunState::Executing) if self.task_waits_for(id).is_some() => NodeState::Waiting,
            Some(TaskRunState::Executing) => NodeState::Running,
            _ if !task.is_started() => NodeState::Suspended,
            Some(TaskRunState::Failed) => NodeState::Failed,
            _ if self.suspended_root(id).is_some() => NodeState::Unscheduled,
            _ => NodeState::Idle,
        }
    }

    fn suspended_root(&self, id: ObjectId) -> Option<ObjectId> {
        self.roots_of([id]).into_iter().find(|root| !self.tasks[root].is_started())
    }

    pub(super) fn task_edges(&self, id: ObjectId) -> impl Iterator<Item = GraphEdge> {
        let (own, footprint) = (move || self.task_node_id(id), self.footprint(id));
        let edge = |from, to, kind| GraphEdge { from, to, kind };
        let order =
            self.tasks[&id].definition.parents().map(move |it| edge(self.task_node_id(it), own(), EdgeKind::Order));
        let reads = footprint.reads.into_iter().map(move |it| edge(self.node_id(it), own(), EdgeKind::Data));
        let writes = footprint.writes.into_iter().map(move |it| edge(own(), self.node_id(it), EdgeKind::Data));
        order.chain(reads).chain(writes)
    }

    pub(super) fn task_details(&self, name: &str) -> Result<NodeDetails> {
        let id = self.find_by_text(name, ObjectKind::Task)?;
        let task = &self.tasks[&id];
        let waiting = self.task_waits_for(id).map(|waiting| match waiting {
            Waiting::Lock(object) => format!("Another transaction has locked {}.", self.label(object)),
            Waiting::Warehouse(warehouse) => format!("Every slot of the warehouse {} is taken.", self.label(warehouse)),
        });
        Ok(NodeDetails {
            node: self.task_node(id),
            definition: self.entry(id).definition().unwrap_or_default(),
            place: self.place_of_name(id),
            columns: Vec::new(),
            reasons: reasons([
                (ReasonTopic::Schedule, Some(self.why_task_runs(id, task))),
                (ReasonTopic::Wait, waiting),
                (ReasonTopic::Action, self.why_task_failed(id, task)),
                (ReasonTopic::Mode, Some(how_it_is_billed(&task.definition))),
            ]),
            refreshes: Vec::new(),
            task_runs: self.task_runs(id).take(RECENT_RUNS).map(|run| self.describe_run(id, &run)).collect(),
            has_fault: self.faults.contains_key(&id),
        })
    }

    fn why_task_runs(&self, id: ObjectId, task: &Task) -> String {
        if !task.is_started() {
            let cause = match task.suspension {
                None => "A new task is suspended.".into(),
                Some((_, Suspension::ByUser)) => "It was suspended by hand.".into(),
                Some((_, Suspension::BecameRoot)) => "It was suspended when it lost its last predecessor.".into(),
                Some((_, Suspension::AfterFailures)) => {
                    format!("It was suspended after {} in a row.", count_of(task.failures, "failed run"))
                }
            };
            return format!("{cause} ALTER TASK {} RESUME starts it.", self.catalog.full_name(id));
        }
        if let Some(root) = self.suspended_root(id) {
            return format!("It is resumed, but its root {} is suspended. Resume the root last.", self.label(root));
        }
        let definition = &task.definition;
        let when = match (definition.finalizes, self.next_task_run(task)) {
            (Some(root), _) => {
                format!("It runs when the graph of {} has ended, in success or failure", self.label(root))
            }
            _ if definition.is_triggered() => {
                let interval = spell_duration(definition.trigger_interval());
                return format!("It runs when a stream that its WHEN names has data, at most once in {interval}.");
            }
            (_, Some(next)) => format!("Its schedule next comes due in {}", spell_duration(next - self.now)),
            _ if definition.is_root() => "Its schedule names a date that never comes".into(),
            _ => format!("It runs after each success of {}", self.labels(&definition.after)),
        };
        when + if definition.when.is_some() { ". It is skipped if its WHEN is false then." } else { "." }
    }

    fn why_task_failed(&self, id: ObjectId, task: &Task) -> Option<String> {
        let error = self.task_runs(id).find(|run| run.end.is_some())?.error?;
        let left = task.definition.failure_limit().filter(|_| task.is_started() && task.failures > 0);
        let warning =
            left.map(|limit| format!(" It is suspended after {}.", count_of(limit - task.failures, "more failure")));
        Some(format!("Its latest run failed: {}.{}", error.message.trim_end_matches('.'), warning.unwrap_or_default()))
    }

    pub(super) fn task_track(&self, id: ObjectId, window: &TimelineWindow) -> TaskTrack {
        let marks = self.task_runs(id).map(|run| TaskRunMark {
            start: run.start.unwrap_or(run.scheduled),
            end: run.end.unwrap_or(self.now),
            state: run.state,
            count: 1,
        });
        let mut marks = Vec::from_iter(marks.take_while(|it| it.end >= window.from).filter(|it| it.start <= window.to));
        marks.sort_by_key(|mark| mark.end);
        let runs = marks.chunk_by(|a, b| window.same_bucket(a.end, b.end)).filter_map(|bucket| {
            let mark = bucket.iter().max_by_key(|mark| notability(mark.state))?;
            Some(TaskRunMark { count: bucket.len() as u64, ..mark.clone() })
        });
        TaskTrack { name: self.catalog.full_name(id), runs: runs.collect() }
    }

    pub(super) fn task_report(&self, id: ObjectId) -> TaskReport {
        let task = &self.tasks[&id];
        let RunCounts { succeeded, failed, skipped } = task.history.counts(self.now);
        let credits = self.credits_of(id) + task.serverless_credits;
        let interval = task.definition.longest_interval(self.now).filter(|_| task.is_started());
        TaskReport { name: self.catalog.full_name(id), interval, succeeded, failed, skipped, credits }
    }
}

fn how_it_is_billed(definition: &Definition) -> String {
    match definition.warehouse() {
        Some(name) => format!("It runs on the warehouse {name}, which is billed from resuming to suspending."),
        None => "It is serverless, so it is billed only for the time that its statements take.".into(),
    }
}

fn notability(state: TaskRunState) -> u8 {
    match state {
        TaskRunState::Skipped => 0,
        TaskRunState::Scheduled | TaskRunState::Succeeded => 1,
        TaskRunState::Executing => 2,
        TaskRunState::Failed | TaskRunState::Cancelled => 3,
        TaskRunState::FailedAndAutoSuspended => 4,
    }
}
