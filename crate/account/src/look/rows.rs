//! Pages of rows, as a worksheet shows them.

use lagline_engine::{Batch, Field, Result, display};
use lagline_planner::{plan_query, syntax_error};
use lagline_syntax::parse_query;

use crate::Account;
use crate::api::RowPage;
use crate::catalog::ObjectId;
use crate::read::Reader;
use crate::run::{RunId, Session};

const MAX_PAGE_ROWS: usize = 10_000;

impl Account {
    /// Some rows of a table, view or stream. Reading them consumes nothing.
    pub fn preview(&self, name: &str, offset: usize, limit: usize) -> Result<RowPage> {
        let id = self.find_node(name)?;
        if self.tables.contains_key(&id) {
            return self.table_page(id, offset, limit);
        }
        let query = parse_query(&format!("select * from {}", self.catalog.full_name(id))).map_err(syntax_error)?;
        let outside = Session::in_background(Default::default(), self.session().settings.clone());
        let is_shadowed = self.catalog.is_shadowed(RunId::USER, id);
        let mut reader = Reader::new(self, if is_shadowed { &outside } else { self.session() });
        let planned = plan_query(&query, reader.namespace(), &mut reader)?;
        Ok(self.page_of(&planned.fields, &reader.run_plan(&planned.plan)?, offset, limit))
    }

    pub(super) fn table_page(&self, id: ObjectId, offset: usize, limit: usize) -> Result<RowPage> {
        let table = &self.tables[&id];
        let page = self.page_of(&table.fields(), &table.storage.page(offset, limit.min(MAX_PAGE_ROWS))?, 0, limit);
        Ok(RowPage { offset: offset as u64, total: table.storage.rows() as u64, ..page })
    }

    pub(super) fn page_of(&self, fields: &[Field], batch: &Batch, offset: usize, limit: usize) -> RowPage {
        let settings = &self.session().settings;
        let cells = |row| batch.columns.iter().map(|it| display(&it.value(row), it.data_type, settings)).collect();
        RowPage {
            columns: fields.iter().map(Into::into).collect(),
            rows: (offset..batch.rows).take(limit.min(MAX_PAGE_ROWS)).map(cells).collect(),
            offset: offset as u64,
            total: batch.rows as u64,
        }
    }
}
