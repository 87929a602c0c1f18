//! The operators that serve one-off queries and full refreshes only.

use lagline_engine::plan::{AsOf, JoinKind, Node, SubqueryKind};
use lagline_engine::{DataType, Dataflow, Expr, ExprKind, Lifetime, Plan, Random};

use crate::harness::{check_once, run_once, sorted, step};
use crate::history::{Change, Row, State, history, row, rows_of};
use crate::plans::*;

#[test]
fn sorting_and_limits() {
    for order in ORDERS {
        let in_order = over(scan(0), Node::Sort { keys: order.keys() }, []);
        check_once(&in_order, |state| order.sort(state.rows(0)));
        for (offset, count) in [(0, Some(3)), (2, Some(4)), (5, None)] {
            check_once(&over(in_order.clone(), Node::Limit { offset, count }, []), |state| {
                let rest = order.sort(state.rows(0)).into_iter().skip(offset as usize);
                rest.take(count.map_or(usize::MAX, |count| count as usize)).collect()
            });
        }
    }
}

#[test]
fn as_of_joins() {
    for (looks_back, strict) in [(true, false), (true, true), (false, false), (false, true)] {
        let join = AsOf { keys: vec![same(0, false)], left: column(1), right: column(1), looks_back, strict };
        check_once(&plan(Node::AsOf(join.into()), vec![scan(0), scan(1)], vec![DataType::INTEGER; 4]), |state| {
            let with_nearest = |left: Row| {
                let distance = |right: &Row| Some((left[1]? - right[1]?) * if looks_back { 1 } else { -1 });
                let is_candidate =
                    |right: &Row| holds(left[0], i64::eq, right[0]) && distance(right) >= Some(strict.into());
                let nearest = state.rows(1).into_iter().filter(is_candidate).min_by_key(distance);
                [left.clone(), nearest.unwrap_or(vec![None; 2])].concat()
            };
            state.rows(0).into_iter().map(with_nearest).collect()
        });
    }
}

#[test]
fn table_functions() {
    for order in ORDERS {
        let node = Node::TableFunction {
            function: 0,
            arguments: vec![column(1)],
            partition: vec![column(0)],
            order: order.keys(),
        };
        check_once(&over(scan(0), node, [DataType::INTEGER]), |state| {
            let mut partitions = groups(order.sort(state.rows(0)), 1);
            partitions.sort_by_key(|rows| rows[0][0].is_none());
            let given = |rows: &Vec<Row>| {
                let echoes = rows.iter().filter(|row| row[1].is_some()).map(|row| vec![row[0], row[1], row[1]]);
                Vec::from_iter(echoes.chain([vec![rows[0][0], None, Some(rows.len() as i64)]]))
            };
            partitions.iter().flat_map(given).collect()
        });
    }
}

fn outer_key() -> Expr {
    Expr::new(ExprKind::Parameter(0), Vec::new(), DataType::INTEGER)
}

/// The values in the second table that have the outer row's key: by a filter, and by an index.
fn correlated() -> [Plan; 2] {
    let lookup = over(scan(1), Node::Lookup { keys: vec![column(0)], probes: vec![outer_key()] }, []);
    [filter(scan(1), call("=", [column(0), outer_key()])), lookup].map(|rows| project(rows, [column(1)]))
}

fn subquery(kind: SubqueryKind, inner: Plan, answer: DataType) -> Plan {
    let types = vec![DataType::INTEGER, DataType::INTEGER, answer];
    plan(Node::Subquery { kind, arguments: vec![column(0)] }, vec![scan(0), inner], types)
}

/// Each row of the first table beside each answer that its matches in the second give.
fn answered(state: &State, answers: impl Fn(&Row, &[Row]) -> Row) -> Vec<Row> {
    let beside = |outer: &Row| {
        let matches = Vec::from_iter(state.rows(1).into_iter().filter(|inner| holds(outer[0], i64::eq, inner[0])));
        Vec::from_iter(answers(outer, &matches).into_iter().map(|answer| vec![outer[0], outer[1], answer]))
    };
    state.rows(0).iter().flat_map(beside).collect()
}

