//! A plan in words, for EXPLAIN and for the report of a refresh.

use std::fmt::{self, Display};

use crate::plan::{
    AggregateCall, FLATTEN_COLUMNS, JoinKey, JoinKind, Node, SortKey, SubqueryKind, WindowCall, WindowFunction,
};
use crate::{Expr, ExprKind, Plan};

/// A computed column is called by its expression, cut short at this, since expressions nest from operator to operator.
const MAX_NAME_CHARACTERS: usize = 60;

/// One operator a line, above its indented inputs.
impl Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut lines = Vec::new();
        add_lines(self, 0, &mut lines);
        f.write_str(&lines.join("\n"))
    }
}

/// Gives the names of the plan's columns.
fn add_lines(plan: &Plan, indent: usize, lines: &mut Vec<String>) -> Vec<String> {
    let place = lines.len();
    let inputs: Vec<_> = plan.inputs.iter().map(|input| add_lines(input, indent + 2, lines)).collect();
    let Description { detail, columns } = Description::of(plan, &inputs);
    lines.insert(place, format!("{:indent$}{} {detail}", "", plan.node.name()).trim_end().to_owned());
    columns
}

pub(crate) struct Description {
    /// The operator's keys, predicate or source.
    pub detail: String,
    /// What to call the columns that it gives.
    pub columns: Vec<String>,
}

impl Description {
    /// `inputs` are the names of each input's columns.
    pub fn of(plan: &Plan, inputs: &[Vec<String>]) -> Description {
        let names = Names(&inputs.concat());
        let mut columns = names.of_output(&plan.node, inputs);
        columns.truncate(plan.types.len());
        columns.extend((columns.len()..plan.types.len()).map(|place| format!("COLUMN{}", place + 1)));
        let clauses = names.clauses(&plan.node, inputs).into_iter().filter(|clause| !clause.is_empty());
        Description {
            detail: clauses.collect::<Vec<_>>().join(" "),
            columns: columns.into_iter().map(shortened).collect(),
        }
    }
}

impl Node {
    pub fn name(&self) -> &'static str {
        match self {
            Node::Scan { .. } => "Scan",
            Node::Values { .. } => "Values",
            Node::Generate { .. } => "Generate",
            Node::Filter { .. } => "Filter",
            Node::Project { .. } => "Project",
            Node::Join { kind: JoinKind::Inner, .. } => "Inner join",
            Node::Join { kind: JoinKind::Left, .. } => "Left join",
            Node::Join { kind: JoinKind::Right, .. } => "Right join",
            Node::Join { kind: JoinKind::Full, .. } => "Full join",
            Node::AsOf(_) => "As-of join",
            Node::Aggregate { calls, .. } if calls.is_empty() => "Distinct",
            Node::Aggregate { .. } => "Aggregate",
            Node::Window { .. } => "Window",
            Node::First { .. } => "First row",
            Node::UnionAll => "Union all",
            Node::Flatten(_) => "Flatten",
            Node::TableFunction { .. } => "Table function",
            Node::With => "With",
            Node::Shared { .. } => "Shared",
            Node::Sort { .. } => "Sort",
            Node::Limit { .. } => "Limit",
            Node::Subquery { .. } => "Subquery",
            Node::Lookup { .. } => "Lookup",
            Node::Recursive => "Recursive",
            Node::WorkingTable => "Working table",
        }
    }
}

/// The names of the columns that an operator's expressions read.
#[derive(Clone, Copy)]
struct Names<'a>(&'a [String]);

