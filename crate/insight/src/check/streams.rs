//! A stream's offset moves when any statement consumes it, so it needs exactly one consumer.

use lagline_account::api::{Finding, FindingRule};
use lagline_account::duration::spell_duration;
use lagline_account::id::ObjectId;
use lagline_account::objects::Objects;
use lagline_account::objects::stream::{check_fresh, stale_after};
use lagline_account::objects::task::BodyStatement;
use lagline_syntax::ObjectKind;

use super::{Advice, Body, list_labels, warning};
use crate::place::{opening_of, place_in};

pub(super) fn find_unconsumed_stream(objects: &Objects, now: i64, id: ObjectId, bodies: &[Body]) -> Option<Finding> {
    let (stream, name) = (objects.stream(id), objects.catalog.label(id));
    let readers = bodies.iter().filter(|(_, body)| body.iter().any(|it| it.reads.contains(&id)));
    let readers = Vec::from_iter(readers.map(|(reader, _)| *reader));
    // What a procedure does may be hidden in its strings or in another language, so a mention is enough.
    let mentions = |procedure| {
        !readers.contains(&procedure) && has_word(&objects.routine(procedure).text.to_uppercase(), &name.to_uppercase())
    };
    let is_consumed = stream.was_consumed
        || consumers(id, bodies).next().is_some()
        || objects.catalog.of_kind(ObjectKind::Procedure).any(mentions);
    if is_consumed || check_fresh(objects, now, id).is_err() {
        return None;
    }
    let readers = list_labels(&objects.catalog, readers);
    let only_read =
        (!readers.is_empty()).then(|| format!(" Only reading it, as in {readers}, leaves the offset alone."));
    let advice = Advice {
        message: format!("Nothing consumes the stream {name}.{}", only_read.unwrap_or_default()),
        consequence: format!(
            "Its changes pile up, and are lost when it goes stale in {}.",
            spell_duration(stale_after(&objects.catalog, stream) - now)
        ),
        fix: "Read it in an INSERT, MERGE, UPDATE or DELETE that a task runs, or drop it.".into(),
    };
    Some(warning(&objects.catalog, FindingRule::UnconsumedStream, id, advice))
}

pub(super) fn find_shared_stream(objects: &Objects, id: ObjectId, tasks: &[Body]) -> Option<Finding> {
    let all = Vec::from_iter(consumers(id, tasks));
    let compete = |(first_task, first): (ObjectId, &BodyStatement), (task, second): (ObjectId, &BodyStatement)| {
        let together = first.transaction.is_some() && first.transaction == second.transaction;
        // Two tasks may call one procedure, which loses nothing.
        !std::rc::Rc::ptr_eq(&first.source, &second.source)
            && (first_task != task || !together && !first.excludes(second) && commits_each_statement(objects, task))
    };
    let ((first_task, _), (task, second)) = all
        .iter()
        .enumerate()
        .find_map(|(index, &second)| Some((*all[..index].iter().find(|&&first| compete(first, second))?, second)))?;
    let name = objects.catalog.label(id);
    let advice = if first_task == task {
        Advice {
            message: format!(
                "Two statements of {} consume the stream {name}, in separate transactions.",
                objects.catalog.label(task)
            ),
            consequence: "The first commit moves the offset, so the second statement misses those changes.".into(),
            fix: "Put both between BEGIN TRANSACTION and COMMIT, so that they read the same changes.".into(),
        }
    } else {
        Advice {
            message: format!(
                "The tasks {} both consume the stream {name}.",
                list_labels(&objects.catalog, [first_task, task])
            ),
            consequence: "Whichever commits first moves the offset, so each misses changes that the other took.".into(),
            fix: format!("Give each task a stream of its own on {}.", objects.catalog.label(objects.stream(id).source)),
        }
    };
    let place = place_in(&objects.catalog, task, &second.source, opening_of(&second.source));
    Some(Finding { place, ..warning(&objects.catalog, FindingRule::SharedStream, id, advice) })
}

fn commits_each_statement(objects: &Objects, task: ObjectId) -> bool {
    objects.get_task(task).is_none_or(|task| task.definition.properties.boolean("AUTOCOMMIT") != Some(false))
}

fn consumers(stream: ObjectId, tasks: &[Body]) -> impl Iterator<Item = (ObjectId, &BodyStatement)> {
    let statements = tasks.iter().flat_map(|(task, body)| body.iter().map(|it| (*task, it)));
    statements.filter(move |(_, statement)| statement.consumes.contains(&stream))
}

fn has_word(text: &str, word: &str) -> bool {
    let goes_on = |character: char| character.is_alphanumeric() || character == '_';
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(goes_on) && !text[at + word.len()..].starts_with(goes_on))
}
