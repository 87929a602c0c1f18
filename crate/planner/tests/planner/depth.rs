//! Generated SQL: a plan grows as its text does, and is judged as if it were one tree.

use lagline_engine::Plan;
use lagline_engine::plan::Node;
use lagline_planner::PlannedQuery;

use crate::catalog::Tables;

/// Unoptimised frames are large, so this takes a stack of the wasm's size.
fn planned<T: Send>(views: Vec<(String, String)>, sql: &str, look: impl FnOnce(PlannedQuery) -> T + Send) -> T {
    let plan = || look(Tables { views, ..Tables::default() }.plan(sql).unwrap());
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    std::thread::scope(|scope| thread.spawn_scoped(scope, plan).unwrap().join().unwrap())
}

/// In `step` and `last`, `@` is the CTE before.
fn chain(first: &str, step: &str, count: usize, last: &str) -> String {
    let after = |text: &str, before: usize| text.replace('@', &format!("c{before}"));
    let steps = (0..count).map(|before| format!(", c{} as ({})", before + 1, after(step, before)));
    format!("with c0 as ({first}){} {}", steps.collect::<String>(), after(last, count))
}

fn operators(plan: &Plan) -> usize {
    1 + plan.inputs.iter().map(operators).sum::<usize>()
}

const ADD: &str = "select k, n + 1 as n from @";
const TWICE: &str = "select k, n from @ union all select k, n from @";

#[test]
fn a_chain_that_only_renames_and_filters_collapses() {
    let sql = chain("select k, n from a", "select n as k, k as n from @", 1000, "select k from @ where n > 0");
    let plan = planned(Vec::new(), &sql, |planned| planned.plan.to_string());
    assert_eq!(plan, "Project A.K\n  Filter A.N > 0\n    Scan A");
}

#[test]
fn a_cte_that_is_read_twice_is_shared() {
    let sql = chain("select k, n from a", TWICE, 1000, "select * from @");
    assert!(planned(Vec::new(), &sql, |it| operators(&it.plan)) < 6000);
}

#[test]
fn a_view_that_is_read_twice_is_shared() {
    let view = |last| (format!("V{}", last + 1), TWICE.replace('@', &format!("v{last}")));
    let views = (0..200).map(view).chain([("V0".into(), "select k, n from a".into())]).collect();
    assert!(planned(views, "select * from v200", |it| operators(&it.plan)) < 3000);
}

#[test]
fn a_small_cte_is_copied_so_that_each_filter_reaches_its_scan() {
    let sql = "with s as (select k, n from a) select k from s where n = 1 union all select k from s where n = 2";
    let plan = planned(Vec::new(), sql, |planned| planned.plan.to_string());
    assert_eq!(plan.matches("Scan A").count(), 2, "{plan}");
}

#[test]
fn a_part_computes_only_what_is_read() {
    let sql = chain("select k, n, label from a", "select k + 1 as k, n + 1 as n from @", 500, "select n from @");
    planned(Vec::new(), &sql, |planned| {
        assert_eq!(planned.plan.node, Node::With);
        assert!(planned.plan.inputs.iter().all(|part| part.types.len() == 1));
    });
}

#[test]
fn verdicts_reach_through_parts() {
    let verdicts = |first, last| {
        planned(Vec::new(), &chain(first, ADD, 500, last), |PlannedQuery { traits, .. }| {
            let reason = traits.not_incremental.map(|obstacle| obstacle.reason).or(traits.complex);
            (reason.map(|reason| reason.sentence).unwrap_or_default(), traits.unique_key)
        })
    };
    let (grouped, joined) = ("select k, sum(n) as n from a group by k", "select a.k, b.n from a join b on a.k = b.k");
    assert_eq!(verdicts(grouped, "select n, k from @"), (String::new(), Some(vec![1])));
    assert!(verdicts(joined, "select k, sum(n) from @ group by k").0.contains("GROUP BY on top of a join"));
    assert!(verdicts("select k, n from a limit 1", "select * from @").0.contains("LIMIT"));
    assert!(verdicts("select k, f.seq as n from a, lateral flatten(doc) f", "select n from @").0.contains("SEQ"));
}
