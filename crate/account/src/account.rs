//! The account's state, and the loop that moves its clock from event to event.

use std::collections::BTreeMap;

use lagline_engine::{Error, Result};

use crate::agenda::{Agenda, Event};
use crate::api::{
    AccountOptions, Action, Activity, Bind, Description, Fault, Progress, SessionState, SessionStatus, StatementResult,
};
use crate::catalog::{Catalog, ObjectId};
use crate::ddl::{Sequence, View};
use crate::dynamic::{DynamicTable, Scheduler};
use crate::feed::Feeds;
use crate::freshness::Ledger;
use crate::ingest::Ingestion;
use crate::journal::Journal;
use crate::model::Assumptions;
use crate::pace::{MAX_EVENTS, Pace};
use crate::routine::{Handlers, Routine};
use crate::run::{Run, RunId, Session, Sessions};
use crate::stream::Stream;
use crate::table::Table;
use crate::task::{GraphRun, GraphRunId, ServerlessBill, Task};
use crate::transaction::Locks;
use crate::warehouse::Warehouse;

/// The clock stays between 1970 and the year 9000, so that dates reckoned from it stay in range.
const CLOCK_RANGE: std::ops::RangeInclusive<i64> = 0..=221_845_392_000_000;

/// A clone is a checkpoint: it shares the rows, and leaves operator state and indexes behind.
#[derive(Clone)]
pub struct Account {
    pub(crate) seed: u64,
    pub(crate) start: i64,
    pub(crate) now: i64,
    pub(crate) assumptions: Assumptions,
    pub(crate) agenda: Agenda,
    pub(crate) journal: Journal,
    pub(crate) ledger: Ledger,
    pub(crate) sessions: Sessions,
    pub(crate) graph_runs: BTreeMap<GraphRunId, GraphRun>,
    /// Those that have ended, until the run that awaits each goes on.
    pub(crate) awaited_graph_runs: BTreeMap<RunId, GraphRun>,
    pub(crate) locks: Locks,

    pub(crate) serverless_bill: ServerlessBill,
    pub(crate) scheduler: Scheduler,
    pub(crate) handlers: Handlers,
    /// That of the latest action, unless it took no time or has been given up.
    pub(crate) goal: Option<Goal>,
    pub(crate) pace: Pace,

    pub(crate) catalog: Catalog,
    // What each kind of object holds. A dropped object stays until it can no longer be undropped.
    /// The rows of plain, external and dynamic tables.
    pub(crate) tables: BTreeMap<ObjectId, Table>,
    pub(crate) dynamic_tables: BTreeMap<ObjectId, DynamicTable>,
    pub(crate) views: BTreeMap<ObjectId, View>,
    pub(crate) routines: BTreeMap<ObjectId, Routine>,
    pub(crate) streams: BTreeMap<ObjectId, Stream>,
    pub(crate) tasks: BTreeMap<ObjectId, Task>,
    pub(crate) sequences: BTreeMap<ObjectId, Sequence>,
    pub(crate) warehouses: BTreeMap<ObjectId, Warehouse>,
    pub(crate) feeds: Feeds,
    pub(crate) ingestion: Ingestion,
    pub(crate) faults: BTreeMap<ObjectId, Fault>,
    /// When old versions and dropped objects were last let go.
    pub(crate) swept_at: i64,
    /// The bytes stored since there was last seen to be room.
    pub(crate) unweighed_bytes: u64,
}

/// What an action moves the clock for.
#[derive(Clone)]
pub(crate) enum Goal {
    Time(i64),
    /// The end of a session's script. Cancelling the action cancels that.
    Script(RunId),
    /// The end of any of these sessions' scripts, by the horizon.
    AnyOf {
        sessions: Vec<RunId>,
        horizon: i64,
    },
    /// None of them could end in time.
    Missed,
}

