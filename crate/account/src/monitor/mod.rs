//! SHOW, DESCRIBE, the history functions and the system views, with Snowflake's names and columns.

mod arguments;
mod columns;
mod definition;
mod dynamic_tables;
mod entry;
mod filter;
mod information_schema;
mod refresh_history;
mod routines;
mod session;
mod show;
mod usage;
mod warehouses;

use lagline_engine::{Error, Result};
use lagline_planner::{Argument, Namespace, place};
use lagline_syntax::{Describe, ObjectKind, Show, ShowSubject};

pub use arguments::Arguments;
pub use entry::{Entry, TRUE_FALSE, Y_N};

use crate::catalog::Catalog;
use crate::read::Reader;
use crate::run::{Listing, Output, RunId, Session};
use crate::{Account, ingest, stream, task};

impl Reader<'_> {
    pub fn show(&mut self, show: &Show) -> Result<Output> {
        filter::check_clauses(show)?;
        match show.subject {
            ShowSubject::Parameters => session::parameters(self.session, show),
            ShowSubject::Variables => session::variables(self.session, show),
            ShowSubject::Columns => columns::show(self.in_scope(show, &|entry| entry.has_columns())?, show),
            ShowSubject::PrimaryKeys => columns::primary_keys(self.shown(show, &|entry| entry.has_columns())?),
            ShowSubject::Transactions => self.account.show_transactions(),
            _ => listing(self, show),
        }
    }

    pub fn describe(&mut self, describe: &Describe) -> Result<Output> {
        let Describe { kind, name, signature } = describe;
        let account = self.account;
        if signature.is_some() {
            return routines::describe(account.entry(self.find_signed(*kind, name, signature.as_deref())?));
        }
        // TABLE and VIEW each describe the other too.
        let is_loose = matches!(kind, ObjectKind::Table | ObjectKind::View);
        let entry = account.entry(if is_loose { self.find_any(*kind, name)? } else { self.find(*kind, name)? });
        let rows = Listing::of([entry]);
        match entry.object.kind {
            ObjectKind::Table
            | ObjectKind::ExternalTable
            | ObjectKind::DynamicTable
            | ObjectKind::View
            | ObjectKind::MaterializedView => columns::describe(entry),
            ObjectKind::Database | ObjectKind::Schema => show::contents(entry, self.session.owner).finish(),
            ObjectKind::Warehouse => rows.named().text("kind", |_| "WAREHOUSE").finish(),
            ObjectKind::Sequence => show::sequences(rows).finish(),
            ObjectKind::Stream if is_loose => Err(Error::unsupported("Describing the columns of a stream")),
            ObjectKind::Stream => stream::show(rows).finish(),
            ObjectKind::Task => task::show(rows).finish(),
            kind @ (ObjectKind::Function
            | ObjectKind::Procedure
            | ObjectKind::Stage
            | ObjectKind::FileFormat
            | ObjectKind::Pipe) => {
                Err(Error::unsupported(format_args!("DESCRIBE {}", kind.keywords())).at(place(name.span)))
            }
        }
    }
}

impl Account {
    /// `None` if the name is not in one of the schemas that Snowflake provides.
    pub(crate) fn system_view(&self, viewer: RunId, namespace: &Namespace, name: &[String]) -> Result<Option<Output>> {
        let Ok(path) = Catalog::qualify(namespace, ObjectKind::View, name) else { return Ok(None) };
        let rows = match Vec::from_iter(path.iter().map(String::as_str))[..] {
            ["SNOWFLAKE", "ACCOUNT_USAGE", view] => self.account_usage(view),
            [database @ ("SNOWFLAKE" | "SNOWFLAKE_SAMPLE_DATA"), ..]
                if self.catalog.place(ObjectKind::View, &path).is_err() =>
            {
                let error = Error::unsupported(format_args!("This part of the database {database}"));
                let hint = "Its TPC-H schemas have a stand-in, which load(), lagline run and the playground make.";
                Err(if database == "SNOWFLAKE" { error } else { error.with_hint(hint) })
            }
            [_, "INFORMATION_SCHEMA", view] => {
                self.information_schema(viewer, self.catalog.find(namespace, ObjectKind::Database, &path[..1])?, view)
            }
            _ => return Ok(None),
        };
        rows.map(Some)
    }

