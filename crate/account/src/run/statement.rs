//! The start and end of every statement, and which module carries out which kind.

use std::collections::BTreeSet;
use std::rc::Rc;

use lagline_engine::{Error, Result, Span};
use lagline_planner::{place, plan_query};
use lagline_syntax::{Identifier, Query, Statement, StatementKind};

use super::{Flow, Frame, Listing, Note, Outcome, Output, Run};
use crate::Account;
use crate::catalog::ObjectId;
use crate::ingest::LoadEffect;
use crate::journal::{LoggedStatement, QueryId};
use crate::stream::Offsets;

/// A statement under way.
#[derive(Clone)]
pub struct Started {
    pub statement: Rc<Statement>,
    pub id: QueryId,
    pub start: i64,
    pub accessed: Accessed,
    /// The row operations of its queries, from which the model gives a duration.
    pub work: f64,
    /// The streams that its commit will consume.
    pub consumed: Offsets,
    /// What it does to a table's memory of loaded files.
    pub loads: Vec<LoadEffect>,
    /// Where its notices begin among the run's.
    pub first_note: usize,
    /// What it has made on first mention itself, rather than through a statement within it.
    pub mentioned: Vec<ObjectId>,
    /// What it has spent of the bound on scripts. Only the outermost statement counts.
    pub cost: u32,
}

/// The objects that a statement touched.
#[derive(Clone, Default)]
pub struct Accessed {
    /// Those that it names in FROM.
    pub direct: BTreeSet<ObjectId>,
    /// The tables under them.
    pub base: BTreeSet<ObjectId>,
    pub written: BTreeSet<ObjectId>,
    /// The subject of a DDL statement, and the verb.
    pub defined: Option<(ObjectId, &'static str)>,
}

impl Run {
    /// The streams that the statement under way has read in order to write, and how far.
    pub fn take_consumed(&mut self) -> Offsets {
        self.statements.last_mut().map(|started| std::mem::take(&mut started.consumed)).unwrap_or_default()
    }

    pub fn on_commit(&mut self, effect: LoadEffect) {
        if let Some(started) = self.statements.last_mut() {
            started.loads.push(effect);
        }
    }

    pub fn take_loads(&mut self) -> Vec<LoadEffect> {
        self.statements.last_mut().map(|started| std::mem::take(&mut started.loads)).unwrap_or_default()
    }

    /// Adds to the record of what the statement under way has touched.
    pub fn access(&mut self, add: impl FnOnce(&mut Accessed)) {
        if let Some(started) = self.statements.last_mut() {
            add(&mut started.accessed);
        }
    }
}

impl Account {
    pub(super) fn start_statement(&mut self, run: &mut Run, statement: &Rc<Statement>) -> Result<Flow> {
        run.frames.push(Frame::Statement);
        run.statements.push(Started {
            statement: statement.clone(),
            id: self.journal.next_query_id(),
            start: self.now,
            accessed: Accessed::default(),
            work: 0.0,
            cost: 0,
            consumed: Offsets::new(),
            loads: Vec::new(),
            first_note: run.notes.len(),
            mentioned: Vec::new(),
        });
        self.attempt_statement(run)
    }