impl Goal {
    fn sessions(&self) -> &[RunId] {
        match self {
            Goal::Script(session) => std::slice::from_ref(session),
            Goal::AnyOf { sessions, .. } => sessions,
            Goal::Time(_) | Goal::Missed => &[],
        }
    }

    /// The clock may not pass it.
    fn horizon(&self) -> i64 {
        match *self {
            Goal::Time(horizon) | Goal::AnyOf { horizon, .. } => horizon,
            Goal::Script(_) | Goal::Missed => *CLOCK_RANGE.end(),
        }
    }
}

impl Account {
    pub fn new(AccountOptions { seed, start }: AccountOptions) -> Result<Account> {
        check_clock(start)?;
        let mut account = Account {
            seed,
            start,
            now: start,
            assumptions: Assumptions::default(),
            agenda: Agenda::default(),
            journal: Journal::new(start),
            ledger: Ledger::default(),
            sessions: Sessions::new(Session::default()),
            graph_runs: BTreeMap::new(),
            awaited_graph_runs: BTreeMap::new(),
            locks: Locks::default(),

            serverless_bill: ServerlessBill::default(),
            scheduler: Scheduler::default(),
            handlers: Handlers::default(),
            goal: None,
            pace: Pace::new(start),
            catalog: Catalog::default(),
            tables: BTreeMap::new(),
            dynamic_tables: BTreeMap::new(),
            views: BTreeMap::new(),
            routines: BTreeMap::new(),
            streams: BTreeMap::new(),
            tasks: BTreeMap::new(),
            sequences: BTreeMap::new(),
            warehouses: BTreeMap::new(),
            feeds: Feeds::default(),
            ingestion: Ingestion::default(),
            faults: BTreeMap::new(),
            swept_at: start,
            unweighed_bytes: 0,
        };
        account.add_first_objects();
        account.sessions = Sessions::new(account.new_session());
        Ok(account)
    }

    pub fn now(&self) -> i64 {
        self.now
    }

    /// Begins an action, which [`Account::step`] carries out.
    pub fn start(&mut self, action: Action) -> Result<()> {
        self.begin_action()?;
        match action {
            Action::Execute { sql, continue_on_error, session, binds } => {
                let id = self.idle_session(session.unwrap_or(0))?;
                self.start_script(id, sql, continue_on_error, &binds.unwrap_or_default())?;
                self.goal = Some(Goal::Script(id));
            }
            Action::OpenSession { session } => self.sessions.open(session, self.new_session())?,
            Action::CloseSession { session } => self.close_session(not_default(session, "closed")?)?,
            Action::Submit { session, sql, continue_on_error, binds } => {
                let id = self.idle_session(not_default(session, "left running")?)?;
                self.start_script(id, sql, continue_on_error, &binds.unwrap_or_default())?;
            }
            Action::Wait { sessions, horizon } => self.start_waiting(&sessions, horizon)?,
            Action::CancelStatement { session } => {
                self.abort_run(self.sessions.find(session)?.id, crate::run::cancelled())
            }
            Action::Advance { millis } => self.goal = Some(Goal::Time(self.time_after(millis)?)),
            Action::Assume(overrides) => {
                self.assumptions = self.assumptions.overridden(&overrides)?;
                self.reconfigure_warehouses();
                self.reschedule_all();
            }
            Action::Inject { name, fault } => self.inject(&name, fault)?,
            Action::Feed { table, settings } => self.feed_by_host(&table, settings)?,
            Action::PauseFeeds(paused) => self.pause_feeds(paused),
            Action::Put { location, content } => self.put_file(&location, content)?,
            Action::OpenChannel { table, channel } => self.open_channel(&table, &channel)?,
        }
        Ok(())
    }

