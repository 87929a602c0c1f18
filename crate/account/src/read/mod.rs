//! One statement's view of the account: it answers the planner's questions, then feeds the plan its rows.

mod functions;
mod resolve;
mod time_travel;

use std::collections::BTreeMap;
use std::rc::Rc;

use lagline_engine::{
    Batch, Column, Context, DataType, Dataflow, Delta, Error, Expr, Field, Host, Lifetime, Plan, Random, Result, Span,
    Value,
};
use lagline_planner::{Constant, Namespace, Source, place, plan_expression, resolve_name};
use lagline_storage::Version;
use lagline_syntax::{Expression, Name, ObjectKind};

use crate::Account;
use crate::api::NoticeKind;
use crate::catalog::{Catalog, ObjectId};
use crate::model::full_work;
use crate::routine::FunctionCalls;
use crate::run::{Note, Output, Run, Session};
use crate::stream::{ChangeQuery, Offsets};
use crate::task::TaskCommand;
use crate::transaction::Claims;

pub struct Reader<'a> {
    pub account: &'a Account,
    pub session: &'a Session,
    /// What CURRENT_TIMESTAMP reads.
    pub now: i64,
    /// By the numbers that plans know them under.
    pub inputs: Vec<Input>,
    pub externals: Vec<External>,
    pub effects: Effects,
    pub random: Random,
    pub functions: FunctionCalls,
    /// The plan is to be kept, not run now, so a source need not have rows yet.
    pub defining: bool,
    /// The plan is only to be looked at, so a variable that has no value yet reads as NULL.
    pub inspecting: bool,
    /// Only the plan's columns are wanted, so a `?` that is not bound reads as NULL.
    pub describing: bool,
    /// It plans a view whose changes are wanted.
    pub tracks_changes: bool,
}

#[derive(Clone)]
pub enum Input {
    Snapshot {
        table: ObjectId,
        version: Version,
    },
    Changes {
        table: ObjectId,
        from: Version,
        to: Version,
    },
    Rows(Batch),
    /// With ids, and all of a table's columns.
    Delta(Delta),
    /// A table as the session's open transaction has changed it.
    Uncommitted(ObjectId),
    /// A stream, or a CHANGES clause.
    ChangeRows(Rc<ChangeQuery>),
}

/// A function that the engine asks us to evaluate.
#[derive(Clone, PartialEq)]
pub enum External {
    NextValue(ObjectId),
    /// A function that the host stands in for.
    Handler(ObjectId),
}

/// What reading leaves behind. A reader that only looks drops them.
#[derive(Default)]
pub struct Effects {
    pub references: Vec<Referenced>,
    pub notes: Vec<Note>,
    /// The next value of each sequence that was drawn from.
    pub sequences: BTreeMap<ObjectId, i128>,
    pub work: f64,
    /// The rows that we handled, where `work` is what Snowflake would have.
    pub effort: u64,
    pub claims: Claims,
    /// The streams that SYSTEM$STREAM_HAS_DATA was asked about.
    pub polled: Vec<ObjectId>,
    /// Those of them that had none, which keeps them fresh.
    pub found_empty: Offsets,
    pub task_commands: Vec<TaskCommand>,
    /// It read something that differs from one run of a task to the next.
    pub reads_task_run: bool,
}

impl Effects {
    /// The tables, views and streams that the text itself names.
    pub fn named_relations(&self, catalog: &Catalog) -> impl Iterator<Item = &Referenced> {
        self.references.iter().filter(|it| !it.through_view && catalog[it.id].is_relation())
    }
}

/// An object that a text names, itself or through a view.
#[derive(Clone)]
pub struct Referenced {
    pub id: ObjectId,
    pub span: Span,
    /// How many parts of its full name were taken from the namespace.
    pub parts_left_out: usize,
    pub through_view: bool,
    pub behind_boundary: bool,
    pub time_travel: bool,
}

impl Referenced {
    pub fn new(id: ObjectId, span: Span) -> Referenced {
        Referenced { id, span, parts_left_out: 0, through_view: false, behind_boundary: false, time_travel: false }
    }
}

