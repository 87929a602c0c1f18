//! Which queries a dynamic table can have, which it can refresh incrementally, and which AUTO calls complex.

use lagline_engine::plan::Node;
use lagline_engine::{Code, Error, Plan, Span};

use super::{Clause, Construct, Noted, Obstacle, Reason, Shape};

const INVALID_DEFINITION: Code = Code::new(2711, "42601");
const NO_BASE_TABLE: Code = Code::without_state(2728);
const TRACKING_WITH_LIMIT: Code = Code::new(91_908, "0A000");
const TRACKING_WITH_FUNCTION: Code = Code::new(91_912, "0A000");
const TRACKING_WITH_LATERAL: Code = Code::new(91_926, "0A000");
const TRACKING_WITH_SUBQUERY: Code = Code::new(91_927, "0A000");

const FUNCTIONS_REFUSED: &[&str] = &["CURRENT_USER", "CURRENT_SESSION"];
const AGGREGATES_NOT_INCREMENTAL: &[&str] = &["ANY_VALUE", "MEDIAN", "PERCENTILE_CONT", "PERCENTILE_DISC"];
const RANKS: &[&str] = &["RANK", "DENSE_RANK", "PERCENT_RANK"];

pub fn refusal(Noted { construct, span }: &Noted) -> Option<Error> {
    let refused = match construct {
        Construct::SessionVariable | Construct::Sample | Construct::TimeTravel | Construct::Stage => true,
        Construct::Context(name) => FUNCTIONS_REFUSED.contains(&&**name),
        _ => false,
    };
    let message = || format!("Invalid Dynamic Table definition. It cannot use {}.", construct.description());
    refused.then(|| Error::snowflake(message()).at(*span))
}

pub fn lacks_table(noted: &[Noted]) -> Option<Error> {
    let has_one = noted.iter().any(|noted| matches!(noted.construct, Construct::Table | Construct::View));
    let error = || Error::coded(NO_BASE_TABLE, "Dynamic Tables must have at least one base table.");
    (!has_one).then(|| error().with_hint("For rows that never change, use CREATE TABLE ... AS SELECT, or a view."))
}

pub fn obstacle(noted: &[Noted], shape: &Shape, plan: &Plan) -> Option<Obstacle> {
    let unequal_join = shape.outer_join_without_equality;
    noted
        .iter()
        .find_map(construct_obstacle)
        .or_else(|| unequal_join.map(|span| untracked("outer joins on anything but equalities", None, span)))
        .or_else(|| flatten_sequence(plan).map(|span| untracked("the SEQ column of FLATTEN", None, span)))
}

fn construct_obstacle(Noted { construct, span }: &Noted) -> Option<Obstacle> {
    let code = match construct {
        Construct::Clock { clause: Clause::Filter, .. } => return None,
        Construct::Clock { name, .. } => return Some(non_deterministic(name, *span, true)),
        Construct::Random(name) | Construct::Context(name) => return Some(non_deterministic(name, *span, false)),
        Construct::ForSelectList { name, clause } if !clause.is_select_list() => {
            return Some(untracked(&format!("the function '{name}' outside the select list"), None, *span));
        }
        // Snowflake allows it if the policy lets the owner's role pass outright.
        Construct::PolicyLookup => {
            let refusal = Error::unsupported("An incremental refresh under a policy that reads a table").at(*span);
            return Some(Obstacle { refusal, ..untracked(&construct.description(), None, *span) });
        }
        Construct::Limit => Some(TRACKING_WITH_LIMIT),
        Construct::Subquery => Some(TRACKING_WITH_SUBQUERY),
        Construct::Lateral => Some(TRACKING_WITH_LATERAL),
        Construct::Except => Some(INVALID_DEFINITION),
        Construct::Aggregate { name, .. } | Construct::Window { name, .. }
            if AGGREGATES_NOT_INCREMENTAL.contains(&&**name) =>
        {
            None
        }
        Construct::Window { name, sliding: true, .. } if RANKS.contains(&&**name) => None,
        Construct::Intersect
        | Construct::GroupingSets
        | Construct::Recursion
        | Construct::AsOf
        | Construct::Unpivot
        | Construct::DynamicPivot
        | Construct::Sample
        | Construct::ViewWithoutTable
        | Construct::TableFunction(_) => None,
        _ => return None,
    };
    Some(untracked(&construct.description(), code, *span))
}

fn untracked(what: &str, code: Option<Code>, span: Span) -> Obstacle {
    let sentence = format!("Change tracking is not supported on queries with {what}.");
    let mut refusal = Error::snowflake(&sentence).at(span).with_hint("REFRESH_MODE = FULL or AUTO accepts this query.");
    refusal.code = code;
    Obstacle { reason: Reason { sentence, span }, refusal }
}

fn non_deterministic(name: &str, span: Span, is_clock: bool) -> Obstacle {
    let sentence = format!(
        "Query contains the function '{name}', but change tracking is not supported on queries with non-deterministic \
         functions."
    );
    let refusal = if is_clock {
        Error::coded(TRACKING_WITH_FUNCTION, &sentence)
            .with_hint("An incremental refresh can read the clock only in WHERE, HAVING and QUALIFY.")
    } else {
        let problem = format!("Non-deterministic function '{name}' not allowed in definition.");
        Error::coded(INVALID_DEFINITION, format!("Invalid Dynamic Table definition. {problem}"))
    };
    Obstacle { reason: Reason { sentence, span }, refusal: refusal.at(span) }
}

/// Only the pruned plan knows whether anything reads SEQ.
fn flatten_sequence(plan: &Plan) -> Option<Span> {
    match &plan.node {
        Node::Flatten(flatten) if flatten.wanted[0] => Some(plan.span),
        _ => plan.inputs.iter().find_map(flatten_sequence),
    }
}

pub fn complexity(noted: &[Noted], shape: &Shape) -> Option<Reason> {
    let whole_table_window =
        noted.iter().find(|noted| matches!(noted.construct, Construct::Window { partitioned: false, .. }));
    let findings = [
        shape.aggregate_without_keys.map(|span| ("an aggregate without GROUP BY".into(), span)),
        whole_table_window.map(|noted| ("a window function without PARTITION BY".into(), noted.span)),
        shape.inner_join_without_equality.map(|span| ("a join on something other than equality".into(), span)),
        shape.stacked.map(|(upper, lower, span)| (format!("{upper} on top of {lower}"), span)),
        shape.join_of_joins.map(|span| ("a join of three or more tables".into(), span)),
    ];
    let (what, span): (String, Span) = findings.into_iter().flatten().next()?;
    Some(Reason { sentence: format!("This dynamic table contains a complex query. It has {what}."), span })
}

pub fn doubt(noted: &[Noted], shape: &Shape) -> Option<Reason> {
    let reason = |sentence: &str, span| Reason { sentence: sentence.into(), span };
    let undeclared = noted.iter().find(|noted| noted.construct == Construct::UndeclaredFunction);
    let function = "A function that is not declared IMMUTABLE stands outside the select list.";
    let joins = "The query has several joins, and AUTO has chosen FULL for joins of three tables.";
    undeclared.map(|noted| reason(function, noted.span)).or_else(|| shape.joins.get(1).map(|&span| reason(joins, span)))
}