impl Names<'_> {
    fn of_output(self, node: &Node, inputs: &[Vec<String>]) -> Vec<String> {
        let (kept, added): (&[String], Vec<String>) = match node {
            Node::Scan { name, field_names, columns, .. } => {
                let fields = columns.iter().map(|&column| field_names[column].as_str()).chain(["METADATA$ROW_ID"]);
                (&[], fields.map(|field| format!("{name}.{field}")).collect())
            }
            Node::Shared { name, column_names, .. } => {
                (&[], column_names.iter().map(|column| format!("{name}.{column}")).collect())
            }
            Node::With => (&inputs[inputs.len() - 1], Vec::new()),
            Node::Project { expressions } => (&[], expressions.iter().map(|expr| self.as_name(expr)).collect()),
            Node::Aggregate { keys, calls } => (
                &[],
                keys.iter().map(|key| self.as_name(key)).chain(calls.iter().map(|call| self.aggregate(call))).collect(),
            ),
            Node::Window { calls, .. } => (self.0, calls.iter().map(|call| self.window(call)).collect()),
            Node::Flatten(flatten) => {
                let carried = flatten.carried.iter().map(|&column| self.0[column].as_str());
                (&[], carried.chain(FLATTEN_COLUMNS.map(|(name, _)| name)).map(String::from).collect())
            }
            Node::Subquery { kind: SubqueryKind::Lateral { .. }, .. } => (self.0, Vec::new()),
            Node::Subquery { .. } => (&inputs[0], vec!["subquery".into()]),
            _ => (self.0, Vec::new()),
        };
        [kept, &added].concat()
    }

    fn clauses(self, node: &Node, inputs: &[Vec<String>]) -> Vec<String> {
        let by = |keys| clause("by ", self.all(keys));
        let ordered = |opening, keys: &[SortKey]| clause(opening, keys.iter().map(|key| self.sort_key(key)));
        match node {
            Node::Scan { name, .. } => vec![name.clone()],
            Node::Shared { part, name, .. } => vec![format!("{name}, part {}", part + 1)],
            Node::With => vec![format!("{} shared parts, then the query", inputs.len() - 1)],
            Node::Values { rows } => vec![count_rows(rows.len() as u64)],
            Node::Generate { rows } => vec![count_rows(*rows)],
            Node::Filter { predicate } => vec![self.one(predicate)],
            Node::Project { expressions } => vec![clause("", self.all(expressions))],
            Node::Join { keys, residual, .. } => {
                let keys = keys.iter().map(|key| join_key(key, Names(&inputs[0]), Names(&inputs[1])));
                vec![clause("on ", keys), clause("where ", self.all(residual.as_slice()))]
            }
            Node::AsOf(join) => {
                let (left, right) = (Names(&inputs[0]), Names(&inputs[1]));
                let sign = [["<=", "<"], [">=", ">"]][usize::from(join.looks_back)][usize::from(join.strict)];
                let nearest = format!("nearest {} {sign} {}", left.one(&join.left), right.one(&join.right));
                vec![clause("on ", join.keys.iter().map(|key| join_key(key, left, right))), nearest]
            }
            Node::Aggregate { keys, calls } => {
                vec![clause("", calls.iter().map(|call| self.aggregate(call))), by(keys)]
            }
            Node::Window { partition, order, calls } => {
                vec![
                    clause("", calls.iter().map(|call| self.window(call))),
                    by(partition),
                    ordered("in order of ", order),
                ]
            }
            Node::First { partition, order } => vec![by(partition), ordered("in order of ", order)],
            Node::TableFunction { arguments, partition, order, .. } => {
                vec![clause("of ", self.all(arguments)), by(partition), ordered("in order of ", order)]
            }
            Node::Flatten(flatten) => vec![self.one(&flatten.input)],
            Node::Sort { keys } => vec![ordered("by ", keys)],
            Node::Limit { offset, count } => {
                vec![clause("", count.map(count_rows)), clause("after ", (*offset > 0).then(|| offset.to_string()))]
            }
            Node::Subquery { kind, arguments } => vec![self.subquery(kind), clause("for each ", self.all(arguments))],
            Node::Lookup { keys, probes } => vec![clause("", self.all(keys)), clause("= ", self.all(probes))],
            Node::UnionAll | Node::Recursive | Node::WorkingTable => Vec::new(),
        }
    }

    fn one(self, expr: &Expr) -> String {
        expr.with_names(self.0).to_string()
    }

    /// Safe to stand inside another expression.
    fn as_name(self, expr: &Expr) -> String {
        let text = self.one(expr);
        let is_enclosed = |name: &str| text.strip_prefix(name).is_some_and(|rest| rest.starts_with('('));
        match expr.kind {
            ExprKind::Call(function) if !is_enclosed(function.name()) => format!("({text})"),
            _ => text,
        }
    }

    fn all(self, exprs: &[Expr]) -> impl Iterator<Item = String> {
        exprs.iter().map(move |expr| self.one(expr))
    }

    fn sort_key(self, key: &SortKey) -> String {
        let direction = match (key.descending, key.nulls_first) {
            (false, false) => "",
            (false, true) => " NULLS FIRST",
            (true, true) => " DESC",
            (true, false) => " DESC NULLS LAST",
        };
        self.one(&key.expr) + direction
    }

    fn aggregate(self, call: &AggregateCall) -> String {
        let arguments = clause(if call.distinct { "DISTINCT " } else { "" }, self.all(&call.arguments));
        format!("{}({})", call.function.name, if arguments.is_empty() { "*" } else { &arguments })
    }

    fn window(self, call: &WindowCall) -> String {
        match &call.function {
            WindowFunction::Aggregate(call) => self.aggregate(call),
            WindowFunction::Positional { function, arguments, .. } => {
                format!("{}({})", function.name, clause("", self.all(arguments)))
            }
        }
    }

    fn subquery(self, kind: &SubqueryKind) -> String {
        match kind {
            SubqueryKind::Scalar => "scalar".into(),
            SubqueryKind::Exists => "EXISTS".into(),
            SubqueryKind::In { tested } => clause("", self.all(tested)) + " IN",
            SubqueryKind::Lateral { outer } => if *outer { "outer lateral" } else { "lateral" }.into(),
        }
    }
}

fn join_key(key: &JoinKey, left: Names, right: Names) -> String {
    let operator = if key.nulls_match { "IS NOT DISTINCT FROM" } else { "=" };
    format!("{} {operator} {}", left.one(&key.left), right.one(&key.right))
}

fn count_rows(rows: u64) -> String {
    format!("{rows} {}", if rows == 1 { "row" } else { "rows" })
}

/// Nothing if there are no items.
fn clause(opening: &str, items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<_> = items.into_iter().collect();
    if items.is_empty() { String::new() } else { format!("{opening}{}", items.join(", ")) }
}

fn shortened(name: String) -> String {
    match name.char_indices().nth(MAX_NAME_CHARACTERS) {
        Some((cut, _)) => format!("{}...", &name[..cut]),
        None => name,
    }
}
