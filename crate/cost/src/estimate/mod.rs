//! Carries real sizes through a plan that has just run on samples, and adds up what Snowflake would have done.

mod expression;
mod group;
mod join;
mod reuse;

use lagline_engine::plan::Node;
use lagline_engine::{Expr, OperatorReport, Plan, Settings, Volatility};

use crate::Assumptions;
use crate::column::{ColumnProfile, Known};
use crate::locality::prunes;
use crate::relation::{Changes, Relation};
use crate::work::{Activity, Work};
use expression::{columns_in, computing, pinned_column};
use reuse::reusing_operator;

/// With fewer rows than this, a sample does not show what share of them a condition keeps.
const ROWS_TO_SHOW: f64 = 30.0;
/// Nothing was measured on a table with fewer rows.
const LEAST_MEASURED_ROWS: f64 = 1e8;

/// What a plan reads, by the numbers that it knows them under.
pub trait Sources {
    /// With all its columns, and for a refresh with its changes since the last. Nothing if it is no table.
    fn relation(&self, source: usize) -> Option<Relation>;

    /// The rows that the changes deleted from the sample, before any netting.
    fn deleted_from_sample(&self, source: usize) -> f64;

    /// Whether its rows are themselves the changes to a table, as a stream's are.
    fn is_stream(&self, source: usize) -> bool;
}

#[derive(Clone, Default)]
pub struct Estimate {
    pub output: Relation,
    /// Of computing the output from nothing.
    pub full: Work,
    /// Of computing only its changes.
    pub incremental: Work,
    /// Whether any of its rows come from a table.
    pub reads_tables: bool,
}

struct Estimator<'a> {
    assumptions: &'a Assumptions,
    settings: &'a Settings,
    sources: &'a dyn Sources,
    /// The operator whose stored output a refresh builds on.
    reusing: Option<&'a Plan>,
    /// The shared parts so far.
    parts: Vec<Estimate>,
}

/// Writing the result is not included.
pub fn estimate(
    assumptions: &Assumptions,
    settings: &Settings,
    plan: &Plan,
    report: &OperatorReport,
    sources: &dyn Sources,
) -> Estimate {
    *Estimator { assumptions, settings, sources, reusing: reusing_operator(plan), parts: Vec::new() }
        .visit(plan, report, None)
}

