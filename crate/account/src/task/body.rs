//! Goes through a task's or a procedure's body, and the procedures that it calls, without running anything.

use std::collections::BTreeSet;
use std::rc::Rc;

use lagline_engine::Result;
use lagline_planner::{Namespace, bind_row_expression, plan_delete, plan_merge, plan_query, plan_update, resolve_name};
use lagline_syntax::{
    self as syntax, Assigned, Block, Call, Declaration, DeclarationKind, Expression, LoopKind, ObjectKind, Query, Rows,
    Source, Statement, StatementKind, StepKind, Steps,
};

use crate::Account;
use crate::catalog::{Catalog, ObjectId};
use crate::read::Reader;
use crate::routine::Body;
use crate::run::Session;

/// A statement, a SELECT INTO or a WHEN, and the objects that it names.
#[derive(Clone)]
pub struct BodyStatement {
    pub source: Rc<Source>,
    pub statement: Option<Rc<Statement>>,
    pub namespace: Namespace,
    pub reads: BTreeSet<ObjectId>,
    pub writes: BTreeSet<ObjectId>,
    /// The streams whose offsets its commit moves.
    pub consumes: BTreeSet<ObjectId>,
    /// The tables under the streams that it reads or, if there are none, all the tables that it reads.
    pub inputs: BTreeSet<ObjectId>,
    /// The number of the BEGIN that it follows, until a COMMIT or ROLLBACK.
    pub transaction: Option<usize>,
    arms: Arms,
}

/// For each IF, CASE or EXCEPTION around a statement: its number, and that of the arm.
type Arms = Vec<(usize, usize)>;

struct Walk<'a> {
    account: &'a Account,
    /// The next is last.
    unvisited: Vec<(Part, Context)>,
    called: BTreeSet<ObjectId>,
    /// Numbers the forks and the transactions.
    numbered: usize,
    transaction: Option<usize>,
    found: Vec<BodyStatement>,
}

enum Part {
    Statement(Rc<Statement>),
    /// From this index on.
    Steps(Steps, usize),
}

#[derive(Clone)]
struct Context {
    namespace: Namespace,
    arms: Arms,
}

impl BodyStatement {
    /// Whether no one run can reach both.
    pub fn excludes(&self, other: &BodyStatement) -> bool {
        self.arms.iter().zip(&other.arms).any(|(own, other)| own.0 == other.0 && own.1 != other.1)
    }
}

impl Account {
    /// In the order written. Names are looked up as the task or procedure `owner` would.
    pub(crate) fn statements_in(
        &self,
        owner: ObjectId,
        when: Option<&Expression>,
        body: &Rc<Statement>,
    ) -> Vec<BodyStatement> {
        let context = Context { namespace: self.catalog.namespace_of(owner), arms: Vec::new() };
        let unvisited = vec![(Part::Statement(body.clone()), context.clone())];
        let (called, numbered, transaction, found) = Default::default();
        let mut walk = Walk { account: self, unvisited, called, numbered, transaction, found };
        if let Some(when) = when {
            walk.read(&context, &when.source, None, &mut |reader, _| {
                bind_row_expression(when, &when.source, &[], reader.namespace(), reader).map(drop)
            });
        }
        while let Some((part, context)) = walk.unvisited.pop() {
            match part {
                Part::Statement(statement) => walk.statement(&context, &statement),
                Part::Steps(steps, index) => {
                    if let Some(step) = steps.get(index) {
                        walk.unvisited.push((Part::Steps(steps.clone(), index + 1), context.clone()));
                        walk.step(&context, &step.kind);
                    }
                }
            }
        }
        walk.found
    }
}

