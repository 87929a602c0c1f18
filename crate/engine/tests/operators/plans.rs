//! Short ways to write plans and their recomputes. Every column holds integers, unless a test casts it.

use std::cmp::Ordering;

use lagline_engine::functions::{self, CastKind};
use lagline_engine::plan::{AggregateCall, JoinKey, JoinKind, Node, SortKey};
use lagline_engine::{DataType, Expr, Plan, Span, aggregates};

use crate::history::{Cell, Row};

pub fn column(index: usize) -> Expr {
    Expr::column(index, DataType::INTEGER)
}

pub fn number(value: i64) -> Expr {
    Expr::literal(value.into(), DataType::INTEGER)
}

pub fn call<const N: usize>(name: &str, arguments: [Expr; N]) -> Expr {
    functions::call(name, arguments.into(), Span::default()).unwrap()
}

pub fn cast(value: Expr, to: DataType) -> Expr {
    functions::cast(value, to, CastKind::Explicit).unwrap()
}

pub fn plan(node: Node, inputs: Vec<Plan>, types: Vec<DataType>) -> Plan {
    Plan { node, inputs, types, span: Span::default() }
}

/// An operator that gives its input's columns, and then some more.
pub fn over(input: Plan, node: Node, added: impl IntoIterator<Item = DataType>) -> Plan {
    let types = input.types.iter().copied().chain(added).collect();
    plan(node, vec![input], types)
}

pub fn scan(source: usize) -> Plan {
    let field_names = ["K".to_string(), "V".to_string()].into();
    let node = Node::Scan { source, name: "T".into(), field_names, columns: vec![0, 1], with_id: false };
    plan(node, Vec::new(), vec![DataType::INTEGER; 2])
}

pub fn filter(input: Plan, predicate: Expr) -> Plan {
    over(input, Node::Filter { predicate }, [])
}

pub fn project<const N: usize>(input: Plan, expressions: [Expr; N]) -> Plan {
    let types = expressions.iter().map(|expression| expression.data_type).collect();
    plan(Node::Project { expressions: expressions.into() }, vec![input], types)
}

pub fn same(index: usize, nulls_match: bool) -> JoinKey {
    JoinKey { left: column(index), right: column(index), nulls_match }
}

pub fn join(kind: JoinKind, inputs: [Plan; 2], keys: Vec<JoinKey>, residual: Option<Expr>) -> Plan {
    let types = [&inputs[0].types[..], &inputs[1].types].concat();
    plan(Node::Join { kind, keys, residual }, inputs.into(), types)
}

pub fn aggregate_call(name: &str, arguments: Vec<Expr>, distinct: bool) -> AggregateCall {
    aggregates::call(name, arguments, distinct, Vec::new(), Span::default()).unwrap()
}

pub fn aggregate(input: Plan, keys: Vec<Expr>, calls: Vec<AggregateCall>) -> Plan {
    let types = keys.iter().map(|key| key.data_type).chain(calls.iter().map(|call| call.data_type)).collect();
    plan(Node::Aggregate { keys, calls }, vec![input], types)
}

/// An order by the second column.
#[derive(Clone, Copy)]
pub struct Order {
    pub descending: bool,
    pub nulls_first: bool,
}

pub const ORDERS: [Order; 4] = [
    Order { descending: false, nulls_first: false },
    Order { descending: false, nulls_first: true },
    Order { descending: true, nulls_first: false },
    Order { descending: true, nulls_first: true },
];

impl Order {
    pub fn keys(self) -> Vec<SortKey> {
        vec![SortKey { expr: column(1), descending: self.descending, nulls_first: self.nulls_first }]
    }

    /// Ties stay as they are.
    pub fn sort(self, mut rows: Vec<Row>) -> Vec<Row> {
        rows.sort_by(|one, other| match (one[1], other[1]) {
            (None, None) => Ordering::Equal,
            (Some(one), Some(other)) if self.descending => other.cmp(&one),
            (Some(one), Some(other)) => one.cmp(&other),
            (one, _) if one.is_none() == self.nulls_first => Ordering::Less,
            _ => Ordering::Greater,
        });
        rows
    }
}

/// A comparison that is TRUE, and so of two values that are not NULL.
pub fn holds(left: Cell, test: fn(&i64, &i64) -> bool, right: Cell) -> bool {
    left.zip(right).is_some_and(|(left, right)| test(&left, &right))
}

/// The rows that share their first `width` cells.
pub fn groups(mut rows: Vec<Row>, width: usize) -> Vec<Vec<Row>> {
    rows.sort_by_key(|row| row[..width].to_vec());
    rows.chunk_by(|one, next| one[..width] == next[..width]).map(<[Row]>::to_vec).collect()
}

/// The values of a column that are not NULL.
pub fn values(rows: &[Row], column: usize) -> Vec<i64> {
    rows.iter().filter_map(|row| row[column]).collect()
}

pub fn sum(values: &[i64]) -> Cell {
    values.iter().copied().reduce(|total, value| total + value)
}

/// A join by nested loops, of rows that have two cells each.
pub fn joined(kind: JoinKind, left: &[Row], right: &[Row], matches: impl Fn(&Row, &Row) -> bool) -> Vec<Row> {
    let (mut rows, nulls) = (Vec::new(), [None; 2]);
    for one in left {
        let before = rows.len();
        rows.extend(right.iter().filter(|other| matches(one, other)).map(|other| [&one[..], other].concat()));
        if rows.len() == before && matches!(kind, JoinKind::Left | JoinKind::Full) {
            rows.push([&one[..], &nulls].concat());
        }
    }
    if matches!(kind, JoinKind::Right | JoinKind::Full) {
        let unmatched = right.iter().filter(|other| !left.iter().any(|one| matches(one, other)));
        rows.extend(unmatched.map(|other| [&nulls[..], other].concat()));
    }
    rows
}