    /// `None` if the name is not that of a function of an INFORMATION_SCHEMA. Each of them covers the whole account.
    pub(crate) fn history_function(
        &self,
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
            "DYNAMIC_TABLE_REFRESH_HISTORY" => self.refresh_history(&arguments(refresh_history::PARAMETERS)?),
            "TASK_HISTORY" => self.task_history(&arguments(task::HISTORY_PARAMETERS)?),
            "TASK_DEPENDENTS" => self.task_dependents(&arguments(task::DEPENDENTS_PARAMETERS)?),
            "SERVERLESS_TASK_HISTORY" => self.serverless_task_history(&arguments(task::BILL_PARAMETERS)?),
            "DYNAMIC_TABLES" => self.dynamic_table_summaries(&arguments(dynamic_tables::SUMMARY_PARAMETERS)?),
            "DYNAMIC_TABLE_GRAPH_HISTORY" => self.graph_history(&arguments(dynamic_tables::GRAPH_PARAMETERS)?),
            "WAREHOUSE_METERING_HISTORY" => self.metering_function(&arguments(usage::METERING_PARAMETERS)?),
            _ => Err(Error::unsupported(format_args!("INFORMATION_SCHEMA.{function}"))),
        };
        rows.map(Some)
    }
}

/// A SHOW with a row for each object.
fn listing(reader: &mut Reader, show: &Show) -> Result<Output> {
    use ObjectKind::*;
    let entries = reader.shown(show, &|entry| match show.subject {
        ShowSubject::Kind(Table) => entry.table().is_some(),
        ShowSubject::Kind(View) => entry.is_view(),
        ShowSubject::Kind(Task) if show.root_only => entry.is(Task) && entry.task().definition.is_root(),
        ShowSubject::Kind(kind) => entry.is(kind),
        ShowSubject::IcebergTables => entry.object.modifiers.iceberg,
        _ => entry.has_columns(),
    })?;
    let (rows, session) = (Listing::of(entries.clone()), reader.session);
    let rows = match show.subject {
        ShowSubject::Kind(Stream) if show.terse => stream::show_tersely(rows),
        ShowSubject::Kind(Task) if show.terse => task::show_tersely(rows),
        _ if show.terse => show::terse(rows),
        ShowSubject::Objects => show::objects(rows),
        ShowSubject::IcebergTables => show::iceberg_tables(rows),
        ShowSubject::Kind(Database) => show::databases(rows, session, show.history),
        ShowSubject::Kind(Schema) => show::schemas(rows, session, show.history),
        ShowSubject::Kind(Warehouse) => warehouses::show(rows, session),
        ShowSubject::Kind(Table) => show::tables(rows, show.history),
        ShowSubject::Kind(ExternalTable) => show::external_tables(rows),
        ShowSubject::Kind(DynamicTable) => dynamic_tables::show(rows),
        ShowSubject::Kind(View) => show::views(rows),
        ShowSubject::Kind(MaterializedView) => show::materialized_views(entries, session),
        ShowSubject::Kind(Stream) => stream::show(rows),
        ShowSubject::Kind(Task) => task::show(rows),
        ShowSubject::Kind(Stage) => ingest::stages(rows),
        ShowSubject::Kind(FileFormat) => ingest::file_formats(rows, &session.settings),
        ShowSubject::Kind(kind @ (Function | Procedure)) => routines::show(rows, kind),
        ShowSubject::Kind(Sequence) => show::sequences(rows),
        _ => return Err(Error::unsupported("This SHOW")),
    };
    rows.finish()
}