impl Account {
    /// Reads on behalf of a run's current statement.
    pub(crate) fn read<T>(&mut self, run: &mut Run, read: impl FnOnce(&mut Reader) -> Result<T>) -> Result<T> {
        // A statement's stream follows from its text, so that editing one statement leaves the others' rows alone.
        let key = Random::new(self.seed, run.statements.last().map_or("", |it| it.statement.text())).next_u64();
        let draws = self.journal.random_draws.of(key);
        let mut stream = Random::new(key, &draws.to_string());

        let mut reader = Reader { random: stream.clone(), ..Reader::new(self, &run.session) };
        let result = read(&mut reader);
        let Reader { mut effects, mut random, functions, .. } = reader;
        run.question = functions.question;
        run.charge_rows(effects.effort);
        self.pace.add_rows(effects.effort);
        let result = result?;

        self.note_reads(run, &effects);
        self.claim(run, effects.claims)?;
        self.note_empty_streams(&effects.found_empty);
        self.move_offsets(effects.found_empty);
        effects.task_commands.into_iter().try_for_each(|command| self.obey(run, command))?;
        if random.next_u64() != stream.next_u64() {
            self.journal.random_draws.add(key);
        }
        self.advance_sequences(&effects.sequences);
        run.notes.append(&mut effects.notes);
        if let Some(started) = run.statements.last_mut() {
            started.work += effects.work;
            let ids =
                |direct: bool| effects.references.iter().filter(move |it| !direct || !it.through_view).map(|it| it.id);
            started.accessed.direct.extend(ids(true));
            started.accessed.base.extend(ids(false).filter(|id| self.tables.contains_key(id)));
        }
        Ok(result)
    }
}

impl<'a> Reader<'a> {
    pub fn new(account: &'a Account, session: &'a Session) -> Reader<'a> {
        let (inputs, externals, effects) = Default::default();
        let random = Random::new(account.seed, "");
        Reader {
            account,
            session,
            now: account.now,
            inputs,
            externals,
            effects,
            random,
            defining: false,
            inspecting: false,
            describing: false,
            functions: FunctionCalls::default(),
            tracks_changes: false,
        }
    }

    /// For a statement of a task or a procedure, outside any run of it.
    pub fn inspector(account: &'a Account, session: &'a Session) -> Reader<'a> {
        Reader { defining: true, inspecting: true, ..Reader::new(account, session) }
    }

    pub fn namespace(&self) -> &'a Namespace {
        &self.session.namespace
    }

    pub fn note(&mut self, kind: NoticeKind, message: String, span: Span, object: Option<ObjectId>) {
        self.effects.notes.push(Note { kind, message, span, object });
    }

    pub fn find(&mut self, kind: ObjectKind, name: &Name) -> Result<ObjectId> {
        let id = self.find_any(kind, name)?;
        self.account.catalog.check_kind(id, kind).map(|()| id).map_err(|error| error.at(place(name.span)))
    }

    /// Whatever object of the kind's family has the name.
    pub fn find_any(&mut self, kind: ObjectKind, name: &Name) -> Result<ObjectId> {
        let parts = resolve_name(name, self)?;
        let found = self.account.catalog.find_any(self.session.owner, self.namespace(), kind, &parts);
        found.map_err(|error| error.at(place(name.span)))
    }

    pub fn add_input(&mut self, input: Input, name: &str, fields: Vec<Field>) -> Source {
        self.inputs.push(input);
        Source { source: self.inputs.len() - 1, name: name.into(), fields, hidden: 0 }
    }

    pub fn add_rows(&mut self, name: &str, output: Output) -> Source {
        self.add_input(Input::Rows(output.batch), name, output.fields)
    }

    pub fn add_external(&mut self, external: External) -> usize {
        self.externals.push(external);
        self.externals.len() - 1
    }

    pub fn in_context<T>(&mut self, evaluate: impl FnOnce(&mut Context) -> Result<T>) -> Result<T> {
        let (now, session, random) = (self.now, self.session, self.random.clone());
        let mut context = Context::new(now, &session.settings, random, self);
        let result = evaluate(&mut context);
        let Context { random, effort, .. } = context;
        self.random = random;
        self.effects.effort += effort;
        result
    }

    /// Runs a plan once, from empty.
    pub fn run_plan(&mut self, plan: &Plan) -> Result<Batch> {
        let mut dataflow = Dataflow::new(plan, Lifetime::Once)?;
        let delta = self.in_context(|context| dataflow.step(context))?;
        self.effects.work += full_work(&dataflow.report());
        Ok(delta.inserted)
    }

    pub fn evaluate(&mut self, expression: &Expression) -> Result<Constant> {
        let plan = plan_expression(expression, self.namespace(), self)?;
        let column = self.run_plan(&plan)?.columns.remove(0);
        // A long text is copied by the word, but a VARIANT is decoded by the byte.
        let bytes_per_row = if column.data_type.is_semi_structured() { 1 } else { size_of::<u64>() };
        self.effects.effort += (column.bytes() / bytes_per_row) as u64;
        Ok(Constant { value: column.value(0), data_type: column.data_type })
    }

    pub fn evaluate_over(&mut self, expression: &Expr, batch: &Batch) -> Result<Column> {
        self.in_context(|context| expression.evaluate(batch, context))
    }

    /// Only a table's current rows are indexed, and a dynamic table has a column that storage does not hold.
    fn searchable(&self, source: usize) -> Option<&lagline_storage::Table> {
        let Input::Snapshot { table, version } = self.inputs[source] else { return None };
        let storage = &self.account.tables[&table].storage;
        (version == storage.version() && !self.account.dynamic_tables.contains_key(&table)).then_some(storage)
    }

    /// A table's latest rows, with what the session has not yet committed.
    pub fn latest(&self, table: ObjectId) -> Input {
        if self.session.scopes.has_written(table) {
            return Input::Uncommitted(table);
        }
        Input::Snapshot { table, version: self.account.tables[&table].storage.version() }
    }

    /// `read` gives the columns that are stored.
    fn table_rows(
        &self,
        table: ObjectId,
        columns: &[usize],
        read: &dyn Fn(&[usize]) -> Result<Batch>,
    ) -> Result<Batch> {
        let width = self.account.tables[&table].columns.len();
        if !columns.contains(&width) {
            return read(columns);
        }
        // One past a dynamic table's own columns stands METADATA$IS_FROZEN.
        let mut rows = read(&Vec::from_iter(0..width))?;
        let frozen: Vec<Value> =
            self.account.frozen_rows(table, &rows, self.now)?.into_iter().map(Into::into).collect();
        rows.columns.push(Column::from_values(DataType::Boolean, &frozen)?);
        Ok(rows.project(columns))
    }
}

