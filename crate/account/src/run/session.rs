//! What a run remembers between statements: its namespace, parameters, variables and results.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use lagline_engine::{Error, Result, Settings};
use lagline_planner::{Constant, Namespace, place, plan_query};
use lagline_syntax::{Expression, Identifier, Property, Sourced, ast};

use super::{Output, Run, RunId};
use crate::Account;
use crate::catalog::ObjectId;
use crate::duration::SECOND;
use crate::journal::QueryId;
use crate::routine::Answer;
use crate::scripting::Locals;
use crate::task::TaskSession;
use crate::transaction::Scopes;

/// Access control is not simulated: one user, in one role, owns everything.
pub const USER: &str = "LAGLINE";
pub const ROLE: &str = "ACCOUNTADMIN";

const MAX_RESULTS: usize = 200;
/// Older results are let go once all together hold more cells than this.
const MAX_RESULT_CELLS: usize = 2_000_000;

/// Parameters that cannot change an answer here.
const HARMLESS_PARAMETERS: [&str; 10] = [
    "ABORT_DETACHED_QUERY",
    "CLIENT_SESSION_KEEP_ALIVE",
    "JSON_INDENT",
    "LOG_LEVEL",
    "METRIC_LEVEL",
    "QUERY_TAG",
    "STATEMENT_QUEUED_TIMEOUT_IN_SECONDS",
    "STATEMENT_TIMEOUT_IN_SECONDS",
    "TRACE_LEVEL",
    "USE_CACHED_RESULT",
];
/// Switches that the account reads, with their defaults.
pub const SWITCHES: [(&str, bool); 4] = [
    ("AUTOCOMMIT", true),
    ("ERROR_ON_NONDETERMINISTIC_MERGE", true),
    ("ERROR_ON_NONDETERMINISTIC_UPDATE", false),
    ("TRANSACTION_ABORT_ON_ERROR", false),
];
/// Its name, and its default in seconds.
pub const LOCK_TIMEOUT: (&str, &str) = ("LOCK_TIMEOUT", "43200");

#[derive(Clone, Default)]
pub struct Session {
    /// Whose temporary tables it sees.
    pub owner: RunId,
    pub namespace: Namespace,
    pub warehouse: Option<String>,
    pub settings: Rc<Settings>,
    /// Those that were set, as written.
    pub parameters: BTreeMap<String, String>,
    pub variables: BTreeMap<String, Constant>,
    /// The variables of the running script.
    pub locals: Locals,
    /// Whether a procedure is running with its owner's rights.
    pub has_owner_rights: bool,
    /// What handlers have answered for the statement under way.
    pub answers: Vec<Answer>,
    /// The outputs of the `->>` chain under way.
    pub chained: Vec<Output>,
    pub scopes: Scopes,
    /// The temporary objects that it has made, which end with it.
    pub temporaries: Vec<ObjectId>,
    /// In a task's run.
    pub task: Option<Box<TaskSession>>,
    /// The latest statements, oldest first. One that failed has no output.
    results: VecDeque<(QueryId, Option<Output>)>,
    forgotten: usize,
}

impl Session {
    pub fn new(namespace: Namespace, settings: Rc<Settings>) -> Session {
        Session { namespace, settings, ..Session::default() }
    }

    /// For work that no user or task run is doing, such as a refresh. It sees no temporary table.
    pub fn in_background(namespace: Namespace, settings: Rc<Settings>) -> Session {
        Session { owner: RunId::NOBODY, ..Session::new(namespace, settings) }
    }

    pub fn switch(&self, name: &str) -> bool {
        self.parameters.get(name).map_or(SWITCHES.contains(&(name, true)), |text| text.eq_ignore_ascii_case("true"))
    }

    pub fn lock_timeout(&self) -> i64 {
        let (name, default) = LOCK_TIMEOUT;
        self.parameters.get(name).map_or(default, String::as_str).parse().unwrap_or(0) * SECOND
    }

    pub(super) fn remember(&mut self, id: QueryId, output: Option<Output>) {
        self.results.push_back((id, output));
        let cells = |(_, output): &(_, Option<Output>)| output.as_ref().map_or(0, |it| it.batch.rows * it.fields.len());
        while self.results.len() > MAX_RESULTS
            || self.results.len() > 1 && self.results.iter().map(cells).sum::<usize>() > MAX_RESULT_CELLS
        {
            self.results.pop_front();
            self.forgotten += 1;
        }
    }

