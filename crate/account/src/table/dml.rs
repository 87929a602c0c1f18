//! INSERT, UPDATE, DELETE and TRUNCATE. Each works out its writes, which commit when the statement ends.

use std::collections::BTreeMap;
use std::rc::Rc;

use lagline_engine::{Batch, Code, Column, Error, Result, RowId};
use lagline_planner::{Target, place, plan_delete, plan_insert, plan_multi_insert, plan_update};
use lagline_syntax::{Delete, Insert, MultiInsert, Name, ObjectKind, Source, Update};

use super::Write;
use crate::Account;
use crate::catalog::ObjectId;
use crate::ddl::ignoring_absence;
use crate::ingest::LoadEffect;
use crate::read::Reader;
use crate::run::{Flow, Output, Run};

const READ_ONLY: Code = Code::new(2706, "23001");
pub const DUPLICATE_ROW: Code = Code::new(100_090, "42P18");

// The columns that DML answers with.
pub const INSERT_COUNT: &str = "number of rows inserted";
pub const UPDATE_COUNTS: [&str; 2] = ["number of rows updated", "number of multi-joined rows updated"];
pub const DELETE_COUNT: &str = "number of rows deleted";

impl Account {
    pub(crate) fn insert(&mut self, run: &mut Run, insert: &Insert) -> Result<Flow> {
        let (id, rows) = self.read(run, |reader| {
            let (id, target) = reader.target(&insert.table, insert_verb(insert.overwrite))?;
            let plan = plan_insert(insert, &target, reader.namespace(), reader)?;
            Ok((id, reader.run_plan(&plan)?))
        })?;
        let output = Output::counts(&[(INSERT_COUNT, rows.rows)])?;
        let write = self.insertion_by(run, id, rows, insert.overwrite)?;
        self.begin_write(run, vec![write], output)
    }

    pub(crate) fn multi_insert(&mut self, run: &mut Run, insert: &MultiInsert) -> Result<Flow> {
        let clauses = insert.branches.iter().flat_map(|branch| &branch.targets).chain(&insert.otherwise);
        let (ids, routed) = self.read(run, |reader| {
            let targets = clauses
                .map(|into| reader.target(&into.table, insert_verb(insert.overwrite)))
                .collect::<Result<Vec<_>>>()?;
            let (ids, targets): (Vec<_>, Vec<_>) = targets.into_iter().unzip();
            let plan = plan_multi_insert(insert, &targets, reader.namespace(), reader)?;
            Ok((ids, reader.run_plan(&plan)?))
        })?;
        let mut parts: BTreeMap<ObjectId, Vec<Batch>> = BTreeMap::new();
        let mut flag = 0;
        for id in ids {
            let next_flag = flag + 1 + self.tables[&id].columns.len();
            let taken = (0..routed.rows as u32).filter(|&row| routed.columns[flag].value(row as usize) == true.into());
            parts
                .entry(id)
                .or_default()
                .push(routed.project(&Vec::from_iter(flag + 1..next_flag)).take(&Vec::from_iter(taken))?);
            flag = next_flag;
        }
        let (mut writes, mut counts) = (Vec::new(), Vec::new());
        for (id, parts) in parts {
            let rows = Batch::concat(self.tables[&id].storage.types(), &Vec::from_iter(&parts))?;
            counts.push((format!("number of rows inserted into {}", self.catalog[id].name()), rows.rows));
            writes.push(self.insertion_by(run, id, rows, insert.overwrite)?);
        }
        let output = Output::counts(&Vec::from_iter(counts.iter().map(|(name, count)| (name.as_str(), *count))))?;
        self.begin_write(run, writes, output)
    }

    pub(crate) fn update(&mut self, run: &mut Run, update: &Update, source: &Rc<Source>) -> Result<Flow> {
        let (id, assigned, matches) = self.read(run, |reader| {
            let (id, target) = reader.target(&update.target.name, "UPDATE")?;
            let planned = plan_update(update, source, &target, reader.namespace(), reader)?;
            Ok((id, planned.columns, reader.run_plan(&planned.plan)?))
        })?;
        let Matched { ids, rows, repeated } = Matched::in_column(&matches.columns[0]);
        if repeated > 0 && run.session.switch("ERROR_ON_NONDETERMINISTIC_UPDATE") {
            return Err(Error::coded(DUPLICATE_ROW, "Duplicate row detected during DML action"));
        }
        let mut inserted = self.fetch_visible(&run.session, id, &ids)?;
        for (&column, values) in assigned.iter().zip(&matches.columns[1..]) {
            inserted.columns[column] = values.take(&rows)?;
        }
        let counts = [(UPDATE_COUNTS[0], ids.len()), (UPDATE_COUNTS[1], repeated)];
        let write = (!ids.is_empty()).then_some(Write { table: id, deleted: ids, inserted });
        self.begin_write(run, Vec::from_iter(write), Output::counts(&counts)?)
    }

