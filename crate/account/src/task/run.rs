//! One run of one task: its WHEN, its session, its body, and its time limit.

use std::rc::Rc;

use lagline_engine::functions::{CastKind, cast};
use lagline_engine::{Batch, Code, DataType, Error, Result, Value, Volatility};
use lagline_planner::bind_row_expression;

use super::compute::Compute;
use super::graph_run::{Attempt, GraphRun};
use super::options::DEFAULT_TIMEOUT;
use super::{Definition, GraphRunId, Record};
use crate::Account;
use crate::agenda::Event;
use crate::api::TaskRunState;
use crate::catalog::ObjectId;
use crate::duration::SECOND;
use crate::freshness::Trail;
use crate::read::Reader;
use crate::run::{Flow, Frame, Outcome, Output, Run, RunId, Session};

const TIMED_OUT: Code = Code::new(630, "57014");

/// What a task's session knows about its run.
#[derive(Clone)]
pub struct TaskSession {
    pub id: ObjectId,

    pub trail: Trail,
    pub definition: Rc<Definition>,
    pub(super) attempt: Attempt,
    /// Their names and return values.
    pub(super) predecessors: Vec<(String, Option<Rc<str>>)>,
    pub(super) return_value: Option<Rc<str>>,
    pub(super) compute: Compute,
    /// An injected failure, and whether it has struck.
    fault: Option<(Error, bool)>,
}

/// The answer of a WHEN.
pub struct Verdict {
    pub holds: bool,
    /// Unless this is empty, the answer stays the same until one of these streams changes.
    pub depends_on: Vec<ObjectId>,
}

impl Account {
    /// Schedules a task of a graph run, or ends it at once if its WHEN is not met.
    pub(super) fn start_member(&mut self, graph_id: GraphRunId, id: ObjectId) {
        let graph = &self.graph_runs[&graph_id];
        let record = self.new_record(graph.members[&id].definition.clone(), graph.attempt.clone());
        let returned = |it: &ObjectId| {
            Some((self.catalog.get(*it)?.name().into(), graph.members.get(it)?.record.as_ref()?.return_value.clone()))
        };
        let session = self.task_session(id, &record, record.definition.after.iter().filter_map(returned).collect());
        match session.and_then(|session| Ok((self.weigh_condition(&record.definition, &session)?.holds, session))) {
            Ok((true, session)) => self.spawn(graph_id, id, record, session),
            Ok((false, _)) => self.end_member(graph_id, id, record.skipped()),
            Err(error) => self.end_member(graph_id, id, record.ended(self.now, TaskRunState::Failed, Some(error))),
        }
    }

    /// The account's defaults, the task's schema and the task's parameters.
    pub(super) fn task_session(
        &self,
        id: ObjectId,
        record: &Record,
        predecessors: Vec<(String, Option<Rc<str>>)>,
    ) -> Result<Session> {
        let mut session = Session::in_background(self.catalog.namespace_of(id), Rc::default());
        record.definition.configure(&mut session)?;
        session.warehouse = record.definition.warehouse().map(String::from);
        session.task = Some(Box::new(TaskSession {
            id,

            trail: Trail::default(),
            definition: record.definition.clone(),
            attempt: record.attempt.clone(),
            predecessors,
            return_value: None,
            compute: Compute::default(),
            fault: None,
        }));
        Ok(session)
    }

    pub(super) fn weigh_condition(&mut self, definition: &Definition, session: &Session) -> Result<Verdict> {
        let Some(when) = &definition.when else { return Ok(Verdict { holds: true, depends_on: Vec::new() }) };
        let mut reader = Reader::new(self, session);
        let condition = bind_row_expression(when, &when.source, &[], &session.namespace, &mut reader)?;
        let condition = cast(condition, DataType::Boolean, CastKind::Explicit)?;
        let holds = reader.evaluate_over(&condition, &Batch::new(Vec::new(), 1))?.value(0) == Value::Boolean(true);
        let effects = reader.effects;
        let is_steady = condition.volatility() == Volatility::Immutable && !effects.reads_task_run;
        self.note_empty_streams(&effects.found_empty);
        self.move_offsets(effects.found_empty);
        Ok(Verdict { holds, depends_on: if is_steady { effects.polled } else { Vec::new() } })
    }

    fn spawn(&mut self, graph_id: GraphRunId, id: ObjectId, record: Record, mut session: Session) {
        let mishap = self.take_mishap(id);
        if let Some(task) = &mut session.task {
            task.fault = mishap.error.map(|error| (error, false));
            task.compute.delay = mishap.delay;
        }
        let mut run = Run::new(self.sessions.next_task_id(), session);
        self.wake(run.id, self.now + self.assumptions.task_start_ms as i64);
        run.push(Frame::Task(graph_id));
        self.edit_member(graph_id, id, |member| (member.record, member.run) = (Some(record), Some(run.id)));
        self.sessions.put(run);
    }

