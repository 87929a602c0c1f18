//! The account's state, and the loop that moves its clock from event to event.

use std::collections::BTreeMap;

use lagline_engine::{Error, Result};

use crate::agenda::{Agenda, Event};
use crate::api::{AccountOptions, Action, Activity, Fault, Progress, StatementResult};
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
use crate::run::{Run, RunId, Session};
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
    pub(crate) runs: BTreeMap<RunId, Run>,
    pub(crate) runs_started: u64,
    pub(crate) graph_runs: BTreeMap<GraphRunId, GraphRun>,
    /// Those that have ended, until the run that awaits each goes on.
    pub(crate) awaited_graph_runs: BTreeMap<RunId, GraphRun>,
    pub(crate) locks: Locks,
    pub(crate) transactions_begun: u64,
    pub(crate) serverless_bill: ServerlessBill,
    pub(crate) scheduler: Scheduler,
    pub(crate) handlers: Handlers,
    /// Where the current advance ends.
    pub(crate) advancing_to: Option<i64>,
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
            runs: BTreeMap::new(),
            runs_started: 0,
            graph_runs: BTreeMap::new(),
            awaited_graph_runs: BTreeMap::new(),
            locks: Locks::default(),
            transactions_begun: 0,
            serverless_bill: ServerlessBill::default(),
            scheduler: Scheduler::default(),
            handlers: Handlers::default(),
            advancing_to: None,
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
        let session = account.open_first_session();
        account.runs.insert(RunId::USER, Run::new(RunId::USER, session));
        Ok(account)
    }

    pub fn now(&self) -> i64 {
        self.now
    }

    /// Begins an action, which [`Account::step`] carries out.
    pub fn start(&mut self, action: Action) -> Result<()> {
        self.check_idle()?;
        self.pace = Pace::new(self.now);
        match action {
            Action::Execute { sql, continue_on_error } => self.start_script(sql, continue_on_error)?,
            Action::Advance { millis } => self.advancing_to = Some(self.time_after(millis)?),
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
            if self.advancing_to.is_none()
                && let Err(error) = self.check_pace(MAX_EVENTS)
            {
                self.abort_run(RunId::USER, error);
                continue;
            }
            self.handle_next_event();
        }
        match self.handler_request() {
            Some(_) => Progress::Asking,
            None if self.is_idle() => Progress::Done,
            None => Progress::Running,
        }
    }

    /// Ends the current action where it stands. What has committed stays.
    pub fn cancel(&mut self) {
        self.advancing_to = None;
        for run in self.handlers.withdraw().into_iter().chain([RunId::USER]) {
            self.abort_run(run, crate::run::cancelled());
        }
    }

    /// The outcomes of the statements that have ended since the last call.
    pub fn take_results(&mut self) -> Vec<StatementResult> {
        std::mem::take(&mut self.journal.results)
    }

    /// What has happened since the last call.
    pub fn take_activity(&mut self) -> Activity {
        self.journal.take_activity(self.now)
    }

    fn is_idle(&self) -> bool {
        self.advancing_to.is_none() && self.runs[&RunId::USER].is_idle()
    }

    pub(crate) fn check_idle(&self) -> Result<()> {
        if self.is_idle() { Ok(()) } else { Err(Error::internal("An action was started before the last one ended.")) }
    }

    /// The user's session, except while one of its statements is being carried out.
    pub(crate) fn session(&self) -> &Session {
        &self.runs[&RunId::USER].session
    }

    pub(crate) fn time_after(&self, millis: i64) -> Result<i64> {
        if millis < 0 {
            return Err(Error::snowflake("The clock cannot move backwards."));
        }
        check_clock(self.now.saturating_add(millis))
    }

    pub(crate) fn next_event_time(&self) -> Option<i64> {
        self.agenda.next_time().into_iter().chain(self.scheduler.next_tick).min()
    }

    fn handle_next_event(&mut self) {
        let limit = self.advancing_to.unwrap_or(*CLOCK_RANGE.end());
        let Some(time) = self.next_event_time().filter(|&time| time <= limit) else {
            return match self.advancing_to.take() {
                Some(end) => self.now = end,
                None => {
                    self.abort_run(RunId::USER, Error::limit("The statement waits for something that never comes."))
                }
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
