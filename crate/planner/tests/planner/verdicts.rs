//! Each verdict, with the text that it points at.

use lagline_engine::{Dataflow, Error, Lifetime, Span};

use crate::catalog::plan;

fn text(sql: &str, span: Span) -> &str {
    &sql[span.start..span.end]
}

fn blamed(sql: &str, error: Option<Error>) -> Option<&str> {
    error.map(|error| text(sql, error.span.unwrap()))
}

#[test]
fn what_is_called_incremental_can_be_maintained() {
    for sql in [
        "select k, round(100 * sum(case when n > 0 then 1 else 0 end) / count(*), 1) from a group by k having k > 0",
        "select * from (select * from a order by n) order by k",
        "select k from a union select k from b union all select 1",
        "select a.n, b.n from a full join b using (k), c where c.k = a.n",
        "select a.k from a left join b on a.k = b.k and b.n > 0",
        "select k, f.value, s.value from a, lateral flatten(doc) f, lateral split_to_table(label, ',') s",
        "select distinct doc from a",
        "select k, approx_count_distinct(n), sum(hll(n)) over (partition by k) from a group by k",
        "select k from a qualify rank() over (partition by k order by n) = 1 and seen < current_timestamp",
        "select a.k from a join b on a.k = b.k where a.seen > b.seen - interval '1 day' and a.seen < current_date",
        "select * from (select k, n, label from a) pivot (sum(n) for label in ('x', 'y'))",
        "with s as (select k, max(seen) as latest from a group by k) select * from s where latest > current_date",
    ] {
        let planned = plan(sql);
        assert!(planned.traits.not_incremental.is_none(), "{sql}: {:?}", planned.traits.not_incremental);
        assert!(Dataflow::new(&planned.plan, Lifetime::Maintained).is_ok(), "{sql}");
    }
}

#[test]
fn an_obstacle_has_its_place_and_its_code() {
    for (sql, place, code) in [
        ("select k from a limit 10", "10", Some(91_908)),
        ("select k from a where k in (select k from b)", "k in (select k from b)", Some(91_927)),
        (
            "select a.k from a, lateral (select n from b where b.k = a.k)",
            "(select n from b where b.k = a.k)",
            Some(91_926),
        ),
        ("select k, current_timestamp() from a", "current_timestamp()", Some(91_912)),
        ("select k from a group by k having count_if(seen > current_date) > 0", "current_date", Some(91_912)),
        ("select a.k from a left join b on a.k = b.k and b.seen > current_date", "current_date", Some(91_912)),
        ("select uniform(1, 9, random()) from a", "random()", Some(2711)),
        ("select s.nextval from a", "s.nextval", Some(2711)),
        ("select current_role() from a", "current_role()", Some(2711)),
        ("select k from a except select k from b", "select k from b", Some(2711)),
        ("select k from a intersect select k from b", "select k from b", None),
        ("select k from a group by rollup (k)", "rollup (k)", None),
        ("select k, median(n) from a group by k", "median(n)", None),
        ("select k from a group by k having hll(n) > 1", "hll(n)", None),
        ("select k, approx_percentile(n, 0.5) as p from a group by k having p > 1", "approx_percentile(n, 0.5)", None),
        ("select a.k from a left join b on a.k < b.k", "left join b", None),
        ("select f.seq from a, lateral flatten(doc) f", "flatten", None),
        ("with r (i) as (select 1 union all select i + 1 from r) select i from r", "r", None),
        ("select 1 from table(generator(rowcount => 3))", "generator", None),
    ] {
        let obstacle = plan(sql).traits.not_incremental.unwrap_or_else(|| panic!("{sql}"));
        assert_eq!(text(sql, obstacle.reason.span), place);
        assert_eq!(obstacle.refusal.code.map(|code| code.number), code, "{sql}");
    }
}

