//! Column defaults. One is bound anew for each statement, in the schema that was current when it was written.

use lagline_engine::functions::assign;
use lagline_engine::{DataType, Expr, ExprKind, Result, Volatility};
use lagline_planner::{Namespace, bind_row_expression};
use lagline_syntax::{Expression, ObjectKind};

use super::{ColumnDefault, TableColumn};
use crate::catalog::Catalog;
use crate::read::{External, Reader};

impl ColumnDefault {
    pub fn written(expression: &Expression, catalog: &Catalog, namespace: &Namespace) -> ColumnDefault {
        let containers = [(ObjectKind::Schema, &namespace.schema), (ObjectKind::Database, &namespace.database)];
        let written_in =
            containers.into_iter().filter_map(|(kind, name)| catalog.find(namespace, kind, &[name.clone()?]).ok());
        ColumnDefault::Expression { expression: expression.clone(), written_in: written_in.collect() }
    }
}

impl Reader<'_> {
    pub fn bind_default(&mut self, column: &TableColumn) -> Result<Option<Expr>> {
        let catalog = &self.account.catalog;
        let default = match &column.default {
            None => return Ok(None),
            Some(ColumnDefault::Expression { expression, written_in }) => {
                let innermost = written_in.iter().find(|&&id| catalog.get(id).is_some());
                let namespace = innermost.map(|&id| catalog.namespace_of(id)).unwrap_or_default();
                bind_row_expression(expression, &expression.source, &[], &namespace, self)?
            }
            Some(ColumnDefault::Identity(sequence)) => {
                let function = self.add_external(External::NextValue(*sequence));
                let kind = ExprKind::External { function, volatility: Volatility::Random };
                Expr::new(kind, Vec::new(), DataType::INTEGER)
            }
        };
        assign(default, column.field.data_type).map(Some)
    }
}
