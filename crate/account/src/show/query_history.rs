//! QUERY_HISTORY, and its forms for one session, user or warehouse.

use lagline_engine::{Result, Value};

use super::arguments::Arguments;
use crate::journal::{HISTORY_KEPT, LoggedStatement};
use crate::output::{Listing, Output};
use crate::session::Session;
use crate::world::World;

const RANGE_START: &str = "END_TIME_RANGE_START";
const RANGE_END: &str = "END_TIME_RANGE_END";
const GENERATED: &str = "INCLUDE_CLIENT_GENERATED_STATEMENT";

/// The parameters of the function with this name.
pub(super) fn parameters(function: &str) -> Option<&'static [&'static str]> {
    Some(match function.strip_prefix("QUERY_HISTORY")? {
        "" => &[RANGE_START, RANGE_END, "RESULT_LIMIT", GENERATED],
        "_BY_SESSION" => &["SESSION_ID", RANGE_START, RANGE_END, "RESULT_LIMIT", GENERATED],
        "_BY_USER" => &["USER_NAME", RANGE_START, RANGE_END, "RESULT_LIMIT", GENERATED],
        "_BY_WAREHOUSE" => &["WAREHOUSE_NAME", RANGE_START, RANGE_END, "RESULT_LIMIT", GENERATED],
        _ => return None,
    })
}

/// The latest first. A form that is given no session, user or warehouse takes the current one.
pub(super) fn query_history(world: &World, session: &Session, function: &str, arguments: &Arguments) -> Result<Output> {
    let start = arguments.time(RANGE_START)?.unwrap_or(i64::MIN).max(world.clock.now() - HISTORY_KEPT);
    let end = arguments.time(RANGE_END)?.unwrap_or(i64::MAX);
    let chosen = |name, current: Option<String>| Ok::<_, lagline_engine::Error>(arguments.text(name)?.or(current));
    let (wanted, key_of): (_, fn(&LoggedStatement) -> Option<String>) = match function {
        "QUERY_HISTORY_BY_SESSION" => (chosen("SESSION_ID", Some(session.owner.number().to_string()))?, |it| {
            Some(it.session.number().to_string())
        }),
        "QUERY_HISTORY_BY_USER" => (chosen("USER_NAME", Some(session.user().into()))?, |it| Some(it.user.to_string())),
        "QUERY_HISTORY_BY_WAREHOUSE" => {
            (chosen("WAREHOUSE_NAME", session.warehouse.clone())?, |it| it.warehouse.clone())
        }
        _ => (None, |_| None),
    };
    let wanted = wanted.map(|name| name.trim_matches('"').to_uppercase());
    let is_wanted =
        |it: &&LoggedStatement| (start..=end).contains(&it.end) && key_of(it).map(|key| key.to_uppercase()) == wanted;
    queries(world.journal.queries().rev().filter(is_wanted).take(arguments.limit()?)).finish()
}

pub(super) fn queries<'a>(rows: impl IntoIterator<Item = &'a LoggedStatement>) -> Listing<&'a LoggedStatement> {
    Listing::of(rows)
        .text("QUERY_ID", |it| it.id.to_string())
        .text("QUERY_TEXT", |it| &*it.text)
        .text("DATABASE_NAME", |it| it.namespace.database.clone())
        .text("SCHEMA_NAME", |it| it.namespace.schema.clone())
        .text("QUERY_TYPE", |it| &*it.query_type)
        .number("SESSION_ID", |it| Value::integer(it.session.number()))
        .text("USER_NAME", |it| &*it.user)
        .text("ROLE_NAME", |it| &*it.role)
        .text("WAREHOUSE_NAME", |it| it.warehouse.clone())
        .text("QUERY_TAG", |it| it.tag.as_deref().unwrap_or_default())
        .text("EXECUTION_STATUS", |it| if it.error.is_some() { "FAILED_WITH_ERROR" } else { "SUCCESS" })
        .number("ERROR_CODE", |it| {
            it.error.as_ref().and_then(|(code, _)| *code).map(|code| Value::integer(code.number))
        })
        .text("ERROR_MESSAGE", |it| it.error.as_ref().map(|(_, message)| &**message))
        .time("START_TIME", |it| it.start)
        .time("END_TIME", |it| it.end)
        .number("TOTAL_ELAPSED_TIME", |it| it.end - it.start)
        .number("ROWS_PRODUCED", |it| it.rows)
        .number("ROWS_INSERTED", |it| Value::integer(it.counts.inserted))
        .number("ROWS_UPDATED", |it| Value::integer(it.counts.updated))
        .number("ROWS_DELETED", |it| Value::integer(it.counts.deleted))
}