    /// Handles at most `budget` events of the current action.
    pub fn step(&mut self, budget: u32) -> Progress {
        for _ in 0..budget {
            if self.is_idle() || self.handler_request().is_some() {
                break;
            }
            // The host checks the pace of an advance, since in a replay one stands for many.
            if let Some(session) = self.first_awaited()
                && let Err(error) = self.check_pace(MAX_EVENTS)
            {
                self.abort_run(session, error);
                continue;
            }
            self.handle_next_event();
        }
        match self.handler_request() {
            Some(_) => Progress::Asking,
            None if matches!(self.goal, Some(Goal::Missed)) => Progress::Blocked,
            None if self.is_idle() => Progress::Done,
            None => Progress::Running,
        }
    }

    /// Ends the current action where it stands. What has committed stays.
    pub fn cancel(&mut self) {
        let script = match self.goal.take() {
            Some(Goal::Script(session)) => Some(session),
            _ => None,
        };
        for run in self.handlers.withdraw().into_iter().chain(script) {
            self.abort_run(run, crate::run::cancelled());
        }
    }

    /// The outcomes of the default session's statements that have ended since the last call.
    pub fn take_results(&mut self) -> Vec<StatementResult> {
        self.take_results_of(0).unwrap_or_default()
    }

    pub fn take_results_of(&mut self, session: u32) -> Result<Vec<StatementResult>> {
        let id = self.sessions.find(session)?.id;
        Ok(self.sessions.get_mut(id).map(|run| std::mem::take(&mut run.results)).unwrap_or_default())
    }

    /// Those that the host has open, the default one first.
    pub fn session_statuses(&self) -> Vec<SessionStatus> {
        self.sessions.iter().filter_map(|run| self.session_status(run.id.host_number()?).ok()).collect()
    }

    pub fn session_status(&self, session: u32) -> Result<SessionStatus> {
        let run = self.sessions.find(session)?;
        let awaited = self.locks.awaited_by(run.id);
        Ok(SessionStatus {
            session,
            state: match awaited {
                Some(_) => SessionState::Blocked,
                None if run.is_idle() => SessionState::Idle,
                None => SessionState::Running,
            },
            waiting_for: awaited.map(|id| self.catalog.full_name(id)),
            in_transaction: run.session.scopes.current().is_some(),
            database: run.session.namespace.database.clone(),
            schema: run.session.namespace.schema.clone(),
            warehouse: run.session.warehouse.clone(),
        })
    }

    /// The columns that a statement would answer with in an idle session. It changes nothing.
    pub fn describe(&self, session: u32, sql: &str, binds: &[Bind]) -> Result<Description> {
        self.idle_session(session)?;
        self.describe_statement(&self.sessions.find(session)?.session, sql, binds)
    }

    fn idle_session(&self, number: u32) -> Result<RunId> {
        let run = self.sessions.find(number)?;
        if !run.is_idle() {
            let error = Error::usage(format!("Session {number} is still running a statement."));
            return Err(error.with_hint("Wait for it, cancel it, or use another session."));
        }
        Ok(run.id)
    }

    fn close_session(&mut self, number: u32) -> Result<()> {
        let id = self.sessions.find(number)?.id;
        self.abort_run(id, crate::run::cancelled());
        if let Some(mut run) = self.sessions.take(id) {
            self.roll_back(&mut run);
            if let Some(&dropped) = self.drop_temporaries(&mut run.session).last() {
                self.follow_definition(dropped, "DROP");
            }
        }
        Ok(())
    }

    fn start_waiting(&mut self, numbers: &[u32], horizon: Option<i64>) -> Result<()> {
        if numbers.is_empty() {
            return Err(Error::usage("Name at least one session to wait for."));
        }
        let sessions = numbers.iter().map(|&number| Ok(self.sessions.find(number)?.id)).collect::<Result<_>>()?;
        let horizon = horizon.unwrap_or(i64::MAX).clamp(self.now, *CLOCK_RANGE.end());
        self.goal = Some(Goal::AnyOf { sessions, horizon });
        Ok(())
    }

    /// What has happened since the last call.
    pub fn take_activity(&mut self) -> Activity {
        self.journal.take_activity(self.now)
    }