impl Walk<'_> {
    fn step(&mut self, context: &Context, step: &StepKind) {
        match step {
            StepKind::Sql(statement) => self.statement(context, statement),
            StepKind::Block(block) => self.block(context, block),
            StepKind::Loop(inner) => {
                self.fork(context, vec![&inner.body]);
                if let LoopKind::Rows { rows: Rows::Statement(statement), .. } = &inner.kind {
                    self.statement(context, statement);
                }
            }
            StepKind::Let(declaration) => {
                statement_of(declaration).into_iter().for_each(|it| self.statement(context, it))
            }
            StepKind::Assign { value: Assigned::Statement(statement), .. }
            | StepKind::ReturnTable(Rows::Statement(statement)) => self.statement(context, statement),
            StepKind::Branch { branches, otherwise, .. } => {
                self.fork(context, branches.iter().map(|(_, steps)| steps).chain(otherwise).collect());
            }
            StepKind::SelectInto { query, .. } => {
                self.read(context, &query.source, None, &mut |reader, _| plan(reader, query));
            }
            _ => {}
        }
    }

    fn block(&mut self, context: &Context, block: &Block) {
        self.fork(context, [&block.body].into_iter().chain(block.handlers.iter().map(|it| &it.body)).collect());
        let declared = block.declarations.iter().rev().filter_map(statement_of);
        self.unvisited.extend(declared.map(|it| (Part::Statement(it.clone()), context.clone())));
    }

    fn fork(&mut self, context: &Context, arms: Vec<&Steps>) {
        self.numbered += 1;
        for (arm, steps) in arms.into_iter().enumerate().rev() {
            let mut context = context.clone();
            context.arms.push((self.numbered, arm));
            self.unvisited.push((Part::Steps(steps.clone(), 0), context));
        }
    }

    fn statement(&mut self, context: &Context, statement: &Rc<Statement>) {
        match &statement.kind {
            StatementKind::Block(block) => self.block(context, block),
            StatementKind::Call(call) => _ = self.call(context, call),
            StatementKind::Begin => {
                self.numbered += 1;
                self.transaction.get_or_insert(self.numbered);
            }
            StatementKind::Commit | StatementKind::Rollback => self.transaction = None,
            _ => self.read(context, &statement.source, Some(statement), &mut |reader, writes| {
                plan_statement(reader, statement, writes)
            }),
        }
    }

    /// Every overload of the name is followed, once.
    fn call(&mut self, context: &Context, call: &Call) -> Result<()> {
        let name = resolve_name(&call.name, &mut Reader::new(self.account, &Session::default()))?;
        let path = Catalog::qualify(&context.namespace, ObjectKind::Procedure, &name)?;
        let Account { catalog, routines, .. } = self.account;
        for id in catalog.of_kind(ObjectKind::Procedure).filter(|&id| catalog.path(id) == path) {
            if let (Body::SqlProcedure(body), true) = (&routines[&id].body, self.called.insert(id)) {
                let context = Context { namespace: catalog.namespace_of(id), arms: context.arms.clone() };
                self.unvisited.push((Part::Statement(body.clone()), context));
            }
        }
        Ok(())
    }

    /// Planning may fail, as on a table that an earlier statement would make. What it had met by then still counts.
    fn read(
        &mut self,
        context: &Context,
        source: &Rc<Source>,
        statement: Option<&Rc<Statement>>,
        plan: &mut dyn FnMut(&mut Reader, &mut BTreeSet<ObjectId>) -> Result<()>,
    ) {
        let Account { streams, tables, .. } = self.account;
        let session = Session::in_background(context.namespace.clone(), Rc::default());
        let (mut reader, mut writes) = (Reader::inspector(self.account, &session), BTreeSet::new());
        _ = plan(&mut reader, &mut writes);
        let references = reader.effects.references.iter();
        let met = references.clone().map(|it| it.id);
        let mut consumes = BTreeSet::from_iter(met.clone().filter(|id| streams.contains_key(id)));
        let mut inputs = BTreeSet::from_iter(consumes.iter().flat_map(|id| streams[id].offset.keys().copied()));
        inputs.extend(met.filter(|id| consumes.is_empty() && tables.contains_key(id)));
        consumes.retain(|_| statement.is_some_and(|it| crate::transaction::writes(&it.kind)));
        self.found.push(BodyStatement {
            source: source.clone(),
            statement: statement.cloned(),
            namespace: context.namespace.clone(),
            reads: references.filter(|it| !it.through_view).map(|it| it.id).chain(reader.effects.polled).collect(),
            writes,
            consumes,
            inputs,
            transaction: self.transaction,
            arms: context.arms.clone(),
        });
    }
}

fn statement_of(declaration: &Declaration) -> Option<&Rc<Statement>> {
    match &declaration.kind {
        DeclarationKind::ResultSet(statement) => statement.as_ref(),
        DeclarationKind::Cursor(Rows::Statement(statement)) => Some(statement),
        _ => None,
    }
}

fn plan_statement(reader: &mut Reader, statement: &Statement, writes: &mut BTreeSet<ObjectId>) -> Result<()> {
    let (namespace, source) = (reader.namespace(), &statement.source);
    let mut target =
        |reader: &mut Reader, name| reader.target(name, "INSERT").map(|(id, target)| (writes.insert(id), target).1);
    match &statement.kind {
        StatementKind::Query(query) => plan(reader, query),
        StatementKind::Insert(insert) => target(reader, &insert.table).and(plan(reader, &insert.query)),
        StatementKind::MultiInsert(insert) => {
            let mut clauses = insert.branches.iter().flat_map(|branch| &branch.targets).chain(&insert.otherwise);
            clauses.try_for_each(|into| target(reader, &into.table).map(drop)).and(plan(reader, &insert.query))
        }
        StatementKind::Update(it) => {
            plan_update(it, source, &target(reader, &it.target.name)?, namespace, reader).map(drop)
        }
        StatementKind::Delete(it) => {
            plan_delete(it, source, &target(reader, &it.target.name)?, namespace, reader).map(drop)
        }
        StatementKind::Merge(it) => {
            plan_merge(it, source, &target(reader, &it.target.name)?, namespace, reader).map(drop)
        }
        StatementKind::Truncate { name, .. } => target(reader, name).map(drop),
        StatementKind::CopyInto(copy) => target(reader, &copy.table).map(drop),
        StatementKind::Create(create) if let syntax::Definition::Query { query, .. } = &create.definition => {
            target(reader, &create.name).and(plan(reader, query))
        }
        StatementKind::Create(create) if create.kind == ObjectKind::Table => target(reader, &create.name).map(drop),
        StatementKind::Alter(alter) if alter.kind == ObjectKind::DynamicTable => {
            writes.extend(alter.names.iter().filter_map(|name| reader.find(alter.kind, name).ok()));
            Ok(())
        }
        _ => Ok(()),
    }
}

fn plan(reader: &mut Reader, query: &Query) -> Result<()> {
    plan_query(query, reader.namespace(), reader).map(drop)
}