    /// The bottom frame of a task's run: woken, it calls the body; given the body's outcome, it ends the run.
    pub(crate) fn continue_task(&mut self, run: &mut Run, graph_id: GraphRunId, outcome: Outcome) -> Result<Flow> {
        let task = run.session.task.as_deref_mut().ok_or_else(|| Error::internal("A task's run lost its session."))?;
        let (id, body, now) = (task.id, task.definition.body.clone(), self.now);
        let Some(outcome) = outcome.transpose() else {
            task.trail.began = now;
            let graph = &self.graph_runs[&graph_id];
            let deadline = if graph.cancelled { now } else { self.time_limit(graph, id).0 };
            self.agenda.book(Event::StopTask(run.id), deadline);
            let query_id = self.journal.next_query_id();
            self.edit_member(graph_id, id, |member| member.record.iter_mut().for_each(|it| it.begin(now, query_id)));
            return Ok(Flow::Call(Frame::Task(graph_id), body));
        };
        if let (Ok(output), delay @ 1..) = (&outcome, std::mem::take(&mut task.compute.delay)) {
            // No statement took the injected delay, so the run ends with it.
            run.push(Frame::Task(graph_id));
            return Ok(self.sleep(run, now + delay, output.clone()));
        }
        self.end_task_run(run, graph_id, outcome.err());
        Ok(Flow::Done(Output::default()))
    }

    fn end_task_run(&mut self, run: &mut Run, graph_id: GraphRunId, error: Option<Error>) {
        self.agenda.cancel(Event::StopTask(run.id));
        self.roll_back(run);
        let Some(task) = run.session.task.take() else { return };
        self.drop_temporaries(&mut run.session);
        self.edit_task(task.id, |it| it.heaviest_work = Some(task.compute.heaviest_work));

        let graph = &self.graph_runs[&graph_id];
        let Some(record) = graph.members[&task.id].record.clone() else { return };
        let error = error.or(task.fault.map(|(error, _)| error));
        let state = match error {
            Some(_) if graph.cancelled => TaskRunState::Cancelled,
            Some(_) => TaskRunState::Failed,
            None => TaskRunState::Succeeded,
        };
        let record = Record { return_value: task.return_value, ..record.ended(self.now, state, error) };
        self.end_member(graph_id, task.id, record);
        self.advance_graph_run(graph_id);
    }

    /// An injected failure strikes at the run's first commit, when the work is done and there is most to lose.
    pub(crate) fn spring_fault(&self, run: &mut Run) -> Result<()> {
        match run.session.task.as_mut().and_then(|task| task.fault.as_mut()) {
            Some((error, struck @ false)) => {
                *struck = true;
                Err(error.clone())
            }
            _ => Ok(()),
        }
    }

    /// Ends a run that was cancelled or has had its time.
    pub(crate) fn stop_task_run(&mut self, run: RunId) {
        let reason = |graph: &GraphRun| {
            let (&id, _) = graph.members.iter().find(|(_, member)| member.run == Some(run))?;
            let seconds = self.time_limit(graph, id).1 / SECOND;
            let message = format!(
                "Statement reached its statement or warehouse timeout of {seconds} second(s) and was canceled."
            );
            Some(if graph.cancelled { crate::run::cancelled() } else { Error::coded(TIMED_OUT, message) })
        };
        if let Some(error) = self.graph_runs.values().find_map(reason) {
            self.abort_run(run, error);
        }
    }

    /// Cancels the graph runs in which a task is running. It goes through the agenda, since a task may cancel itself.
    pub(super) fn cancel_task_runs(&mut self, id: ObjectId) {
        let is_running = |graph: &&mut GraphRun| {
            graph.attempt.root == id || graph.members.get(&id).is_some_and(|it| it.run.is_some())
        };
        for graph in self.graph_runs.values_mut().filter(is_running) {
            graph.cancelled = true;
            for run in graph.members.values().filter_map(|member| member.run) {
                self.agenda.book(Event::StopTask(run), self.now);
            }
        }
    }

    /// When a task that starts now must end, and the limit behind that. The root's limit covers the whole graph, and
    /// a child's own overrides it. The statement timeout of its warehouse applies too.
    fn time_limit(&self, graph: &GraphRun, id: ObjectId) -> (i64, i64) {
        let (definition, root) = (&graph.members[&id].definition, graph.root());
        let (start, limit) = match (definition.timeout(), root.definition.timeout()) {
            (None, Some(limit)) => {
                (root.record.as_ref().and_then(|it| it.start).unwrap_or(self.now).max(graph.began), limit)
            }
            (own, _) => (self.now, own.unwrap_or(DEFAULT_TIMEOUT)),
        };
        let warehouse = definition.warehouse().and_then(|name| self.find_warehouse(name));
        match warehouse.map(|it| self.warehouse_config(it).timeout).filter(|&timeout| timeout < limit) {
            Some(timeout) => (self.now + timeout, timeout),
            None => (self.now.max(start + limit), limit),
        }
    }
}
