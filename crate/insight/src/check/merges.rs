//! MERGE statements that fail on duplicate keys, or do harm when they are repeated.

use std::rc::Rc;

use lagline_account::api::{Finding, FindingRule, Severity};
use lagline_account::execution::dml::DUPLICATE_ROW;
use lagline_account::id::ObjectId;
use lagline_account::objects::Objects;
use lagline_account::objects::dynamic_table::Compiled;
use lagline_account::objects::table::ConstraintKind;
use lagline_account::query::stream::Selection;
use lagline_account::query::{Dml, Input, Reader};
use lagline_account::session::Session;
use lagline_account::world::World;
use lagline_engine::{Result, Span};
use lagline_planner::{Namespace, Repeat, bind_merge};
use lagline_syntax::{Statement, StatementKind};

use super::failures::latest_task_error;
use super::{Advice, Body, warning};
use crate::place::{opening_of, place_in, place_of};

const ACTION: &str = "METADATA$ACTION";

/// A statement that may be a MERGE, and the task or procedure that runs it, unless the user did.
struct Candidate {
    statement: Rc<Statement>,
    namespace: Namespace,
    owner: Option<ObjectId>,
    in_transaction: bool,
}

pub(super) fn find_merge_hazards(world: &World, bodies: &[Body]) -> Vec<Finding> {
    let mut candidates = Vec::new();
    for (owner, body) in bodies {
        candidates.extend(body.iter().filter_map(|it| {
            let (namespace, in_transaction) = (it.namespace.clone(), it.transaction.is_some());
            Some(Candidate { statement: it.statement.clone()?, namespace, owner: Some(*owner), in_transaction })
        }));
    }
    let by_user = world.journal.merges().cloned();
    candidates.extend(by_user.map(|(statement, namespace)| Candidate {
        statement,
        namespace,
        owner: None,
        in_transaction: false,
    }));
    candidates.retain(|it| matches!(it.statement.kind, StatementKind::Merge(_)));

    let mut findings = Vec::new();
    for (index, candidate) in candidates.iter().enumerate() {
        if candidates[..index].iter().all(|earlier| earlier.statement.text() != candidate.statement.text()) {
            // One that cannot be bound outside its run, as with a temporary table, goes unjudged.
            findings.extend(judge_merge(world, candidate).unwrap_or_default());
        }
    }
    findings
}

fn judge_merge(world: &World, candidate: &Candidate) -> Result<Vec<Finding>> {
    let Candidate { statement, namespace, owner, in_transaction } = candidate;
    let StatementKind::Merge(merge) = &statement.kind else { return Ok(Vec::new()) };
    let session = Session::in_background(namespace.clone(), Rc::default());
    let mut reader = Reader::inspector(world, &session);
    let (table, target) = reader.target(&merge.target.name, Dml::Merge)?;
    let bound = bind_merge(merge, &statement.source, &target, namespace, &mut reader)?;
    let streams = Vec::from_iter(reader.effects.claims.streams.keys().map(|id| world.objects.stream(*id)));
    let finding = |rule, span: Span, advice| Finding {
        place: owner.map_or_else(
            || Some(place_of(&statement.source, span)),
            |owner| place_in(&world.objects.catalog, owner, &statement.source, span),
        ),
        ..warning(&world.objects.catalog, rule, owner.unwrap_or(table), advice)
    };

    let mut findings = Vec::new();
    let name = world.objects.catalog.label(table);
    if bound.may_meet_twice(&|source| unique_keys(&world.objects, &reader.inputs[source]))? {
        let task = owner.filter(|id| world.objects.is_task(*id));
        let error = task.and_then(|task| latest_task_error(&world.objects, task));
        let has_failed = error.is_some_and(|error| error.code == Some(DUPLICATE_ROW));
        let pairs_meet = streams.iter().any(|stream| !stream.append_only)
            && bound.may_meet_twice(&|source| with_action(vec![Vec::new()], &reader.inputs[source]))?;
        let advice = duplicates_advice(name, pairs_meet, has_failed, bound.keeps_history());
        let severity = if has_failed { Severity::Error } else { Severity::Warning };
        findings
            .push(Finding { severity, ..finding(FindingRule::MergeDuplicates, opening_of(&statement.source), advice) });
    }
    // A stream's offset moves with the commit, so a retry never meets the same changes.
    let may_meet_again = streams.is_empty() && !in_transaction && bound.reads_tables();
    findings.extend(match bound.repeat_hazard()? {
        Some(Repeat::Accumulates(column, span)) if may_meet_again => {
            let advice = Advice {
                message: format!(
                    "The MERGE into {name} builds on the old value of {column}, so it is not safe to repeat."
                ),
                consequence: "A retry, or a run over source rows that were not cleared, counts them twice.".into(),
                fix: "Read the source through a stream, or set the column from a total that the source computes."
                    .into(),
            };
            Some(finding(FindingRule::MergeNotRepeatable, span, advice))
        }
        Some(Repeat::LosesKey(column, span)) => {
            let advice = Advice {
                message: format!(
                    "The MERGE into {name} matches on {column} but does not insert it, so it is not safe to repeat."
                ),
                consequence: "An inserted row is never matched again, so each run inserts its key once more.".into(),
                fix: format!("Add {column} to the INSERT."),
            };
            Some(finding(FindingRule::MergeNotRepeatable, span, advice))
        }
        _ => None,
    });
    Ok(findings)
}

