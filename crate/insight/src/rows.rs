//! Pages of rows, as a worksheet shows them.

use lagline_account::Account;
use lagline_account::api::RowPage;
use lagline_account::id::{ObjectId, SessionId};
use lagline_account::objects::Objects;
use lagline_account::query::Reader;
use lagline_account::session::Session;
use lagline_engine::{Batch, Field, Result, display};
use lagline_planner::{plan_query, syntax_error};
use lagline_syntax::parse_query;

use crate::node::find_node;

const MAX_PAGE_ROWS: usize = 10_000;

/// Some rows of a table, view or stream. Reading them consumes nothing.
pub fn preview(account: &Account, name: &str, offset: usize, limit: usize) -> Result<RowPage> {
    let world = account.world();
    let id = find_node(&world.objects.catalog, account.session(), name)?;
    if world.objects.is_table(id) {
        return table_page(&world.objects, account.session(), id, offset, limit);
    }
    let query = parse_query(&format!("select * from {}", world.objects.catalog.full_name(id))).map_err(syntax_error)?;
    let outside = Session::in_background(Default::default(), account.session().settings.clone());
    let is_shadowed = world.objects.catalog.is_shadowed(SessionId::DEFAULT, id);
    let mut reader = Reader::new(world, if is_shadowed { &outside } else { account.session() });
    let planned = plan_query(&query, reader.namespace(), &mut reader)?;
    Ok(page_of(account.session(), &planned.fields, &reader.run_plan(&planned.plan)?, offset, limit))
}

pub fn table_page(objects: &Objects, session: &Session, id: ObjectId, offset: usize, limit: usize) -> Result<RowPage> {
    let table = objects.table(id);
    let page = page_of(session, &table.fields(), &table.storage.page(offset, limit.min(MAX_PAGE_ROWS))?, 0, limit);
    Ok(RowPage { offset: offset as u64, total: table.storage.rows() as u64, ..page })
}

pub fn page_of(session: &Session, fields: &[Field], batch: &Batch, offset: usize, limit: usize) -> RowPage {
    let settings = &session.settings;
    let cells = |row| batch.columns.iter().map(|it| display(&it.value(row), it.data_type, settings)).collect();
    RowPage {
        columns: fields.iter().map(Into::into).collect(),
        rows: (offset..batch.rows).take(limit.min(MAX_PAGE_ROWS)).map(cells).collect(),
        offset: offset as u64,
        total: batch.rows as u64,
    }
}