    pub(crate) fn carry_out(&mut self, run: &mut Run, statement: &Rc<Statement>) -> Result<Flow> {
        let source = &statement.source;
        let output = match &statement.kind {
            StatementKind::Insert(insert) => return self.insert(run, insert),
            StatementKind::MultiInsert(insert) => return self.multi_insert(run, insert),
            StatementKind::Update(update) => return self.update(run, update, source),
            StatementKind::Delete(delete) => return self.delete(run, delete, source),
            StatementKind::Merge(merge) => return self.merge(run, merge, source),
            StatementKind::Truncate { if_exists, name } => return self.truncate(run, name, *if_exists),
            StatementKind::CopyInto(copy) => return self.copy_into(run, copy, source),
            StatementKind::Remove { stage, options } => return self.remove_files(run, stage, options, source),
            StatementKind::Create(create) => return self.create(run, create, source),
            StatementKind::Alter(alter) => return self.alter(run, alter, source),
            StatementKind::Drop(drop) => return self.drop_object(run, drop),
            StatementKind::Undrop { kind, name } => return self.undrop(run, *kind, name),
            StatementKind::Call(call) => return self.call(run, call),
            StatementKind::Query(query) if let Some(call) = super::call::selected_wait(query) => {
                return self.call(run, &call);
            }
            StatementKind::Block(block) => return self.start_block(run, block, source),
            StatementKind::ExecuteImmediate { text, using } => return self.execute_immediate(run, text, using),
            StatementKind::ExecuteTask { name, options } => return self.execute_task(run, name, options, source),
            StatementKind::Commit => return self.commit_statement(run),
            StatementKind::Chain(links) => return Chain { links: links.clone(), next: 0 }.resume(run, Ok(None)),

            StatementKind::Query(query) => self.query(run, query),
            StatementKind::Explain { format, statement } => self.explain(run, format.as_ref(), statement),
            StatementKind::Show(show) => self.read(run, |reader| reader.show(show)),
            StatementKind::Describe(describe) => self.read(run, |reader| reader.describe(describe)),
            StatementKind::Use { .. } | StatementKind::Set { .. } | StatementKind::Unset(_)
                if run.session.has_owner_rights =>
            {
                let error =
                    Error::snowflake("A procedure that runs with its owner's rights cannot run USE, SET or UNSET.");
                Err(error.with_hint("Create it with EXECUTE AS CALLER, or use qualified names."))
            }
            StatementKind::Begin => {
                self.begin(run);
                Output::succeeded()
            }
            StatementKind::Rollback => self.roll_back_transaction(run).and_then(|()| Output::succeeded()),
            StatementKind::Use { kind, name } => self.use_object(run, *kind, name),
            StatementKind::Set { names, values } => self.set_variables(run, names, values),
            StatementKind::Unset(names) => run.session.unset_variables(names),
            StatementKind::AlterSessionSet(options) => self.set_parameters(run, options),
            StatementKind::AlterSessionUnset(names) => run.session.unset_parameters(names),
            StatementKind::List { stage, options } => self.list_files(run, stage, options, source),
            StatementKind::Directive(directive) => self.feed_by_comment(run, directive),
            StatementKind::Unenforced { what } => {
                run.notes.push(Note::unenforced(what, Span::default()));
                Output::succeeded()
            }
        };
        output.map(Flow::Done)
    }

    pub(super) fn end_statement(&mut self, run: &mut Run, outcome: Outcome) -> Result<Flow> {
        let started = run.statements.pop().ok_or_else(|| Error::internal("A statement ended twice."))?;
        let retries = outcome.is_err() && run.question.is_some();
        self.release_statement(run, &started.statement.kind, outcome.is_err() && !retries);
        if outcome.is_err() && self.ask_open_question(run)? {
            return Ok(Flow::Wait(Frame::Retry(started.statement)));
        }
        run.session.answers.clear();
        match outcome {
            Ok(output) => {
                let output = output.unwrap_or_default();
                let Started { id, start, accessed, statement, .. } = started;
                if run.id.is_hosts() && matches!(statement.kind, StatementKind::Merge(_)) {
                    self.journal.keep_merge(statement, &run.session.namespace);
                }
                self.observe_task(run, &accessed);
                self.journal.log(LoggedStatement { id, start, end: self.now, by_user: run.id.is_hosts(), accessed });
                run.session.remember(id, Some(output.clone()));
                Ok(Flow::Done(output))
            }
            Err(error) => {
                run.session.remember(started.id, None);
                run.notes.truncate(started.first_note);
                started.mentioned.iter().rev().for_each(|&id| self.retract_implicit(id));
                Err(error.at(place(started.statement.span())))
            }
        }
    }

    fn query(&mut self, run: &mut Run, query: &Query) -> Result<Output> {
        self.read(run, |reader| {
            let planned = plan_query(query, reader.namespace(), reader)?;
            reader.note_pending_changes();
            Ok(Output { batch: reader.run_plan(&planned.plan)?, fields: planned.fields })
        })
    }

    fn explain(&mut self, run: &mut Run, format: Option<&Identifier>, statement: &Statement) -> Result<Output> {
        let StatementKind::Query(query) = &statement.kind else {
            return Err(Error::unsupported("EXPLAIN of anything but a query"));
        };
        if let Some(format) = format.filter(|format| format.text == "JSON") {
            return Err(Error::unsupported("EXPLAIN USING JSON").at(place(format.span)));
        }
        let plan = self.read(run, |reader| plan_query(query, reader.namespace(), reader))?.plan.to_string();
        Listing::of(plan.lines()).text("plan", |line| *line).finish()
    }
}

/// Statements joined by `->>`.
#[derive(Clone)]
pub struct Chain {
    links: Vec<Rc<Statement>>,
    next: usize,
}

impl Chain {
    pub(super) fn resume(mut self, run: &mut Run, outcome: Outcome) -> Result<Flow> {
        match (outcome, self.links.get(self.next).cloned()) {
            (Ok(output), Some(link)) => {
                run.session.chained.extend(output);
                self.next += 1;
                Ok(Flow::Call(Frame::Chain(self), link))
            }
            (outcome, _) => {
                let kept = run.session.chained.len().saturating_sub(self.next.saturating_sub(1));
                run.session.chained.truncate(kept);
                outcome.map(|output| Flow::Done(output.unwrap_or_default()))
            }
        }
    }
}