    fn is_idle(&self) -> bool {
        match &self.goal {
            None | Some(Goal::Missed) => true,
            Some(goal) => goal.sessions().iter().any(|&id| self.sessions.get(id).is_none_or(Run::is_idle)),
        }
    }

    /// Of the sessions that the action waits for, the one that is woken first.
    fn first_awaited(&self) -> Option<RunId> {
        let woken_at = |id: &RunId| self.agenda.time_of(Event::Run(*id)).unwrap_or(i64::MAX);
        match self.goal.as_ref()?.sessions() {
            [only] => Some(*only),
            several => several.iter().copied().min_by_key(woken_at),
        }
    }

    /// As far as the action is known to go.
    pub(crate) fn expected_end(&self) -> i64 {
        let woken_at = self.first_awaited().and_then(|id| self.agenda.time_of(Event::Run(id)));
        match &self.goal {
            Some(Goal::Time(end)) => *end,
            Some(goal) => woken_at.unwrap_or(self.now).min(goal.horizon()),
            None => self.now,
        }
    }

    /// The bound on work holds for each statement that the action waits for.
    pub(crate) fn restart_count_for(&mut self, session: RunId) {
        if self.goal.as_ref().is_some_and(|goal| goal.sessions().contains(&session)) {
            self.pace = Pace::new(self.now);
        }
    }

    pub(crate) fn begin_action(&mut self) -> Result<()> {
        if !self.is_idle() {
            return Err(Error::internal("An action was started before the last one ended."));
        }
        (self.goal, self.pace) = (None, Pace::new(self.now));
        Ok(())
    }

    /// The user's session, except while one of its statements is being carried out.
    pub(crate) fn session(&self) -> &Session {
        self.sessions.default_session()
    }

    pub(crate) fn time_after(&self, millis: i64) -> Result<i64> {
        if millis < 0 {
            return Err(Error::usage("The clock cannot move backwards."));
        }
        check_clock(self.now.saturating_add(millis))
    }

    pub(crate) fn next_event_time(&self) -> Option<i64> {
        self.agenda.next_time().into_iter().chain(self.scheduler.next_tick).min()
    }

    fn handle_next_event(&mut self) {
        let limit = self.goal.as_ref().map_or(self.now, Goal::horizon);
        let Some(time) = self.next_event_time().filter(|&time| time <= limit) else {
            return match self.goal.take() {
                Some(Goal::Time(end)) => self.now = end,
                Some(Goal::Script(session)) => {
                    self.abort_run(session, Error::limit("The statement waits for something that never comes."))
                }
                Some(Goal::AnyOf { .. } | Goal::Missed) => self.goal = Some(Goal::Missed),
                None => {}
            };
        };
        self.now = time;
        // A tick comes after the other events of its instant, however it came to be planned.
        let booked = self.agenda.next_time();
        if booked != Some(time) {
            self.tick(booked.map_or(limit, |booked| booked.min(limit)));
            return self.pace.count(None);
        }
        let event = self.agenda.pop();
        match event {
            Some(Event::Run(run)) => self.continue_run(run),
            Some(Event::Refresh(table)) => self.continue_refresh(table),
            Some(Event::Feed(feed)) => self.deliver_feed(feed),
            Some(Event::Task(root)) => self.tick_task(root),
            Some(Event::StopTask(run)) => self.stop_task_run(run),
            Some(Event::Channels(table)) => self.flush_channels(table),
            Some(Event::AutoSuspend(warehouse)) => self.suspend_warehouse(warehouse),
            None => {}
        }
        self.pace.count(event);
    }
}

fn check_clock(time: i64) -> Result<i64> {
    if CLOCK_RANGE.contains(&time) { Ok(time) } else { Err(Error::limit("The clock runs from 1970 to the year 9000.")) }
}

fn not_default(session: u32, verb: &str) -> Result<u32> {
    if session == 0 { Err(Error::usage(format!("The default session cannot be {verb}."))) } else { Ok(session) }
}