/// Gives ids to rows that have none, if they are wanted.
fn numbered(mut rows: Batch, with_ids: bool) -> Batch {
    if with_ids && rows.ids.is_none() {
        rows.ids = Some((1..=rows.rows as i128).collect());
    }
    rows
}

impl Host for Reader<'_> {
    fn changes(&mut self, source: usize, columns: &[usize], with_ids: bool) -> Result<Delta> {
        match self.inputs[source] {
            Input::Snapshot { table, version } => {
                let storage = &self.account.tables[&table].storage;
                self.table_rows(table, columns, &|columns| storage.snapshot(version, columns, with_ids))
                    .map(Delta::inserting)
            }
            Input::Uncommitted(table) => self
                .table_rows(table, columns, &|columns| self.account.visible_rows(self.session, table, columns))
                .map(Delta::inserting),
            Input::ChangeRows(ref query) => Ok(Delta::inserting(numbered(self.change_rows(query, columns)?, with_ids))),
            Input::Changes { table, from, to } => self.account.tables[&table].storage.changes(from, to, columns),
            Input::Delta(ref delta) => delta.project(columns).without_unchanged(),
            Input::Rows(ref rows) => Ok(Delta::inserting(numbered(rows.project(columns), with_ids))),
        }
    }

    fn searchable_rows(&self, source: usize) -> Option<usize> {
        self.searchable(source).map(lagline_storage::Table::rows)
    }

    fn search(&mut self, source: usize, columns: &[usize], keys: &[Column]) -> Result<Batch> {
        self.searchable(source).ok_or_else(|| Error::internal("This source cannot be searched."))?.find(columns, keys)
    }

    fn call(&mut self, function: usize, arguments: &[Column], rows: usize) -> Result<Column> {
        match self.externals[function] {
            External::Handler(id) => self.handler_values(id, arguments, rows),
            External::NextValue(id) => {
                let sequence =
                    self.account.sequences.get(&id).ok_or_else(|| Error::snowflake("The sequence is gone."))?;
                sequence.draw(self.effects.sequences.entry(id).or_insert(sequence.next), rows)
            }
        }
    }
}