    /// A negative index counts back from the latest statement; a positive one from the session's first.
    pub fn query_id(&self, index: i128) -> Option<QueryId> {
        let position = if index < 0 { self.results.len() as i128 + index } else { index - 1 - self.forgotten as i128 };
        self.results.get(usize::try_from(position).ok()?).map(|&(id, _)| id)
    }

    pub fn result(&self, query_id: &str) -> Result<&Output> {
        match self.results.iter().rev().find(|(id, _)| id.to_string() == query_id) {
            Some((_, Some(output))) => Ok(output),
            Some((_, None)) => Err(Error::snowflake(format!("Query {query_id} has no result because it failed"))),
            None => Err(Error::snowflake(format!("Statement {query_id} not found")).with_hint(format!(
                "Only the latest {MAX_RESULTS} results are kept here, and fewer if they are large."
            ))),
        }
    }

    pub(super) fn unset_variables(&mut self, names: &[Identifier]) -> Result<Output> {
        self.variables.retain(|variable, _| names.iter().all(|name| name.text != *variable));
        Output::succeeded()
    }

    pub(super) fn unset_parameters(&mut self, names: &[Identifier]) -> Result<Output> {
        for name in names {
            Rc::make_mut(&mut self.settings).unset(&name.text);
            self.parameters.remove(&name.text);
        }
        Output::succeeded()
    }

    /// Gives whether the parameter has any effect here.
    pub fn set_parameter(&mut self, name: &str, text: String) -> Result<bool> {
        let is_switch = SWITCHES.iter().any(|&(switch, _)| switch == name);
        let is_timeout = name == LOCK_TIMEOUT.0;
        if is_switch && !["true", "false"].contains(&text.to_lowercase().as_str())
            || is_timeout && text.parse::<u32>().is_err()
        {
            return Err(Error::snowflake(format!("invalid value [{text}] for parameter '{name}'")));
        }
        let value = text.parse::<i64>().map_or_else(|_| text.as_str().into(), Into::into);
        let enforced = is_switch || is_timeout || Rc::make_mut(&mut self.settings).set(name, &value)?;
        if !enforced && !HARMLESS_PARAMETERS.contains(&name) {
            return Err(Error::unsupported(format_args!("The session parameter {name}")));
        }
        self.parameters.insert(name.into(), text);
        Ok(enforced)
    }
}

impl Account {
    pub(super) fn set_parameters(&mut self, run: &mut Run, options: &[Property]) -> Result<Output> {
        let mut session = run.session.clone();
        self.read(run, |reader| {
            for option in options {
                let span = place(option.span());
                let text = reader.option_text(&option.value)?.unwrap_or_default();
                if !session.set_parameter(&option.name.text, text).map_err(|error| error.at(span))? {
                    reader.note_unenforced(&option.name.text, span);
                }
            }
            Ok(())
        })?;
        run.session = session;
        Output::succeeded()
    }

    pub(super) fn set_variables(
        &mut self,
        run: &mut Run,
        names: &[Identifier],
        values: &[Expression],
    ) -> Result<Output> {
        let constants = self.read(run, |reader| match values {
            [value] if names.len() > 1 => {
                let ast::Expr::Subquery(query) = &*value.tree else { return Ok(Vec::new()) };
                let query = Sourced { tree: Rc::new((**query).clone()), source: value.source.clone() };
                let planned = plan_query(&query, reader.namespace(), reader)?;
                let batch = reader.run_plan(&planned.plan)?;
                if batch.rows > 1 {
                    return Err(Error::snowflake("Single-row subquery returns more than one row."));
                }
                let first = |column: &lagline_engine::Column| column.values().next().unwrap_or_default();
                Ok(batch.columns.iter().map(|it| Constant { value: first(it), data_type: it.data_type }).collect())
            }
            _ => values.iter().map(|value| reader.evaluate(value)).collect(),
        })?;
        if constants.len() != names.len() {
            return Err(Error::snowflake("SET needs as many values as variables."));
        }
        run.session.variables.extend(names.iter().map(|name| name.text.clone()).zip(constants));
        Output::succeeded()
    }
}
