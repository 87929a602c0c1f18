//! Errors say where and why, and no statement grows without bound.

use lagline_engine::plan::Node;
use lagline_engine::{Error, ErrorKind};

use crate::catalog::{Tables, plan};

fn failure(sql: &str) -> Error {
    Tables::default().plan(sql).expect_err(sql)
}

fn text<'a>(sql: &'a str, error: &Error) -> &'a str {
    error.span.map_or("", |span| &sql[span.start..span.end])
}

#[test]
fn an_unknown_name_has_a_place_and_a_hint() {
    for (sql, place, hint) in [
        ("select 1 + lable from a", "lable", Some("Did you mean LABEL?")),
        ("select \"label\" from a", "\"label\"", Some("Did you mean LABEL?")),
        ("select b.n from a", "b.n", Some("There is a column N, but not in a table called B.")),
        ("select * exclude sen from a", "sen", Some("Did you mean SEEN?")),
        ("select z from a", "z", None),
    ] {
        let error = failure(sql);
        assert_eq!((text(sql, &error), error.hint.as_deref()), (place, hint));
    }
}

#[test]
fn an_error_inside_a_view_points_at_the_reference() {
    let mut tables = Tables { views: vec![("V".into(), "select k, gone from a".into())], ..Tables::default() };
    let sql = "select 1 from b, v";
    let error = tables.plan(sql).unwrap_err();
    assert_eq!(text(sql, &error), "v");
    assert_eq!(error.message, "Failure during expansion of view 'V': invalid identifier 'GONE'");
}

#[test]
fn a_clause_that_is_not_simulated_is_never_ignored() {
    for sql in
        ["select k from a fetch first 1 rows with ties", "select label collate 'ja' from a", "select 1::geography"]
    {
        assert_eq!(failure(sql).kind, ErrorKind::Unsupported, "{sql}");
    }
}

fn numbered(count: usize, item: impl Fn(usize) -> String, separator: &str) -> String {
    (1..=count).map(item).collect::<Vec<_>>().join(separator)
}

#[test]
fn growth_and_depth_are_bounded() {
    const WASM_STACK_BYTES: usize = 8 << 20;
    std::thread::Builder::new().stack_size(WASM_STACK_BYTES).spawn(plan_past_each_bound).unwrap().join().unwrap();
}

fn plan_past_each_bound() {
    let ctes = |count, body: fn(usize) -> String| {
        let chain = numbered(count, |step| format!("c{step} as ({})", body(step - 1)), ", ");
        format!("with c0 as (select 1 as n), {chain} select * from c{count}")
    };
    let aliases = |count, body: fn(usize) -> String| {
        format!("select n as x0, {} from a", numbered(count, |step| format!("{} as x{step}", body(step - 1)), ", "))
    };
    for sql in [
        ctes(30_000, |last| format!("select n + 1 as n from c{last}")),
        aliases(60, |last| format!("x{last} + x{last}")),
        aliases(2000, |last| format!("abs(x{last})")),
        format!("select 1 from {}", numbered(900, |step| format!("a t{step}"), ", ")),
        format!("select {} from a", numbered(900, |_| "(select 1)".into(), ", ")),
        format!("select 1 from a group by cube ({})", numbered(70, |step| format!("n + {step}"), ", ")),
    ] {
        assert_eq!(failure(&sql).kind, ErrorKind::Limit, "{}", &sql[..60]);
    }
    let mut tables = Tables { views: vec![("V".into(), "select * from v".into())], ..Tables::default() };
    assert_eq!(tables.plan("select * from v").unwrap_err().kind, ErrorKind::Limit);
}

#[test]
fn long_chains_stay_flat() {
    let union = plan(&numbered(900, |step| format!("select {step}"), " union all ")).plan;
    assert_eq!((union.node, union.inputs.len()), (Node::UnionAll, 900));

    let filter = plan(&format!("select k from a where {}", numbered(900, |step| format!("k = {step}"), " or "))).plan;
    let Node::Filter { predicate } = filter.node else { panic!("{:?}", filter.node) };
    assert_eq!(predicate.arguments.len(), 900);
}
