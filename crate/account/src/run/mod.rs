//! Whatever runs statements, as plain data with an explicit stack, so that runs can wait, interleave and be cancelled.

mod bind;
mod call;
mod describe;
mod output;
mod script;
mod session;
mod sessions;
mod statement;

use std::rc::Rc;

use lagline_engine::{Error, Result, Span};
use lagline_syntax::Statement;

pub use bind::bound_values;
pub use output::{Listing, Output, time};
pub use script::{check_length, locate_all, statement_spans};
pub use session::{LOCK_TIMEOUT, ROLE, SWITCHES, Session, USER};
pub use sessions::Sessions;
pub use statement::{Accessed, Started};

use crate::Account;
use crate::agenda::Event;
use crate::api::{HandlerReply, NoticeKind, StatementResult};
use crate::catalog::ObjectId;
use crate::ddl::PendingTable;
use crate::dynamic::AwaitedRefresh;
use crate::routine::{HostedCall, Question};
use crate::scripting::{Interpreter, Invocation};
use crate::table::{PendingWrite, Write};
use crate::task::GraphRunId;

/// The host numbers its own sessions. Those of tasks' runs come after them all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RunId(u64);

impl RunId {
    /// The default session. It lasts as long as the account, and is idle between actions.
    pub const USER: RunId = RunId(0);
    /// A reader that sees no temporary object.
    pub const NOBODY: RunId = RunId(u64::MAX);

    pub fn of_host(number: u32) -> RunId {
        RunId(number.into())
    }

    /// `serial` counts from 1.
    pub fn of_task(serial: u64) -> RunId {
        RunId(u64::from(u32::MAX) + serial)
    }

    pub fn host_number(self) -> Option<u32> {
        self.0.try_into().ok()
    }

    pub fn is_hosts(self) -> bool {
        self.host_number().is_some()
    }
}

#[derive(Clone)]
pub struct Run {
    pub id: RunId,
    pub session: Session,
    /// The outcomes of its script's statements, until the host takes them.
    pub results: Vec<StatementResult>,
    /// The notices of the statement under way.
    pub notes: Vec<Note>,
    /// The statements under way, outermost first. Each has a [`Frame::Statement`] on the stack.
    pub statements: Vec<Started>,
    /// Set while [`Account::abort_run`] unwinds it.
    pub is_aborting: bool,
    /// What its latest read needed from a function's handler.
    pub question: Option<Question>,
    /// What a procedure's handler has just replied.
    pub reply: Option<HandlerReply>,
    frames: Vec<Frame>,
    /// The statement that the top frame has called and that has yet to start.
    called: Option<Rc<Statement>>,
}

/// A notice whose place is still in bytes.
#[derive(Clone)]
pub struct Note {
    pub kind: NoticeKind,
    pub message: String,
    pub span: Span,
    pub object: Option<ObjectId>,
}

impl Note {
    pub fn unenforced(what: &str, span: Span) -> Note {
        let message = format!("{what} is accepted, but has no effect here.");
        Note { kind: NoticeKind::Unenforced, message, span, object: None }
    }
}

/// Something unfinished, which goes on when the run is woken or when what it called has ended.
#[derive(Clone)]
pub enum Frame {
    Script(script::Script),
    /// Logs a statement when it ends.
    Statement,
    Chain(statement::Chain),
    /// Gives this output when woken.
    Sleep(Output),
    Write(PendingWrite),
    NewTable(Box<PendingTable>),
    /// Commits the open transaction when woken.
    Commit,
    Refresh(AwaitedRefresh),
    Invocation(Box<Invocation>),
    Interpreter(Interpreter),
    Hosted(HostedCall),
    /// Starts a statement again, once a function's handler has answered.
    Retry(Rc<Statement>),
    /// Tries the statement again, now that it may have a warehouse slot or a lock.
    Attempt,
    /// The bottom frame of a task's run.
    Task(GraphRunId),
    /// EXECUTE TASK ... AWAIT.
    AwaitedTask,
}

/// What a frame goes on with: nothing after a wait, or the outcome of what it called. An error in place of nothing
/// means that the run is being aborted, and the frame should undo what it began.
pub type Outcome = Result<Option<Output>>;

/// What a statement or a frame does next.
pub enum Flow {
    Done(Output),
    /// Runs a statement, and gives its outcome to the frame.
    Call(Frame, Rc<Statement>),
    /// Goes on when the run is woken, which the caller has arranged.
    Wait(Frame),
}