    pub(crate) fn delete(&mut self, run: &mut Run, delete: &Delete, source: &Rc<Source>) -> Result<Flow> {
        let (id, matches) = self.read(run, |reader| {
            let (id, target) = reader.target(&delete.target.name, "DELETE")?;
            let plan = plan_delete(delete, source, &target, reader.namespace(), reader)?;
            Ok((id, reader.run_plan(&plan)?))
        })?;
        let ids = Matched::in_column(&matches.columns[0]).ids;
        let output = Output::counts(&[(DELETE_COUNT, ids.len())])?;
        self.begin_write(run, Vec::from_iter(self.deletion(id, ids)), output)
    }

    pub(crate) fn truncate(&mut self, run: &mut Run, name: &Name, if_exists: bool) -> Result<Flow> {
        let found = self.read(run, |reader| reader.target(name, "TRUNCATE"));
        let Some((id, _)) = ignoring_absence(found, if_exists)? else { return Output::succeeded().map(Flow::Done) };
        let write = self.deletion(id, self.visible_ids(&run.session, id)?);
        run.on_commit(LoadEffect::Forget(id));
        self.begin_write(run, Vec::from_iter(write), Output::succeeded()?)
    }

    fn deletion(&self, table: ObjectId, deleted: Vec<RowId>) -> Option<Write> {
        (!deleted.is_empty()).then(|| Write {
            table,
            deleted,
            inserted: Batch::empty(self.tables[&table].storage.types()),
        })
    }
}

/// The rows of a table that a statement matched, each taking its first match.
struct Matched {
    ids: Vec<RowId>,
    /// Where each of them first stands among the matches.
    rows: Vec<u32>,
    /// How many were matched more than once.
    repeated: usize,
}

impl Matched {
    fn in_column(ids: &Column) -> Matched {
        let mut matches: Vec<(RowId, u32)> =
            ids.values().zip(0..).filter_map(|(id, row)| Some((id.as_integer()?, row))).collect();
        matches.sort_unstable();
        let same_id = || matches.chunk_by(|a, b| a.0 == b.0);
        let (ids, rows) = same_id().map(|matches| matches[0]).unzip();
        Matched { ids, rows, repeated: same_id().filter(|matches| matches.len() > 1).count() }
    }
}

impl Reader<'_> {
    /// The table that a statement is about to change. `verb` names the statement.
    pub fn target(&mut self, name: &Name, verb: &str) -> Result<(ObjectId, Target)> {
        let id = self.find_any(ObjectKind::Table, name)?;
        // A plain INSERT touches no row that exists, so it needs no lock.
        self.effects.claims.tables.extend((verb != "INSERT").then_some(id));
        self.target_of(id, verb).map(|target| (id, target)).map_err(|error| error.at(place(name.span)))
    }

    pub fn target_of(&mut self, id: ObjectId, verb: &str) -> Result<Target> {
        let account = self.account;
        let object = &account.catalog[id];
        match object.kind {
            ObjectKind::Table => {}
            ObjectKind::DynamicTable if verb != "TRUNCATE" && object.properties.get("FROZEN WHERE").is_some() => {}
            ObjectKind::DynamicTable => return Err(read_only(verb)),
            kind => {
                let kind = kind.keywords().to_lowercase();
                return Err(Error::snowflake(format!("{verb} cannot change the {kind} {}.", object.name())));
            }
        }
        let table = &account.tables[&id];
        let bind = |column| self.bind_default(column).map_err(|error| error.moved_to(0..0));
        let defaults = table.columns.iter().map(bind).collect();
        let source = self.add_input(self.latest(id), object.name(), table.fields());
        Ok(Target { source: source.source, name: source.name, fields: source.fields, defaults })
    }
}

fn insert_verb(overwrite: bool) -> &'static str {
    if overwrite { "INSERT OVERWRITE" } else { "INSERT" }
}

pub(super) fn read_only(verb: &str) -> Error {
    Error::coded(READ_ONLY, format!("Invalid Operation {verb} on Dynamic Table"))
        .with_hint("A dynamic table holds only what its query gives. Change its sources instead.")
}