impl Estimator<'_> {
    /// Only so many rows are wanted of a sort under a `limit`. The result is boxed to keep deep plans within the stack.
    fn visit(&mut self, plan: &Plan, report: &OperatorReport, limit: Option<f64>) -> Box<Estimate> {
        let limit = match plan.node {
            Node::Limit { offset, count } => count.map(|count| offset as f64 + count as f64),
            Node::Project { .. } | Node::Sort { .. } => limit,
            _ => None,
        };
        let mut inputs = Vec::new();
        for (input, report) in plan.inputs.iter().zip(&report.inputs) {
            let input = self.visit(input, report, limit.filter(|_| !matches!(plan.node, Node::Sort { .. })));
            self.keep(plan, input, &mut inputs);
        }
        self.finish(plan, report, inputs, limit)
    }

    #[inline(never)]
    fn keep(&mut self, plan: &Plan, input: Box<Estimate>, inputs: &mut Vec<Estimate>) {
        if matches!(plan.node, Node::With) {
            self.parts.push((*input).clone());
        }
        inputs.push(*input);
    }

    #[inline(never)]
    fn finish(&self, plan: &Plan, report: &OperatorReport, inputs: Vec<Estimate>, limit: Option<f64>) -> Box<Estimate> {
        let is_whole = !inputs.is_empty() && inputs.iter().all(|input| input.output.is_whole);
        let reads_tables = inputs.iter().any(|input| input.reads_tables);
        let is_declared = inputs.iter().any(|input| input.output.is_declared);
        let mut estimate = self.operator(plan, report, inputs, limit);
        estimate.reads_tables |= reads_tables;

        let output = &mut estimate.output;
        output.is_declared |= is_declared;
        output.sample = report.total as f64;
        output.rows = if is_whole { output.sample } else { output.rows.max(output.sample) };
        output.is_whole = is_whole || plan.inputs.is_empty() && output.is_whole;
        if is_whole {
            (output.changes.inserted, output.changes.deleted) = (report.inserted as f64, report.deleted as f64);
        }
        output.columns.truncate(plan.types.len());
        let rest = &plan.types[output.columns.len()..];
        let computed =
            |&it| ColumnProfile { has_bounds: false, ..ColumnProfile::unseen(it, output.rows, Known::Nothing) };
        output.columns.extend(Vec::from_iter(rest.iter().map(computed)));
        output.columns.iter_mut().for_each(|column| column.distinct = column.distinct.min(output.rows).max(1.0));
        Box::new(estimate)
    }

    fn operator(
        &self,
        plan: &Plan,
        report: &OperatorReport,
        mut inputs: Vec<Estimate>,
        limit: Option<f64>,
    ) -> Estimate {
        let mut first = || inputs.remove(0);
        match &plan.node {
            Node::Scan { source, columns, .. } => self.scan(plan, report, *source, columns),
            Node::Shared { part, columns, .. } => {
                let part = &self.parts[*part];
                let columns = columns.iter().map(|&column| part.output.columns[column].clone()).collect();
                Estimate { output: Relation { columns, ..part.output.clone() }, ..Estimate::default() }
            }
            Node::Filter { predicate } => filter(predicate, report, first()),
            Node::Project { expressions } => {
                let mut input = first().with(|rows, output| computing(expressions, rows, &output.columns));
                input.output.columns = self.profiles(expressions, &input.output);
                input
            }
            Node::Join { kind, keys, residual } => {
                self.join(*kind, keys, residual.as_ref(), report, [first(), first()])
            }
            Node::Aggregate { keys, calls } => self.aggregate(plan, keys, calls, report, first()),
            Node::Window { partition, calls, .. } => self.window(plan, partition, calls.len(), first()),
            Node::First { partition, .. } => self.first(plan, partition, report, first()),
            Node::Sort { .. } => first().with(|rows, output| match limit {
                Some(limit) if limit < rows => {
                    Work::computing(rows, 2.0, 0.0) + Work::sorting(limit, limit, output.width())
                }
                _ => Work::sorting(rows, rows, output.width()),
            }),
            Node::Limit { .. } => {
                let mut input = first();
                input.output.rows = input.output.rows.min(limit.unwrap_or(f64::INFINITY));
                input
            }
            Node::Flatten(flatten) => {
                let mut input = in_proportion(report, first());
                input.output.columns = flatten.carried.iter().map(|&it| input.output.columns[it].clone()).collect();
                input.with(|rows, _| Work::parsing(rows))
            }
            Node::UnionAll => inputs.into_iter().reduce(union).unwrap_or_default(),
            Node::With => {
                let main = inputs.pop().unwrap_or_default();
                inputs.into_iter().fold(main, Estimate::after)
            }
            _ if plan.inputs.is_empty() => constant(plan, report),
            // Snowflake runs a subquery, an as-of join or a recursion as a join of some kind.
            _ => {
                let outer = in_proportion(report, first());
                inputs.into_iter().fold(outer, |outer, inner| {
                    let (entries, width) = (inner.output.rows.min(outer.output.rows), inner.output.width());
                    let work =
                        Work::hashing(Activity::Joining, outer.output.rows + inner.output.rows, 1, entries, width);
                    Estimate { full: outer.full + work.unmeasured(), ..outer }.after(inner)
                })
            }
        }
    }

    fn scan(&self, plan: &Plan, report: &OperatorReport, source: usize, columns: &[usize]) -> Estimate {
        let Some(table) = self.sources.relation(source) else { return constant(plan, report) };
        let column = |(&column, &data_type): (&usize, _)| {
            let known = table.columns.get(column).cloned();
            known.unwrap_or_else(|| ColumnProfile::unseen(data_type, 2.0, Known::Nothing))
        };
        let columns = columns.iter().zip(&plan.types).map(column).collect();
        let mut output = Relation { columns, ..table };
        let incremental = output.reading_changes();
        let mut full = output.scanning(output.rows);
        if self.sources.is_stream(source) {
            (full, output.changes) = (incremental, Changes::default());
        }
        if output.rows < LEAST_MEASURED_ROWS {
            full = full.unmeasured();
        }

        // An update of columns that the plan does not read is no change to it.
        let (deleted, changes) = (self.sources.deleted_from_sample(source), &mut output.changes);
        if deleted > 0.0 {
            let unseen = changes.deleted * (1.0 - report.deleted as f64 / deleted).max(0.0);
            (changes.inserted, changes.deleted) = ((changes.inserted - unseen).max(0.0), changes.deleted - unseen);
        }
        // Netting, or an open transaction, gives other rows than were counted.
        if output.is_whole || output.sample > 0.0 {
            output.rows = report.total as f64 * output.weight();
        }
        Estimate { output, full, incremental, reads_tables: true }
    }

    /// Whether a refresh builds on what the operator gave before.
    fn reuses(&self, plan: &Plan) -> bool {
        self.reusing.is_some_and(|reusing| std::ptr::eq(reusing, plan))
    }
}