#[test]
fn auto_calls_some_shapes_complex() {
    for (sql, reason) in [
        ("select k, sum(n) from a where seen > current_date group by k", None),
        ("select a.k from a join b on a.k = b.k join c on c.k = b.k", Some("a join of three or more tables")),
        (
            "select k from (select k from a left join b using (k)) left join c using (k)",
            Some("a join of three or more tables"),
        ),
        ("select a.k from a, b where a.k = b.k", None),
        ("select k from a union select k from b", None),
        ("select count(*) from a", Some("an aggregate without GROUP BY")),
        ("select rank() over (order by n) from a", Some("a window function without PARTITION BY")),
        ("select a.k from a join b on a.n between b.k and b.n", Some("a join on something other than equality")),
        ("select a.k from a, b where a.n < b.n", Some("a join on something other than equality")),
        ("select a.k, count(*) from a left join b on a.k = b.k group by 1", Some("GROUP BY on top of a join")),
    ] {
        let expected = reason.map(|reason| format!("This dynamic table contains a complex query. It has {reason}."));
        assert_eq!(plan(sql).traits.complex.map(|complex| complex.sentence), expected, "{sql}");
    }
}

#[test]
fn some_constructs_are_refused_in_every_mode() {
    for (sql, place) in [
        ("select k from a where n > $floor", Some("$floor")),
        ("select k from a sample (10)", Some("a")),
        ("select current_user() from a", Some("current_user()")),
        ("select random() from a limit 1", None),
    ] {
        assert_eq!(blamed(sql, plan(sql).traits.refused_in_dynamic_table), place);
    }
}

#[test]
fn a_unique_key_must_be_selected_whole() {
    for (sql, expected) in [
        ("select label, sum(n), k from a group by k, label", Some(vec![2, 0])),
        ("select k, sum(n) from a group by k, label", None),
        ("select doc, count(*) from a group by doc", Some(vec![0])),
        ("select k + 1, count(*) from a group by k", None),
        ("select n, k from a qualify row_number() over (partition by k order by seen desc) = 1", Some(vec![1])),
        ("select n from a qualify row_number() over (partition by k order by seen desc) = 1", None),
        ("select k from a", None),
        // C has the key K.
        ("select upper(label), k as id from c where n > 0 limit 5", Some(vec![1])),
        ("select k + 0 from c", None),
        ("select n from c", None),
        ("select c.k from c join a on a.k = c.k", None),
        ("select other.k, c.k from c left join c other on other.k = c.n", Some(vec![1])),
        ("select k from c, lateral flatten(doc)", None),
        ("select k from c union all select k from c", None),
    ] {
        assert_eq!(plan(sql).traits.unique_key, expected, "{sql}");
    }
}

#[test]
fn a_summary_is_followed_through_expressions_and_subqueries() {
    for (sql, expected) in [
        ("select k, doc, sum(n) + 1 from a group by k, doc", [false, false, true]),
        ("select r, k, n from (select k, n, rank() over (order by n) as r from a) where r = 1", [true, false, false]),
        ("select k, n, 1 from a union all select k, max(n), 1 from b group by k", [false, true, false]),
    ] {
        assert_eq!(plan(sql).traits.is_summary, expected, "{sql}");
    }
}

#[test]
fn a_view_under_a_stream_only_filters_projects_and_joins() {
    for (sql, place) in [
        ("select upper(a.label) from a join (select * from b) s using (k) union all select 'x' from c", None),
        ("select a.k from a left join b using (k)", Some("left join b")),
        ("select k from a group by k", Some("k")),
        ("select k from a qualify rank() over (order by n) = 1", Some("rank() over (order by n)")),
    ] {
        assert_eq!(blamed(sql, plan(sql).traits.refused_under_stream), place);
    }
}

#[test]
fn a_materialized_view_sums_up_one_table() {
    for (sql, place) in [
        ("select k, sum(n), stddev(n) from a where n > 0 group by k", None),
        ("select sum(n) from a group by label", Some("label")),
        ("select count(distinct n) from a", Some("count(distinct n)")),
        ("select k from a order by n", Some("n")),
        ("select a.k from a join b using (k)", Some("join b")),
    ] {
        assert_eq!(blamed(sql, plan(sql).traits.refused_in_materialized_view), place);
    }
}