/// Declared keys are taken on trust.
fn unique_keys(objects: &Objects, input: &Input) -> Vec<Vec<String>> {
    let id = match input {
        Input::Snapshot { table, .. } => *table,
        Input::ChangeRows(query) => query.source.id,
        _ => return vec![Vec::new()],
    };
    let mut keys = Vec::new();
    if let Some(table) = objects.get_table(id) {
        let declared = table
            .constraints
            .iter()
            .filter(|it| matches!(it.kind, ConstraintKind::PrimaryKey | ConstraintKind::Unique));
        let name_at = |position: usize| table.columns[position].field.name.clone();
        keys.extend(declared.map(|key| Vec::from_iter(table.positions(key).into_iter().map(name_at))));
    }
    if let Some(Compiled { traits, fields, .. }) = objects.get_dynamic_table(id).map(|it| &*it.compiled) {
        keys.extend(traits.unique_key.iter().map(|key| key.iter().map(|&at| fields[at].name.clone()).collect()));
    }
    with_action(keys, input)
}

/// A stream can give two rows for each key: a DELETE and an INSERT.
fn with_action(mut keys: Vec<Vec<String>>, input: &Input) -> Vec<Vec<String>> {
    if matches!(input, Input::ChangeRows(query) if query.selection == Selection::Net) {
        keys.iter_mut().for_each(|key| key.push(ACTION.into()));
    }
    keys
}

fn duplicates_advice(target: &str, pairs_meet: bool, has_failed: bool, keeps_history: bool) -> Advice {
    let why = if pairs_meet {
        " A stream gives two for an update, and for a key that is deleted and inserted again."
    } else {
        ""
    };
    let declare =
        if pairs_meet { "" } else { "If the key is unique already, declare it as the source's PRIMARY KEY. " };
    let rewrite = match (keeps_history, pairs_meet) {
        (true, _) => {
            "This MERGE keeps old versions, which need every source row. Have only one row for each key match, by \
             joining on a column that is NULL in the others."
        }
        (false, true) => {
            "If only a key's last change matters, keep just that one: QUALIFY ROW_NUMBER() OVER (PARTITION BY the key \
             ORDER BY METADATA$ACTION DESC) = 1."
        }
        (false, false) => {
            "If only a key's newest row matters, keep just that one: QUALIFY ROW_NUMBER() OVER (PARTITION BY the key \
             ORDER BY its time DESC) = 1."
        }
    };
    Advice {
        message: format!("The source of the MERGE into {target} can hold two rows for one key.{why}"),
        consequence: if has_failed {
            "It has failed with \"Duplicate row detected\", and will until those rows are gone.".into()
        } else {
            "It then fails with \"Duplicate row detected\" if the key is in the target, and inserts both if not.".into()
        },
        fix: format!("{declare}{rewrite}"),
    }
}