impl Estimate {
    /// Adds work that is done row by row: on all of them, or on those that changed.
    fn with(mut self, work: impl Fn(f64, &Relation) -> Work) -> Estimate {
        self.full += work(self.output.rows, &self.output);
        self.incremental += work(self.output.changes.rows(), &self.output);
        self
    }

    fn after(self, other: Estimate) -> Estimate {
        Estimate { full: self.full + other.full, incremental: self.incremental + other.incremental, ..self }
    }
}

fn constant(plan: &Plan, report: &OperatorReport) -> Estimate {
    let output = Relation::unseen(report.total as f64, &plan.types);
    Estimate { full: output.scanning(output.rows), output, ..Estimate::default() }
}

/// The operator gives as many rows for each real one as it did for each of the sample.
fn in_proportion(report: &OperatorReport, mut input: Estimate) -> Estimate {
    let output = &mut input.output;
    let share = if output.sample > 0.0 { report.total as f64 / output.sample } else { 1.0 };
    (output.rows, output.changes) = (output.rows * share, output.changes.times(share));
    input
}

fn filter(predicate: &Expr, report: &OperatorReport, input: Estimate) -> Estimate {
    let (before, weight, changes) = (input.output.rows, input.output.weight(), input.output.changes);
    let mut kept = in_proportion(report, input.with(|rows, it| computing([predicate], rows, &it.columns)));
    let output = &mut kept.output;
    if let Some(column) =
        pinned_column(predicate).filter(|_| output.is_declared && (report.total as f64) < ROWS_TO_SHOW)
    {
        output.rows = output.rows.min(before / output.columns[column].distinct);
    }
    let seen = &report.inputs[0];
    if (seen.inserted + seen.deleted) as f64 >= ROWS_TO_SHOW {
        let weight = changes.rows() / (seen.inserted + seen.deleted) as f64;
        (output.changes.inserted, output.changes.deleted) =
            (report.inserted as f64 * weight, report.deleted as f64 * weight);
    } else if predicate.volatility() == Volatility::Clock {
        output.changes.deleted += report.deleted.saturating_sub(seen.deleted) as f64 * weight;
    }
    if columns_in(predicate).into_iter().any(|column| prunes(&output.columns[column])) && !calls_on_columns(predicate) {
        let share = (output.rows / before.max(1.0)).max(1.0 / output.partitions).min(1.0);
        (kept.full, output.partitions) = (kept.full.times(share), (output.partitions * share).max(1.0));
    }
    kept
}

/// Whether a condition hides a column inside arithmetic or a function that its least and greatest value say nothing of.
fn calls_on_columns(predicate: &Expr) -> bool {
    let mut hides = false;
    predicate.walk(&mut |part| {
        let is_time = |it: &Expr| it.data_type.is_temporal();
        let is_plain = part.data_type == lagline_engine::DataType::Boolean || part.arguments.iter().any(is_time);
        hides |= !part.arguments.is_empty() && !is_plain && !expression::is_cast(part) && !columns_in(part).is_empty();
    });
    hides
}

fn union(first: Estimate, second: Estimate) -> Estimate {
    let changes: Changes = first.output.changes.and(second.output.changes);
    let (rows, partitions) =
        (first.output.rows + second.output.rows, first.output.partitions + second.output.partitions);
    let (larger, smaller) = if first.output.rows >= second.output.rows { (first, second) } else { (second, first) };
    let mut both = larger.after(smaller);
    (both.output.rows, both.output.partitions, both.output.changes) = (rows, partitions, changes);
    both
}
