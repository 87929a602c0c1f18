//! What a task remembers of its runs, for the next ones.

use std::rc::Rc;

use super::{GraphRun, Launch, Task, edit_task};
use crate::api::TaskRunState;
use crate::id::ObjectId;
use crate::objects::Objects;

const MAX_FAILED_RUNS: usize = 100;

impl Task {
    /// The graph run of this group, or else the latest, if it failed or was cancelled.
    pub fn failed_run(&self, group: Option<&str>) -> Option<&Rc<GraphRun>> {
        match group {
            Some(group) => self.failed_runs.iter().find(|graph| graph.attempt.group_id() == group),
            None => self.failed_runs.back().filter(|_| self.latest_failed),
        }
    }

    pub fn has_queued_launch(&self) -> bool {
        self.queued.is_some()
    }
}

/// It takes the place of any that waits already.
pub fn queue_launch(objects: &mut Objects, root: ObjectId, launch: Launch) {
    edit_task(objects, root, |task| task.queued = Some(launch));
}

pub fn take_queued_launch(objects: &mut Objects, root: ObjectId) -> Option<Launch> {
    objects.get_task_mut(root)?.queued.take()
}

pub fn note_work(objects: &mut Objects, id: ObjectId, work: lagline_cost::Work) {
    edit_task(objects, id, |task| task.latest_work = Some(work));
}

/// Gives whether the root has now failed too often.
pub fn count_failure(objects: &mut Objects, root: ObjectId) -> bool {
    let Some(task) = objects.get_task_mut(root).filter(|task| task.is_started()) else { return false };
    task.failures += 1;
    task.definition.failure_limit().is_some_and(|limit| task.failures >= limit)
}

pub fn note_graph_outcome(objects: &mut Objects, graph: GraphRun) {
    edit_task(objects, graph.attempt.root, |task| {
        let failed = graph.error().is_some();
        if !failed && graph.root().state() == Some(TaskRunState::Succeeded) {
            (task.failures, task.last_success) = (0, Some(graph.attempt.scheduled).max(task.last_success));
        }
        task.failed_runs.retain(|earlier| earlier.attempt.scheduled != graph.attempt.scheduled);
        task.latest_failed = failed;
        task.failed_runs.extend(failed.then(|| Rc::new(graph)));
        if task.failed_runs.len() > MAX_FAILED_RUNS {
            task.failed_runs.pop_front();
        }
    });
}