#[test]
fn subqueries() {
    for inner in correlated() {
        check_once(&subquery(SubqueryKind::Exists, inner.clone(), DataType::Boolean), |state| {
            answered(state, |_, matches| vec![Some((!matches.is_empty()).into())])
        });
        let greatest = aggregate(inner.clone(), Vec::new(), vec![aggregate_call("MAX", vec![column(0)], false)]);
        check_once(&subquery(SubqueryKind::Scalar, greatest, DataType::INTEGER), |state| {
            answered(state, |_, matches| vec![values(matches, 1).into_iter().max()])
        });
        check_once(
            &subquery(SubqueryKind::In { tested: vec![column(1)] }, inner.clone(), DataType::Boolean),
            |state| {
                answered(state, |outer, matches| {
                    let is_found = matches.iter().any(|inner| holds(outer[1], i64::eq, inner[1]));
                    let is_unknown = matches.iter().any(|inner| outer[1].is_none() || inner[1].is_none());
                    vec![(is_found || !is_unknown).then_some(is_found.into())]
                })
            },
        );
        for outer in [false, true] {
            check_once(&subquery(SubqueryKind::Lateral { outer }, inner.clone(), DataType::INTEGER), |state| {
                answered(state, |_, matches| match matches {
                    [] if outer => vec![None],
                    _ => matches.iter().map(|inner| inner[1]).collect(),
                })
            });
        }
    }
}

#[test]
fn a_scalar_subquery_fails_just_when_it_has_several_rows() {
    let [inner, _] = correlated();
    let (plan, mut outcomes) = (subquery(SubqueryKind::Scalar, inner, DataType::INTEGER), Vec::new());
    for state in (0..4).flat_map(history) {
        let counts = answered(&state, |_, matches| vec![Some(matches.len() as i64)]);
        let only = answered(&state, |_, matches| vec![matches.first().and_then(|inner| inner[1])]);
        let expected = counts.iter().all(|row| row[2] <= Some(1)).then_some(only);
        outcomes.push(expected.is_some());
        assert_eq!(run_once(&plan, &state).ok(), expected);
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn recursion() {
    // Each round adds one to the values below three.
    let latest = plan(Node::WorkingTable, Vec::new(), vec![DataType::INTEGER; 2]);
    let next = cast(call("+", [column(1), number(1)]), DataType::INTEGER);
    let round = project(filter(latest, call("<", [column(1), number(3)])), [column(0), next]);
    check_once(&plan(Node::Recursive, vec![scan(0), round], vec![DataType::INTEGER; 2]), |state| {
        let next = |rows: &Vec<Row>| {
            let rows = rows.iter().filter(|row| holds(row[1], i64::lt, Some(3)));
            Some(Vec::from_iter(rows.map(|row| vec![row[0], row[1].map(|value| value + 1)])))
        };
        std::iter::successors(Some(state.rows(0)), next).take_while(|rows| !rows.is_empty()).flatten().collect()
    });
}

#[test]
fn a_join_that_searches_its_larger_table() {
    let (mut random, mut state, mut searches) = (Random::new(1, "search"), State::default(), 0);
    state.tables = [6, 1200].map(|rows| (0..rows).map(|id| (id, row(&mut random))).collect());
    for kind in [JoinKind::Inner, JoinKind::Left, JoinKind::Right, JoinKind::Full] {
        for (tables, nulls_match) in [([0, 1], false), ([1, 0], false), ([0, 1], true)] {
            let plan = join(kind, tables.map(scan), vec![same(0, nulls_match), same(1, false)], None);
            let change = &mut Change { old: &State::default(), new: &state, searches: Some(0) };
            let delta = step(&mut Dataflow::new(&plan, Lifetime::Once).unwrap(), change).unwrap();
            let expected = joined(kind, &state.rows(tables[0]), &state.rows(tables[1]), |left, right| {
                left == right && left[1].is_some() && (nulls_match || left[0].is_some())
            });
            assert_eq!(sorted(rows_of(&delta.inserted)), sorted(expected), "{kind:?} of {tables:?}");
            searches += change.searches.unwrap();
        }
    }
    assert!(searches > 0);
}