impl Run {
    pub fn new(id: RunId, mut session: Session) -> Run {
        session.owner = id;
        Run {
            id,
            session,
            results: Vec::new(),
            notes: Vec::new(),
            statements: Vec::new(),
            is_aborting: false,
            question: None,
            reply: None,
            frames: Vec::new(),
            called: None,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.frames.is_empty()
    }

    /// Those of the statement under way, which has done its work and has yet to end.
    pub fn pending_writes(&mut self) -> &mut [Write] {
        match self.frames.last_mut() {
            Some(Frame::Write(pending)) => &mut pending.writes,
            _ => &mut [],
        }
    }

    /// Makes a frame the receiver of whatever flow is returned next.
    pub fn push(&mut self, frame: Frame) {
        self.frames.push(frame);
    }

    pub fn note(&mut self, kind: NoticeKind, message: String, span: Span, object: Option<ObjectId>) {
        self.notes.push(Note { kind, message, span, object });
    }
}

impl Account {
    pub(crate) fn wake(&mut self, run: RunId, time: i64) {
        self.agenda.book(Event::Run(run), time);
    }

    pub(crate) fn sleep(&mut self, run: &Run, until: i64, output: Output) -> Flow {
        self.wake(run.id, until);
        Flow::Wait(Frame::Sleep(output))
    }

    /// Lends out a run, so that it and the account can both be changed. A task's run that has ended is let go.
    pub(crate) fn with_run<T>(&mut self, id: RunId, act: impl FnOnce(&mut Account, &mut Run) -> T) -> Option<T> {
        let mut run = self.sessions.take(id)?;
        let result = act(self, &mut run);
        self.sessions.put(run);
        Some(result)
    }

    /// Takes a run as far as the start of its next statement, or its next wait.
    pub(crate) fn continue_run(&mut self, id: RunId) {
        self.with_run(id, |account, run| {
            let flow = match run.called.take() {
                Some(statement) => account.start_statement(run, &statement),
                None => account.resume(run, Ok(None)),
            };
            account.follow(run, flow);
        });
    }

    /// Hands each outcome down the stack, until a frame calls or waits.
    pub(crate) fn follow(&mut self, run: &mut Run, mut flow: Result<Flow>) {
        loop {
            let outcome = match flow {
                Ok(Flow::Wait(frame)) => return run.frames.push(frame),
                Ok(Flow::Call(frame, statement)) => {
                    run.frames.push(frame);
                    run.called = Some(statement);
                    return self.wake(run.id, self.now);
                }
                Ok(Flow::Done(output)) => Ok(Some(output)),
                Err(error) => Err(error),
            };
            if run.is_idle() {
                return;
            }
            flow = self.resume(run, outcome);
        }
    }

    /// Fails every frame of a run, innermost first, without letting any go on.
    pub(crate) fn abort_run(&mut self, id: RunId, error: Error) {
        self.with_run(id, |account, run| {
            (run.called, run.is_aborting) = (None, true);
            while !run.is_idle() {
                let _ = account.resume(run, Err(error.clone()));
            }
            (run.question, run.is_aborting) = (None, false);
        });
        self.agenda.cancel(Event::Run(id));
    }

    fn resume(&mut self, run: &mut Run, outcome: Outcome) -> Result<Flow> {
        match run.frames.pop() {
            Some(Frame::Script(script)) => {
                self.restart_count_for(run.id);
                Ok(self.continue_script(run, script, outcome))
            }
            Some(Frame::Statement) => self.end_statement(run, outcome),
            Some(Frame::Chain(chain)) => chain.resume(run, outcome),
            Some(Frame::Sleep(output)) => outcome.map(|_| Flow::Done(output)),
            Some(Frame::Write(write)) => outcome.and_then(|_| self.end_write(run, write)),
            Some(Frame::NewTable(table)) => outcome.and_then(|_| self.end_table_creation(run, *table)),
            Some(Frame::Commit) => {
                outcome.and_then(|_| self.commit_transaction(run)).and_then(|()| Output::succeeded()).map(Flow::Done)
            }
            Some(Frame::Attempt) => outcome.and_then(|_| self.attempt_statement(run)),
            Some(Frame::Task(graph)) => self.continue_task(run, graph, outcome),
            Some(Frame::AwaitedTask) => self.end_awaited_task(run, outcome),
            Some(Frame::Refresh(awaited)) => self.end_awaited_refresh(run, awaited, outcome),
            Some(Frame::Invocation(invocation)) => self.leave_invocation(run, *invocation, outcome),
            Some(Frame::Interpreter(interpreter)) => interpreter.resume(self, run, outcome),
            Some(Frame::Hosted(hosted)) => self.continue_hosted_call(run, hosted, outcome),
            Some(Frame::Retry(statement)) => outcome.and_then(|_| self.start_statement(run, &statement)),
            None => Err(Error::internal("An idle run was woken.")),
        }
    }
}

pub fn cancelled() -> Error {
    Error::coded(lagline_engine::Code::new(604, "57014"), "SQL execution canceled")
}
