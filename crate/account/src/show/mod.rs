//! The rows of SHOW, DESCRIBE, the history functions and the system views, with Snowflake's names and columns.

pub mod access;
pub mod alerts;
mod arguments;
pub mod columns;
mod definition;
pub mod dynamic_tables;
mod entry;
mod information_schema;
pub mod keys;
pub mod listings;
pub mod pipes;
mod query_history;
mod refresh_history;
pub mod routines;
mod serverless;
pub mod session;
pub mod stages;
pub mod streams;
mod task_graphs;
mod task_history;
pub mod tasks;
mod usage;
pub mod warehouses;

use lagline_engine::{Batch, Error, Result};
use lagline_planner::{Argument, Namespace};
use lagline_syntax::ObjectKind;

use crate::catalog::Catalog;
use crate::id::SessionId;
use crate::objects::event_table::event_fields;
use crate::output::Output;
use crate::session::Session;
use crate::world::World;
use dynamic_tables::{dynamic_table_summaries, graph_history};
use information_schema::information_schema;
use refresh_history::refresh_history;
use serverless::serverless_task_history;
use task_graphs::{complete_task_graphs, current_task_graphs};
use task_history::task_history;
use tasks::task_dependents;
use usage::{account_usage, metering_function};

pub(crate) use arguments::Arguments;
pub(crate) use definition::get_ddl;
pub use entry::entry_of;
pub(crate) use entry::{Entry, ON_OFF, TRUE_FALSE, entries_within, is_named_by, matches_like};

/// `None` if the name is not in one of the schemas that Snowflake provides.
pub fn system_view(world: &World, viewer: SessionId, namespace: &Namespace, name: &[String]) -> Result<Option<Output>> {
    let Ok(path) = Catalog::qualify(namespace, ObjectKind::View, name) else { return Ok(None) };
    let rows = match Vec::from_iter(path.iter().map(String::as_str))[..] {
        ["SNOWFLAKE", "ACCOUNT_USAGE", view] => account_usage(world, view),
        ["SNOWFLAKE", "TELEMETRY", "EVENTS"] if world.objects.catalog.place(ObjectKind::View, &path).is_err() => {
            let fields = event_fields();
            Ok(Output { batch: Batch::empty(&Vec::from_iter(fields.iter().map(|field| field.data_type))), fields })
        }
        [database @ ("SNOWFLAKE" | "SNOWFLAKE_SAMPLE_DATA"), ..]
            if world.objects.catalog.place(ObjectKind::View, &path).is_err() =>
        {
            let error = Error::unsupported(format_args!("This part of the database {database}"));
            let hint = "Its TPC-H schemas have a stand-in, which load(), lagline run and the playground make.";
            Err(if database == "SNOWFLAKE" { error } else { error.with_hint(hint) })
        }
        [_, "INFORMATION_SCHEMA", view] => information_schema(
            world,
            viewer,
            world.objects.catalog.find(namespace, ObjectKind::Database, &path[..1])?,
            view,
        ),
        _ => return Ok(None),
    };
    rows.map(Some)
}

/// `None` if the name is not that of a function of an INFORMATION_SCHEMA. Each of them covers the whole account.
pub fn history_function(
    world: &World,
    session: &Session,
    name: &[String],
    given: &[Argument],
) -> Result<Option<Output>> {
    let [.., schema, function] = name else { return Ok(None) };
    if schema != "INFORMATION_SCHEMA" {
        return Ok(None);
    }
    let arguments = |names| Arguments::new(function, names, given, session);
    let rows = match function.as_str() {
        "DYNAMIC_TABLE_REFRESH_HISTORY" => refresh_history(world, &arguments(refresh_history::PARAMETERS)?),
        "TASK_HISTORY" => {
            task_history(&world.objects, world.clock.now(), &arguments(task_history::HISTORY_PARAMETERS)?)
        }
        "CURRENT_TASK_GRAPHS" => {
            current_task_graphs(&world.objects, world.clock.now(), &arguments(task_graphs::CURRENT_PARAMETERS)?)
        }
        "COMPLETE_TASK_GRAPHS" => {
            complete_task_graphs(&world.objects, world.clock.now(), &arguments(task_graphs::COMPLETE_PARAMETERS)?)
        }
        "TASK_DEPENDENTS" => task_dependents(world, &arguments(tasks::DEPENDENTS_PARAMETERS)?),
        "SERVERLESS_TASK_HISTORY" => serverless_task_history(world, &arguments(serverless::BILL_PARAMETERS)?),
        "DYNAMIC_TABLES" => dynamic_table_summaries(world, &arguments(dynamic_tables::SUMMARY_PARAMETERS)?),
        "DYNAMIC_TABLE_GRAPH_HISTORY" => graph_history(world, &arguments(dynamic_tables::GRAPH_PARAMETERS)?),
        "WAREHOUSE_METERING_HISTORY" => metering_function(world, &arguments(usage::METERING_PARAMETERS)?),
        _ if let Some(names) = query_history::parameters(function) => {
            query_history::query_history(world, session, function, &arguments(names)?)
        }
        "COPY_HISTORY" => pipes::copy_history(world, &arguments(pipes::COPY_PARAMETERS)?),
        "PIPE_USAGE_HISTORY" => pipes::pipe_usage(world, Some(&arguments(pipes::USAGE_PARAMETERS)?)),
        "ALERT_HISTORY" => alerts::alert_history(world, &arguments(alerts::HISTORY_PARAMETERS)?),
        "SERVERLESS_ALERT_HISTORY" => alerts::serverless_alert_history(world, &arguments(alerts::BILL_PARAMETERS)?),
        "NOTIFICATION_HISTORY" => alerts::notification_history(world, &arguments(alerts::NOTIFICATION_PARAMETERS)?),
        _ => Err(Error::unsupported(format_args!("INFORMATION_SCHEMA.{function}"))),
    };
    rows.map(Some)
}
